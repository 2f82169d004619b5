#!/usr/bin/env perl
# Every assembly routine, whichever CPU it needs, keeps the calling convention and can be unwound.

use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;

use Machine::Code       qw(has_binutils assembly_objects assemble routines);
use Machine::Convention qw(unwind_tables breach_in);

plan skip_all => 'binutils is not installed' if !has_binutils();

sub planted_breach ($body) {
    my $object = assemble("$body; ret");
    return breach_in( routines($object), unwind_tables($object) );
}

my $grow    = '.cfi_adjust_cfa_offset 8';
my $save    = "push %rbx; $grow; .cfi_rel_offset %rbx, 0";
my @planted = (
    [ 'misplaces rbx',       'mulx %rsi, %rbx, %rax' ],
    [ 'misplaces rbx',       "push %rbx; $grow; xor %ebx, %ebx" ],
    [ 'misplaces the frame', 'sub $8, %rsp; add $8, %rsp' ],
    [ 'not restored',        $save ],
    [ 'wrong slot',          "$save; pop %r12" ],
    [ 'different frames',  "jz 1f; $save; 1: pop %rbx; .cfi_def_cfa_offset 8; .cfi_restore %rbx" ],
    [ 'outside the frame', "$save; movq \$0, (%rsp)" ],
    [ 'vzeroupper',        'vpaddq %zmm0, %zmm0, %zmm0; jz 1f; vzeroupper; 1:' ],
    [ 'mixes SSE',         'vpaddq %ymm0, %ymm0, %ymm0; pxor %xmm0, %xmm0; vzeroupper' ],
    [ 'changes a mode',    'std' ],
    [ 'no unwind',         '.cfi_endproc; nop; .cfi_startproc' ],
);
like planted_breach('nop'),              qr/endbr64/, 'caught: no landing mark';
like planted_breach("endbr64; $_->[1]"), qr/$_->[0]/, "caught: $_->[1]" for @planted;

for my $object ( assembly_objects() ) {
    my $tables = unwind_tables($object);
    is breach_in( $_, $tables ), q{}, $_->{name} for routines($object);
}

done_testing;
