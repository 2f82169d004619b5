package Proof::Arm64;

# AArch64 for the prover: the operands of its instructions, and the calling convention.
# Proof::Arm64::Table says what the instructions mean.

use v5.26;
use warnings;
use experimental qw(signatures);

use parent qw(Proof::Assembly);

use Proof::Arm64::Table;
use Proof::Bits    qw(unknown);
use Proof::Machine qw(offset_by);
use Proof::Stack;

my %WIDTHS = ( b => 8, h => 16, s => 32, w => 32, d => 64, x => 64, q => 128 );

# {register, width}, where a vector has the `lane` of its elements and may name one `element`;
# {immediate}; {shift}; {base, offset}; or {condition}.
my @FORMS = (
    [ qr/sp/,             sub { register  => 'sp', width => 64 } ],
    [ qr/xzr/,            sub { immediate => 0,    width => 64 } ],
    [ qr/([a-z]{2})/,     sub ($name) { condition => $name } ],
    [ qr/#(-?\d+|0x\w+)/, sub ($digits) { immediate => __PACKAGE__->signed($digits) } ],
    [ qr/lsl #(\d+)/,     sub ($count) { shift => $count } ],
    [   qr/\[(sp|x\d+)(?:, #(-?\d+))?\]/,
        sub ( $base, $offset ) { base => $base, offset => $offset // 0 }
    ],
    [ qr/([wx])(\d+)/, sub ( $size, $number ) { register => "x$number", width => $WIDTHS{$size} } ],
    [   qr/([sdq])(\d+)/, sub ( $size, $number ) { register => "v$number", width => $WIDTHS{$size} }
    ],
    [   qr/(v\d+)\.([sd])\[(\d)\]/,
        sub ( $name, $size, $index ) {
            register => $name, lane => $WIDTHS{$size}, width => 128, element => $index;
        }
    ],
    [   qr/\{?(v\d+)\.(\d+)([bhsdq])\}?/,
        sub ( $name, $count, $size ) {
            register => $name, lane => $WIDTHS{$size}, width => $count * $WIDTHS{$size};
        }
    ],
);

sub _operand ($text) {
    for my $form (@FORMS) {
        my @parts = $text =~ /^$form->[0]$/ or next;
        return { $form->[1]->(@parts) };
    }
    die "unknown operand $text\n";
}

sub decode ( $class, $routine, $instruction ) {
    my ( $name, $operands ) = split q{ }, $instruction->{text} =~ s{ *(?://|<).*}{}r, 2;
    return 'nop' if $name eq 'bti';
    return $name, { place => $routine->{places}{$operands} // die "it jumps out\n" }
        if $name =~ /^b(?:\.|$)/;
    my @texts = ( $operands // q{} ) =~ /\G(\[.*?\]|[^,]+)(?:, |$)/gc;
    die "unknown operands\n" if join( ', ', @texts ) ne ( $operands // q{} );
    return $name, map { _operand($_) } @texts if $name ne 'adrp';
    return 'mov', _operand( $texts[0] ),
        { pointer =>
            offset_by( $routine->{constants}, hex( $texts[1] ) - $routine->{constants_at} ) };
}

sub ending ($class) {
    return 'arm64';
}

sub tool ( $class, $name ) {
    return "aarch64-linux-gnu-$name";
}

sub meaning ( $class, @instruction ) {
    return Proof::Arm64::Table::meaning(@instruction);
}

sub argument_registers ($class) {
    return map { "x$_" } 0 .. 7;
}

sub enter ( $class, $machine ) {
    my $registers = $machine->{registers} = {};
    $registers->{"x$_"} = unknown(64)  for 0 .. 30;
    $registers->{"v$_"} = unknown(128) for 0 .. 31;
    return Proof::Stack::enter( $machine, 'sp', 0, 16 );
}

# The generator's registers for far addresses are dead at a loop's head, and would hide its period.
sub step ( $class, $machine, $instruction ) {
    $class->SUPER::step( $machine, $instruction );
    return if !$machine->{routine}{heads}{ $machine->{next} // $machine->{pc} + 1 };
    $machine->{registers}{"x$_"} = unknown(64) for 13 .. 17;
    return;
}

sub result ( $class, $machine ) {
    return $machine->{registers}{x0};
}

1;
