#!/usr/bin/env perl

# Plants faults in the generated files. The prover must refuse each, for the right reason.

use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin;
use lib "$FindBin::Bin/lib";

use List::Util qw(first);
use Test::More;

use Polymac::Test    qw(temp_file tool_output);
use Proof::Catalogue qw(generated routines proofs objection);

my $routines = routines();
my @proofs   = proofs($routines);

sub first_objection ( $changed, @chosen ) {
    my $objection = @chosen ? q{} : 'there is no proof';
    first { $objection = objection( $_, { %{$routines}, %{$changed} } ) } @chosen;
    return $objection;
}

# `edit` changes $_, which is the text of one routine in assembly.
sub objection_to ( $name, $edit ) {
    state @files = generated('*.S');
    my $file = first { /^$name:$/m } @files;
    my ( $body, $constants ) =
        $file =~ /^($name:$ .*? \.cfi_endproc\n) .*? (^\.section[ ]\.rodata .*)/msx;
    local $_ = $body;
    $edit->() or die "the fault does not fit $name any more\n";
    my $object = temp_file();
    tool_output( qw(as -o), $object, temp_file( $_ . $constants ) );
    return first_objection( Proof::X86->routines($object),
        grep { $_->{names}[0] eq $name } @proofs );
}

# The same for the C of 2^130 - 5, with the proofs of one routine.
sub objection_to_c ( $name, $edit ) {
    local ($_) = generated('prime1305.c');
    $edit->() or die "the fault does not fit prime1305.c any more\n";
    my @chosen = grep { $_->{names}[0] eq $name } Proof::Spec::Prime::proofs( $_, $routines );
    return first_objection( Proof::C->routines($_), @chosen );
}

# With one run left after a chunk's end, CLHASH-128 goes to a copy of its last part, by these lines.
sub shortcut ($lines) {
    my ($copy) = m{^(/\* [^\n]* next runs \(1\).* ret\n)}ms or return;
    for my $label ( $copy =~ /^(\S+):$/mg ) {
        $copy =~ s/\Q$label\E\b/${label}_copy/g;
    }
    return s{(/\* sum = .*?\n)(.*?)^(\S+):\n(.* ret\n)}
            {$1 vmovdqu %ymm0, %ymm15\n$2 cmpq \$128, %rcx; je 1f\n$3:\n${4}1: $lines\n$copy}ms;
}

# Each trip adds a word of the stack to the counter. That starts as 0, and it takes two trips for
# other bytes to reach it.
sub slip_late () {
    my $trip = 'vpaddd (%rsp), %ymm0, %ymm0; vmovdqu 32(%rsp), %ymm15; vmovdqu %ymm15, (%rsp);'
        . 'vmovdqu (%rdi), %ymm15; vmovdqu %ymm15, 32(%rsp)';
    my $start =
        'subq $64, %rsp; vpxor %xmm0, %xmm0, %xmm0; vmovdqu %ymm0, (%rsp); vmovdqu %ymm0, 32(%rsp)';
    return s/endbr64/$start/ && s/(?=subq \$512,)/$trip;/ && s/(?= ret$)/addq \$64, %rsp;/m;
}

is objection_to( pm_clhash128_absorb_256 => sub { shortcut('nop') } ), q{},
    'a path that crosses the end of a chunk is proved';

