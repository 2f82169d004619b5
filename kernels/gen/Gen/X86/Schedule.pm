package Gen::X86::Schedule;

# Reorders instructions so that an out-of-order core finds work close at hand.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter   qw(import);
use List::Util qw(first max min);

our @EXPORT_OK = qw(scheduled merged with_waypoints);

# A model of the vector unit of AMD Zen 3: pipes in all, and for multiplications and for shuffles.
my %PIPES = ( any => 4, multiply => 2, shuffle => 2 );

sub _kind ($instruction) {
    return 'multiply' if $instruction->{name} =~ /mul|madd/;
    return 'shuffle'  if $instruction->{name} =~ /shuf|unpck|ps[lr]l|perm|align/;
    return 'other';
}

sub _latency ($instruction) {
    return _kind($instruction) eq 'multiply' ? 3 : 1;
}

# List scheduling of vector instructions. Each cycle takes the earliest ones whose operands are
# ready, looking at most `window` instructions ahead, which limits the need for registers. Nothing
# that touches memory passes a store, and a store passes nothing.
sub scheduled ( $instructions, $window ) {
    my @waiting = @{$instructions};
    my %ready   = map { $_ => 1e9 } map { @{ $_->{out} } } @waiting;
    my @order;
    for ( my $cycle = 0; @waiting; $cycle++ ) {
        my %free = ( %PIPES, other => $PIPES{any} );
        my ( $at, $behind_store ) = ( 0, 0 );
        while ( $free{any} && $at < min( $window, scalar @waiting ) ) {
            my $instruction = $waiting[$at];
            my @values      = grep { ref } @{ $instruction->{in} };
            my $blocked =
                $instruction->{stores} ? $at > 0 : $behind_store && first { $_->{address} } @values;
            if (   $blocked
                || !$free{ _kind($instruction) }
                || $cycle < max( 0, map { $ready{$_} // 0 } @values ) )
            {
                $behind_store ||= $instruction->{stores};
                $at++;
                next;
            }
            $free{$_}-- for 'any', _kind($instruction);
            $ready{$_} = $cycle + _latency($instruction) for @{ $instruction->{out} };
            push @order, splice @waiting, $at, 1;
        }
    }
    return @order;
}

# After one miss in its cache of decoded code, AMD Zen stays with its slower decoder until a taken
# branch. So a long block has a jump to the next instruction now and then.
sub with_waypoints (@lines) {
    my $run = 128;
    return @lines if @lines < 3 * $run;
    return map { ( $_ && $_ % $run == 0 ? ( 'jmp 1f', '1:' ) : (), $lines[$_] ) } 0 .. $#lines;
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
