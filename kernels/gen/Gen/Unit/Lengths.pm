package Gen::Unit::Lengths;

# The table of Gen::Lengths, for C. It is the same for every target.

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::Lengths;

sub generate (@) {
    return 'lengths.h' => Gen::Lengths::header();
}

1;
