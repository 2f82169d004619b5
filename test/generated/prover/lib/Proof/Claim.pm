package Proof::Claim;

# What a proof must show. Each of these dies if it cannot.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter qw(import);

use Proof::Bits qw(at_most pieces);
use Proof::Ring;

our @EXPORT_OK = qw(expect_equal expect_same expect_at_most);

# For two formulas of a Proof::Ring.
sub expect_equal ( $what, $x, $y ) {
    die "$what is wrong\n" if !Proof::Core::is_zero( $x - $y );
    return;
}

# For two values, which must be made of the same bits but for the order of their last XORs.
sub expect_same ( $what, $x, $y ) {
    return if $x eq $y;
    state $ring = Proof::Ring->binary( [ 128, 7, 2, 1, 0 ] );
    die "$what has the wrong size\n" if length $x != length $y;
    my ( $got, $wanted ) = map {
        [ map { $ring->value($_) } pieces( $_, 128 ) ]
    } $x, $y;
    expect_equal( $what, $got->[$_], $wanted->[$_] ) for keys @{$got};
    return;
}

sub expect_at_most ( $what, $limit, $x ) {
    die "$what may pass its bound\n" if !at_most( $limit, [ $x, 0 ] );
    return;
}

1;
