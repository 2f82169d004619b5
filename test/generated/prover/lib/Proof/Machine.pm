package Proof::Machine;

# The state of one path through a routine, for a range of lengths.
#
# A call may have one public variable n, a length. A register holds a value of Proof::Bits, or a
# public number [a, b, region], which is a * n + b, and points into the region if it has one. An
# instruction that acts differently across the range of n calls `settle` before it changes anything.
# That splits the range, and the other part runs the instruction again, as a path of its own.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter qw(import);

use Proof::Bits qw(constant pieces slice sum unknown unknown_up_to width);

our @EXPORT_OK = qw(region holding contents fill offset_by public);

# A pointer to new memory. Its bytes are unknown, except for `holds`, which is {offset => value}.
#   size       in bytes, or a public number
#   writable   true, or ranges [from, to]
#   start      its lowest offset, if not 0
#   alignment  its address is `skew`, or else 0, modulo this. Without it, the address may be any.
#   guard      (machine, region, offset, size) may refuse an instruction's load or store
sub region ( $name, $size, %options ) {
    state $count = 0;
    my $region = { name => $name, id => ++$count, start => 0, words => {}, %options };
    $region->{size} = ref $size ? $size : [ 0, $size ];
    my $pointer = [ 0, 0, $region ];
    fill( $pointer, $_, $options{holds}{$_} ) for sort keys %{ $options{holds} // {} };
    return $pointer;
}

sub holding ( $name, $x ) {
    return region( $name, width($x) / 8, holds => { 0 => $x } );
}

# What is there before a call.
sub contents ( $pointer, $size ) {
    return __PACKAGE__->new( 0, 0 )->load( $pointer, $size );
}

sub fill ( $pointer, $offset, $x ) {
    my ( $region, $at ) = ( $pointer->[2], $pointer->[1] + $offset );
    return _put( $region, ( $region->{words} ) x 2, $at, $x );
}

sub offset_by ( $pointer, $bytes ) {
    return [ $pointer->[0], $pointer->[1] + $bytes, $pointer->[2] ];
}

# Memory is 64-bit words, in two layers: those that this path wrote, and those that were there.
sub _words ( $region, $written, $words, $offset, $size ) {
    use integer;
    return join q{},
        map { $written->{$_} // ( $words->{$_} //= unknown(64) ) }
        $offset >> 3 .. $offset + $size - 1 >> 3;
}

sub _put ( $region, $written, $words, $offset, $x ) {
    use integer;
    return if $x eq q{};
    if ( $offset & 7 || width($x) & 63 ) {
        my $bits = _words( $region, $written, $words, $offset, width($x) / 8 );
        substr $bits, 32 * ( $offset & 7 ), length $x, $x;
        $x = $bits;
    }
    my $at = $offset >> 3;
    $written->{ $at++ } = $_ for pieces( $x, 64 );
    return;
}

sub new ( $class, $least, $most ) {
    return bless { pc => 0, least => $least, most => $most, forks => [], written => {} }, $class;
}

sub copy ($self) {
    my %written = map { $_ => { %{ $self->{written}{$_} } } } keys %{ $self->{written} };
    return bless { %{$self}, registers => { %{ $self->{registers} } }, written => \%written },
        ref $self;
}

# A copy for fewer lengths.
sub within ( $self, $least, $most ) {
    my $copy = $self->copy;
    @{$copy}{qw(least most)} = ( $least, $most );
    return $copy;
}

# ---- Public numbers ----

# A register's contents as a public number, or nothing if they are secret. The top bit is a sign.
sub public ($x) {
    return $x if ref $x;
    my $number = Proof::Core::signed($x) // return;
    return abs $number < 2**62 ? [ 0, $number ] : ();
}

sub _public ($x) {
    return public($x) // die "a secret is used as a length or an address\n";
}

# x + factor * y, as a register holds it.
sub combine ( $self, $x, $factor, $y ) {
    ( $x, $y ) = map { ref ? $_ : _public($_) } $x, $y;
    my ( $slope, $base, $region ) = ( $x->[0] + $factor * $y->[0], $x->[1] + $factor * $y->[1] );
    if    ( !$y->[2] )                                        { $region = $x->[2] }
    elsif ( !$x->[2] && $factor == 1 )                        { $region = $y->[2] }
    elsif ( $factor != -1 || !$x->[2] || $x->[2] != $y->[2] ) { die "pointers are misused\n" }
    die "a public number may wrap round\n" if abs($slope) * $self->{most} + abs $base >= 2**62;
    return $slope || $region ? [ $slope, $base, $region ] : constant( $base, 64 );
}

# A monotonic function of a public number. The path keeps the highest n that agree on it.
sub settle ( $self, $x, $function ) {
    my ( $slope, $base, $region ) = @{ _public($x) };
    die "the value of a pointer is used\n" if $region;
    my ( $low, $high ) = @{$self}{qw(least most)};
    my $result = $function->( $slope * $high + $base );
    return $result if $function->( $slope * $low + $base ) == $result;
    while ( $high - $low > 1 ) {
        my $middle = $low + $high >> 1;
        ( $function->( $slope * $middle + $base ) == $result ? $high : $low ) = $middle;
    }
    die "there is a path for each length\n" if $high > 2**20;
    push @{ $self->{forks} }, $self->copy;
    ( $self->{forks}[-1]{most}, $self->{least} ) = ( $low, $high );
    return $result;
}

# x / 2^bits, rounded down.
sub quotient ( $self, $x, $bits = 0 ) {
    return $self->settle( $x, sub ($number) { use integer; $number >> $bits } );
}

sub sign ( $self, $x ) {
    return $self->settle( $x, sub ($number) { $number <=> 0 } );
}

sub is_negative ( $self, $x ) {
    return $self->settle( $x, sub ($number) { $number < 0 ? 1 : 0 } );
}

# Without signs. No region wraps round the end of memory.
sub is_below ( $self, $x, $y ) {
    my @high = map { _public($_)->[2] ? 0 : $self->is_negative($_) } $x, $y;
    return $high[0] == $high[1] ? $self->is_negative( $self->combine( $x, -1, $y ) ) : $high[1];
}

# A register's contents as a value. If the routine `computes_with_n`, that is an input, too.
sub bits ( $self, $x ) {
    return $x          if !ref $x;
    return unknown(64) if $x->[2];
    return constant( $self->quotient($x), 64 )
        if !$self->{computes_with_n} || $x->[0] != 1 || $x->[1];
    return $self->{n} //= do {
        my $above = unknown_up_to( $self->{most} - $self->{least}, 64 );
        slice( sum( constant( $self->{least}, 64 ), $above ), 0, 64 );
    };
}

# ---- Memory ----

sub _place ( $self, $pointer, $size ) {
    my ( $slope, $offset, $region ) = @{ _public($pointer) };
    die "an address is not a pointer\n"              if !$region;
    $offset = $self->quotient( [ $slope, $offset ] ) if $slope;
    die "$size bytes at $offset are outside `$region->{name}`\n"
        if $offset < $region->{start}
        || $offset + $size > $region->{size}[0] * $self->{least} + $region->{size}[1];
    return $region, $offset;
}

# For an instruction, which may need an alignment.
sub _access ( $self, $pointer, $size, $alignment ) {
    my ( $region, $offset ) = $self->_place( $pointer, $size );
    die "an address in `$region->{name}` may not be aligned\n"
        if $alignment > 1
        && ( ( $region->{alignment} // 1 ) % $alignment
        || ( $offset + ( $region->{skew} // 0 ) ) % $alignment );
    $region->{guard}->( $self, $region, $offset, $size ) if $region->{guard};
    return $region, $offset;
}

sub _read ( $self, $size, $region, $offset ) {
    my $bits = _words(
        $region,
        $self->{written}{ $region->{id} } // {},
        $self->_under($region),
        $offset, $size
    );
    return substr $bits, 32 * ( $offset % 8 ), 32 * $size;
}

# A specification looks at memory with `load`, and an instruction with `fetch`.
sub load ( $self, $pointer, $size ) {
    return $self->_read( $size, $self->_place( $pointer, $size ) );
}

sub fetch ( $self, $pointer, $size, $alignment = 1 ) {
    return $self->_read( $size, $self->_access( $pointer, $size, $alignment ) );
}

# A loop's proof replaces the contents of regions that grow with n, and freezes their first bytes.
sub _under ( $self, $region ) {
    return $self->{streams} && $region->{size}[0]
        ? $self->{streams}{ $region->{id} } //= {}
        : $region->{words};
}

sub store ( $self, $pointer, $x, $alignment = 1 ) {
    my $size = width($x) / 8;
    my ( $region, $offset ) = $self->_access( $pointer, $size, $alignment );
    my $ranges = $region->{writable};
    die "$size bytes at $offset of `$region->{name}` must not be written\n"
        if !(
        ref $ranges
        ? grep { $_->[0] <= $offset && $offset + $size <= $_->[1] } @{$ranges}
        : $ranges
        )
        || $region->{size}[0] && $offset < ( $self->{frozen} // 0 );
    $self->{regions}{ $region->{id} } = $region;
    return _put(
        $region,
        $self->{written}{ $region->{id} } //= {},
        $self->_under($region),
        $offset, $x
    );
}

1;
