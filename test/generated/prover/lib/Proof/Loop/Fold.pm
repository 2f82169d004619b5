package Proof::Loop::Fold;

# Induction for a loop whose state stands for one value, which each block takes a step further.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter   qw(import);
use List::Util qw(first min);

use Proof::Bits    qw(:all);
use Proof::Claim   qw(expect_equal);
use Proof::Loop    qw(longest taken shape period words generalized without find_cycle general_trip);
use Proof::Machine qw(public);
use Proof::Prover  qw(as_arguments start run finish);

our @EXPORT_OK = qw(prove_fold);

# The paths that start from one value read the same blocks, so they share the steps.
sub _fold ( $spec, $machine, $value, $from, $to ) {
    die "it takes a part of a block, or too much\n"
        if $to < $from
        || ( $to - $from ) % $spec->{block}
        || $to > $machine->{least} * $spec->{unit};
    my $values = $spec->{folds}{"${$value} $from"} //= [$value];
    my $count  = ( $to - $from ) / $spec->{block};
    push @{$values},
        $spec->{step}->( $machine, $values->[-1], $from + $#{$values} * $spec->{block} )
        while $#{$values} < $count;
    return $values->[$count];
}

# How many bytes a finished path took.
sub _taken ( $spec, $machine ) {
    my $size = [ $spec->{unit}, 0 ];
    return taken( $machine, $size, $spec->{leaves} ) if $spec->{leaves};
    return $machine->quotient($size)                 if !$spec->{is_ragged};
    return $machine->settle( $size, sub ($bytes) { $bytes - $bytes % $spec->{block} } );
}

# A guess at the accumulator after `at` bytes: the weight of each word of the general state, from
# the way that it reaches the result of one path. Returns [place, bit, weight] for the words' cuts.
sub _guess_weights ( $routine, $spec, $loop, $at ) {
    my ( $ring, $machine ) = ( $spec->{ring}, $loop->{exits}[0]->copy );
    $machine->{forks} = [];
    my $to = _taken( $spec, run( $routine, $machine ) );
    my ( $one, $zero ) = map { _fold( $spec, $machine, $ring->element($_), $at, $to ) } 1, 0;
    my $scale = ( $one - $zero )->inverse;
    my $gradient =
        $ring->gradient( $loop->{first_node}, $ring->total( $spec->{result}->($machine) ) );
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
sub _ends_well ( $spec, $value, $from ) {
    return sub ($machine) {
        my $to = _taken( $spec, $machine );
        $spec->{stream}->check_end( $machine, $to ) if $spec->{stream};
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
    my ( $ring, $words, $at ) = ( $spec->{ring}, words($machine), _position( $spec, $machine ) );
    my %bounds = %{ $invariant->{bounds} };
    return 0
        if ( grep { !$words->{$_} || largest( $words->{$_} ) > $bounds{$_} } keys %bounds )
        || !$ring->equal( _accumulator( $ring, $invariant, $words ),
        _fold( $spec, $machine, $value, $from, $at ) );
    my @changing =
        grep { $bounds{$_} || !defined Proof::Core::signed( $words->{$_} ) } sort keys %{$words};
    @{$words}{@changing} = map { 'up to ' . ( $bounds{$_} // 'any' ) } @changing;
    my $tail = join q{ }, shape( $machine, $machine->{least} ),
        $machine->{most} - $machine->{least},
        $at - $machine->{least} * $spec->{unit}, $at % ( $spec->{period} // $spec->{block} ),
        %{$words}{ sort keys %{$words} }, $ring->at_point( $invariant->{base} ),
        map { ( @{$_}[ 0, 1 ], $ring->at_point( $_->[2] ) ) } @{ $invariant->{weights} };
    return 1 if $spec->{shared}{tails}{$tail}++;

    my $general = generalized( $machine,
        { map { $_ => unknown_up_to( $bounds{$_} // ones(64), 64 ) } @changing } );
    local $spec->{data}[2]{start} = $at;
    my $check =
        _ends_well( $spec, _accumulator( $ring, $invariant, words($general) ), $at );
    finish( $routine, [$general], $check );
    return 1;
}

sub _finish_fold ( $routine, $spec, $invariant, $paths, @accumulator ) {
    while ( my $machine = pop @{$paths} ) {
        $machine->{forks} = $paths;
        if ( $spec->{shared} ) {
            1 while !run( $routine, $machine, 1 )->{done}
                && $machine->{most} - $machine->{least} >= $spec->{leaves};
            next
                if !$machine->{done}
                && _shares_tail( $routine, $spec, $invariant,
                without( $machine, @{ $invariant->{leftovers} } ), @accumulator );
        }
        _ends_well( $spec, @accumulator )->( run( $routine, $machine ) );
    }
    return;
}

sub _fold_by_induction ( $routine, $spec, $entry, $first, $later ) {
    my $ring = $spec->{ring};
    my ( $trip, $at ) = ( period( $first, $later ) * $spec->{unit}, _position( $spec, $first ) );
    die "its loop is out of step\n" if $trip % ( $spec->{period} // $spec->{block} );
    my @cycle = ( $routine, $first, $later, $at );
    my $loop  = $spec->{stream} ? $spec->{stream}->trip(@cycle) : general_trip(@cycle);
    my $invariant =
        { weights => _guess_weights( $routine, $spec, $loop, $at ), base => $ring->element(0) };

    # The invariant's constant term makes it hold on entry. It must then survive a trip, and give
    # the right result on every way out.
    $invariant->{base} = _fold( $spec, $first, $spec->{start}, 0, $at ) -
        _accumulator( $ring, $invariant, words( $first, $loop->{end}, $later ) );
    my $value = _accumulator( $ring, $invariant, $loop->{words} );
    die "the loop does not keep its invariant\n"
        if !$ring->equal(
        _accumulator( $ring, $invariant, words( $loop->{end}, $first ) ),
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
#   is_ragged   if it takes the whole blocks, and does not say what it left
#   shared   a hash, for calls with one stream that differ only in a count, and in memory that grows
#   stream   a Proof::Loop::Stream, if the same loop writes one
sub prove_fold ( $routine, %spec ) {
    $spec{unit} = $spec{data}[2]{size}[0];
    my $entry = ( ( $spec{shared} // {} )->{entry} //=
            start( $routine, [], $spec{least}, longest( $spec{data} ) ) )->copy;
    $entry->{forks} = [];
    $routine->{target}->pass( $entry, as_arguments( @{ $spec{arguments} } ) );
    return _fold_by_induction( $routine, \%spec, $entry, find_cycle( $routine, $entry->copy ) );
}

1;
