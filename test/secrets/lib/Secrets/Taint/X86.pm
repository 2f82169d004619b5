package Secrets::Taint::X86;

# What x86-64 instructions do with their operands, for Secrets::Taint.

use v5.26;
use warnings;
use experimental qw(signatures);

use Machine::Code qw(register);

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
    [ { flags => 'set' },                            'bzhi' ],
    [ {},                                            qw(push pop) ],
    [ { product => 1 },                              'mulx' ],
    [ { reads => 1 }, qw(bswap not aesenc aesenclast pxor ps[lr]ld?q pclmul\w+) ],
    [ { reads => 1 }, qw(pand paddd pshufb punpcklqdq) ],
    [ { reads => 1 }, qw(vpmadd52[hl]uq vperm[it]2[bdq] vpternlog[dq]) ],
    [   {},
        qw(mov[ldq]? movabs lea shrx kmovq vmov[dq] v?movdq[au] vmovdq[au](?:8|64) vp?broadcast\w+)
    ],
    [ {}, qw(vpadd[dq] vpsub[dq] vpandn?[dq]? vpx?or[dq]? vpmuludq vpclmul\w+ vpcmpgtq) ],
    [ {}, qw(vps[lr]ld?q vps[lr]ld vprold vpshrdq vpblendd pshufd vpshuf[bd] vshuf\w+ vpunpck\w+) ],
    [ {}, qw(vperm2i128 vpermq vinserti\w+ vextracti\w+ vaesenc vaesenclast) ],
);

sub table ($class) {
    return @RULES;
}

# The places for the 8-byte words of the frame that an operand covers, if it is there.
sub _slots ( $instruction, $operand ) {
    return if $operand !~ /\(%rsp/;
    my ($offset) = $operand =~ /^(0x[[:xdigit:]]+)?\(%rsp\)$/ or die "a slot is not fixed\n";
    my ($width)  = $instruction->{text} =~ /%([xyz])mm/;
    my $words    = $width ? { x => 2, y => 4, z => 8 }->{$width} : 1;
    return map { 'the stack at ' . ( hex( $offset // 0 ) + 8 * $_ ) } 0 .. $words - 1;
}

sub _sources ( $instruction, $operand ) {
    my $register = register($operand);
    return $register if $register;
    return           if $operand =~ /^\$|\(%rip\)/;
    return 'memory'  if $instruction->{mnemonic} ne 'lea';
    return map { register($_) } $operand =~ /(%\w+)/g;
}

sub _moves ( $instruction, $operand, @from ) {
    my $register = register($operand)
        // return map { +{ to => $_, from => \@from } } _slots( $instruction, $operand );
    return { to => 'a mask register', from => \@from } if $register =~ /^k/;
    my $is_partial = $operand =~ /^%(?:[a-d][xlh]|[sd]il?|bpl?|r\d+[wb])$|\{%k\d\}$/;
    return { to => $register, from => [ @from, $is_partial ? $register : () ] };
}

sub effect ( $class, $instruction, $rule ) {
    my ( $mnemonic, @sources ) = ( $instruction->{mnemonic}, $instruction->{operands}->@* );

    # Pushes and pops hold the caller's registers, as test/machine checks.
    return moves => [ { to => 'a push', from => [ _sources( $instruction, @sources ) ] } ]
        if $mnemonic eq 'push';
    return moves => [ { to => register(@sources), from => [] } ] if $mnemonic eq 'pop';

    my @addressing = map { register($_) } map { /(%\w+)/g } map { /\((.*)\)/ } @sources;
    my @targets    = splice @sources, $rule->{product} ? -2 : -1;
    die "the form with one operand is not modelled\n" if !@sources && $mnemonic eq 'imul';
    push @sources, $rule->{product} ? '%rdx' : $rule->{reads} ? @targets : ();
    my $clears = $mnemonic =~ /xor/ && $sources[0] eq $sources[1];
    my @from   = (
        ( map { _sources( $instruction, $_ ) } $clears ? () : @sources ),
        $rule->{carry} ? 'flags' : ()
    );

    my @moves = map { _moves( $instruction, $_, @from ) } $rule->{compares} ? () : @targets;
    push @moves, { to => 'flags', from => [ @from, $rule->{flags} eq 'mixed' ? 'flags' : () ] }
        if $rule->{flags};
    return moves => \@moves,
        $mnemonic eq 'lea' ? () : ( addressing => \@addressing );
}

1;
