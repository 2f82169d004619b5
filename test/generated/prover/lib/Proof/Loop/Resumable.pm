package Proof::Loop::Resumable;

# Induction for a loop with a state of many values, which it loads first and stores last.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter   qw(import);
use List::Util qw(first min);

use Proof::Bits    qw(:all);
use Proof::Loop    qw(longest shape words generalized leftovers without);
use Proof::Machine qw(offset_by);
use Proof::Prover  qw(as_arguments start run);

our @EXPORT_OK = qw(prove_resumable);

# Where the state is at the loop's head, as {offset => place}: where it was loaded to, or else still
# in memory. A wrong guess fails the proof.
sub _homes ( $head, $region ) {
    my $words = words($head);
    my %place_of =
        map { $words->{$_} => $_ } grep { !/^memory $region->{id} / } sort keys %{$words};
    return map { 8 * $_ => $place_of{ $region->{words}{$_} } // "memory $region->{id} $_" }
        map { $_->[0] / 8 .. $_->[1] / 8 - 1 } @{ $region->{writable} };
}

# A function that reads (offset, size) of the state, from memory or from these homes.
sub _reader ( $machine, $state, %homes ) {
    my $words = words($machine);
    return sub ( $offset, $size ) {
        return join q{},
            map { $words->{ $homes{$_} // q{} } // $machine->load( offset_by( $state, $_ ), 8 ) }
            map { $offset + 8 * $_ } 0 .. $size / 8 - 1;
    };
}

# The machine at the loop's head for each phase, and the one on entry.
sub _heads ( $routine, $spec ) {
    my $entry = start( $routine, [], 1, longest( $spec->{data} ) );
    $entry->store( offset_by( $spec->{state}, $_->[0] ),
        $entry->load( offset_by( $spec->{state}, $_->[0] ), $_->[1] - $_->[0] ) )
        for @{ $spec->{state}[2]{writable} };
    my @heads = map { $entry->copy } 1 .. $spec->{phases};
    for my $phase ( keys @heads ) {
        $routine->{target}->pass( $heads[$phase], as_arguments( $spec->{arguments}->($phase) ) );
        run( $routine, $heads[$phase], 1 );
        die "it does not go straight to its loop\n" if $heads[$phase]{done} || @{ $entry->{forks} };
    }
    my @leftovers = leftovers( $heads[-1], run( $routine, $heads[-1]->copy, 1 ) );
    return $entry, map { without( $_, @leftovers ) } @heads;
}

sub _is_counter ( $machine, $place ) {
    return $place =~ /^register (\S+)/ && width( $machine->{registers}{$1} ) == 64;
}

# Proves for every length a routine that loads a state, loops over n >= 1 units, and stores the
# state. Each trip, from any state, must take the state forward and arrive as a new call would.
#
#   data, state   pointers; the state is what is writable there
#   phases        the loop's public state repeats after so many units
#   arguments     (phase) gives them
#   check         (machine, phase, units, before, after) dies unless so many units take one state to
#                 the other. Those two are functions that read (offset, size).
sub prove_resumable ( $routine, %spec ) {
    my ( $entry, @heads ) = _heads( $routine, \%spec );
    my ( $state, $check ) = @spec{qw(state check)};
    my %homes = _homes( $heads[-1], $state->[2] );

    # A trip starts from any words, but for counters and the constants of the state.
    my %is_home = map { $_ => 1 } values %homes;
    my $fixed   = sub ($machine) {
        my $words = words($machine);
        return map { $_ => $words->{$_} }
            grep {
            defined Proof::Core::signed( $words->{$_} )
                && ( $is_home{$_} || _is_counter( $machine, $_ ) )
            } keys %{$words};
    };
    for my $phase ( keys @heads ) {
        my $head = $heads[$phase];
        $check->( $head, $phase, 0, _reader( $entry, $state ), _reader( $head, $state, %homes ) );
        my $start = generalized( $head,
            { ( map { $_ => unknown(64) } sort keys %{ words($head) } ), $fixed->($head) } );
        my ( $before, @paths ) = ( _reader( $start, $state, %homes ), $start->copy );
        while ( my $end = pop @paths ) {
            $end->{forks} = \@paths;
            1 while !run( $routine, $end, 1 )->{done} && $end->{pc} != $head->{pc};
            if ( $end->{done} ) {
                $check->(
                    $end,    $phase, $end->quotient( [ 1, 0 ] ),
                    $before, _reader( $end, $state )
                );
                next;
            }
            my $units =
                first { shape( $end, $_ ) eq shape( $heads[ ( $phase + $_ ) % @heads ], 0 ) }
                1 .. min $end->{least} - 1, scalar @heads;
            die "it does not resume\n" if !$units;
            my ( $words, %wanted ) =
                ( words($end), $fixed->( $heads[ ( $phase + $units ) % @heads ] ) );
            die "it does not start afresh\n" if grep { $words->{$_} ne $wanted{$_} } keys %wanted;
            $check->( $end, $phase, $units, $before, _reader( $end, $state, %homes ) );
        }
    }
    return;
}

1;
