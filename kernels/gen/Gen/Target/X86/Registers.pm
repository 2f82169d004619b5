package Gen::Target::X86::Registers;

# Register names and the System V calling convention. Vector registers are called v0, v1, ...

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter qw(import);

our @EXPORT_OK = qw(register_name is_vector argument_registers scratch_registers saved_registers
    vector_registers size_of_kind);

sub argument_registers () {
    return qw(rdi rsi rdx rcx r8 r9);
}

# Without rdx, which is kept for mulx.
sub scratch_registers () {
    return qw(rax r10 r11 r9 r8 rcx rsi rdi);
}

sub saved_registers () {
    return qw(rbx r12 r13 r14 r15 rbp);
}

sub vector_registers ($kind) {
    return map { "v$_" } 0 .. ( $kind eq 'zmm' ? 31 : 15 );
}

sub size_of_kind ($kind) {
    return { ymm => 32, zmm => 64 }->{$kind} // 16;
}

sub is_vector ($register) {
    return substr( $register, 0, 1 ) eq 'v';
}

# The width is a vector kind, or 8, 16, 32 or 64.
sub register_name ( $register, $width = 64 ) {
    return q{%} . ( $width eq 'sse' ? 'xmm' : $width ) . substr $register, 1
        if is_vector($register);
    my %suffix = ( 64 => q{}, 32 => 'd', 16 => 'w', 8 => 'b' );
    return "%$register$suffix{$width}" if $width == 64 || $register =~ /\d/;
    my $stem = substr $register, 1;
    return { 32 => "%e$stem", 16 => "%$stem", 8 => q{%} . ( $stem =~ s/x//r ) . 'l' }->{$width};
}

1;
