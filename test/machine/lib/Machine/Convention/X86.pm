package Machine::Convention::X86;

# The System V convention for x86-64. A state also has `rbp` while that is the frame pointer, and
# `upper` while vectors are dirty.

use v5.26;
use warnings;
use experimental qw(signatures);

use List::Util qw(min);

use Machine::Code qw(register);

my @SAVED = qw(rbx rbp r12 r13 r14 r15);

sub rules () {
    return {
        mark  => 'endbr64',
        saved => \@SAVED,
        entry => { rsp => 8, room => 0, probed => 0 },
        row   => { CFA => 'rsp+8', ra => 'c-8' },
        step  => \&_step,
    };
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
    return;
}

# `room` is the count of bytes for slots, of which so many were there when it last `probed`.
# Aligning the stack pointer down only adds to it.
sub _move_stack ( $text, $state ) {
    if ( my ( $operation, $bytes ) = $text =~ /^(add|sub) \$(\w+),%rsp$/ ) {
        my $growth = hex($bytes) * ( $operation eq 'sub' ? 1 : -1 );
        $state->{$_} += $growth for qw(rsp room);
        $state->{probed} = min @{$state}{qw(probed room)};
        die "the frame could skip a guard page\n" if $state->{room} - $state->{probed} > 4096 - 64;
    }
    elsif ( $text eq 'mov %rbp,%rsp' ) {
        @{$state}{qw(rsp room probed)} =
            ( $state->{rbp} // die("rbp is not the frame pointer\n"), 0, 0 );
    }
    else {
        die "the stack pointer is lost\n" if $text !~ /^and \$0xf{14}[c-f]0,%rsp$/;
        delete $state->{rsp};
    }
    return;
}

sub _check_slot ( $text, $state ) {
    my ( $sign, $offset ) = $text =~ /(-?)(\w*)\(%rsp\)/ or return;
    my $size = $text =~ /^(?!vpbroadcastq).*%([xyz])mm/ ? { x => 16, y => 32, z => 64 }->{$1} : 8;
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
    $state->{upper}  = 1              if $text =~ /%[yz]mm/;
    $state->{probed} = $state->{room} if $text eq 'movq $0x0,(%rsp)';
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

1;
