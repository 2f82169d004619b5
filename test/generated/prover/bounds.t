#!/usr/bin/env perl

# Compares core/bound.c with the true maximum of small random circuits, found by trying every input.

use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin;
use lib "$FindBin::Bin/lib";

use List::Util qw(max);
use Test::More;

use Proof::Bits qw(:all);

my $CIRCUITS = 1500;

# A wire is [value, its number for each choice of the three inputs].
sub inputs () {
    my @maxima  = map { 1 + int rand 7 } 0 .. 2;
    my @choices = grep {
        my $all = $_;
        !grep { ( $all >> 3 * $_ & 7 ) > $maxima[$_] } 0 .. 2
    } 0 .. 511;
    return map { input( $maxima[$_], $_, @choices ) } 0 .. 2;
}

sub input ( $max, $i, @choices ) {
    return [ unknown_up_to( $max, 3 ), [ map { $_ >> 3 * $i & 7 } @choices ] ];
}

# Some bits of a wire, which may be shifted up; or a constant.
sub part (@wires) {
    my ( $x, $numbers ) = @{ $wires[ -1 - int rand rand @wires ] };
    my ( $from, $shift, $number ) = map { int rand $_ } width($x), 2, 6;
    my $width = rand 2 < 1 ? width($x) - $from : 1 + int rand 4;
    return [ constant( $number, 3 ), [ ($number) x @{$numbers} ] ] if rand 8 < 1;
    $from = 0                                                      if rand 2 < 1;
    return [
        zeros($shift) . slice( $x, $from, $width ),
        [ map { ( $_ >> $from ) % 2**$width << $shift } @{$numbers} ]
    ];
}

sub gate ( $is_product, $x, $y ) {
    my @pairs = map { [ $x->[1][$_], $y->[1][$_] ] } keys @{ $x->[1] };
    return $is_product
        ? [ product( $x->[0], $y->[0] ), [ map { $_->[0] * $_->[1] } @pairs ] ]
        : [ sum( $x->[0], $y->[0] ), [ map { $_->[0] + $_->[1] } @pairs ] ];
}

srand 1;
my ( $wrong, $tighter ) = ( 0, 0 );
for ( 1 .. $CIRCUITS ) {
    my @wires = inputs();
    push @wires, gate( $_ <= 3 && rand 2 < 1, part(@wires), part(@wires) ) for 1 .. 6;
    my ( $x, $numbers ) = @{ $wires[-1] };

    # With a large constant beside it every miss is a near one, so that the cases are tried.
    my @terms = ( [ $x, 0 ], [ constant( 1, 1 ), 60 ] );
    $wrong   += at_most( two_to(60) + max( @{$numbers} ) - 1, @terms );
    $tighter += at_most( two_to(60) + largest($x) - 1,        @terms );
}
is $wrong, 0, 'no bound is below the true maximum';
cmp_ok $tighter, '>', $CIRCUITS / 20, 'many are below the plain one';
done_testing;
