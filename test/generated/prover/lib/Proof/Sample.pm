package Proof::Sample;

# Numbers for symbolic values, by which an instruction table is compared with a CPU.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter   qw(import);
use List::Util qw(reduce);

use Proof::Bits qw(:all);

our @EXPORT_OK = qw(bytes draw evaluate sampled);

# An input that is this number.
sub sampled ( $number, $width ) {
    my $x = unknown($width);
    Proof::Core::set_input( $x, $number );
    return $x;
}

# A value's number, and a mask of the bits that are known.
sub evaluate ($x) {
    my ( $number, $unset ) = map { big($_) } Proof::Core::evaluate($x);
    return $number, ones( width($x) ) - $unset;
}

sub draw ( $width, $is_small ) {
    my @edges = map { big($_) } 0, 1, '0x8000000000000000', ones(32), ones(52), ones(63),
        ( ones(64) ) x 3;
    my $word = sub {
        return big( ( -4, 0, 1, 128, 1024, int rand 9, int rand 5000 )[ rand 7 ] ) % two_to(64)
            if $is_small;
        return rand 2 < 1
            ? $edges[ rand @edges ]
            : big( int rand 2**32 ) * two_to(32) + int rand 2**32;
    };
    return ( reduce { $a * two_to(64) + $b } map { $word->() } 0 .. ( $width - 1 ) / 64 )
        % two_to($width);
}

sub bytes ( $number, $size ) {
    return scalar reverse pack 'H*', substr '0' x 128 . $number->get_str_gmp(16), -2 * $size;
}

1;
