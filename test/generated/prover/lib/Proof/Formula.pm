package Proof::Formula;

# An element of a Proof::Ring. The left operand of an operator must not be a Math::GMP.

use v5.26;
use warnings;

use Proof::Core qw(inverse);

use overload
    q{+}  => \&Proof::Core::add,
    q{-}  => \&Proof::Core::subtract,
    q{*}  => \&Proof::Core::multiply,
    bool  => sub { 1 },
    q{""} => sub { die "a formula is used as a number\n" };

1;
