package Proof::Loop;

# What the inductions have in common: a loop's period, and its state at any trip.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter qw(import);

use Proof::Bits    qw(:all);
use Proof::Machine qw(public);
use Proof::Prover  qw(run);

our @EXPORT_OK =
    qw(longest taken shape period words generalized leftovers without find_cycle general_trip);

my $ROUNDS = 8;    # of widening a loop's bounds

# The greatest n that a proof covers: 2^56 bytes of this data.
sub longest ($data) {
    return int 2**56 / $data->[2]{size}[0];
}

# How much of `size` a routine took, if it returns what it left. That must be less than `leaves`.
sub taken ( $machine, $size, $leaves ) {
    my $rest = $machine->{routine}{target}->result($machine);
    die "it leaves too much\n" if !$machine->is_below( $rest, [ 0, $leaves ] );
    return $machine->quotient( $machine->combine( $size, -1, $rest ) );
}

# The public state, as it looks after `trip` units of n have gone by.
sub shape ( $machine, $trip ) {
    my @parts = $machine->{pc};
    for my $name ( sort keys %{ $machine->{registers} } ) {
        my $x = $machine->{registers}{$name};
        my ( $slope, $base, $region ) = @{ ( ref $x || width($x) == 64 ) && public($x) || next };
        $base += $trip * ( $slope - ( $region ? $region->{size}[0] : 0 ) );
        push @parts, $name, $slope, $base, $region ? $region->{id} : 0;
    }
    return "@parts";
}

# If `later` is `earlier` with a shorter length and its pointers further on, by how many units.
sub period ( $earlier, $later ) {
    my $trip = $later->{least} - $earlier->{least};
    return $trip > 0 && shape( $earlier, 0 ) eq shape( $later, $trip ) ? $trip : 0;
}

