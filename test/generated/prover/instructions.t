#!/usr/bin/env perl

# Compares Proof::X86::Table with a CPU, on each form of instruction in the proved routines. The
# table runs on unknowns, constants and public lengths in turn. Its results are then worked out for
# edge and random inputs, with each node's bound checked, and go into a program that compares.
# With $POLYMAC_WIDE set it takes the AVX-512 forms. On a CPU without those, it runs the same program
# in Bochs.

use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin;
use lib "$FindBin::Bin/lib", "$FindBin::Bin/../../machine/bochs";

use List::Util qw(uniq);
use Test::More;

use Emulator;
use Polymac::Test    qw(read_file run source_dir temp_file tool_output write_file);
use Proof::Bits      qw(:all);
use Proof::Catalogue qw(routines proofs);
use Proof::Machine   qw(region);
use Proof::Sample    qw(bytes draw evaluate sampled);
use Proof::X86;

my $IS_WIDE    = $ENV{POLYMAC_WIDE};
my $TRIALS     = 12;
my @GENERAL    = qw(rax rcx rbx rdx);
my @CONDITIONS = qw(e ne b ae be a l ge);
my ( $VECTOR, $MOVE ) = $IS_WIDE ? qw(zmm vmovdqu64) : qw(ymm vmovdqu);
my $WIDTH = $IS_WIDE ? 512 : 256;

my @NEEDS =
    ( qw(avx2 bmi2 vaes vpclmulqdq), $IS_WIDE ? map { "avx512$_" } qw(f vl bw vbmi ifma) : () );
my $IS_NATIVE = !grep { read_file('/proc/cpuinfo') !~ /\b$_\b/ } @NEEDS;

plan skip_all => 'this CPU lacks some instructions' if !$IS_NATIVE && !$IS_WIDE;
plan skip_all => 'this CPU lacks AVX-512, and the package '
    . Emulator::missing_package()
    . ' is missing'
    if !$IS_NATIVE && Emulator::missing_package();

# ---- Forms ----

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

sub forms () {
    my $routines = routines();
    my @names    = uniq map { @{ $_->{names} } } proofs($routines);
    my @texts    = map { $_->{text} } map { @{ $_->{code} } }
        grep { $_->{target} eq 'Proof::X86' } @{$routines}{@names};
    return grep {
        !( /zmm|k1|ternlog|madd52|prol/ || /^v\w+(?:x4|64) |^vp(?:xor|and|or)[dq]/ ) == !$IS_WIDE
        }
        sort( uniq( map { form($_) } uniq @texts ) );
}

# ---- The table's answer ----

# A record has 64 bytes for each of memory, four vectors, four registers, k1, the carry and the
# conditions. Returns the inputs, the outputs and their mask, or nothing if the table refuses.
sub trial ( $routine, $kind ) {
    my ( $m, $inputs ) = ( Proof::Machine->new( 7, 7 ), q{} );
    my $input = sub ( $width, $how = $kind ) {
        my $number = draw( $width, $how eq 'length' );
        $inputs .= bytes( $number, 64 );
        return constant( $number, $width )
            if $how eq 'constant' || $how eq 'length' && $width != 64;
        return [ 1, Proof::Machine::public( constant( $number, 64 ) )->[1] - 7 ]
            if $how eq 'length';
        return sampled( $number, $width );
    };
    $m->{routine} = $routine;
    Proof::X86->enter($m);
    my $registers = $m->{registers};
    $registers->{rsi} =
        region( 'memory', 64, writable => 1, alignment => 64, holds => { 0 => $input->(512) } );
    $registers->{"v$_"} = slice( $input->($WIDTH), 0, 512 ) for 0 .. 3;
    $registers->{$_}    = $input->(64) for @GENERAL;
    $registers->{k1}    = $input->( 64, 'constant' );
    $m->{flags}         = { carry => $input->(1) };
    eval { Proof::X86->step( $m, $_ ) for @{ $routine->{code} }; 1 } or return;

    my $conditions = join q{}, map {
        eval {
            Proof::X86::Table::meaning("j$_")->( $m, { place => 1 } );
            constant( delete $m->{next} // 0, 8 );
        } // unknown(8)
    } @CONDITIONS;
    my @outputs = (
        $m->load( $registers->{rsi}, 64 ),
        ( map { slice( $registers->{"v$_"}, 0, $WIDTH ) } 0 .. 3 ),
        ( map { $m->bits( $registers->{$_} ) } @GENERAL ),
        $IS_WIDE ? $m->bits( $registers->{k1} ) : q{},
        $m->{flags}{carry} // q{},
        $conditions
    );
    my @answers = map { [ evaluate($_) ] } @outputs;
    return join q{}, $inputs, "\0" x 64, ( map { bytes( $_->[0], 64 ) } @answers ),
        map { bytes( $_->[1], 64 ) } @answers;
}

sub trials ($routine) {
    return [ map { trial( $routine, (qw(unknown constant length))[ $_ % 3 ] ) } 1 .. $TRIALS ];
}

# ---- The CPU's ----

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

srand 1;
my @forms  = forms();
my $object = temp_file();
tool_output(
    qw(as -o),
    $object,
    temp_file(
        join "\n",
        '.intel_syntax noprefix',
        ( map { "form$_: $forms[$_]" } keys @forms ), q{}
    )
);
my $models  = Proof::X86->routines($object);
my @records = map { trials( $models->{"form$_"} ) } keys @forms;
is_deeply [ @forms[ grep { !@{ $records[$_] } } keys @forms ] ], [],
    'the table runs each of ' . @forms . ' forms';

my $wrong = first_difference( \@forms, \@records );
is $wrong && $forms[ $wrong - 1 ], 0, $IS_NATIVE ? 'the CPU agrees' : 'Bochs agrees';

my ($planted) = grep { $forms[$_] =~ /^vpaddq/ } keys @forms;
isnt first_difference( [ $forms[$planted] =~ s/add/sub/r ], [ $records[$planted] ] ), 0,
    'and not with a planted fault';
done_testing;
