package Proof::Mutants;

# Routines with one instruction weakened. Load this before the instruction tables.

use v5.26;
use warnings;
use experimental qw(signatures bitwise);

use Exporter qw(import);

use Proof::Core;

# Each AND of the tables comes through here, since a mask may be in any register or in memory.
my %active;

BEGIN {
    my $and = \&Proof::Core::and_of;
    no warnings 'redefine';    ## no critic (ProhibitNoWarnings)
    *Proof::Core::and_of = sub (@xy) {
        return $and->(@xy) if !$active{mask};
        return $and->( map { defined Proof::Core::signed($_) ? $active{mask}->($_) : $_ } @xy );
    };
}

use Proof::Bits       qw(constant width);
use Proof::Operations qw(down up);

our @EXPORT_OK = qw(mutants_of);

my %MASKS = (
    'without its mask'  => sub ($x) { constant( -1, width($x) ) },
    'with a wider mask' => sub ($x) { $x |. up( $x, 1 ) |. down( $x, 1 ) },
);
my $HAS_MASK = qr/^(?:and (?!rsp)|vpand)| & /;

# [pattern, what replaces it]: a carry, a carry-less product or a part of an AES round is dropped,
# the wrong half is taken, or a sum of 32 bits carries into the next.
my @CHANGES = (

    # x86-64
    [ qr/^adc (?!x)(.*)/             => sub ($rest) { "add $rest" } ],
    [ qr/^btr (.*)/                  => sub ($rest) { "bt $rest" } ],
    [ qr/^shr (\w+),.*/              => sub ($to) { "mov $to,0" } ],
    [ qr/^vp(?:srlq|clmul\w+) (\w+)/ => sub ($to) { "vpxor $to,$to,$to" } ],
    [ qr/^(vpmadd52)h(.*)/           => sub ( $name, $rest ) { "${name}l$rest" } ],
    [ qr/^pclmul\w+ (\w+)/           => sub ($to) { "pxor $to,$to" } ],
    [ qr/^(v?aesenc)( .*)/           => sub ( $name, $rest ) { "${name}last$rest" } ],
    [ qr/^(v?padd)d(.*)/             => sub ( $name, $rest ) { "${name}q$rest" } ],

    # AArch64
    [ qr/^adc(s? x\d+, .*)/                  => sub ($rest) { "add$rest" } ],
    [ qr/^lsr (x\d+),.*/                     => sub ($to) { "mov $to, #0" } ],
    [ qr/^(?:ushr|pmull2?) (v\d+)\.[12][dq]/ => sub ($to) { "movi $to.2d, #0" } ],
    [ qr/^(?:usra|aesmc) /                   => sub (@) { 'nop' } ],
    [ qr/^umlal2 (.*)/        => sub ($rest) { 'umlal ' . $rest =~ s/, v\d+\K\.4s/.2s/gr } ],
    [ qr/^add (v\d+\.4s, .*)/ => sub ($rest) { 'add ' . $rest   =~ s/4s/2d/gr } ],

    # C
    [ qr/^(.* = )\w+ >> \d+;/ => sub ($to) { "${to}UINT64_C(0x0);" } ],
);

sub _with_mask ( $instruction, $change ) {
    my ( $meaning, @operands ) = @{ $instruction->{decoded} };
    my $changed = sub (@arguments) {
        local $active{mask} = $MASKS{$change};
        return $meaning->(@arguments);
    };
    return { text => "$instruction->{text}, $change", decoded => [ $changed, @operands ] };
}

# [place, instruction] for each. The routine is decoded here, once for all of them.
sub mutants_of ($routine) {
    my $has_carries = !grep { $_->{text} =~ /^(?:v?pclmul|pmull)/ } @{ $routine->{code} };
    my @mutants;
    while ( my ( $place, $instruction ) = each @{ $routine->{code} } ) {
        $instruction->{decoded} //= $routine->{target}->decoded( $routine, $instruction );
        for my $change (@CHANGES) {
            my @parts = $instruction->{text} =~ $change->[0] or next;
            push @mutants, [ $place, { text => $change->[1]->(@parts) } ];
        }
        next if !$has_carries || $instruction->{text} !~ $HAS_MASK;
        push @mutants, map { [ $place, _with_mask( $instruction, $_ ) ] } sort keys %MASKS;
    }
    return @mutants;
}

1;
