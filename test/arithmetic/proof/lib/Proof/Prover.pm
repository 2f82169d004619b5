package Proof::Prover;

# Runs a routine on all its paths, and proves a loop by induction. It knows no instruction.
#
# A routine is {name, code, heads, target}. `heads` has the places that a jump goes back to. The
# target has `enter(machine)`, `pass(machine, arguments)`, `step(machine, instruction)` and
# `result(machine)`. A step sets the machine's `next` to jump, and `done` to return. Whatever cannot be proved dies.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter   qw(import);
use List::Util qw(first min uniq);
use POSIX      ();

use Polymac::Test qw(read_file temp_file write_file);
use Proof::Bits    qw(:all);
use Proof::Claim   qw(at_a_glance counterexample expect_equal fault for_any_state in_context);
use Proof::Machine qw(offset_by public);

our @EXPORT_OK = qw(apart call prove_paths prove_fold prove_resumable);

my $LONGEST = 2**56;    # bytes
my $SHORT   = 4096;     # bytes, where a counterexample is looked for if no loop is found
my $ROUNDS  = 8;        # of widening a loop's bounds

sub _explained ($objection) {
    return $objection || "it failed\n" if !ref $objection;
    return at_a_glance($objection) // counterexample($objection) // "$objection";
}

# Why a part of a proof fails, or the empty string. It has a process of its own, so that its nodes
# are freed.
sub apart ($part) {
    my $report = temp_file("the prover stopped\n");
    my $child  = fork // die "cannot fork: $!\n";
    if ( !$child ) {
        local $SIG{__WARN__} = sub ($warning) { die $warning };
        write_file( $report, eval { $part->(); 1 } ? q{} : _explained($@) );
        POSIX::_exit(0);
    }
    waitpid $child, 0;
    return read_file($report);
}

sub _values (@arguments) {
    return map { ref || /[^-\d]/ ? $_ : constant( $_, 64 ) } @arguments;
}

sub _start ( $routine, $arguments, $least, $most ) {
    my $machine = Proof::Machine->new( $least, $most );
    $machine->{regions} = {};
    $machine->{routine} = $routine;
    $routine->{target}->enter($machine);
    $routine->{target}->pass( $machine, _values( @{$arguments} ) );
    return $machine;
}

