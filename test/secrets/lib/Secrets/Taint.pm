package Secrets::Taint;

# A taint analysis of one assembly routine. Arguments are public. Whatever is loaded from memory,
# constants apart, is secret, and so is whatever is computed from a secret.
#
# No secret may reach a branch, a conditional move, an address or a mask register, or be left in a
# register or on the stack at the return. An instruction that is not listed here is refused: those
# that are take a time that does not depend on their operands.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter   qw(import);
use List::Util qw(any);

use Machine::Code qw(register walk);

our @EXPORT_OK = qw(leak_in);

# How each treats its destination and the flags. `reads`: the destination's old value counts too.
# `mixed`: some flags may keep their old value.
my @RULES = (
    [ { idle => 1 },                                 qw(nop endbr64 vzeroupper jmp) ],
    [ { idle => 1, steered => 1 },                   'jn?(?:[abgl]e?|[es])' ],
    [ { reads => 1, steered => 1 },                  'cmov[a-z]+' ],
    [ { reads => 1, flags => 'set' },                '(?:add|sub|and|x?or|neg)q?' ],
    [ { reads => 1, flags => 'set', carry => 1 },    qw(adcq? sbbq?) ],
    [ { reads => 1, flags => 'set', compares => 1 }, qw(cmpq? testq?) ],
    [ { reads => 1, flags => 'mixed' },              qw(sh[lr]d? sar ro[lr] bt[rs] imul) ],
    [ { product => 1 },                              'mulx' ],
    [ { reads => 1 }, qw(bswap not aesenc aesenclast pxor ps[lr]ld?q pclmul\w+) ],
    [ { reads => 1 }, qw(pand paddd pshufb punpcklqdq) ],
    [ { reads => 1 }, qw(vpmadd52[hl]uq vperm[it]2[dq] vpternlog[dq]) ],
    [ {}, qw(mov[ldq]? movabs lea kmovw vmov[dq] v?movdq[au] vmovdq[au]64 vp?broadcast\w+) ],
    [ {}, qw(vpadd[dq] vpsub[dq] vpandn?[dq]? vpx?or[dq]? vpmuludq vpclmul\w+ vpcmpgtq) ],
    [ {}, qw(vps[lr]ld?q vps[lr]ld vprold vpblendd pshufd vpshuf[bd] vshuf\w+ vpunpck\w+) ],
    [ {}, qw(vperm2i128 vpermq vinserti\w+ vextracti\w+ vaesenc vaesenclast) ],
);

sub _rule ($mnemonic) {
    for my $row (@RULES) {
        my ( $rule, @patterns ) = @{$row};
        return $rule if any { $mnemonic =~ /^$_$/ } @patterns;
    }
    die "the instruction is not known to take constant time\n";
}

# The state's keys for the 8-byte words of the frame that an operand covers, if it is there.
sub _slots ( $instruction, $operand ) {
    return if $operand !~ /\(%rsp/;
    my ($offset) = $operand =~ /^(0x[[:xdigit:]]+)?\(%rsp\)$/ or die "a slot is not fixed\n";
    my ($width)  = $instruction->{text} =~ /%([xyz])mm/;
    my $words    = $width ? { x => 2, y => 4, z => 8 }->{$width} : 1;
    return map { 'the stack at ' . ( hex( $offset // 0 ) + 8 * $_ ) } 0 .. $words - 1;
}

sub _is_secret ( $instruction, $operand, $state ) {
    my $register = register($operand);
    return $state->{$register} if $register;
    return 0                   if $operand =~ /^\$|\(%rip\)/;
    return 1                   if $instruction->{mnemonic} ne 'lea';
    return any { $state->{ register($_) } } $operand =~ /(%\w+)/g;
}

sub _mark ( $state, $secret, @places ) {
    $secret ? $state->{$_} = 1 : delete $state->{$_} for @places;
    return;
}

sub _write ( $instruction, $operand, $secret, $state ) {
    my $register = register($operand)
        // return _mark( $state, $secret, _slots( $instruction, $operand ) );
    die "a secret reaches a mask register\n" if $secret && $register =~ /^k/;
    my $is_partial = $operand =~ /^%(?:[a-d][xlh]|[sd]il?|bpl?|r\d+[wb])$|\{%k\d\}$/;
    return _mark( $state, $secret || $is_partial && $state->{$register}, $register );
}

sub _check_addresses ( $instruction, $state ) {
    return if $instruction->{mnemonic} eq 'lea';
    my @registers = map { /(%\w+)/g } map { /\((.*)\)/ } $instruction->{operands}->@*;
    die "a secret forms an address\n" if any { $state->{ register($_) } } @registers;
    return;
}

sub _compute ( $instruction, $rule, $state ) {
    my @sources = $instruction->{operands}->@*;
    my @targets = splice @sources, $rule->{product} ? -2 : -1;
    die "the form with one operand is not modelled\n"
        if !@sources && $instruction->{mnemonic} eq 'imul';
    push @sources, $rule->{product} ? '%rdx' : $rule->{reads} ? @targets : ();
    my $clears = $instruction->{mnemonic} =~ /xor/ && $sources[0] eq $sources[1];
    my $secret = !$clears && any { _is_secret( $instruction, $_, $state ) } @sources;
    $secret ||= $rule->{carry} && $state->{flags};

    _mark( $state, $secret || $rule->{flags} eq 'mixed' && $state->{flags}, 'flags' )
        if $rule->{flags};
    _write( $instruction, $_, $secret, $state ) for $rule->{compares} ? () : @targets;
    return;
}

sub _step ( $instruction, $state ) {
    my ( $mnemonic, $operands ) = @{$instruction}{qw(mnemonic operands)};
    if ( $mnemonic eq 'ret' ) {
        my @remains = sort grep { $_ ne 'flags' } keys %{$state};
        die "a secret is left in @remains\n" if @remains;
        return;
    }

    # Pushes and pops hold the caller's registers, as test/machine checks.
    if ( $mnemonic eq 'push' ) {
        die "a secret is pushed\n" if _is_secret( $instruction, $operands->[0], $state );
        return;
    }
    return _mark( $state, 0, register( $operands->[0] ) ) if $mnemonic eq 'pop';

    state %rules;
    my $rule = $rules{$mnemonic} //= _rule($mnemonic);
    die "a secret steers it\n" if $rule->{steered} && $state->{flags};
    return                     if $rule->{idle};
    _check_addresses( $instruction, $state );
    return _compute( $instruction, $rule, $state );
}

# The first fault of a routine from Machine::Code, or the empty string.
sub leak_in ($routine) {
    return walk( $routine, {}, \&_step, sub ( $one, $other ) { return { %{$one}, %{$other} } } );
}

1;
