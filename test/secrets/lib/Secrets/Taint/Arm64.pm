package Secrets::Taint::Arm64;

# What AArch64 instructions do with their operands, for Secrets::Taint.

use v5.26;
use warnings;
use experimental qw(signatures);

use Machine::Arm64 qw(access destinations);
use Machine::Code  qw(register);

# `reads`: the destination's old value counts too.
my @RULES = (
    [ { idle    => 1 },               qw(nop bti b) ],
    [ { idle    => 1, steered => 1 }, 'b[.]\w+' ],
    [ { tests   => 1 },               '[ct]bn?z' ],
    [ { steered => 1 },               qw(csel cset) ],
    [ { flags   => 1 },               qw(adds subs ands cmp cmn tst) ],
    [ { flags   => 1, carry => 1 },   qw(adcs sbcs) ],
    [ { carry   => 1 },               qw(adc sbc) ],
    [ { reads   => 1 },               qw(movk bfi bfxil sli sri usra umlal2? aese xtn2 shrn2) ],
    [ {}, qw(ldu?r ldp stu?r stp adrp mov movi fmov dup) ],
    [ {}, qw(add sub neg and orr eor bic ls[lr] ror extr ubfx ubfiz rev mul madd umulh) ],
    [ {}, qw(uaddw2? cmhi shl ushr ushll2? uxtl2? xtn shrn umull2? pmull2? aesmc) ],
    [ {}, qw(uzp[12] zip[12] trn[12] ext rev32 rev64 tbl) ],
);

sub table ($class) {
    return @RULES;
}

sub _slots ($part) {
    my ( $offset, $size ) = @{$part}{qw(offset size)};
    die "a slot is not whole words\n" if $offset % 8 || $size % 8;
    return map { 'the stack at ' . ( $offset + 8 * $_ ) } 0 .. $size / 8 - 1;
}

# The frame is reached through sp alone, so a slot holds what was last stored there.
sub _transfer ( $instruction, $access, $part ) {
    my @slots = $access->{base} eq 'sp' ? _slots($part) : ();
    return map { +{ to => $_, from => [ $part->{register} ] } } @slots if $access->{is_store};
    my $is_constant = ( $instruction->{relocation} // q{} ) =~ /_LO12_NC\s+[.]rodata/;
    return { to => $part->{register}, from => [ @slots ? @slots : $is_constant ? () : 'memory' ] };
}

sub effect ( $class, $instruction, $rule ) {
    if ( my $access = access($instruction) ) {
        return addressing => [ $access->{base} ],
            moves => [ map { _transfer( $instruction, $access, $_ ) } $access->{parts}->@* ];
    }
    my @operands = $instruction->{operands}->@*;
    return steering => [ register( $operands[0] ) ] if $rule->{tests};
    die "a list of registers is not modelled\n" if grep { /^[{].*[-,]/ } @operands;

    my ($target) = destinations($instruction);
    my @from     = map { register($_) } @operands[ ( $target ? 1 : 0 ) .. $#operands ];
    my @to       = $target ? register($target) : ();
    die "the frame gets a second name\n" if "@to" ne 'sp' && grep { $_ eq 'sp' } @from;
    my $keeps =
           $rule->{reads}
        || ( $target // q{} ) =~ /\[/
        || !@from && $instruction->{mnemonic} =~ /^(?:orr|bic)$/;
    push @from, $keeps ? @to : (), $rule->{carry} ? 'flags' : ();
    return moves => [ map { +{ to => $_, from => \@from } } @to, $rule->{flags} ? 'flags' : () ];
}

1;
