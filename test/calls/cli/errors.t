#!/usr/bin/env perl
# Each error that a user of `openssl mac` can meet says what to do.
use v5.26;
use warnings;
use experimental qw(signatures);

use Polymac::Test qw(openssl_mac passes_keyfile_on temp_file);
use Test::More;

sub hex_option ( $name, $size ) { return "hex$name:" . 'c5' x $size }

my $key = hex_option( key => 32 );
my $iv  = hex_option( iv  => 12 );

my @cases = (
    [ '4-HASH1271', [$iv],  'no key set', 'a key of 32 bytes', '-macopt hexkey:' ],
    [ '4-HASH1271', [$key], 'no iv set',  '12 or 24 bytes',    '-macopt hexiv:' ],
    [ '4-HASH1271', [ hex_option( key => 16 ), $iv ], 'invalid key length', '32 bytes, not 16' ],
    [   '4-HASH1271',
        [ $key, hex_option( iv => 16 ) ],
        'invalid iv length',
        '12 or 24 bytes, not 16'
    ],
    [   '4-HASH1271',
        [ $key, $iv, 'keying:raw' ],
        'a one-time key takes no iv',
        'with keying raw has no nonce'
    ],
    [   '4-HASH1271',
        [ $key, $iv, 'keying:fast' ],
        'the algorithm does not have this keying',
        'nonce, fixed, raw or encrypted'
    ],
    [   '4-HASH1271', [ $key, $iv, hex_option( tag => 8 ) ], 'invalid tag length',
        '16 bytes, not 8'
    ],
    [ '4-HASH1271', [ $key, $iv, hex_option( tag => 16 ) ], 'tag mismatch', 'do not trust' ],
    [ '4-HASH1271', [ $key, $iv, 'size:8' ], 'invalid tag length',          '16 bytes, not 8' ],
    [ '4-HASH1271', [ $key, $iv, $iv ],      'invalid parameter', q{'iv' must be given only once} ],
    [   'CLHASH',
        [ $key, $iv, 'keying:nonce' ],
        'the algorithm does not have this keying',
        'is fixed or raw'
    ],
    [ 'CLHASH',   [ $key, 'keying:raw' ],           'invalid key length', '1072 bytes, not 32' ],
    [ 'CLHASH-128', [],                             'no key set',         q{or 'keyfile'} ],
    [ 'CLHASH-128', [ $key, 'keying:raw' ],         'invalid key length', '4256 bytes, not 32' ],
    [ 'CLHASH-128', [ $key, hex_option( iv => 16 ) ], 'invalid iv length', '0 to 15 bytes, not 16' ],
    [ 'CLHASH-128', ['keyfile:absent.key'], 'invalid parameter', q{'absent.key': No such file} ],
    [   'CLHASH-128', [ 'keyfile:' . temp_file( 'c5' x 31 ) ],
        'invalid key length', '32 bytes, and key file', 'has 31'
    ],
    [ 'AES-GMAC', [$key], 'no iv set', 'a nonce of 12 bytes' ],
    [ 'VMAC-64',  [ hex_option( key => 20 ), $iv ], 'invalid key length', '16, 24 or 32 bytes' ],
    [ 'VMAC-64',  [$key],                           'no iv set',          '1 to 16 bytes' ],
    [ 'VMAC-128', [ $key, hex_option( iv => 16 ) ], 'the iv is 2^127 or more', 'top bit' ],
    [ 'POLY1305', [],                               'no key set',         'a key of 32 bytes' ],
    [ 'POLY1305', [ hex_option( key => 31 ) ],      'invalid key length', '32 bytes, not 31' ],
);

sub fails ( $result, $label ) {
    is $result->{status}, 1,   "$label: fails";
    is $result->{out},    q{}, "$label: prints no tag";
    return;
}

for my $case (@cases) {
    my ( $name, $options, $reason, @advice ) = $case->@*;
    next if !passes_keyfile_on() && grep {/\Akeyfile:/} $options->@*;
    my $result = openssl_mac( $name, $options, stdin => 'message' );
    my $label  = "$name, $reason";
    fails $result, $label;
    like $result->{err},   qr/:polymac:\w+:\Q$reason\E:.*\Q$_\E/, "$label: says $_" for @advice;
    unlike $result->{err}, qr/c5c5c5c5|\xc5/i,                    "$label: shows no key";
}

like openssl_mac( '4-HASH1271', [$key] )->{err}, qr/no iv set/, 'empty input needs a nonce too';

# `openssl` itself refuses a name that the algorithm does not list.
for my $case ( [ POLY1305 => hex_option( tag => 16 ) ], [ 'VMAC-64' => $iv, 'keying:raw' ] ) {
    my ( $name, @options ) = $case->@*;
    my $result = openssl_mac( $name, [ $key, @options ] );
    fails $result, "$name with $options[-1]";
    like $result->{err}, qr/\Q$options[-1]\E/, 'and the option is named';
}

done_testing;
