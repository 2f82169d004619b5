package Proof::Bits;

# The symbolic values of core/graph.h. Here a value is a string of four characters for each bit,
# lowest first. So shifts, masks, shuffles, loads and stores only cut and join strings.
#
# slice(x, from, width) gives so many bits, with zeros past the end. sum, product, xor_of, clmul,
# and_of and or_of give exact results, in only as many bits as they need. add_words adds modulo 2^32.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter   qw(import);
use List::Util qw(pairs);
use Math::GMP;

use Proof::Core qw(slice sum product xor_of clmul and_of or_of add_words node_count);

our @EXPORT_OK = qw(big two_to ones constant zeros width slice pieces unknown unknown_up_to
    runs number smallest largest at_most sum product xor_of clmul and_of or_of node
    node_count any_number reversed add_words xor_words);
our %EXPORT_TAGS = ( all => \@EXPORT_OK );

my ( $ZERO, $ONE ) = ( "\0\0\0\0", "\xff\xff\xff\xff" );

sub big    ($number) { return ref $number ? $number : Math::GMP->new( "$number", 0 ) }
sub two_to ($bits)   { state @known; return $known[$bits] //= big(2)**$bits }
sub ones   ($bits)   { state @known; return $known[$bits] //= two_to($bits) - 1 }
sub zeros  ($width)  { return $ZERO x $width }
sub width  ($x)      { return length($x) >> 2 }

sub pieces ( $x, $width ) {
    my $size = 4 * $width;
    return unpack "(a$size)*", $x;
}

sub reversed ($x) {
    return join q{}, reverse pieces( $x, 8 );
}

# The XOR of two values of one width, with a node for each 32 bits. So a cipher's word has the same
# bits whatever is beside it in a vector.
sub xor_words ( $x, $y ) {
    return Proof::Core::lanes( 32, \&xor_of, width($x), $x, $y );
}

# A negative number gives its two's complement.
sub constant ( $number, $width ) {
    state %known;
    return $known{"$number $width"} //= do {
        my $digits = reverse +( big($number) % two_to($width) )->get_str_gmp(2);
        slice( join( q{}, map { $_ ? $ONE : $ZERO } split //, $digits ), 0, $width );
    };
}

# An input, or a result of which no proof needs to know anything.
sub unknown_up_to ( $max, $width ) { return slice( Proof::Core::input($max), 0, $width ) }
sub unknown       ($width)         { return Proof::Core::input( ones($width) ) }

# Cases that cover all numbers of this width: 0, and then one for each lowest set bit.
sub any_number ($width) {
    return zeros($width),
        map { slice( zeros($_) . $ONE . unknown( $width - 1 ), 0, $width ) } 0 .. $width - 1;
}

sub smallest ($x) { return big( Proof::Core::smallest($x) ) }
sub largest  ($x) { return big( Proof::Core::largest($x) ) }

# The number that a value is, or undef if it is not a constant.
sub number ($x) {
    return $x =~ /^(?:\0{4}|\xff{4})*+\z/ ? largest($x) : undef;
}

# Whether the sum of the terms [value, shift] is shown never to pass `limit`.
sub at_most ( $limit, @terms ) {
    return Proof::Core::at_most( $limit, map { @{$_} } @terms );
}

# [node, its first bit there] for each run of a node's bits in a value.
sub runs ($x) {
    return pairs Proof::Core::runs($x);
}

sub node ($id) {
    my ( $is_sum, $bits, @operands ) = Proof::Core::node($id);
    return { is_sum => $is_sum, bits => $bits, operands => \@operands };
}

1;
