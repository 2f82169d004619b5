package Proof::X86;

# x86-64 for the prover: routines as objdump reads them, their operands, and the calling convention.
# Proof::X86::Table says what the instructions mean.

use v5.26;
use warnings;
use experimental qw(signatures);

use Polymac::Test  qw(read_file temp_file tool_output);
use Proof::Bits    qw(constant slice unknown width);
use Proof::Machine qw(region offset_by);
use Proof::X86::Table;

my @GENERAL   = ( qw(rax rcx rdx rbx rsp rbp rsi rdi), map { "r$_" } 8 .. 15 );
my @ARGUMENTS = qw(rdi rsi rdx rcx r8 r9);
my %WIDTHS    = ( DWORD => 32, QWORD => 64, XMMWORD => 128, YMMWORD => 256, ZMMWORD => 512 );
my $STACK     = 2**16;

my %REGISTERS = (
    ( map { ( $_, [ $_, 64 ], /\d/ ? "${_}d" : s/r/e/r, [ $_, 32 ] ) } @GENERAL ),
    (   map { ( "xmm$_", [ "v$_", 128 ], "ymm$_", [ "v$_", 256 ], "zmm$_", [ "v$_", 512 ] ) }
            0 .. 31
    ),
    ( map { ( "k$_", [ "k$_", 64 ] ) } 1 .. 7 ),
);

sub _signed ($digits) {
    no warnings 'portable';
    return $digits =~ /^0x/ ? unpack 'q', pack 'Q', hex $digits : 0 + $digits;
}

# {register, width}, {immediate}, or {address, width} with terms [register or number, factor].
sub _operand ( $text, $resolved ) {
    my %operand;
    if ( $text =~ s/\{(k[1-7])\}(\{z\})?$// ) { @operand{qw(mask zeroing)} = ( $1, $2 ) }
    return { %operand, register => $REGISTERS{$text}[0], width => $REGISTERS{$text}[1] }
        if $REGISTERS{$text};
    return { immediate => _signed($text) } if $text =~ /^(?:0x[[:xdigit:]]+|\d)$/;
    my ( $size, $sum ) = $text =~ /^(?:(\w+) PTR )?\[(.+)\]$/ or die "unknown operand $text\n";
    $operand{width} = $WIDTHS{$size} // die "unknown operand $text\n" if $size;
    return { %operand, pointer => $resolved } if $sum =~ /^rip\b/;
    for ( split /(?=[-+])/, $sum ) {
        my ( $sign, $term, $factor ) = /^([-+]?)(r\w+|0x\w+)(?:\*(\d))?$/ or die "unknown $text\n";
        die "unknown operand $text\n" if $term =~ /^r/ && $REGISTERS{$term}[1] != 64;
        push @{ $operand{address} },
            [ $term =~ /^r/ ? $term : [ 0, _signed($term) ], $sign . ( $factor // 1 ) ];
    }
    return \%operand;
}

sub _decode ( $routine, $instruction ) {
    my ( $text, $comment ) = split /\s*# /, $instruction->{text};
    return 'nop' if $text =~ /^(?:(?:data16|cs) )*nop|^xchg ax,ax$/;
    my ( $name, $operands ) = split q{ }, $text, 2;
    return $name, { place => $routine->{places}{ $operands =~ s/ .*//r } // die "it jumps out\n" }
        if $name =~ /^j/;
    my $resolved = $comment
        && offset_by( $routine->{constants},
        hex( $comment =~ s/ .*//r ) - $routine->{constants_at} );
    return $name, map { _operand( $_, $resolved ) } split /,/, $operands // q{};
}

# The routines of some object files, by name.
sub routines ( $class, @objects ) {
    my ( $linked, $data, $constants_at ) = ( temp_file(), temp_file(), 0x1000_0000 );
    tool_output( qw(ld -e 0 -o), $linked, sprintf( '--section-start=.rodata=%x', $constants_at ),
        @objects );
    tool_output( qw(objcopy -O binary -j .rodata), $linked, $data );
    my $bytes     = join q{}, map { constant( $_, 8 ) } unpack 'C*', read_file($data);
    my $constants = region( 'constants', width($bytes) / 8, holds => { 0 => $bytes } );

    my ( %routines, $routine );
    for ( split /\n/, tool_output( qw(objdump -d -M intel --no-show-raw-insn), $linked ) ) {
        if (/^[[:xdigit:]]+ <(.+)>:$/) {
            $routine = $routines{$1} = {
                name         => $1,
                target       => $class,
                constants    => $constants,
                constants_at => $constants_at
            };
        }
        my ( $address, $text ) = /^ *([[:xdigit:]]+):\t(.+?) *$/ or next;
        push @{ $routine->{code} }, { text => $text =~ s/ +/ /gr };
        $routine->{places}{$address} = $#{ $routine->{code} };
        my ($to) = $text =~ /^j\w+ +(\w+)/ or next;
        $routine->{heads}{ $routine->{places}{$to} // next } = 1;
    }
    return \%routines;
}

sub enter ( $class, $machine ) {
    my $registers = $machine->{registers} = {};
    $registers->{$_}    = unknown(64)  for @GENERAL, map { "k$_" } 1 .. 7;
    $registers->{"v$_"} = unknown(512) for 0 .. 31;
    $registers->{rsp}   = region( 'the stack', 0, start => -$STACK, writable => 1 );
    return;
}

sub pass ( $class, $machine, @arguments ) {
    die "it has too many arguments\n" if @arguments > @ARGUMENTS;
    @{ $machine->{registers} }{ @ARGUMENTS[ keys @arguments ] } = @arguments;
    return;
}

sub step ( $class, $machine, $instruction ) {
    my ( $meaning, @operands ) = @{
        $instruction->{decoded} //= do {
            my ( $name, @decoded ) = _decode( $machine->{routine}, $instruction );
            [ Proof::X86::Table::meaning( $name, @decoded ), @decoded ];
        }
    };
    return $meaning->( $machine, @operands );
}

sub result ( $class, $machine ) {
    return $machine->{registers}{rax};
}

1;
