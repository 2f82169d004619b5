package Machine::Convention;

# Checks one assembly routine against the System V calling convention on all its paths, and its
# unwind table against the frame at each instruction.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter qw(import);

use Machine::Code qw(register walk);
use Polymac::Test qw(tool_output);

our @EXPORT_OK = qw(unwind_tables breach_in);

my @SAVED = qw(rbx rbp r12 r13 r14 r15);

# By first address: {end, rows}. A row has `LOC`, `CFA` and the places of saved registers.
sub unwind_tables ($object) {
    my %tables;
    for ( split /\n\n/, tool_output( qw(readelf --debug-dump=frames-interp), $object ) ) {
        my ( $start, $end ) = / FDE .*pc=(\w+)\.\.(\w+)/ or next;
        my ( undef, $columns, @lines ) = map { [split] } split /\n/, s/^\n+//r;
        my @rows = ( { LOC => $start, CFA => 'rsp+8', ra => 'c-8' } );
        for my $line (@lines) {
            push @rows, { map { $columns->[$_] => $line->[$_] } 0 .. $#{$line} };
        }
        $_->{LOC} = hex $_->{LOC} for @rows;
        $tables{ hex $start } = { end => hex $end, rows => [ reverse @rows ] };
    }
    return \%tables;
}

# A state has `rsp` and `rbp` as distances below the frame's address where those are known,
# `changed REGISTER`, `saved REGISTER` with its distance, and `upper` while vectors are dirty.
sub _check_unwinding ( $table, $instruction, $state ) {
    my $at = $instruction->{address};
    die "it has no unwind information\n" if !$table || $at >= $table->{end};
    my ($row) = grep { $_->{LOC} <= $at } $table->{rows}->@*;
    my ( $base, $distance ) = split /[+]/, $row->{CFA};
    die "the unwind table misplaces the frame\n"
        if ( $state->{$base} // -1 ) != $distance || $row->{ra} ne 'c-8';
    for my $register (@SAVED) {
        my $place = $row->{$register} // 'u';
        die "the unwind table misplaces $register\n"
            if $place eq 'u'
            ? $state->{"changed $register"}
            : $place ne 'c-' . ( $state->{"saved $register"} // 'none' );
    }
    return;
}

sub _push ( $register, $state ) {
    die "it pushes what is not the caller's\n" if $state->{"changed $register"} || !$state->{rsp};
    $state->{"saved $register"} = $state->{rsp} += 8;
    return;
}

sub _pop ( $register, $state ) {
    die "it pops the wrong slot\n"
        if ( delete $state->{"saved $register"} // 0 ) != ( $state->{rsp} // -1 );
    delete @{$state}{ "changed $register", $register };
    $state->{rsp} -= 8;
    return;
}

sub _return ($state) {
    die "the stack pointer is not restored\n" if ( $state->{rsp} // 0 ) != 8;
    die "vzeroupper is missing\n"             if $state->{upper};
    my ($changed) = grep { $state->{"changed $_"} } @SAVED;
    die "$changed is not restored\n" if $changed;
    return;
}

# `room` is the count of bytes for slots. Aligning the stack pointer down only adds to it.
sub _move_stack ( $text, $state ) {
    if ( my ( $operation, $bytes ) = $text =~ /^(add|sub) \$(\w+),%rsp$/ ) {
        my $growth = hex($bytes) * ( $operation eq 'sub' ? 1 : -1 );
        die "the frame could skip a guard page\n" if $growth > 4096 - 64;
        $state->{$_} += $growth for qw(rsp room);
    }
    elsif ( $text eq 'mov %rbp,%rsp' ) {
        @{$state}{qw(rsp room)} = ( $state->{rbp} // die("rbp is not the frame pointer\n"), 0 );
    }
    else {
        die "the stack pointer is lost\n" if $text !~ /^and \$0xf{14}[c-f]0,%rsp$/;
        delete $state->{rsp};
    }
    return;
}

sub _check_slot ( $text, $state ) {
    my ( $sign, $offset ) = $text =~ /(-?)(\w*)\(%rsp\)/ or return;
    my $size = $text =~ /%([xyz])mm/ ? { x => 16, y => 32, z => 64 }->{$1} : 8;
    die "a slot is outside the frame\n" if $sign || hex($offset) + $size > $state->{room};
    return;
}

sub _step ( $instruction, $state ) {
    my ( $mnemonic, $text, $operands ) = @{$instruction}{qw(mnemonic text operands)};
    return _return($state)                             if $mnemonic eq 'ret';
    return _push( register( $operands->[0] ), $state ) if $mnemonic eq 'push';
    return _pop( register( $operands->[0] ), $state )  if $mnemonic eq 'pop';
    return delete $state->{upper}                      if $mnemonic eq 'vzeroupper';
    die "it calls out, or changes a mode\n"            if $mnemonic =~ /^(?:call|std|v?ldmxcsr|f)/;
    die "it mixes SSE with dirty vectors\n"            if $state->{upper} && $text =~ /^[^v].*%xmm/;
    $state->{upper} = 1                                if $text =~ /%[yz]mm/;
    _check_slot( $text, $state );
    return if !@{$operands} || $mnemonic =~ /^(?:cmp|test)q?$/;

    my @targets = @{$operands}[ $mnemonic =~ /^(?:mulx|xchg)$/ ? ( -2, -1 ) : -1 ];
    for my $register ( map { register($_) } @targets ) {
        return _move_stack( $text, $state ) if $register eq 'rsp';
        $state->{"changed $register"} = 1   if grep { $_ eq $register } @SAVED;
        delete $state->{$register};
    }
    $state->{rbp} = $state->{rsp} if $text eq 'mov %rsp,%rbp';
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
    my $first = $routine->{code}[0];
    return "$routine->{name} does not start with endbr64" if $first->{mnemonic} ne 'endbr64';
    my $step = sub ( $instruction, $state ) {
        _check_unwinding( $tables->{ $first->{address} }, $instruction, $state );
        _step( $instruction, $state );
    };
    return walk( $routine, { rsp => 8, room => 0 }, $step, \&_merge );
}

1;