for (
    [   "a chunk's sum is kept at one length",
        pm_clhash128_absorb_256 => sub { shortcut('vmovdqu %ymm15, %ymm0') },
        qr/chunk's state is wrong/
    ],
    [   'a spill goes below the frame',
        pm_1305_avx2_two_level4_absorb => sub { s/ 32\(%rsp\)/ -512(%rbp)/g },
        qr/below the stack/
    ],
    [   'a block is lost at one size',
        pm_1305_clamped_mulx_whole =>
            sub { s/endbr64/cmpq \$256, %rcx; jne 1f; subq \$16, %rcx; 1:/ },
        qr/result for 256 bytes/
    ],
    [   'a short block of one size takes a byte from before it',
        pm_1305_clamped_avx512_whole =>
            sub { s/addq \$120, (\S+)\K/; cmpq \$5, %rcx; jne 1f; subq \$8, $1; 1:/ },
        qr/tail of 5 bytes/
    ],
    [   'a short block is kept, but half of it is not hashed',
        pm_1305_clamped_mulx_whole => sub { s/movq (\S+), 64\(%rsi\)\K/; xorq $1, $1/ },
        qr/least residue/
    ],
    [   'h is overwritten after it was kept',
        pm_1305_clamped_mulx_whole => sub { s/movq (\S+), 80\(%rsi\)\K/; movq $1, (%rsi)/ },
        qr/the kept h is wrong/
    ],
    [   "a short run's second half is read whole",
        pm_clhash128_whole_avx512 => sub { s/vmovdqu8( 64\S+ %zmm\d+)\S+/vmovdqu64$1/ },
        qr/outside `data`/
    ],
    [   'the parity is not kept for more data',
        pm_clhash128_whole_256 => sub { s/Stores a, b.*?\Kvmovdqu \S+ 96\(\S+//s },
        qr/chunk's state is wrong/
    ],
    [   "GMAC's short block is hashed, but not kept",
        pm_gmac_whole_avx512 => sub { s/vmovdqu64 \S+ 32\(%rax\)// },
        qr/does not copy/
    ],
    [   'the message is loaded as aligned',
        pm_ghash_absorb_256 => sub { s/vmovdqu(?= \(%rax\))/vmovdqa/ },
        qr/`data` may not be aligned/
    ],
    [   'an SSE instruction takes the message',
        pm_ghash_absorb_128 => sub { s/movdqu \(%rax\), (\S+)/pxor $1, $1; pxor (%rax), $1/ },
        qr/`data` may not be aligned/
    ],

    [   "ChaCha20's counter is cut to 16 bits",
        pm_chacha20_avx2_stitched => sub { s/addq \$8, (%r\w+)\K/; andq \$0xffff, $1/ },
        qr/output at byte/
    ],
    [   "ChaCha20's counter carries into the nonce",
        pm_chacha20_avx2_2 => sub { s/vpadd\Kd/q/ },
        qr/block \d is wrong/
    ],
    [   "ChaCha20's counter moves by half a batch",
        pm_chacha20_avx512_xor => sub { s/add[lq] \$\K32,/16,/ },
        qr/is wrong/
    ],
    [   'ChaCha20 has 18 rounds',
        pm_chacha20_avx2_xor => sub { s/mov[lq] \$\K10,/9,/ },
        qr/output at byte 0/
    ],
    [   'one rotation is wrong',
        pm_chacha20_avx512_16 => sub { s/vprold \$\K7,/8,/ },
        qr/block 0 is wrong/
    ],
    [   "GCM's counter carries out of its 32 bits",
        pm_gcm_stitched14_avx512 => sub { s/AES.*?vpadd\Kd/q/s },
        qr/output at byte/
    ],
    [   "GCM's counter slips only after two trips",
        pm_gcm_stitched10_256 => \&slip_late,
        qr/keep pace/
    ],
    [   'the last batch takes a wrong round key',
        pm_gcm_stitched12_256 =>
            sub { s/.*vbroadcasti128 \K(\d+)(?=\S+ \S+\n *vaesenclast)/$1 - 16/se },
        qr/output at byte/
    ],
    [   "AES-GCM-SIV's counter carries out of its 32 bits",
        pm_siv_crypt_256 => sub { s/vpadd\Kd/q/ },
        qr/output at byte/
    ],
    [   'a nonce is changed by OR',
        pm_chacha20_avx2_nonces => sub { s/vpxor/vpor/ },
        qr/block \d is wrong/
    ],
    [   'a vector is not written',
        pm_gcm_batch_128 => sub { s/movdqu \S+ 112\(%rsi\)// },
        qr/too little/
    ],
    [   "a ragged end's keystream is not kept",
        pm_siv_crypt_256 => sub { s/.*Keeps a vector of keystream \*\/\n\K[^\n]*//s },
        qr/keystream that is kept/
    ],
    [   'the input is read again, which fails in place',
        pm_siv_crypt_256 => sub { s/, \(%rsi\)\K/; vmovdqu (%rax), %ymm15/ },
        qr/`in` is used after/
    ],
    [   'the hash reads text that may be decrypted by then',
        pm_gcm_stitched10_256 => sub { s/, \(%rsi\)\K/; vmovdqu (%r9), %ymm15/ },
        qr/`hashed` is used after/
    ],
    [   'the hash reads text that may not be encrypted yet',
        pm_gcm_stitched10_256 => sub { s/512 bytes of AES.*\n\K/vmovdqu 256(%r9), %ymm1\n/ },
        qr/overtakes/
    ],
    [   "GCM's lead stays, to be hashed again",
        pm_gcm_seal_256 => sub { s/vmovdqu %xmm\d+, 144\(%rdi\)// },
        qr/the lead is wrong/
    ],
    [   "GCM's held blocks all take one power",
        pm_gcm_finish_avx512 => sub { s/next 16 bytes.*?\Kaddq \$16, \S+//s },
        qr/tag after 16 held bytes/
    ],
    [   'a ragged end is stored whole',
        pm_gcm_seal_avx512 => sub { s/vmovdqu8( %zmm\d+, \S+\))\{%k1\}/vmovdqu64$1/ },
        qr/outside `out`/
    ],
    [   'keystream is held after the ciphertext',
        pm_gcm_seal_avx512 => sub { s/vmovdqu8( \(%rdi\), %zmm\d+)\S+/vmovdqu64$1/ },
        qr/what is held/
    ],
    [   'AES-192 takes 14 rounds',
        pm_aesni_encrypt => sub { s/cmpq \$\K12,/13,/ },
        qr/output at byte 0/
    ],
    [   'the last round constant is wrong',
        pm_aesni_expand128 => sub { s/.*aesenclast \K\S+(?=\(%rip)/.Lconstant1/s },
        qr/word 40 of the schedule/
    ],
    )
{
    my ( $fault, $name, $edit, $reason ) = @{$_};
    like objection_to( $name, $edit ), $reason, $fault;
}

for (
    [   'a table has a sum for its product',
        pm_1305_mulx_add => sub { s/\.multiply = \Kpm_1305_mulx_multiply/pm_1305_mulx_add/ }
    ],
    [   'a table has groups of another height',
        pm_1305_mulx_groups2 => sub { s/\.groups\[3\] = pm_1305_mulx_groups\K3/2/ }
    ],
    [   "a field has the clamped key's table",
        pm_1305_clamped_mulx_marked => sub { s/&pm_prime1305\K_mulx/_clamped_mulx/ }
    ],
    [   'a clamped key is loaded unclamped',
        pm_prime1305_load_key => sub { s/\.load_key = pm_prime1305\K_clamped// }
    ],
    [   'the clamp lets a bit through',
        pm_prime1305_clamped_load_key => sub { s/0xffffffc0ffffffc/0xffffffc0ffffffe/ }
    ],
    )
{
    my ( $fault, $name, $edit ) = @{$_};
    like objection_to_c( $name, $edit ), qr/is wrong|out of step|its bound|keep growing|invariant/,
        $fault;
}
done_testing;
