package Proof::Bits;

# Symbolic values. A value is a string of four characters for each bit, lowest first. A bit is 0, 1
# or a bit of a node. So shifts, masks, shuffles, loads and stores only cut and join strings.
#
# A node is a natural number with a largest value: an unknown, or the exact result of `sum`,
# `product`, `xor` or `clmul` on values. Nothing wraps round: to drop a carry is to leave a bit out.

use v5.26;
use warnings;
use experimental qw(signatures bitwise);

use Exporter   qw(import);
use List::Util qw(max min);
use Math::GMP;

our @EXPORT_OK = qw(big two_to ones constant zeros width slice pieces unknown unknown_up_to parse
    number largest sum product xor_of clmul and_of or_of node node_count);
our %EXPORT_TAGS = ( all => \@EXPORT_OK );

my ( $ZERO, $ONE, $MAX_WIDTH ) = ( "\0\0\0\0", "\xff\xff\xff\xff", 512 );
my $MARKS = "\x80\0\0\0" x $MAX_WIDTH;    # set in every bit but $ZERO
my ( @nodes, %parsed, %results );

sub big    ($number) { return ref $number ? $number : Math::GMP->new( "$number", 0 ) }
sub two_to ($bits)   { state @known; return $known[$bits] //= big(2)**$bits }
sub ones   ($bits)   { state @known; return $known[$bits] //= two_to($bits) - 1 }
sub zeros  ($width)  { return $ZERO x $width }
sub width  ($x)      { return length($x) >> 2 }
sub node   ($id)     { return $nodes[$id] }
sub node_count () { return scalar @nodes }

# So many bits from bit `from` on, with zeros past the end.
sub slice ( $x, $from, $width ) {
    my $bits = 4 * $from < length $x ? substr $x, 4 * $from, 4 * $width : q{};
    return $bits . "\0" x ( 4 * $width - length $bits );
}

sub pieces ( $x, $width ) {
    return unpack sprintf( '(a%d)*', 4 * $width ), $x;
}

# A negative number gives its two's complement.
sub constant ( $number, $width ) {
    state %known;
    return $known{"$number $width"} //= do {
        my $digits = reverse +( big($number) % two_to($width) )->get_str_gmp(2);
        slice( join( q{}, map { $_ ? $ONE : $ZERO } split //, $digits ), 0, $width );
    };
}

sub _node ( $kind, $max, @operands ) {
    return q{} if !$max;
    my ( $id, $width ) = ( scalar @nodes, $max->sizeinbase_gmp(2) );
    die "too many nodes, or too wide a one\n" if $id >= 2**22 - 1 || $width > $MAX_WIDTH;
    my $first = 2**31 + $id * $MAX_WIDTH;
    my $bits  = pack 'N*', $first .. $first + $width - 1;
    push @nodes, { kind => $kind, max => $max, operands => \@operands, bits => $bits, used => 0 };
    return $bits;
}

sub unknown ($width) {
    return _node( 'unknown', ones($width) );
}

sub unknown_up_to ( $max, $width ) {
    return slice( _node( 'unknown', $max ), 0, $width );
}

# A value as {constant, runs, max}. A run [id, from, to, at] has bits `from` up to `to` of a node,
# at bit `at`. As hints, a node notes where its runs have started, and how many bits they have used.
sub parse ($x) {
    return $parsed{$x} //= do {
        my ( $constant, $max, @runs ) = ( ones(0), ones(0) );
        while ( $x =~ /[^\0]/g ) {
            my $at = ( pos($x) - 1 ) >> 2;
            my ( $rest, $length ) = substr $x, 4 * $at;
            my $bit = unpack 'N', $rest;
            if ( $bit == 0xffff_ffff ) {
                $rest =~ /^\xff*/;
                $length = $+[0] >> 2;
                $constant += ones($length) * two_to($at);
            }
            else {
                my ( $id, $from ) = ( ( $bit >> 9 ) - 2**22, $bit & 511 );
                my $node = $nodes[$id];
                ( $rest ^. substr $node->{bits}, 4 * $from ) =~ /^\0*/;
                $length = min( $+[0], length( $node->{bits} ) - 4 * $from ) >> 2;
                push @runs, [ $id, $from, $from + $length, $at ];
                $node->{starts}{$from} = 1               if $from;
                $node->{used}          = $from + $length if $from + $length > $node->{used};
                my $most = $from ? $node->{max}->div_2exp_gmp($from) : $node->{max};
                $most = ones($length) if 4 * ( $from + $length ) < length $node->{bits};
                $max += $at ? $most->mul_2exp_gmp($at) : $most;
            }
            pos($x) = 4 * ( $at + $length );
        }
        +{ constant => $constant, runs => \@runs, max => $max + $constant };
    };
}

sub largest ($x) {
    return parse($x)->{max};
}

# The number that a value is, or undef if it is not a constant.
sub number ($x) {
    return $x =~ /^(?:\0{4}|\xff{4})*+\z/ ? parse($x)->{constant} : undef;
}

sub _disjoint ( $x, $y ) {
    return ( $x &. $y &. $MARKS ) !~ /[^\0]/;
}

sub _is_constant (@values) {
    return !grep { @{ parse($_)->{runs} } } @values;
}

# The results below have only as many bits as they need. The same operands give the same node.

sub sum (@values) {
    @values = sort grep { /[^\0]/ } @values;
    return $values[0] // q{}        if @values < 2;
    return $values[0] |. $values[1] if @values == 2 && _disjoint(@values);
    return $results{ join q{+}, pack( 'n*', map { length } @values ), @values } //= do {
        my $max = largest( $values[0] );
        $max += largest($_) for @values[ 1 .. $#values ];
        _is_constant(@values)
            ? constant( $max, $max->sizeinbase_gmp(2) )
            : _node( 'sum', $max, @values );
    };
}

sub product (@pair) {
    my ( $x, $y ) = sort @pair;
    return $results{ length($x) . "*$x$y" } //= do {
        my $max = largest($x) * largest($y);
        _is_constant(@pair)
            ? constant( $max, $max->sizeinbase_gmp(2) )
            : _node( 'product', $max, $x, $y );
    };
}

sub _degree ($x) {
    return $x =~ /^.*[^\0]/s ? ( $+[0] + 3 ) >> 2 : 0;
}

sub xor_of (@pair) {
    my ( $x, $y ) = sort @pair;
    return q{}      if $x eq $y;
    return $x ^. $y if _disjoint( $x, $y ) || defined number($x) && defined number($y);
    return $results{ length($x) . "^$x$y" } //=
        _node( 'xor', ones( max map { _degree($_) } @pair ), $x, $y );
}

sub clmul (@pair) {
    my ( $x, $y ) = sort @pair;
    return q{} if grep { !/[^\0]/ } @pair;
    return $results{ length($x) . "#$x$y" } //=
        _node( 'clmul', ones( _degree($x) + _degree($y) - 1 ), $x, $y );
}

# These two take values of one width, and give up on all but masks and disjoint bits.
sub and_of ( $x, $y ) {
    return $x &. $y if $x eq $y || defined number($y) || defined number($x);
    return $results{ join q{&}, sort $x, $y } //= unknown( width($x) );
}

sub or_of ( $x, $y ) {
    return $x |. $y if _disjoint( $x, $y ) || defined number($y) || defined number($x);
    return unknown( width($x) );
}

1;
