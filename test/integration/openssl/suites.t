#!/usr/bin/env perl
# Runs OpenSSL's test programs without polymac and with it, and compares the failures:
#
#     suites.t FOLDER
#
# The folder has OpenSSL's source and the programs, as .ci/steps/52-openssl-suites.sh leaves them.
# Some cases fail either way, since they need test engines or a later patch release.
use v5.26;
use warnings;
use experimental qw(signatures);

use Polymac::Test qw(build_dir config_file read_file run temp_file);
use Test::More;

# Each failure that the stock provider does not share, with its reason.
my %EXPLAINED = ( 'evp_extra_test: test_decrypt_null_chunks' =>
        'it ends a ChaCha20-Poly1305 decryption that has no tag, which we refuse' );

my $source = shift // die "usage: suites.t FOLDER\n";
my @GCM    = map { "AES-$_-GCM" } 128, 192, 256;

sub vectors ( $file, @algorithms ) {
    return {
        name       => "evp_test $file",
        algorithms => \@algorithms,
        command    => sub ($config) {
            return ( "$source/evp_test", '-config', $config,
                "$source/test/recipes/30-test_evp_data/$file" );
        }
    };
}

my $ssl_data = "$source/test/recipes/90-test_sslapi_data";
my @vectors  = (
    vectors( 'evpciph_aes_common.txt', @GCM ),
    vectors( 'evpciph_chacha.txt',     'ChaCha20-Poly1305' ),
    vectors( 'evpmac_common.txt',      @GCM[ 0, 2 ] ),          # through GMAC
    vectors( 'evpmac_poly1305.txt',    'POLY1305' ),
);
my @programs = (
    {   name        => 'evp_extra_test',
        algorithms  => [ 'ChaCha20-Poly1305', @GCM[ 0, 2 ] ],
        command     => sub ($) { "$source/evp_extra_test" },
        by_variable => 1,
    },
    {   name       => 'sslapitest',
        algorithms => [ 'ChaCha20-Poly1305', @GCM[ 0, 2 ] ],
        command    => sub ($config) {
            return ( "$source/sslapitest", "$source/test/certs", "$ssl_data/passwd.txt",
                temp_file(), 'default', $config, "$ssl_data/dhparams.pem" );
        }
    },
);

# Every failed case, iterations apart. A program that stops early has a failure for that.
sub failures ( $suite, $config, %env ) {
    $env{OPENSSL_CONF} = $suite->{by_variable} ? $config : '/dev/null';
    my $out = run( [ 'timeout', 600, $suite->{command}->($config) ],
        env => { POLYMAC_BACKEND => undef, POLYMAC_REPLACE => undef, %env } )->{out};
    my ( @failed, @iterations );
    my $cases = 0;
    while ( $out =~ /^( *)(not )?ok \d+ - ([^\n#]*\w)/mg ) {
        my ( $is_iteration, $has_failed, $name ) = ( $1, $2, $3 );
        if ($is_iteration) {
            push @iterations, $name if $has_failed;
            next;
        }
        push @failed, $name, map { "$name, $_" } splice @iterations if $has_failed;
        $cases++;
    }
    push @failed, 'stopped early' if $out !~ /^1[.][.]$cases$/m || $cases == 0;
    return map { "$suite->{name}: $_" } @failed;
}

sub own_failures ( $suite, $config, %env ) {
    $suite->{stock} //= { map { $_ => 1 } failures( $suite, "$source/test/default.cnf" ) };
    return grep { !$suite->{stock}{$_} || /stopped early$/ } failures( $suite, $config, %env );
}

sub check ( $suite, $backend ) {
    my $log = temp_file();
    my @failed =
        own_failures( $suite, config_file( replace => 'all', backend => $backend, log => $log ) );
    note "$_, because $EXPLAINED{$_}" for grep { $EXPLAINED{$_} } @failed;
    is_deeply [ grep { !$EXPLAINED{$_} } @failed ], [], "$suite->{name} on $backend"
        or diag explain \@failed;
    my $wanted = $backend eq 'auto' ? '\w+' : $backend;
    like read_file($log), qr/ algorithm=$_ backend=$wanted$/m, "where we answered for $_"
        for $suite->{algorithms}->@*;
    return;
}

check( $_, 'portable' ) for @vectors;
check( $_, 'auto' ) for @vectors, @programs;
note "$_->{name}: ", scalar keys $_->{stock}->%*, ' failures with the stock provider too'
    for @vectors, @programs;

local $ENV{POLYMAC_BUILD_DIR} = build_dir() . '/test/calls/faults/planted';
ok
    scalar own_failures( $vectors[0], config_file( replace => 'all' ),
    POLYMAC_PLANT => 'ignored_iv_bit' ),
    'a planted fault shows';

done_testing;
