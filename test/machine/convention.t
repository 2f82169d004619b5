#!/usr/bin/env perl
# Every assembly routine, whichever CPU it needs, keeps the calling convention and can be unwound.

use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;

use Machine::Code       qw(is_arm64 has_binutils assembly_objects assemble routines);
use Machine::Convention qw(unwind_tables breach_in);

plan skip_all => 'binutils is not installed' if !has_binutils();

sub planted_breach ($body) {
    my $object = assemble("$body; ret");
    return breach_in( routines($object), unwind_tables($object) );
}

my $grow = '.cfi_adjust_cfa_offset 8';
my $save = "push %rbx; $grow; .cfi_rel_offset %rbx, 0";
my @x86  = (
    [ 'misplaces rbx',       'mulx %rsi, %rbx, %rax' ],
    [ 'misplaces rbx',       "push %rbx; $grow; xor %ebx, %ebx" ],
    [ 'misplaces the frame', 'sub $8, %rsp; add $8, %rsp' ],
    [ 'not restored',        $save ],
    [ 'wrong slot',          "$save; pop %r12" ],
    [ 'different frames',  "jz 1f; $save; 1: pop %rbx; .cfi_def_cfa_offset 8; .cfi_restore %rbx" ],
    [ 'outside the frame', "$save; movq \$0, (%rsp)" ],
    [ 'outside the frame', 'movq $0, 8(%rsp)' ],
    [ 'misplaces r1[45]',  'xchg %r14, %r15' ],
    [ 'vzeroupper',        'vpaddq %zmm0, %zmm0, %zmm0; jz 1f; vzeroupper; 1:' ],
    [ 'mixes SSE',         'vpaddq %ymm0, %ymm0, %ymm0; pxor %xmm0, %xmm0; vzeroupper' ],
    [ 'changes a mode',    'std' ],
    [ 'no unwind',         '.cfi_endproc; nop; .cfi_startproc' ],
);
my $frame = 'sub sp, sp, #16; .cfi_def_cfa_offset 16';
my $keep  = "$frame; str x19, [sp]; .cfi_rel_offset x19, 0";
my $leave = 'add sp, sp, #16; .cfi_def_cfa_offset 0';
my @arm64 = (
    [ 'misplaces x19',           'umulh x19, x0, x1' ],
    [ 'misplaces v9',            'ldp q0, q9, [x0]' ],
    [ 'misplaces x19',           "$frame; str x19, [sp]; .cfi_rel_offset x19, 8" ],
    [ 'misplaces the frame',     'sub sp, sp, #16; add sp, sp, #16' ],
    [ 'pointer is not restored', $frame ],
    [ 'x19 is not restored',     "$keep; ldr x19, [sp, #8]; $leave" ],
    [ 'over a saved',            "$keep; str q0, [sp]" ],
    [ 'outside the frame',       "$frame; str q0, [sp, #8]" ],
    [ 'outside the frame',       'str xzr, [sp]' ],
    [ 'misplaces v14',           'fmov d14, d15' ],
    [ 'different frames',        "cbz x0, 1f; $frame; 1: $leave" ],
    [ 'guard page',              'sub sp, sp, #4080' ],
    [ 'misaligned',              'sub sp, sp, #8' ],
    [ 'reserved',                'mov x18, #0' ],
    [ 'changes a mode',          'msr fpcr, x0' ],
    [ 'no unwind',               '.cfi_endproc; nop; .cfi_startproc' ],
);
my ( $mark, @planted ) = is_arm64() ? ( 'bti c', @arm64 ) : ( 'endbr64', @x86 );
like planted_breach('nop'),            qr/$mark/,   'caught: no landing mark';
like planted_breach("$mark; $_->[1]"), qr/$_->[0]/, "caught: $_->[1]" for @planted;

for my $object ( assembly_objects() ) {
    my $tables = unwind_tables($object);
    is breach_in( $_, $tables ), q{}, $_->{name} for routines($object);
}

done_testing;
