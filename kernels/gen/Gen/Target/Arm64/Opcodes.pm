package Gen::Target::Arm64::Opcodes;

# The instructions that may see a secret. None of them makes an address or a branch of its operands.
# Gen::Target explains the columns.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter qw(import);

our @EXPORT_OK = qw(opcode_row);

# Operands are counted without a separate result. What follows a dot in a name is not part of the
# mnemonic. Pipes and latencies are those of Neoverse N1, and the widths of the result and of each
# operand follow them.
my $TABLE = <<~'END';
    add        2  other     1  x,x,x         commutes adds
    adds       2  other     1  x,x,x         commutes sets_flags
    adc        2  other     1  x,x,x         commutes takes_carry
    adcs       2  other     1  x,x,x         commutes takes_carry sets_flags
    add.lsl    3  other     1  x,x,x,lsl
    cmn        2  other     1  x,x           sets_flags
    and        2  other     1  x,x,x
    orr        2  other     1  x,x,x
    lsl        2  other     1  x,x
    lsr        2  other     1  x,x
    extr       3  other     3  x,x,x
    rev        1  other     1  x,x
    mul        2  other     4  x,x,x
    umulh      2  other     5  x,x,x
    str        1  other     1  x
    fmov       1  other     3  d,x
    dup.w      1  other     3  4s,w
    dup.4s     1  other     2  4s,s[0]
    dup.2d     1  other     2  2d,d[0]
    add.4s     2  other     2  4s,4s,4s      commutes
    add.2d     2  other     2  2d,2d,2d      commutes adds
    uaddw      2  other     2  2d,2d,2s
    uaddw2     2  other     2  2d,2d,4s
    cmhi       2  other     2  4s,4s,4s
    and.16b    2  other     2  16b,16b,16b
    eor        2  other     2  16b,16b,16b
    uzp1       2  other     2  4s,4s,4s
    uzp2       2  other     2  4s,4s,4s
    zip1       2  other     2  4s,4s,4s
    zip2       2  other     2  4s,4s,4s
    zip1.2d    2  other     2  2d,2d,2d
    ext        3  other     2  16b,16b,16b
    rev32      1  other     2  8h,8h
    tbl        2  other     2  16b,list,16b
    shl.4s     2  shift     2  4s,4s
    shl.2d     2  shift     2  2d,2d
    ushr.4s    2  shift     2  4s,4s
    ushr.2d    2  shift     2  2d,2d
    sli        3  shift     2  4s,4s,4s      tied
    usra       3  shift     4  2d,2d,2d      tied
    umull      2  multiply  4  2d,2s,2s
    umull2     2  multiply  4  2d,4s,4s
    umull.one  2  multiply  4  2d,2s,s[0]
    umull2.one 2  multiply  4  2d,4s,s[0]
    umlal      3  multiply  4  2d,2d,2s,2s   tied adds
    umlal2     3  multiply  4  2d,2d,4s,4s   tied adds
    umlal.one  3  multiply  4  2d,2d,2s,s[0] tied adds
    umlal2.one 3  multiply  4  2d,2d,4s,s[0] tied adds
    pmull      2  multiply  2  1q,1d,1d
    pmull2     2  multiply  2  1q,2d,2d
    aese       2  multiply  2  16b,16b,16b   tied
    aese.mc    2  multiply  2  16b,16b,16b   tied
    END

my %ROWS;
for my $line ( split /\n/, $TABLE ) {
    my ( $name, $operands, $pipe, $latency, $widths, @marks ) = split q{ }, $line;
    $ROWS{$name} = {
        operands => $operands,
        pipe     => $pipe,
        latency  => $latency,
        widths   => [ split /,/, $widths ],
        map { $_ => 1 } @marks
    };
}

sub opcode_row ($name) {
    return $ROWS{$name};
}

1;
