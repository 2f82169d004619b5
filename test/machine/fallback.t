#!/usr/bin/env perl
# Portable code stands in for what an AArch64 CPU lacks, and for a neon backend with a fault.

use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin;
use lib "$FindBin::Bin/lib";
use POSIX qw(SIGILL);
use Test::More;

use Machine::Code    qw(binutil has_binutils);
use Polymac::Objdump qw(disassemble);
use Polymac::Test    qw(build_dir config_file module_path openssl read_file run temp_file);

plan skip_all => 'binutils is not installed' if !has_binutils();

my @EMULATOR = split q{ }, $ENV{POLYMAC_EMULATOR};

# A copy of a linked file, in which `change` has edited each instruction's word as $_. It is given
# the routine and the mnemonic.
sub patched ( $path, $change ) {
    my $bytes = read_file($path);
    for my $routine ( disassemble( $path, binutil('objdump'), '-F' ) ) {
        for my $instruction ( $routine->{code}->@* ) {
            local $_ = unpack 'V', substr $bytes, $instruction->{offset}, 4;
            $change->( $routine->{name}, $instruction->{text} =~ /(\S+)/ );
            substr $bytes, $instruction->{offset}, 4, pack 'V', $_;
        }
    }
    my $copy = temp_file($bytes);
    chmod oct 700, $copy;
    return $copy;
}

# QEMU has no CPU without them, so the instructions are made undefined, and their bits are hidden.
for ( [ 'aes', 1 << 3 ], [ 'pmull', 1 << 4 ], [ 'aes|pmull', 3 << 3 ] ) {
    my ( $lacking, $bits ) = @{$_};
    my $program = patched( $ENV{POLYMAC_ANSWERS},
        sub ( $, $mnemonic ) { $_ = 0 if $mnemonic =~ /^(?:$lacking)/ } );
    my @command = ( qw(prlimit --core=0), @EMULATOR, $program );
    like run( \@command, env => { HIDDEN_HWCAP => $bits } )->{out}, qr/^neon: .* are right/,
        "without $lacking";
    is run( \@command )->{status}, 128 + SIGILL, "caught: $lacking where there is none";
}

# One umlal becomes a nop.
sub with_fault ($path) {
    my $count = 0;
    return patched(
        $path,
        sub ( $routine, $mnemonic ) {
            $_ = 0xd503201f
                if $routine =~ /^pm_1305_neon\w*_absorb$/ && $mnemonic eq 'umlal' && !$count++;
        }
    );
}

sub poly1305 ($config) {
    my @command = ( qw(mac -macopt), 'hexkey:' . 'a5' x 32, 'POLY1305' );
    return openssl( \@command, config => $config, stdin => 'message ' x 100 )->{out};
}

sub build_info ($config) {
    return openssl( [qw(list -providers -verbose)], config => $config )->{out};
}

sub check ($config) {
    my %env = ( OPENSSL_CONF => $config, POLYMAC_BACKEND => undef );
    return run( [ @EMULATOR, build_dir() . '/polymac-check' ], env => \%env )->{out};
}

like build_info( config_file() ), qr/backend=neon; replace=yes$/m, 'a sound module uses neon';

my $module = with_fault( module_path() );
my $faulty = config_file( module => $module );
like build_info($faulty), qr/backend=portable; .*; neon FAILED its self-test/, 'a faulty one not';
like poly1305($faulty),   qr/^[[:xdigit:]]{32}$/,                              'it gives a tag';
is poly1305($faulty), poly1305(undef), 'which is the default provider\'s';
like check($faulty), qr/polymac.*FAILED its self-test.* so portable answers/s,
    'polymac-check warns';
unlike build_info( config_file( module => $module, backend => 'portable' ) ), qr/FAILED/,
    'a backend that is not wanted is not tested';

my @report = ( qw(--report --quiet --sizes 64 --time 0.01 --module), module_path() );
my $page   = run( [ @EMULATOR, with_fault( build_dir() . '/polymac-bench' ), @report ] );
like $page->{out}, qr/^portable +passed.*^neon +FAILED its.*^POLY1305 +64 /ms,
    'polymac-bench --report shows the failure, and times the rest';
is $page->{status}, 1, 'and fails';

done_testing;
