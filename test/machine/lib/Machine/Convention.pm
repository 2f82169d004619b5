package Machine::Convention;

# Checks one assembly routine against the calling convention on all its paths, and its
# unwind table against the frame at each instruction.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter qw(import);

use Machine::Code qw(is_arm64 binutil walk);
use Machine::Convention::Arm64;
use Machine::Convention::X86;
use Polymac::Test qw(tool_output);

our @EXPORT_OK = qw(unwind_tables breach_in);

# The landing `mark`, the registers that are `saved` for the caller, the state and the unwind table's
# `row` at the `entry`, and a `step` for Machine::Code's walk.
sub _rules () {
    state $rules =
        is_arm64() ? Machine::Convention::Arm64::rules() : Machine::Convention::X86::rules();
    return $rules;
}

# By first address: {end, rows}. A row has `LOC`, `CFA` and the places of saved registers.
sub unwind_tables ($object) {
    my %tables;
    for ( split /\n\n/, tool_output( binutil('readelf'), '--debug-dump=frames-interp', $object ) ) {
        my ( $start, $end ) = / FDE .*pc=(\w+)\.\.(\w+)/ or next;
        my ( undef, $columns, @lines ) = map { [split] } split /\n/, s/^\n+//r;
        my @rows = ( { LOC => $start, _rules()->{row}->%* } );
        for my $line (@lines) {
            push @rows, { ra => 'u', map { $columns->[$_] => $line->[$_] } 0 .. $#{$line} };
        }
        $_->{LOC} = hex $_->{LOC} for @rows;
        $tables{ hex $start } = { end => hex $end, rows => [ reverse @rows ] };
    }
    return \%tables;
}

# A state has the stack pointer as a distance below the frame's address where that is known,
# `changed REGISTER`, and `saved REGISTER` with its distance.
sub _check_unwinding ( $table, $instruction, $state ) {
    my $at = $instruction->{address};
    die "it has no unwind information\n" if !$table || $at >= $table->{end};
    my ($row) = grep { $_->{LOC} <= $at } $table->{rows}->@*;
    my ( $base, $distance ) = split /[+]/, $row->{CFA};
    die "the unwind table misplaces the frame\n"
        if ( $state->{$base} // -1 ) != $distance || $row->{ra} ne _rules()->{row}{ra};
    for my $register ( _rules()->{saved}->@* ) {
        my $place = $row->{$register} // 'u';
        die "the unwind table misplaces $register\n"
            if $place eq 'u'
            ? $state->{"changed $register"}
            : $place ne 'c-' . ( $state->{"saved $register"} // 'none' );
    }
    return;
}

sub _merge ( $one, $other ) {
    my %merged = ( %{$one}, %{$other} );
    die "paths meet with different frames\n"
        if grep { ( $one->{$_} // -1 ) != ( $other->{$_} // -1 ) }
        grep { !/^(?:changed|upper)/ } keys %merged;
    return \%merged;
}

# The first fault of a routine from Machine::Code, or the empty string.
sub breach_in ( $routine, $tables ) {
    my ( $first, $rules ) = ( $routine->{code}[0], _rules() );
    return "$routine->{name} does not start with $rules->{mark}"
        if $first->{text} ne $rules->{mark};
    my $step = sub ( $instruction, $state ) {
        _check_unwinding( $tables->{ $first->{address} }, $instruction, $state );
        $rules->{step}->( $instruction, $state );
        return if $instruction->{mnemonic} ne 'ret';
        die "$_ is not restored\n" for grep { $state->{"changed $_"} } $rules->{saved}->@*;
    };
    return walk( $routine, $rules->{entry}, $step, \&_merge );
}

1;
