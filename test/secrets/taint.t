#!/usr/bin/env perl
# No assembly routine lets a secret steer it or leaves one behind, whichever CPU it needs.

use v5.26;
use warnings;

use FindBin;
use lib "$FindBin::Bin/lib", "$FindBin::Bin/../machine/lib";
use Test::More;

use Machine::Code  qw(is_arm64 has_binutils assembly_objects assemble routines);
use Secrets::Taint qw(leak_in);

plan skip_all => 'binutils is not installed' if !has_binutils();

my $load = 'mov (%rdi), %rax';
my @x86  = (
    [ 'steers',  "$load; test %rax, %rax; jz 1f; 1:" ],
    [ 'steers',  'cmpq $0, (%rdi); cmovb %rsi, %rdx' ],
    [ 'steers',  "$load; add %rax, %rax; adc \$0, %rsi; cmp \$1, %rsi; jz 1f; 1:" ],
    [ 'steers',  "1: test %rsi, %rsi; jz 2f; $load; mov %rax, %rsi; jmp 1b; 2:" ],
    [ 'address', "$load; lea 8(%rsi,%rax), %rcx; mov %rdx, (%rcx)" ],
    [ 'address', 'mov (%rdi), %rdx; mulx %rsi, %rax, %rcx; mov (%rsi,%rax), %rax' ],
    [   'address',
        'vmovdqu (%rdi), %ymm1; vpaddq %ymm1, %ymm2, %ymm3; vmovq %xmm3, %rsi; orq $1, (%rsi)'
    ],
    [ 'mask',              "$load; kmovq %rax, %k1" ],
    [ 'mask',              'vpcmpgtq (%rdi), %zmm0, %k1' ],
    [ 'not known',         "$load; div %rsi" ],
    [ 'left in rax',       "$load; mov \$0, %al" ],
    [ 'left in v17',       'vmovdqu64 (%rdi), %zmm17' ],
    [ 'left in the stack', "$load; mov %rax, 8(%rsp); xor %eax, %eax; movq \$0, (%rsp)" ],
);

my $ldr   = 'ldr x9, [x0]';
my @arm64 = (
    [ 'steers',            "$ldr; cmp x9, #0; b.eq 1f; 1:" ],
    [ 'steers',            "$ldr; tbz w9, #3, 1f; 1:" ],
    [ 'steers',            "$ldr; tst x9, #1; csel x1, x1, x2, eq" ],
    [ 'steers',            "$ldr; cmn x9, x9; adc x1, x1, xzr; cbz x1, 1f; 1:" ],
    [ 'steers',            '1: cbz x1, 2f; ldp x2, x1, [x0]; b 1b; 2:' ],
    [ 'address',           "$ldr; add x1, x1, x9, lsl #3; str x2, [x1]" ],
    [ 'address',           "$ldr; str x9, [sp, #8]; ldp x2, x3, [sp]; ldr x4, [x3]" ],
    [ 'address',           'ldr q1, [x0]; umlal v1.2d, v2.2s, v3.s[0]; fmov x1, d1; ldr x1, [x1]' ],
    [ 'not known',         "$ldr; udiv x1, x1, x9" ],
    [ 'not modelled',      'ldr x1, [x0, x2]' ],
    [ 'second name',       'add x1, sp, #16' ],
    [ 'left in x9',        "$ldr; movk x9, #0" ],
    [ 'left in v17',       'ldr q17, [x0]; mov v17.d[0], xzr' ],
    [ 'left in the stack', 'ldr q0, [x0]; str q0, [sp]; movi v0.2d, #0; str xzr, [sp]' ],
);

for ( is_arm64() ? @arm64 : @x86 ) {
    my ( $fault, $body ) = @{$_};
    like leak_in( routines( assemble("$body; ret") ) ), qr/$fault/, "caught: $body";
}

my @routines = map { routines($_) } assembly_objects();
is leak_in($_), q{}, $_->{name} for @routines;
note scalar @routines, ' routines';

done_testing;
