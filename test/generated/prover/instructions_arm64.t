#!/usr/bin/env perl

# Compares Proof::Arm64::Table with QEMU, by Proof::Sample.

use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin;
use lib "$FindBin::Bin/lib";

use Test::More;

use Polymac::Test qw(run temp_file tool_output);
use Proof::Sample qw(compare_with_cpu);

my @CONDITIONS = qw(eq ne cc cs ls hi);

plan skip_all => 'the package qemu-user is missing' if run( [qw(qemu-aarch64 -version)] )->{status};

# An instruction with the first few registers, and its memory at x4.
sub form ($text) {
    return if $text =~ /^(?:b|ret|nop|adrp)|^\w+ sp,/;
    my %seen;
    $text =~ s{ *//.*}{};
    $text =~ s/ \[.*//;
    $text =~ s{\b([wxsdqv])(\d+)\b}{
        my ( $kind, $number, $names ) = ( $1, $2, $seen{ index( 'wx', $1 ) < 0 } //= {} );
        $kind . ( $names->{$number} // ( $names->{$number} = 0 + keys %{$names} ) );
    }gex;
    return $text =~ /^csel/ ? "cmp x2, x3; $text" : $text =~ s/,$/, [x4, #16]/r;
}

sub assembled ($text) {
    my $object = temp_file();
    tool_output( Proof::Arm64->tool('as'),
        '-march=armv8-a+crypto', '-o', $object, temp_file($text) );
    return $object;
}

sub first_difference ( $forms, $records ) {
    my @places = qw(q0 q1 q2 q3 x0 x1 x2 x3);
    my $moves  = join q{}, map { "MOVE $places[$_], [x4, 64 * $_ + 64]; " } keys @places;
    my ( $load, $store ) = map { $moves =~ s/MOVE/$_/gr } qw(ldr str);
    $store .= "cset w5, $CONDITIONS[$_]; strb w5, [x4, 640 + $_]; " for keys @CONDITIONS;
    my $text = ".globl _start\n_start: adrp x4, records\n";
    for my $i ( keys @{$forms} ) {
        $text .= <<~"END";
            mov x8, ${\ scalar @{ $records->[$i] } }; mov x9, $i + 1
            1: $load ldr x5, [x4, 576]; cmp x5, 1
            $forms->[$i]
            $store cset x5, cs; str x5, [x4, 576]; mov x10, 88
            2: ldr x6, [x4, 704]; ldr x7, [x4, 1408]; ldr x5, [x4], 8
            eor x5, x5, x6; tst x5, x7; b.ne done; subs x10, x10, 1; b.ne 2b
            add x4, x4, 1408; subs x8, x8, 1; b.ne 1b
            END
    }
    my ( $data, $program ) = ( temp_file( join q{}, map { @{$_} } @{$records} ), temp_file() );
    tool_output( Proof::Arm64->tool('ld'), '-o', $program, assembled( $text . <<~"END" ) );
        mov x9, 0
        done: str x9, [sp, -16]!; mov x0, 1; mov x1, sp; mov x2, 4; mov x8, 64; svc 0
        mov x0, 0; mov x8, 93; svc 0
        .data; .balign 4096; records: .incbin "$data"
        END
    chmod 0700, $program;
    return unpack 'V', tool_output( 'qemu-aarch64', $program );
}

compare_with_cpu(
    name      => 'QEMU',
    target    => 'Proof::Arm64',
    form      => \&form,
    pointer   => 'x4',
    registers => [ ( map { ( "v$_", 128 ) } 0 .. 3 ), map { ( "x$_", 64 ) } 0 .. 3 ],
    jumps     => [ map { "b.$_" } @CONDITIONS ],
    assembled => \&assembled,
    differs   => \&first_difference,
    fault     => [qw(umlal smlal)],
);
done_testing;
