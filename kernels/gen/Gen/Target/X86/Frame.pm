package Gen::Target::X86::Frame;

# Wraps a routine's body in its entry and exit: the CET mark, saved registers, unwind information,
# the spill slots, and the wiping of every slot and scratch register that the body used.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter   qw(import);
use List::Util qw(min);

use Gen::Target::X86::Registers qw(register_name is_vector saved_registers size_of_kind);

our @EXPORT_OK = qw(framed);

sub _push ($register) {
    return "pushq %$register", '.cfi_adjust_cfa_offset 8', ".cfi_rel_offset %$register, 0";
}

sub _pop ($register) {
    return "popq %$register", '.cfi_adjust_cfa_offset -8', ".cfi_restore %$register";
}

sub _clear_vectors ( $kind, @registers ) {
    return if !@registers;
    my @names = map { register_name( $_, 'xmm' ) } @registers;
    return map { "pxor $_, $_" } @names if $kind eq 'sse';
    return ( map { ( $kind eq 'zmm' ? 'vpxord' : 'vpxor' ) . " $_, $_, $_" } @names );
}

# Scratch memory and vector slots come first, at the aligned bottom of the frame.
sub _wipe_slots ( $kind, $slots ) {
    my $size  = size_of_kind($kind);
    my $store = { sse => 'movdqa', zmm => 'vmovdqa64' }->{$kind} // 'vmovdqa';
    my $zero  = register_name( 'v0', $kind );
    return ( map { "$store $zero, " . $size * $_ . '(%rsp)' } 0 .. $slots->{vec} - 1 ),
        map { 'movq $0, ' . ( $size * $slots->{vec} + 8 * $_ ) . '(%rsp)' } 0 .. $slots->{gpr} - 1;
}

# A large frame is touched at every step, so that it cannot pass over a guard page. A step is half
# a page, which leaves room for the alignment.
sub _descend ( $bytes, $is_unwound_by_rsp ) {
    my @lines;
    while ( my $step = min( $bytes, 2048 ) ) {
        $bytes -= $step;
        push @lines, "subq \$$step, %rsp",
            $is_unwound_by_rsp ? ".cfi_adjust_cfa_offset $step" : (),
            $bytes             ? 'movq $0, (%rsp)'              : ();
    }
    return @lines;
}

sub _reserve ( $kind, $slots ) {
    my $size  = size_of_kind($kind);
    my $bytes = $size * $slots->{vec} + 8 * $slots->{gpr};
    return [], [] if !$bytes;
    return [ _descend( $bytes, 1 ) ], [ "addq \$$bytes, %rsp", ".cfi_adjust_cfa_offset -$bytes" ]
        if !$slots->{vec};
    return [
        _push('rbp'),
        'movq %rsp, %rbp',
        '.cfi_def_cfa_register %rbp',
        _descend( $bytes, 0 ),
        "andq \$-$size, %rsp"
        ],
        [ 'movq %rbp, %rsp', '.cfi_def_cfa_register %rsp', _pop('rbp') ];
}

# `used` is the set of registers written, and `secret` those of them that held values.
sub framed (%routine) {
    my ( $name, $kind, $scratch ) = ( @routine{qw(name vector)}, $routine{slots}{scratch} );
    my $slots    = { gpr => $routine{slots}{gpr}, vec => $scratch + $routine{slots}{vec} };
    my %is_saved = map  { $_ => 1 } saved_registers();
    my @saved    = grep { $routine{used}{$_} } saved_registers();
    my @secret   = sort keys %{ $routine{secret} };
    my @vectors  = grep { is_vector($_) } @secret;
    push @vectors, 'v0' if $slots->{vec} && !$routine{secret}{v0};
    my @scratch = map { register_name( $_, 32 ) } grep { !is_vector($_) && !$is_saved{$_} } @secret;

    my ( $enter, $leave ) = _reserve( $kind, $slots );
    my %start = ( vec => size_of_kind($kind) * $scratch, gpr => size_of_kind($kind) * $slots->{vec} );
    my %size  = ( vec => size_of_kind($kind), gpr => 8 );
    my @lines = (
        '.cfi_startproc',
        'endbr64',
        ( map { _push($_) } @saved ),
        @{$enter},
        ( map { s/<(\w+):(\d+)>/$start{$1} + $size{$1} * $2 . '(%rsp)'/er } @{ $routine{body} } ),
        _clear_vectors( $kind, @vectors ),
        _wipe_slots( $kind, $slots ),
        ( $kind =~ /^[yz]mm$/ ? 'vzeroupper' : () ),
        ( map { "xorl $_, $_" } @scratch ),
        @{$leave},
        ( map { _pop($_) } reverse @saved ),
        'ret',
        '.cfi_endproc',
    );
    return join "\n", ".globl $name", ".hidden $name", ".type $name, \@function", '.p2align 6',
        "$name:", ( map { m{:$|^/[*]} ? $_ : "    $_" } @lines ), ".size $name, . - $name", q{};
}

1;
