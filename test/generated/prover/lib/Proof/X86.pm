package Proof::X86;

# x86-64 for the prover: the operands of its instructions, and the calling convention.
# Proof::X86::Table says what the instructions mean.

use v5.26;
use warnings;
use experimental qw(signatures);

use parent qw(Proof::Assembly);

use Proof::Bits    qw(unknown);
use Proof::Machine qw(offset_by);
use Proof::Stack;
use Proof::X86::Table;

my @GENERAL = ( qw(rax rcx rdx rbx rsp rbp rsi rdi), map { "r$_" } 8 .. 15 );
my %WIDTHS  = ( DWORD => 32, QWORD => 64, XMMWORD => 128, YMMWORD => 256, ZMMWORD => 512 );

my %REGISTERS = (
    ( map { ( $_, [ $_, 64 ], /\d/ ? "${_}d" : s/r/e/r, [ $_, 32 ] ) } @GENERAL ),
    (   map { ( "xmm$_", [ "v$_", 128 ], "ymm$_", [ "v$_", 256 ], "zmm$_", [ "v$_", 512 ] ) }
            0 .. 31
    ),
    ( map { ( "k$_", [ "k$_", 64 ] ) } 1 .. 7 ),
);

# {register, width, size of all of it}, {immediate}, or {address, width} with terms
# [register or number, factor].
sub _operand ( $text, $resolved ) {
    my %operand;
    if ( $text =~ s/\{(k[1-7])\}(\{z\})?$// ) { @operand{qw(mask zeroing)} = ( $1, $2 ) }
    if ( my ( $name, $width ) = @{ $REGISTERS{$text} // [] } ) {
        return { %operand, register => $name, width => $width, size => $width > 64 ? 512 : 64 };
    }
    return { immediate => __PACKAGE__->signed($text) } if $text =~ /^(?:0x[[:xdigit:]]+|\d)$/;
    my ( $size, $sum ) = $text =~ /^(?:(\w+) PTR )?\[(.+)\]$/ or die "unknown operand $text\n";
    $operand{width} = $WIDTHS{$size} // die "unknown operand $text\n" if $size;
    return { %operand, pointer => $resolved } if $sum =~ /^rip\b/;
    for ( split /(?=[-+])/, $sum ) {
        my ( $sign, $term, $factor ) = /^([-+]?)(r\w+|0x\w+)(?:\*(\d))?$/ or die "unknown $text\n";
        die "unknown operand $text\n" if $term =~ /^r/ && $REGISTERS{$term}[1] != 64;
        push @{ $operand{address} },
            [ $term =~ /^r/ ? $term : [ 0, __PACKAGE__->signed($term) ], $sign . ( $factor // 1 ) ];
    }
    return \%operand;
}

sub decode ( $class, $routine, $instruction ) {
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

sub ending ($class) {
    return 'x86_64';
}

sub tool ( $class, $name ) {
    return $name, $name eq 'objdump' ? qw(-M intel) : ();
}

sub meaning ( $class, @instruction ) {
    return Proof::X86::Table::meaning(@instruction);
}

sub argument_registers ($class) {
    return qw(rdi rsi rdx rcx r8 r9);
}

sub enter ( $class, $machine ) {
    my $registers = $machine->{registers} = {};
    $registers->{$_}    = unknown(64)  for @GENERAL, map { "k$_" } 1 .. 7;
    $registers->{"v$_"} = unknown(512) for 0 .. 31;
    return Proof::Stack::enter( $machine, 'rsp', 8, 8 );
}

sub result ( $class, $machine ) {
    return $machine->{registers}{rax};
}

1;
