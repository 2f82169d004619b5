#!/usr/bin/env perl
# Runs the avx512 backend in an emulator. POLYMAC_AVX512_LONG=1 chooses the long form.
use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin;
use lib $FindBin::Bin;

use Test::More;

use Emulator;
use Polymac::Test qw(build_dir read_file temp_file run);

plan skip_all => 'this build has sanitizers, or no x86-64 assembly' if !$ENV{POLYMAC_GUEST};
if ( my $package = Emulator::missing_package() ) {
    plan skip_all => "the package $package is missing";
}

my ( $AVX2, $AVX512 ) = ( 3, 4 );
my $guest    = Emulator->new( $ENV{POLYMAC_GUEST} );
my @routines = $guest->routines;

sub make_plan ($form) {
    my $path   = temp_file();
    my $result = run( [ build_dir() . '/test/machine/bochs/avx512_planner', $form, $path ],
        env => { POLYMAC_BACKEND => undef } );
    BAIL_OUT("the planner failed: $result->{err}") if $result->{status};
    note $result->{err}                            if $result->{err};
    return {
        bytes   => read_file($path),
        trials  => [ split /\n/, $result->{out} ],
        seconds => $form eq 'long' ? 7200 : 300
    };
}

# The reports, and what went wrong, which is empty if every trial passed.
sub outcome ( $image, $plan ) {
    my ( $reports, $log ) = $image->boot( @{$plan}{qw(bytes seconds)} );
    return $reports, q{} if ( $reports->{'trials passed'}[0] // -1 ) == @{ $plan->{trials} };
    my $trial = $reports->{'failed in trial'} or return $reports, "no verdict. $log";
    my ($why) = grep { !/^backend|trial/ } keys %{$reports};
    my $what  = $reports->{$why}[0];
    $what = $image->routine_at($what) // $what if $why =~ /instruction$/;
    return $reports, "$why $what ($plan->{trials}[ $trial->[0] ])";
}

sub never_run ( $reports, $when = 'ran routine' ) {
    my %ran = map { $_ => 1 } @{ $reports->{$when} };
    return @routines[ grep { !$ran{$_} } 0 .. $#routines ];
}

sub choices ($reports) {
    return [
        map { $reports->{"backend $_"}[0] } 'when held back',
        'by default',
        'when asked',
        'that failed'
    ];
}

my $plan = make_plan( $ENV{POLYMAC_AVX512_LONG} ? 'long' : 'quick' );
my ( $reports, $failure ) = outcome( $guest, $plan );
my %counts;
$counts{s/:.*//r}++ for @{ $plan->{trials} };
note join ', ', map { "$counts{$_} $_" } sort keys %counts;

is_deeply choices($reports), [ $AVX2, $AVX512, $AVX512, 0 ], 'avx512 is chosen unless held back';
is_deeply [ never_run( $reports, "backend's self-test ran routine" ) ], [],
    'the self-test reaches every routine';
my $cost = $reports->{"backend's self-test took"}[0];
ok $cost && $cost < 125_000,                 "in $cost instructions";
ok !$reports->{'backend tested needlessly'}, 'it runs once, and not under a lower ceiling';
is $reports->{'backend-independent wipes'}[0], 0b11110, 'wiping a state clears zmm16 to zmm31';
is $failure,                                   q{},     @{ $plan->{trials} } . ' trials pass';
is_deeply [ never_run($reports) ], [], 'each of the ' . @routines . ' avx512 routines ran';

# An EVEX instruction is 0x62, three bytes of prefix, and its opcode.
my $MAP_0F38  = join q{}, map { sprintf '\x%x2', $_ } 0 .. 15;
my $victim    = 'pm_1305_clamped_avx512_whole';
my $two_level = 'pm_1271_avx512_two_level4_absorb';
my $brief     = make_plan('brief');
my $low_half  = sub { s/(\x62[$MAP_0F38].[\x40\x48])\xb5/$1\xb4/s };
( $reports, $failure ) = outcome( $guest->patched( $victim, $low_half ), $brief );
is_deeply choices($reports), [ $AVX2, $AVX2, $AVX2, $AVX512 ],
    'with vpmadd52luq for one vpmadd52huq, the self-test fails';
is $failure, q{}, 'and avx2 gives the right answers';

# The trials must catch faults by themselves, so the self-test becomes mov $1, %eax; ret.
my $untested = $guest->patched( 'pm_self_test', sub { s/\A.{6}/\xb8\x01\0\0\0\xc3/s } );
my @faults   = (
    [ 'vpmadd52luq for one vpmadd52huq', qr/^wrong answer/, $low_half ],
    [   'the short block read one byte late',
        qr/^touched an unmapped page at instruction $victim/,
        sub { s/\x8b[\x44-\x7c].\K\xf8/\xf9/s }
    ],
    [   'the last block of a stride read one byte late',
        qr/^touched an unmapped page at instruction $two_level/,
        sub { s/\Q@{[ pack 'V', 1800 - 32 ]}\E/pack 'V', 1800 - 31/e },
        $two_level
    ],
);
for my $fault (@faults) {
    my ( $name, $expected, $change, $routine ) = @{$fault};
    like( ( outcome( $untested->patched( $routine // $victim, $change ), $brief ) )[1],
        $expected, "a planted fault is caught: $name" );
}

( $reports, $failure ) = outcome( $guest, $brief );
is $failure, q{}, 'the same trials pass without a fault';
ok( ( grep { /chacha20/ } never_run($reports) ), 'a routine that they leave out is noticed' );

done_testing;
