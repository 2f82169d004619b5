#!/usr/bin/env perl
# No assembly routine lets a secret steer it or leaves one behind, whichever CPU it needs.

use v5.26;
use warnings;

use FindBin;
use lib "$FindBin::Bin/lib", "$FindBin::Bin/../machine/lib";
use Test::More;

use Machine::Code  qw(has_binutils assembly_objects assemble routines);
use Secrets::Taint qw(leak_in);

plan skip_all => 'binutils is not installed' if !has_binutils();

my $load    = 'mov (%rdi), %rax';
my @planted = (
    [ 'steers',  "$load; test %rax, %rax; jz 1f; 1:" ],
    [ 'steers',  'cmpq $0, (%rdi); cmovb %rsi, %rdx' ],
    [ 'steers',  "$load; add %rax, %rax; adc \$0, %rsi; cmp \$1, %rsi; jz 1f; 1:" ],
    [ 'steers',  "1: test %rsi, %rsi; jz 2f; $load; mov %rax, %rsi; jmp 1b; 2:" ],
    [ 'address', "$load; lea 8(%rsi,%rax), %rcx; mov %rdx, (%rcx)" ],
    [ 'address', 'mov (%rdi), %rdx; mulx %rsi, %rax, %rcx; mov (%rsi,%rax), %rax' ],
    [   'address',
        'vmovdqu (%rdi), %ymm1; vpaddq %ymm1, %ymm2, %ymm3; vmovq %xmm3, %rsi; orq $1, (%rsi)'
    ],
    [ 'mask',              "$load; kmovw %eax, %k1" ],
    [ 'mask',              'vpcmpgtq (%rdi), %zmm0, %k1' ],
    [ 'not known',         "$load; div %rsi" ],
    [ 'left in rax',       "$load; mov \$0, %al" ],
    [ 'left in v17',       'vmovdqu64 (%rdi), %zmm17' ],
    [ 'left in the stack', "$load; mov %rax, 8(%rsp); xor %eax, %eax; movq \$0, (%rsp)" ],
);

for (@planted) {
    my ( $fault, $body ) = @{$_};
    like leak_in( routines( assemble("$body; ret") ) ), qr/$fault/, "caught: $body";
}

my @routines = map { routines($_) } assembly_objects();
is leak_in($_), q{}, $_->{name} for @routines;
note scalar @routines, ' routines';

done_testing;
