package Gen::Target::X86::Opcodes;

# The instructions that may see a secret. None of them takes a time that depends on its operands,
# or makes an address or a branch of them. Gen::Target explains the columns.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter qw(import);

our @EXPORT_OK = qw(opcode_row);

# Operands are counted without a separate result. Latencies and pipes are those of AMD Zen 3's
# vector unit. For a name marked sse, the table also has the form without the v, which is tied.
my $TABLE = <<~'END';
    addq          2  other     1  tied commutes memory sets_flags adds
    adcq          2  other     1  tied commutes memory sets_flags takes_carry
    andq          2  other     1  tied commutes memory sets_flags
    orq           2  other     1  tied commutes memory sets_flags
    imulq         2  other     3  tied commutes memory sets_flags
    shlq          2  other     1  tied sets_flags
    shrq          2  other     1  tied sets_flags
    shrxq         2  other     1
    shrdq         3  other     2  tied sets_flags
    btrq          2  other     1  tied sets_flags
    bswapq        1  other     1  tied
    mulxq         2  other     4  implicit
    leaq          2  other     1
    movl          1  other     1
    vmovq         1  other     1  sse
    vmovdqu       1  other     1  sse
    vmovdqu8      1  other     1
    vmovdqu64     1  other     1
    vpaddd        2  other     1  sse commutes memory
    vpaddq        2  other     1  commutes memory adds
    vpand         2  other     1  sse commutes memory
    vpandq        2  other     1  commutes memory
    vpor          2  other     1  commutes memory
    vporq         2  other     1  commutes memory
    vpxor         2  other     1  sse commutes memory
    vpxord        2  other     1  commutes memory
    vpxorq        2  other     1  commutes memory
    vpternlogq    4  other     1  tied memory
    vpcmpgtq      2  other     1  memory
    vpblendd      3  other     1  memory
    vprold        2  other     1  memory
    vpbroadcastq  1  other     1
    vinserti32x4  3  other     1
    vinserti64x4  3  other     1
    vextracti128  2  other     1
    vextracti32x4 2  other     1
    vextracti64x4 2  other     1
    vaesenc       2  other     4  sse memory
    vaesenclast   2  other     4  sse memory
    vpmuludq      2  multiply  3  commutes memory
    vpmadd52luq   3  multiply  3  tied memory
    vpmadd52huq   3  multiply  3  tied memory
    vpclmulqdq    3  multiply  4  sse memory
    vpslld        2  shuffle   1
    vpsrld        2  shuffle   1
    vpsllq        2  shuffle   1  sse
    vpsrlq        2  shuffle   1  sse
    vpshrdq       3  shuffle   1
    vpslldq       2  shuffle   1  sse
    vpsrldq       2  shuffle   1  sse
    vpshufb       2  shuffle   1  sse memory
    vpshufd       2  shuffle   1  sse memory
    vshufps       3  shuffle   1  memory
    vshufi32x4    3  shuffle   1  memory
    vperm2i128    3  shuffle   1  memory
    vpermi2b      3  shuffle   1  tied memory
    vpermi2q      3  shuffle   1  tied memory
    vpunpckldq    2  shuffle   1  memory
    vpunpckhdq    2  shuffle   1  memory
    vpunpcklqdq   2  shuffle   1  sse memory
    vpunpckhqdq   2  shuffle   1  memory
    END

my %ROWS;
for my $line ( split /\n/, $TABLE ) {
    my ( $name, $operands, $pipe, $latency, @marks ) = split q{ }, $line;
    my %row = ( operands => $operands, pipe => $pipe, latency => $latency, map { $_ => 1 } @marks );
    $ROWS{$name} = \%row;
    $ROWS{ substr $name, 1 } = { %row, tied => $operands > 1 && $name ne 'vpshufd' } if $row{sse};
}

sub opcode_row ($name) {
    return $ROWS{$name};
}

1;
