#!/usr/bin/env perl

# The prover must fail on wrong specifications, and on loops that go wrong only late or rarely.

use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin;
use lib "$FindBin::Bin/lib";

use List::Util qw(first);
use Test::More;

use Polymac::Test     qw(temp_file tool_output);
use Proof::Bits       qw(ones two_to unknown_up_to);
use Proof::Catalogue  qw(routines proofs objection);
use Proof::Loop::Fold qw(prove_fold);
use Proof::Machine    qw(fill offset_by region);
use Proof::Ring;
use Proof::X86;

my $routines = routines();

for (
    [ 'pm_1305_mulx_marked',             qr/invariant|wrong/, c           => 3 ],
    [ 'pm_1305_portable_marked',         qr/invariant|wrong/, c           => 3 ],
    [ 'pm_1305_avx512_registers_absorb', qr/invariant|wrong/, c           => 3 ],
    [ 'pm_1305_clamped_mulx_marked',     qr/invariant|wrong/, key_mask    => ones(128) ],
    [ 'pm_1271_mulx_groups4',            qr/out of step/,     block       => 16 ],
    [ 'pm_1305_mulx_multiply',           qr/pass its bound/,  element_max => two_to(130) ],
    [ 'pm_1305_mulx_finish',             qr/least residue/,   element_max => ones(131) ],
    [ 'pm_1271_mulx_finish',             qr/least residue/,   digest_bits => 127 ],
    )
{
    my ( $name, $reason, %changes ) = @{$_};
    my $proof = first { $_->{names}[0] eq $name } proofs( $routines, %changes );
    like objection( $proof, $routines ), $reason, "$name, with another " . ( keys %changes )[0];
}

# This adds n words of 32 bits to a sum modulo 2^61 - 1.
my $SUM = <<~'END';
    mov rax, [rdi]; mov r8, 0x1fffffffffffffff; mov r9, 1000
    1: mov ecx, [rsi]; add rax, rcx
    mov rcx, rax; shr rcx, 61; and rax, r8; add rax, rcx
    add rsi, 4; sub rdx, 1; jnz 1b
    mov [rdi], rax; ret
    END

sub objection_to_sum ($text) {
    my $object = temp_file();
    tool_output( qw(as -o), $object, temp_file(".intel_syntax noprefix\nsum: $text") );
    my $run = sub ($routine) {
        my $ring = Proof::Ring->new( ones(61) );
        my ( $out, $data ) = ( region( 'out', 8, writable => 1 ), region( 'data', [ 4, 0 ] ) );
        my $start = unknown_up_to( ones(62), 64 );
        fill( $out, 0, $start );
        prove_fold(
            $routine,
            ring      => $ring,
            arguments => [ $out, $data, [ 1, 0 ] ],
            data      => $data,
            least     => 1,
            start     => $ring->value($start),
            block     => 4,
            step      => sub ( $m, $sum, $at ) {
                $sum + $ring->value( $m->load( offset_by( $data, $at ), 4 ) );
            },
            result => sub ($m) { [ $m->load( $out, 8 ), 1 ] },
        );
    };
    return objection( { names => ['sum'], run => $run }, Proof::X86->routines($object) );
}

sub framed ($text) {
    return "push rbp; mov rbp, rsp; sub rsp, 64; and rsp, -32; $text; mov rsp, rbp; pop rbp; ret";
}

is objection_to_sum($SUM), q{}, 'a right loop is proved';
is objection_to_sum( $SUM =~ s/ret/framed('vmovdqa [rsp + 32], ymm0')/er ), q{},
    'also with a frame';
for (
    [   'an overflow after 2^31 trips',
        'mov rcx, rax; shr rcx, 61; and rax, r8; add rax, rcx',
        'nop', qr/keep growing/
    ],
    [ 'a lost carry', 'and rax, r8; add rax, rcx', 'and rax, r8', qr/keep growing|invariant/ ],
    [   'a fault in trip 1000',
        'add rsi, 4',
        'sub r9, 1; cmove rax, r9; add rsi, 4',
        qr/does not repeat/
    ],
    [   'a fault at one length', '1: ', 'cmp rdx, 37; cmove rax, r9; 1: ',
        qr/wrong|does not repeat/
    ],
    [ 'a wrong start', '; mov r8', '; add rax, 1; mov r8', qr/wrong/ ],
    [   'a fault at one start',
        'mov r9, 1000', 'lea rcx, [rax + 1]; shr rcx, 62; add rax, rcx', qr/wrong/
    ],
    [ 'a wrong end',          'mov [rdi]',     'add rax, 1; mov [rdi]',        qr/wrong/ ],
    [ 'a pointer that stays', 'add rsi, 4',    'nop',                          qr/./ ],
    [ 'a read past the end', 'mov ecx, [rsi]', 'mov rcx, [rsi]; mov ecx, ecx', qr/outside `data`/ ],
    [ 'a write to the input', 'add rsi, 4', 'mov [rsi], ecx; add rsi, 4', qr/must not be written/ ],
    [ 'a branch on the data', 'add rsi, 4', 'test rcx, rcx; jz 2f; 2: add rsi, 4', qr/secret/ ],
    [ 'a 32-bit sum that reads too far', 'ret', 'add eax, [rdi + 4096]; ret', qr/outside `out`/ ],
    [   'a move that is not taken',
        'ret',
        'cmp r9, r9; cmovne rax, [rdi + 4096]; ret',
        qr/outside `out`/
    ],
    [   'a spill below the stack',
        'mov [rdi]',
        'mov [rsp - 512], rax; mov rax, [rsp - 512]; mov [rdi]',
        qr/below the stack/
    ],
    [   'a spill that is given up',
        'mov [rdi]', 'push rax; add rsp, 8; sub rsp, 8; pop rax; mov [rdi]',
        qr/takes back/
    ],
    [ 'a stack that is not restored', 'ret', 'push rax; ret', qr/not restored/ ],
    [   'a store below an aligned frame', 'ret', framed('mov [rbp - 512], rax'),
        qr/below the stack/
    ],
    [   'an aligned store beside its place', 'ret',
        framed('vmovdqa [rsp + 16], ymm0'),  qr/not be aligned/
    ],
    [   'a frame that is aligned too little', 'ret',
        framed('vmovdqa64 [rsp], zmm0'),      qr/not be aligned/
    ],
    [   'an aligned store to the stack as it comes',
        'ret',
        'sub rsp, 16; movdqa [rsp], xmm0; add rsp, 16; ret',
        qr/not be aligned/
    ],
    [   'an unknown instruction', 'add rsi, 4', 'popcnt r9, r9; add rsi, 4',
        qr/unknown instruction/
    ],
    )
{
    my ( $fault, $good, $bad, $reason ) = @{$_};
    like objection_to_sum( $SUM =~ s/\Q$good/$bad/r ), $reason, $fault;
}

done_testing;
