package Gen::IR::Schedule;

# Reorders instructions so that an out-of-order core finds work close at hand.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter   qw(import);
use List::Util qw(first max min);

our @EXPORT_OK = qw(scheduled merged);

# List scheduling of vector instructions. Each cycle takes the earliest ones whose operands are
# ready, looking at most `window` instructions ahead, which limits the need for registers. Nothing
# that touches memory passes a store, and a store passes nothing. `pipes` counts the
# instructions of a cycle: `any` in all, and those of each `pipe` that the opcode table names.
sub scheduled ( $instructions, $window, $pipes ) {
    my @waiting = @{$instructions};
    my %ready   = map { $_ => 1e9 } map { @{ $_->{out} } } @waiting;
    my @order;
    for ( my $cycle = 0; @waiting; $cycle++ ) {
        my %free = ( %{$pipes}, other => $pipes->{any} );
        my ( $at, $behind_store ) = ( 0, 0 );
        while ( $free{any} && $at < min( $window, scalar @waiting ) ) {
            my $instruction = $waiting[$at];
            my @values      = grep { ref eq 'HASH' } @{ $instruction->{in} };
            my $blocked =
                $instruction->{stores} ? $at > 0 : $behind_store && first { $_->{address} } @values;
            if (   $blocked
                || !$free{ $instruction->{pipe} }
                || $cycle < max( 0, map { $ready{$_} // 0 } @values ) )
            {
                $behind_store ||= $instruction->{stores};
                $at++;
                next;
            }
            $free{$_}-- for 'any', $instruction->{pipe};
            $ready{$_} = $cycle + $instruction->{latency} for @{ $instruction->{out} };
            push @order, splice @waiting, $at, 1;
        }
    }
    return @order;
}

# Mixes independent lists of lines, each in its own order, so that all end together.
sub merged (@streams) {
    my @placed;
    for my $stream (@streams) {
        push @placed,
            map { [ ( $_ + 0.5 ) / @{$stream}, scalar @placed, $stream->[$_] ] } 0 .. $#{$stream};
    }
    return map { $_->[2] } sort { $a->[0] <=> $b->[0] || $a->[1] <=> $b->[1] } @placed;
}

1;
