package Gen::Loop::Brw;

# The BRW polynomial of 2^height - 1 blocks, in any field.
#
#   BRW(a, b, c)          = (x + a)(x^2 + b) + c
#   BRW(left, m, right)   = BRW(left) (x^(2^(height-1)) + m) + BRW(right)
#
# Only a left half is reduced, since only it is multiplied again. The products down the right edge
# pile up in one sum.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter qw(import);

our @EXPORT_OK = qw(brw);

# `block` gives block i, and `square` the key to the power 2^level. The result is not reduced.
sub brw ( $field, $height, $block, $square ) {
    my $keyed = sub ( $level, $i ) { return $field->add( $block->($i), $square->($level) ) };
    return sub ( $level, $first, $sum ) {
        if ( $level == 2 ) {
            return $field->multiply_and_add(
                $keyed->( 0, $first ),
                $keyed->( 1, $first + 1 ),
                $sum, sub { $block->( $first + 2 ) }
            );
        }
        my $middle = $first + 2**( $level - 1 ) - 1;
        my $half   = $field->reduce( __SUB__->( $level - 1, $first, undef ) );
        $sum = $field->multiply( $half, $keyed->( $level - 1, $middle ), $sum );
        return __SUB__->( $level - 1, $middle + 1, $sum );
        }
        ->( $height, 0, undef );
}

1;
