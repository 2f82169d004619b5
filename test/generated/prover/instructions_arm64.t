#!/usr/bin/env perl

# Compares Proof::Arm64::Table with QEMU, on each form of instruction in the proved routines, as
# instructions.t does for x86-64.

use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin;
use lib "$FindBin::Bin/lib";

use List::Util qw(uniq);
use Test::More;

use Polymac::Test qw(run temp_file tool_output);
use Proof::Arm64;
use Proof::Bits      qw(:all);
use Proof::Catalogue qw(routines proofs);
use Proof::Machine   qw(region);
use Proof::Sample    qw(bytes draw evaluate sampled);

my $TRIALS     = 12;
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

sub forms () {
    my $routines = routines();
    my @proved   = @{$routines}{ uniq map { @{ $_->{names} } } proofs($routines) };
    my @texts =
        map { $_->{text} } map { @{ $_->{code} } } grep { $_->{target} eq 'Proof::Arm64' } @proved;
    my @forms = sort( uniq( map { form($_) } uniq @texts ) );
    return @forms;
}

# A record has 64 bytes for each of memory, four vectors, four registers, the carry and the
# conditions. Returns the inputs, the outputs and their mask, or nothing if the table refuses.
sub trial ( $routine, $kind ) {
    my ( $m, $inputs ) = ( Proof::Machine->new( 7, 7 ), q{} );
    my $input = sub ($width) {
        my $number = draw( $width, $kind eq 'length' );
        $inputs .= bytes( $number, 64 );
        return [ 1, Proof::Machine::public( constant( $number, 64 ) )->[1] - 7 ]
            if $kind eq 'length' && $width == 64;
        return constant( $number, $width ) if $kind ne 'unknown';
        return sampled( $number, $width );
    };
    $m->{routine} = $routine;
    Proof::Arm64->enter($m);
    my $registers = $m->{registers};
    $registers->{x4}    = region( 'memory', 64, writable => 1, holds => { 0 => $input->(512) } );
    $registers->{"v$_"} = $input->(128) for 0 .. 3;
    $registers->{"x$_"} = $input->(64)  for 0 .. 3;
    $m->{flags}         = { carry => $input->(1) };
    eval { Proof::Arm64->step( $m, $_ ) for @{ $routine->{code} }; 1 } or return;

    my $holds = sub ($condition) {
        Proof::Arm64->meaning("b.$condition")->( $m, { place => 1 } );
        return constant( delete $m->{next} // 0, 8 );
    };
    my @answers = map { [ evaluate($_) ] } $m->load( $registers->{x4}, 64 ),
        ( map { $m->bits( $registers->{$_} ) } qw(v0 v1 v2 v3 x0 x1 x2 x3) ),
        $m->{flags}{carry} // q{}, join q{}, map {
        eval { $holds->($_) }
            // unknown(8)
        } @CONDITIONS;
    return join q{}, $inputs, "\0" x 64, ( map { bytes( $_->[0], 64 ) } @answers ),
        map { bytes( $_->[1], 64 ) } @answers;
}

sub assembled ($text) {
    my $object = temp_file();
    tool_output( Proof::Arm64->tool('as'),
        '-march=armv8-a+crypto', '-o', $object, temp_file($text) );
    return $object;
}

# The number of the first form that differs, from 1, or else 0.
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

srand 1;
my @forms = forms();
my $models =
    Proof::Arm64->routines( assembled( join q{}, map { "form$_: $forms[$_]\n" } keys @forms ) );
my @kinds  = (qw(unknown constant length)) x ( $TRIALS / 3 );
my $trials = sub ($model) {
    [ map { trial( $model, $_ ) } @kinds ]
};
my @records = map { $trials->( $models->{"form$_"} ) } keys @forms;
is_deeply [ @forms[ grep { !@{ $records[$_] } } keys @forms ] ], [],
    'the table runs each of ' . @forms . ' forms';

my $wrong = first_difference( \@forms, \@records );
is $wrong && $forms[ $wrong - 1 ], 0, 'QEMU agrees';

my ($planted) = grep { $forms[$_] =~ /^umlal / } keys @forms;
isnt first_difference( [ $forms[$planted] =~ s/umlal/smlal/r ], [ $records[$planted] ] ), 0,
    'and not with a planted fault';
done_testing;
