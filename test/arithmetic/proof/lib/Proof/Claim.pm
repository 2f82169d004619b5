package Proof::Claim;

# What a proof must show. Each of these dies if it cannot.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter qw(import);

use Proof::Bits qw(at_most);

our @EXPORT_OK = qw(expect_equal expect_at_most);

# For two formulas of a Proof::Ring.
sub expect_equal ( $what, $x, $y ) {
    die "$what is wrong\n" if !Proof::Core::is_zero( $x - $y );
    return;
}

sub expect_at_most ( $what, $limit, $x ) {
    die "$what may pass its bound\n" if !at_most( $limit, [ $x, 0 ] );
    return;
}

1;
