#!/usr/bin/env perl

# Compares Proof::X86::Table with a CPU, by Proof::Sample. With $POLYMAC_WIDE set it takes the
# AVX-512 forms. Those run in Bochs on a CPU without them, or if its value is `bochs`.

use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin;
use lib "$FindBin::Bin/lib", "$FindBin::Bin/../../machine/bochs";

use Test::More;

use Emulator;
use Polymac::Test qw(read_file source_dir temp_file tool_output);
use Proof::Sample qw(compare_with_cpu);

my $IS_WIDE    = $ENV{POLYMAC_WIDE} // q{};
my @GENERAL    = qw(rax rcx rbx rdx);
my @CONDITIONS = qw(e ne b ae be a);
my ( $VECTOR, $MOVE ) = $IS_WIDE ? qw(zmm vmovdqu64) : qw(ymm vmovdqu);

my @NEEDS = (
    qw(avx2 bmi2 vaes vpclmulqdq),
    $IS_WIDE ? map { "avx512$_" } qw(f vl bw vbmi _vbmi2 ifma) : ()
);
my $IS_NATIVE = $IS_WIDE ne 'bochs' && !grep { read_file('/proc/cpuinfo') !~ /\b$_\b/ } @NEEDS;

plan skip_all => 'this CPU lacks some instructions' if !$IS_NATIVE && !$IS_WIDE;
plan skip_all => 'this CPU lacks AVX-512, and the package '
    . Emulator::missing_package()
    . ' is missing'
    if !$IS_NATIVE && Emulator::missing_package();

# An instruction with the first few registers, and its memory at rsi.
sub form ($text) {
    return                     if $text =~ /^(?:j|ret|endbr)|nop|xchg|rsp(?![-+\]])/;
    return 'push rax; pop rcx' if $text =~ /^(?:push|pop) /;
    $text =~ s/ #.*//;
    $text =~ s/PTR \[.*?\]/PTR [rsi]/;
    my ( %general, %vector );
    my $rename = sub ($name) {
        return $name if $name =~ /^[re]dx$/;
        my $key = $name =~ s/^[re]|d$//gr;
        $general{$key} = keys %general if !exists $general{$key};
        return $GENERAL[ $general{$key} ] =~ s/r/$name =~ m{^e|d$} ? 'e' : 'r'/er;
    };
    $text           =~ s/(?<!PTR \[)\b(r\d+d?|[re](?:[a-d]x|[sd]i|[bs]p))\b/$rename->("$1")/ge;
    $text           =~ s/mm\K(\d+)/$vector{$1} \/\/ ( $vector{$1} = keys(%vector) + 0 )/ge;
    return if $text =~ /rip/;
    return $text    =~ /^cmov/ ? "cmp rbx,rdx; $text" : $text =~ s/\bk\d/k1/r;
}

sub has_this_width ($form) {
    my $needs_avx512 = $form =~ /zmm|k1|ternlog|madd52|prol|shrdq/
        || $form =~ /^v\w+(?:x4|64) |^vp(?:xor|and|or)[dq]/;
    return !$needs_avx512 == !$IS_WIDE;
}

sub assembled ($text) {
    my $object = temp_file();
    tool_output( qw(as -o), $object, temp_file(".intel_syntax noprefix\n$text") );
    return $object;
}

# `compare` gives the number of the first form that differs, from 1, or else 0.
sub program ( $forms, $records ) {
    my @places = (
        ( map { [ $MOVE, "$VECTOR$_" ] } 0 .. 3 ),
        ( map { [ mov => $_ ] } @GENERAL ),
        $IS_WIDE ? [qw(kmovq k1)] : ()
    );
    my $load = join q{; },
        map { "$places[$_][0] $places[$_][1], [rsi + 64 * $_ + 64]" } keys @places;
    my $store = join q{; },
        ( map { "$places[$_][0] [rsi + 64 * $_ + 64], $places[$_][1]" } keys @places ),
        'setc [rsi + 640]', map { "set$CONDITIONS[$_] [rsi + 704 + $_]" } keys @CONDITIONS;
    my $text = ".intel_syntax noprefix\n.text\ncompare: push rbx; lea rsi, [rip + records]\n";
    for my $i ( keys @{$forms} ) {
        $text .= <<~"END";
            mov r8d, ${\ scalar @{ $records->[$i] } }; mov r9d, $i + 1
            1: $load; bt dword ptr [rsi + 640], 0
            $forms->[$i]
            $store; mov ecx, 96
            2: mov rax, [rsi]; xor rax, [rsi + 768]; test rax, [rsi + 1536]; jnz done
            add rsi, 8; loop 2b
            add rsi, 1536; dec r8d; jnz 1b
            END
    }
    my $data = temp_file( join q{}, map { @{$_} } @{$records} );
    return $text . <<~"END";
        xor r9d, r9d
        done: mov eax, r9d; pop rbx; ret
        .data; .balign 64; records: .incbin "$data"
        .section .note.GNU-stack, "", \@progbits; .text
        END
}

sub first_difference ( $forms, $records ) {
    my ( $program, $guest ) = ( temp_file(), source_dir() . '/test/machine/bochs' );
    my @build = (
        $ENV{CC}, qw(-nostdlib -static -o),
        $program,
        '-I' . source_dir() . '/test',
        qw(-x assembler-with-cpp)
    );
    my $text = program( $forms, $records );
    if ($IS_NATIVE) {
        tool_output( @build, temp_file( $text . <<~'END' ) );
            .globl _start; _start: call compare; push rax
            mov eax, 1; mov edi, 1; mov rsi, rsp; mov edx, 4; syscall
            mov eax, 60; xor edi, edi; syscall
            END
        chmod 0700, $program;
        return unpack 'V', tool_output($program);
    }
    tool_output( @build, "-Wl,--build-id=none,-T,$guest/guest.ld",
        "$guest/boot.S", temp_file( $text . <<~'END' ) );
        .globl guest_start; guest_start: call compare; mov ebx, eax
        lea rsi, [rip + report]; mov ecx, 16; mov edx, 0xe9; rep outsb
        .irp place, 9, 6, 3, 0; mov eax, ebx; shr eax, \place; and al, 7; add al, 48; out dx, al; .endr
        mov al, 10; out dx, al
        mov ecx, 8; mov edx, 0x8900; rep outsb; hlt
        report: .ascii "\nguest: differs Shutdown"
        END
    my ( $reports, $log ) = Emulator->new($program)->boot( q{}, 300 );
    return oct( $reports->{differs}[0] // die $log );
}

compare_with_cpu(
    name   => $IS_NATIVE ? 'the CPU' : 'Bochs',
    target => 'Proof::X86',
    form   => sub ($text) {
        grep { has_this_width($_) } form($text);
    },
    pointer   => 'rsi',
    registers =>
        [ ( map { ( "v$_", $IS_WIDE ? 512 : 256 ) } 0 .. 3 ), map { $_ => 64 } @GENERAL, 'k1' ],
    jumps     => [ map { "j$_" } @CONDITIONS ],
    assembled => \&assembled,
    differs   => \&first_difference,
    fault     => [qw(vpaddq vpsubq)],
);
done_testing;