# The words of the secret state, as {place => value}. Memory that grows with n is not state.
sub words ( $machine, @others ) {
    my %words;
    for my $name ( grep { !ref $machine->{registers}{$_} } keys %{ $machine->{registers} } ) {
        my @words = pieces( $machine->{registers}{$name}, 64 );
        $words{"register $name $_"} = $words[$_] for keys @words;
    }
    for my $id ( sort keys %{ $machine->{regions} } ) {
        my $region = $machine->{regions}{$id};
        next if $region->{size}[0];
        $words{"memory $id $_"} = $machine->{written}{$id}{$_}
            // $machine->load( [ 0, 8 * $_, $region ], 8 )
            for map { sort keys %{ $_->{written}{$id} // {} } } $machine, @others;
    }
    return \%words;
}

# The machine with other words, and with any bytes at all in the memory that grows with n.
sub generalized ( $machine, $words ) {
    my $general = $machine->copy;
    for my $place ( keys %{$words} ) {
        my ( $kind, $name, $at ) = split q{ }, $place;
        if ( $kind eq 'memory' ) { $general->{written}{$name}{$at} = $words->{$place} }
        else { substr $general->{registers}{$name}, 256 * $at, 256, $words->{$place} }
    }
    delete @{ $general->{written} }{
        grep { $machine->{regions}{$_}{size}[0] }
            keys %{ $machine->{regions} }
    };
    @{$general}{qw(streams forks)} = ( {}, [] );
    return $general;
}

# Raises the bounds of the words that differ between two machines, but for counters. Returns whether
# any was raised.
sub _widen ( $bounds, $counters, $first, $next ) {
    my ( $before, $after, $raised ) = ( words( $first, $next ), words( $next, $first ) );
    for my $place ( sort keys %{$after} ) {
        next if $before->{$place} eq $after->{$place} || $counters->{$place};
        for my $max ( map { largest( $_->{$place} ) } $before, $after ) {
            next if defined $bounds->{$place} && $max <= $bounds->{$place};
            ( $bounds->{$place}, $raised ) = ( $max, 1 );
        }
    }
    return $raised;
}

# The registers whose lengths or stream pointers a trip left alone, or overwrote with a secret.
sub leftovers ( $earlier, $later ) {
    return grep {
        my ( $x, $y ) = ( $earlier->{registers}{$_}, $later->{registers}{$_} );
        ref $x && ( ref $y ? $x == $y && ( $x->[0] || $x->[2]{size}[0] ) : !public($y) );
    } sort keys %{ $earlier->{registers} };
}

sub without ( $machine, @registers ) {
    my $copy = $machine->copy;
    $copy->{registers}{$_} = unknown(64) for @registers;
    return $copy;
}

# Follows the path of the longest inputs until its public state repeats. Returns the first of the
# two machines, which has the paths that left before it, and the second.
sub find_cycle ( $routine, $machine ) {
    my %seen;
    until ( run( $routine, $machine, 1 )->{done} ) {
        for my $earlier ( @{ $seen{ $machine->{pc} } } ) {
            my @pair = map { without( $_, leftovers( $earlier, $machine ) ) } $earlier, $machine;
            return @pair if period(@pair);
        }
        die "its loop does not repeat\n" if @{ $seen{ $machine->{pc} } } > 200;
        push @{ $seen{ $machine->{pc} } }, $machine->copy;
        $seen{ $machine->{pc} }[-1]{forks} = [ @{ $machine->{forks} } ];
    }
    die "it has no loop over its input\n";
}

# A word with `count` added to each of its halves that `moves`, in the form that add_words gives.
sub _counted ( $word, $moves, $count ) {
    my @halves = pieces( $word, 32 );
    return join q{}, map { $moves->[$_] ? add_words( $halves[$_], $count ) : $halves[$_] } 0, 1;
}

# The words in which a trip adds `step` to one half or both, and changes nothing else, as
# {place => [whether each half moves]}.
sub _counters ( $first, $later, $step ) {
    my ( $before, $after, %counters ) = ( words( $first, $later ), words( $later, $first ) );
    for my $place ( grep { $before->{$_} && $before->{$_} ne $after->{$_} } sort keys %{$after} ) {
        my ( $x, $y ) = ( $before->{$place}, $after->{$place} );
        my $moves = [ map { slice( $x, $_, 32 ) ne slice( $y, $_, 32 ) } 0, 32 ];
        $counters{$place} = $moves
            if _counted( $x, $moves, $step ) eq _counted( $y, $moves, zeros(32) );
    }
    return \%counters;
}

# One trip from a state whose changing words are any that are within bounds, which the trip keeps.
# If a trip is so many `blocks`, the counters that keep pace with them are ahead by any one number,
# the machine's `skipped`.
sub general_trip ( $routine, $first, $later, $at, $blocks = 0 ) {
    my ( $trip, %bounds ) = period( $first, $later );
    my ( $step, $skipped, $start ) =
        ( constant( $blocks, 32 ), unknown(32), words( $first, $later ) );
    my $counters = $blocks ? _counters( $first, $later, $step ) : {};
    my %ahead =
        map { $_ => _counted( $start->{$_}, $counters->{$_}, $skipped ) } sort keys %{$counters};
    _widen( \%bounds, $counters, $first, $later );
    for ( 1 .. $ROUNDS ) {
        my $first_node = node_count();
        my %words      = map { $_ => unknown_up_to( $bounds{$_}, 64 ) } sort keys %bounds;
        my $machine    = generalized( $first, { %words, %ahead } );
        @{$machine}{qw(frozen skipped)} = ( $at, $skipped );
        1 while !run( $routine, $machine, 1 )->{done} && period( $first, $machine ) != $trip;
        die "its loop does not repeat\n" if $machine->{done};
        next                             if _widen( \%bounds, $counters, $first, $machine );
        my $end = words( $machine, $first );
        die "a counter does not keep pace\n"
            if grep {
            _counted( $ahead{$_}, $counters->{$_}, $step ) ne
                _counted( $end->{$_}, $counters->{$_}, zeros(32) )
            } keys %ahead;
        return {
            first_node => $first_node,
            words      => \%words,
            end        => $machine,
            exits      => $machine->{forks}
        };
    }
    die "the bounds of its loop keep growing\n";
}

1;