# Runs to the end, or with `to_head` to the next head of a loop, where the flags are forgotten.
sub _run ( $routine, $machine, $to_head = 0 ) {
    my ( $code, $target ) = @{$routine}{qw(code target)};
    my $ok = eval {
        until ( $machine->{done} ) {
            fault('it does not end') if ++$machine->{steps} > 200_000;
            $target->step( $machine, $code->[ $machine->{pc} ] // die "it runs past its end\n" );
            $machine->{pc} = delete $machine->{next} // $machine->{pc} + 1;
            next if !$to_head || !$routine->{heads}{ $machine->{pc} };
            delete $machine->{flags};
            last;
        }
        1;
    };
    return $machine if $ok;
    die in_context( 'at `' . ( ( $code->[ $machine->{pc} ] // {} )->{text} // 'the end' ) . q{`}, $@ );
}

# Ends each path of a list, and those that they split into.
sub _finish ( $routine, $paths, $check ) {
    while ( my $machine = pop @{$paths} ) {
        $machine->{forks} = $paths;
        $check->( _run( $routine, $machine ) );
    }
    return;
}

# A call with one path. Its writes last, and the machine that it returns can read them.
sub call ( $routine, @arguments ) {
    my $machine = _run( $routine, _start( $routine, \@arguments, 0, 0 ) );
    for my $id ( keys %{ $machine->{written} } ) {
        my $written = $machine->{written}{$id};
        @{ $machine->{regions}{$id}{words} }{ keys %{$written} } = values %{$written};
    }
    return $machine;
}

# A call with no loop over n, which is at most `most`, and which the routine may compute with.
sub prove_paths ( $routine, $arguments, $most, $check ) {
    my $machine = _start( $routine, $arguments, 0, $most );
    $machine->{computes_with_n} = 1;
    return _finish( $routine, [$machine], $check );
}

# ---- Loops ----

# An induction has failed. Dies with a counterexample from one of these calls, or else with the
# objection. Each is [machine, check], and has a short range of lengths.
sub _refute ( $routine, $objection, @calls ) {
    my @claims;
    for (@calls) {
        my ( $check, @paths ) = ( $_->[1], $_->[0] );
        while ( my $machine = pop @paths ) {
            $machine->{forks} = \@paths;
            next if eval { $check->( _run( $routine, $machine ) ); 1 } || !ref $@;
            push @claims, [ $machine->{least}, in_context( "${objection}For n = $machine->{least}", $@ ) ];
            die at_a_glance( $claims[-1][1] ) // next;
        }
    }
    @claims = map { $_->[1] } sort { $a->[0] <=> $b->[0] } @claims;
    die counterexample( @claims[ @claims ? uniq 0, @claims >> 1, $#claims : () ] ) // $objection;
}

# The public state, as it looks after `trip` units of n have gone by.
sub _shape ( $machine, $trip ) {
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
sub _period ( $earlier, $later ) {
    my $trip = $later->{least} - $earlier->{least};
    return $trip > 0 && _shape( $earlier, 0 ) eq _shape( $later, $trip ) ? $trip : 0;
}

# The words of the secret state, as {place => value}. Memory that grows with n is not state.
sub _words ( $machine, @others ) {
    my %words;
    for my $name ( grep { !ref $machine->{registers}{$_} } keys %{ $machine->{registers} } ) {
        my @words = pieces( $machine->{registers}{$name}, 64 );
        $words{"register $name $_"} = $words[$_] for keys @words;
    }
    for my $region ( grep { !$_->{size}[0] } values %{ $machine->{regions} } ) {
        my $id = $region->{id};
        $words{"memory $id $_"} = $machine->{written}{$id}{$_} // $machine->load( [ 0, 8 * $_, $region ], 8 )
            for map { keys %{ $_->{written}{$id} // {} } } $machine, @others;
    }
    return \%words;
}

# The machine with other words, and with any bytes at all in the memory that grows with n.
sub _generalized ( $machine, $words ) {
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

# Raises the bounds of the words that differ between two machines. Returns whether any was raised.
sub _widen ( $bounds, $first, $next ) {
    my ( $before, $after, $raised ) = ( _words( $first, $next ), _words( $next, $first ) );
    for my $place ( sort keys %{$after} ) {
        next if $before->{$place} eq $after->{$place};
        for my $max ( map { largest( $_->{$place} ) } $before, $after ) {
            next if defined $bounds->{$place} && $max <= $bounds->{$place};
            ( $bounds->{$place}, $raised ) = ( $max, 1 );
        }
    }
    return $raised;
}

# The registers whose lengths or stream pointers a trip left alone, or overwrote with a secret.
sub _leftovers ( $earlier, $later ) {
    return grep {
        my ( $x, $y ) = ( $earlier->{registers}{$_}, $later->{registers}{$_} );
        ref $x && ( ref $y ? $x == $y && ( $x->[0] || $x->[2]{size}[0] ) : !public($y) );
    } sort keys %{ $earlier->{registers} };
}

sub _without ( $machine, @registers ) {
    my $copy = $machine->copy;
    $copy->{registers}{$_} = unknown(64) for @registers;
    return $copy;
}

# Follows the path of the longest inputs until its public state repeats. Returns the first of the
# two machines, which has the paths that left before it, and the second.
sub _find_cycle ( $routine, $machine ) {
    my %seen;
    until ( _run( $routine, $machine, 1 )->{done} ) {
        for my $earlier ( @{ $seen{ $machine->{pc} } } ) {
            my @pair = map { _without( $_, _leftovers( $earlier, $machine ) ) } $earlier, $machine;
            return @pair if _period(@pair);
        }
        die "its loop does not repeat\n" if @{ $seen{ $machine->{pc} } } > 200;
        push @{ $seen{ $machine->{pc} } }, $machine->copy;
        $seen{ $machine->{pc} }[-1]{forks} = [ @{ $machine->{forks} } ];
    }
    die "it has no loop over its input\n";
}

# The paths that start from one value read the same blocks, so they share the steps.
sub _fold ( $spec, $machine, $value, $from, $to ) {
    fault('it takes a part of a block, or too much')
        if $to < $from || ( $to - $from ) % $spec->{block} || $to > $machine->{least} * $spec->{unit};
    my $values = $spec->{folds}{"${$value} $from"} //= [$value];
    my $count  = ( $to - $from ) / $spec->{block};
    push @{$values}, $spec->{step}->( $machine, $values->[-1], $from + $#{$values} * $spec->{block} )
        while $#{$values} < $count;
    return $values->[$count];
}

# How many bytes a finished path took.
sub _taken ( $routine, $spec, $machine ) {
    my $size = [ $spec->{unit}, 0 ];
    return $machine->quotient($size) if !$spec->{leaves};
    my $rest = $routine->{target}->result($machine);
    fault('it leaves too much') if !$machine->is_below( $rest, [ 0, $spec->{leaves} ] );
    return $machine->quotient( $machine->combine( $size, -1, $rest ) );
}

# A guess at the accumulator after `at` bytes: the weight of each word of the general state, from
# the way that it reaches the result of one path. Returns [place, bit, weight] for the words' cuts.
sub _guess_weights ( $routine, $spec, $loop, $at ) {
    my ( $ring, $machine ) = ( $spec->{ring}, $loop->{exits}[0]->copy );
    $machine->{forks} = [];
    my $to = _taken( $routine, $spec, _run( $routine, $machine ) );
    my ( $one, $zero ) = map { _fold( $spec, $machine, $ring->element($_), $at, $to ) } 1, 0;
    my $scale    = ( $one - $zero )->inverse;
    my $gradient = $ring->gradient( $loop->{first_node}, $ring->total( $spec->{result}->($machine) ) );
    $ring->redraw( $loop->{first_node} );

    my @weights;
    for my $place ( sort keys %{ $loop->{words} } ) {
        my $slopes = $gradient->{ ( ( runs( $loop->{words}{$place} ) )[0] // next )->[0] };
        push @weights, map { [ $place, $_, $slopes->{$_} * $scale ] }
            sort keys %{ $slopes // {} };
    }
    return \@weights;
}

sub _accumulator ( $ring, $invariant, $words ) {
    return $invariant->{base} +
        $ring->total( map { [ slice( $words->{ $_->[0] }, $_->[1], 64 ), $_->[2] ] }
            @{ $invariant->{weights} } );
}

# How far the machine has come in the data, in whole blocks.
sub _position ( $spec, $machine ) {
    my $at = min map { $_->[1] }
        grep { ref && !$_->[0] && ( $_->[2] // 0 ) == $spec->{data}[2] }
        values %{ $machine->{registers} };
    return $at - $at % $spec->{block};
}

# A check of finished paths whose accumulator was `value` after `from` bytes.
sub _ends_well ( $routine, $spec, $value, $from ) {
    return sub ($machine) {
        my $to = _taken( $routine, $spec, $machine );
        expect_equal(
            "the result for $to bytes",
            $spec->{ring}->total( $spec->{result}->($machine) ),
            _fold( $spec, $machine, $value, $from, $to )
            );
    };
}

# Many paths of many calls may end in the same way. If this one is at a head where the invariant
# holds, its end is proved for all such states, unless that has been done. Returns whether it is.
sub _shares_tail ( $routine, $spec, $invariant, $machine, $value, $from ) {
    my ( $ring, $words, $at ) = ( $spec->{ring}, _words($machine), _position( $spec, $machine ) );
    my %bounds = %{ $invariant->{bounds} };
    return 0
        if ( grep { !$words->{$_} || largest( $words->{$_} ) > $bounds{$_} } keys %bounds )
        || !$ring->equal( _accumulator( $ring, $invariant, $words ),
        _fold( $spec, $machine, $value, $from, $at ) );
    my @changing = grep { $bounds{$_} || !defined Proof::Core::signed( $words->{$_} ) } sort keys %{$words};
    @{$words}{@changing} = map { 'up to ' . ( $bounds{$_} // 'any' ) } @changing;
    my $tail = join q{ }, _shape( $machine, $machine->{least} ),
        $machine->{most} - $machine->{least},
        $at - $machine->{least} * $spec->{unit}, $at % ( $spec->{period} // $spec->{block} ),
        %{$words}{ sort keys %{$words} }, $ring->at_point( $invariant->{base} ),
        map { ( @{$_}[ 0, 1 ], $ring->at_point( $_->[2] ) ) } @{ $invariant->{weights} };
    return 1 if $spec->{shared}{tails}{$tail}++;

    my $general = _generalized( $machine,
        { map { $_ => unknown_up_to( $bounds{$_} // ones(64), 64 ) } @changing } );
    local $spec->{data}[2]{start} = $at;
    my $check =
        _ends_well( $routine, $spec, _accumulator( $ring, $invariant, _words($general) ), $at );
    _finish( $routine, [$general], $check );
    return 1;
}

sub _finish_fold ( $routine, $spec, $invariant, $paths, @accumulator ) {
    while ( my $machine = pop @{$paths} ) {
        $machine->{forks} = $paths;
        if ( $spec->{shared} ) {
            1 while !_run( $routine, $machine, 1 )->{done}
                && $machine->{most} - $machine->{least} >= $spec->{leaves};
            next
                if !$machine->{done}
                && _shares_tail( $routine, $spec, $invariant,
                _without( $machine, @{ $invariant->{leftovers} } ), @accumulator );
        }
        _ends_well( $routine, $spec, @accumulator )->( _run( $routine, $machine ) );
    }
    return;
}

# One trip from a state whose changing words are any that are within bounds, which the trip keeps.
sub _general_trip ( $routine, $first, $later, $at ) {
    my ( $trip, %bounds ) = _period( $first, $later );
    _widen( \%bounds, $first, $later );
    for ( 1 .. $ROUNDS ) {
        my $first_node = node_count();
        my %words      = map { $_ => unknown_up_to( $bounds{$_}, 64 ) } sort keys %bounds;
        my $machine    = _generalized( $first, \%words );
        $machine->{frozen} = $at;
        1 while !_run( $routine, $machine, 1 )->{done} && _period( $first, $machine ) != $trip;
        die "its loop does not repeat\n" if $machine->{done};
        next                             if _widen( \%bounds, $first, $machine );
        return {
            first_node => $first_node,
            words      => \%words,
            end        => $machine,
            exits      => $machine->{forks}
        };
    }
    die "the bounds of its loop keep growing\n";
}

sub _fold_by_induction ( $routine, $spec, $entry, $first, $later ) {
    my $ring = $spec->{ring};
    my ( $trip,  $at ) = ( _period( $first, $later ) * $spec->{unit}, _position( $spec, $first ) );
    die "its loop is out of step\n" if $trip % ( $spec->{period} // $spec->{block} );
    my $loop = _general_trip( $routine, $first, $later, $at );
    my $invariant =
        { weights => _guess_weights( $routine, $spec, $loop, $at ), base => $ring->element(0) };

    # The invariant's constant term makes it hold on entry. It must then survive a trip, and give
    # the right result on every way out.
    $invariant->{base} = _fold( $spec, $first, $spec->{start}, 0, $at ) -
            _accumulator( $ring, $invariant, _words( $first, $loop->{end}, $later ) );
    my $value = _accumulator( $ring, $invariant, $loop->{words} );
    die "the loop does not keep its invariant\n"
        if !$ring->equal(
        _accumulator( $ring, $invariant, _words( $loop->{end}, $first ) ),
        _fold( $spec, $loop->{end}, $value, $at, $at + $trip )
        );

    # Tails are alike only without the leftovers, and with bounds that are rounded up.
    $invariant->{leftovers} = [
        grep { ref $entry->{registers}{$_} && !public( $first->{registers}{$_} ) }
        sort keys %{ $entry->{registers} }
    ];
    for my $place ( map { $_->[0] } @{ $invariant->{weights} } ) {
        my $max = largest( $loop->{words}{$place} );
        $invariant->{bounds}{$place} = ( first { $max <= $_ } map { 257 * two_to($_) } 0 .. 55 )
            // ones(64);
    }
    _finish_fold( $routine, $spec, $invariant, $first->{forks}, $spec->{start}, 0 );
    return _finish_fold( $routine, $spec, $invariant, $loop->{exits}, $value, $at );
}

# Proves for every length that a routine's result is `start`, taken through `step` for each block.
#
#   ring, arguments
#   data     the pointer to the blocks, whose region has n * `unit` bytes, n from `least` on
#   step     (machine, value, offset) gives the value after the `block` bytes at that offset. It may
#            depend on the offset modulo `period`.
#   result   (machine) checks the bounds of the result, and gives it as terms [value, weight]
#   leaves   if the routine returns a count of bytes that it left: they must be fewer than this
#   shared   a hash, for calls with one stream that differ only in a count, and in memory that grows
sub prove_fold ( $routine, %spec ) {
    $spec{unit} = $spec{data}[2]{size}[0];
    my $entry = ( ( $spec{shared} // {} )->{entry} //=
            _start( $routine, [], $spec{least}, int $LONGEST / $spec{unit} ) )->copy;
    $entry->{forks} = [];
    $routine->{target}->pass( $entry, _values( @{ $spec{arguments} } ) );
    my @cycle;
    return if eval {
        @cycle = _find_cycle( $routine, $entry->copy );
        for_any_state( sub { _fold_by_induction( $routine, \%spec, $entry, @cycle ) } );
        1;
    };
    $entry->{most} = @cycle ? $cycle[1]{least} + _period(@cycle) - 1 : int $SHORT / $spec{unit};
    return _refute( $routine, "$@", [ $entry, _ends_well( $routine, \%spec, $spec{start}, 0 ) ] );
}

# ---- Loops with a state of many values ----

# Where the state is at the loop's head, as {offset => place}: where it was loaded to, or else still
# in memory. A wrong guess fails the proof.
sub _homes ( $head, $region ) {
    my $words = _words($head);
    my %place_of =
        map { $words->{$_} => $_ } grep { !/^memory $region->{id} / } sort keys %{$words};
    return map { 8 * $_ => $place_of{ $region->{words}{$_} } // "memory $region->{id} $_" }
        map { $_->[0] / 8 .. $_->[1] / 8 - 1 } @{ $region->{writable} };
}

# A function that reads (offset, size) of the state, from memory or from these homes.
sub _reader ( $machine, $state, %homes ) {
    my $words = _words($machine);
    return sub ( $offset, $size ) {
        return join q{},
            map { $words->{ $homes{$_} // q{} } // $machine->load( offset_by( $state, $_ ), 8 ) }
            map { $offset + 8 * $_ } 0 .. $size / 8 - 1;
    };
}

# The machine at the loop's head for each phase, and the one on entry.
sub _heads ( $routine, $spec ) {
    my $entry = _start( $routine, [], 1, int $LONGEST / $spec->{data}[2]{size}[0] );
    $entry->store( offset_by( $spec->{state}, $_->[0] ),
        $entry->load( offset_by( $spec->{state}, $_->[0] ), $_->[1] - $_->[0] ) )
        for @{ $spec->{state}[2]{writable} };
    my @heads = map { $entry->copy } 1 .. $spec->{phases};
    for my $phase ( keys @heads ) {
        $routine->{target}->pass( $heads[$phase], _values( $spec->{arguments}->($phase) ) );
        _run( $routine, $heads[$phase], 1 );
        die "it does not go straight to its loop\n" if $heads[$phase]{done} || @{ $entry->{forks} };
    }
    my @leftovers = _leftovers( $heads[-1], _run( $routine, $heads[-1]->copy, 1 ) );
    return $entry, map { _without( $_, @leftovers ) } @heads;
}

sub _is_counter ( $machine, $place ) {
    return $place =~ /^register (\S+)/ && width( $machine->{registers}{$1} ) == 64;
}

sub _resume_by_induction ( $routine, %spec ) {
    my ( $entry, @heads ) = _heads( $routine, \%spec );
    my ( $state, $check ) = @spec{qw(state check)};
    my %homes = _homes( $heads[-1], $state->[2] );

    # A trip starts from any words, but for counters and the constants of the state.
    my %is_home = map { $_ => 1 } values %homes;
    my $fixed   = sub ($machine) {
        my $words = _words($machine);
        return map { $_ => $words->{$_} }
            grep {
            defined Proof::Core::signed( $words->{$_} ) && ( $is_home{$_} || _is_counter( $machine, $_ ) )
            } keys %{$words};
    };
    for my $phase ( keys @heads ) {
        my $head = $heads[$phase];
        $check->( $head, $phase, 0, _reader( $entry, $state ), _reader( $head, $state, %homes ) );
        my $start = _generalized( $head,
            { ( map { $_ => unknown(64) } sort keys %{ _words($head) } ), $fixed->($head) } );
        my ( $before, @paths ) = ( _reader( $start, $state, %homes ), $start->copy );
        while ( my $end = pop @paths ) {
            $end->{forks} = \@paths;
            1 while !_run( $routine, $end, 1 )->{done} && $end->{pc} != $head->{pc};
            if ( $end->{done} ) {
                $check->(
                    $end,    $phase, $end->quotient( [ 1, 0 ] ),
                    $before, _reader( $end, $state )
                );
                next;
            }
            my $units =
                first { _shape( $end, $_ ) eq _shape( $heads[ ( $phase + $_ ) % @heads ], 0 ) }
                1 .. min $end->{least} - 1, scalar @heads;
            die "it does not resume\n" if !$units;
            my ( $words, %wanted ) =
                ( _words($end), $fixed->( $heads[ ( $phase + $units ) % @heads ] ) );
            die "it does not start afresh\n" if grep { $words->{$_} ne $wanted{$_} } keys %wanted;
            $check->( $end, $phase, $units, $before, _reader( $end, $state, %homes ) );
        }
    }
    return;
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
    return if eval { for_any_state( sub { _resume_by_induction( $routine, %spec ) } ); 1 };
    my ( $objection, @calls ) = "$@";
    for my $phase ( 0, 1 ) {
        my $entry = _start( $routine, [ $spec{arguments}->($phase) ], 1, 2 * $spec{phases} + 1 );
        my $before = _reader( $entry->copy, $spec{state} );
        push @calls, [ $entry, sub ($end) {
            $spec{check}->( $end, $phase, $end->quotient( [ 1, 0 ] ), $before, _reader( $end, $spec{state} ) );
        } ];
    }
    return _refute( $routine, $objection, @calls );
}

1;
