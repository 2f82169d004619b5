package Proof::Loop::Whole;

# Induction for a routine that takes a whole message: a fold over its whole units, and then an end
# that depends on the fewer bytes that are left.
#
# Each path pauses where the fold's result is in memory. From there the paths of all ragged lengths
# go on to where the routine has copied those bytes, and are joined, so that the rest is run once.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter   qw(import);
use List::Util qw(all max reduce uniq);

use Proof::Bits       qw(:all);
use Proof::Claim      qw(expect_same);
use Proof::Loop       qw(generalized without words);
use Proof::Loop::Fold qw(prove_fold);
use Proof::Machine    qw(offset_by);
use Proof::Prover     qw(finish);

our @EXPORT_OK = qw(prove_whole to_the_end with_memory);

# Makes a path end with its first access to each of these offsets in turn.
sub _pausing (@offsets) {
    return sub ( $machine, $region, $offset, $size ) {
        return if $offset != ( $offsets[ $machine->{pauses} // 0 ] // -1 );
        $machine->{pauses}++;
        $machine->{is_paused} = 1;
    };
}

# The machines in which a paused one ends or next pauses.
sub _resumed ($machine) {
    my ( $copy, @ends ) = $machine->copy;
    delete @{$copy}{qw(done is_paused)};
    finish( $machine->{routine}, [$copy], sub ($end) { push @ends, $end } );
    return @ends;
}

# The same for a path that does not pause or split again.
sub to_the_end ($machine) {
    my ( $end, @others ) = _resumed($machine);
    die "its end has several paths\n" if @others || $end->{is_paused};
    return $end;
}

# A copy that will find these words in memory. An earlier load has seen unrelated ones.
sub with_memory ( $machine, $pointer, $x ) {
    my ( $copy, @words ) = ( $machine->copy, pieces( $x, 64 ) );
    $copy->{written}{ $pointer->[2]{id} }{ $pointer->[1] / 8 + $_ } = $words[$_] for keys @words;
    return $copy;
}

# A machine of which each of these is a case. A word that differs among them becomes any that is no
# larger, and words that are equal in each stay equal. Pointers and lengths that differ are lost.
sub _joined ( $first, @others ) {
    my $public = sub ( $machine, $name ) {
        my $x = $machine->{registers}{$name};
        ref $x ? join q{ }, @{$x}[ 0, 1 ], $x->[2] // 0 : 'a value';
    };
    my @lost = grep {
        my $name = $_;
        my $x    = $first->{registers}{$name};
        ref $x && $x->[0] || 1 < uniq map { $public->( $_, $name ) } $first, @others;
    } sort keys %{ $first->{registers} };
    my @machines = map { without( $_, @lost ) } $first, @others;
    my @words    = map { words( $_, $first ) } @machines;
    die "its paths write different places\n" if 1 < uniq map { scalar keys %{$_} } @words;

    my ( %general, %by_cases );
    for my $place ( sort keys %{ $words[0] } ) {
        my @cases = map { $_->{$place} } @words;
        next if all { $_ eq $cases[0] } @cases;
        $general{$place} = $by_cases{ join q{}, @cases } //=
            unknown_up_to( ( reduce { $a > $b ? $a : $b } map { largest($_) } @cases ), 64 );
    }
    my $joined = generalized( $machines[0], \%general );
    delete $joined->{flags};
    return $joined;
}

# For the ragged lengths after `whole` bytes: machines that have copied the tail, or that find it.
sub _ragged ( $spec, $machine, $whole ) {
    return if $machine->{most} == $whole;
    my $ragged = $machine->within( max( $machine->{least}, $whole + 1 ), $machine->{most} );
    return $ragged if !$spec->{copies};

    my %by_place;
    for my $end ( _resumed($ragged) ) {
        my $size = $end->{least} - $whole;
        die "it does not copy the short unit\n"
            if !$end->{is_paused} || $end->{most} != $end->{least};
        my $bytes = $end->load( offset_by( $spec->{data}, $whole ), $size );
        expect_same(
            "the tail of $size bytes",
            $end->load( $spec->{tail}, $spec->{short_of} ),
            slice( $bytes . ( $spec->{mark} // q{} ), 0, 8 * $spec->{short_of} )
        );
        push @{ $by_place{ $end->{pc} } }, $end;
    }
    return map { _joined( @{ $by_place{$_} } ) } sort keys %by_place;
}

# Takes what prove_fold does, for data of n bytes, and:
#
#   pause      the pointer whose first use, a load or a store, ends the fold
#   short_of   the unit. `result` sees a machine that has taken all the whole ones.
#   tail       in the same region: where a short unit is, followed by any `mark` and by zeros
#   copies     if the routine puts it there, the offset in it of the last store
#   ends       (machine, the bytes of whole units, the tail or the empty string) checks the rest of
#              a paused path. It has `to_the_end` run it.
sub prove_whole ( $routine, %spec ) {
    my ( $unit, $result, $tail ) = @spec{qw(short_of result tail)};
    $spec{copies} = [ $spec{copies} ] if defined $spec{copies};
    local $tail->[2]{guard} =
        _pausing( $spec{pause}[1], map { $tail->[1] + $_ } @{ $spec{copies} // [] } );
    my $result_and_ends = sub ($machine) {
        die "it ends too soon\n" if !$machine->{is_paused};
        my $whole = $machine->settle( [ 1, 0 ], sub ($n) { $n - $n % $unit } );
        my @terms = $result->( $machine, $whole );
        $spec{ends}->( $machine->within( $whole, $whole ), $whole, q{} )
            if $machine->{least} == $whole;
        $spec{ends}->( $_, $whole, $_->load( $tail, $unit ) )
            for _ragged( \%spec, $machine, $whole );
        return @terms;
    };
    return prove_fold( $routine, %spec, is_ragged => 1, result => $result_and_ends );
}

1;
