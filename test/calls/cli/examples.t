#!/usr/bin/env perl
# The programs and the configuration in evp_examples.
use v5.26;
use warnings;
use experimental qw(signatures);

use Polymac::Test qw(build_dir openssl openssl_mac run source_dir temp_file);
use Test::More;

my %modules    = ( OPENSSL_MODULES        => build_dir() );
my %configured = (
    %modules,
    OPENSSL_CONF    => source_dir() . '/evp_examples/openssl.cnf',
    POLYMAC_REPLACE => 'yes'
);

sub example ( $name, $env, @arguments ) {
    return run( [ build_dir() . "/evp_examples/$name", @arguments ], env => $env );
}

sub success ($out) { return { status => 0, out => $out, err => q{} } }

is_deeply example( one_call => \%modules ), success("a8061dc1305136c6c22b8baf0c0127a9\n"),
    'one_call gives the tag of RFC 8439';
like example( one_call => { OPENSSL_MODULES => source_dir() . '/docs' } )->{err},
    qr/OPENSSL_MODULES/, 'and does not fall back on the default provider';

is_deeply example( sign_verify => \%configured ),
    success("accepted: open valve 1\nrefused: open valve 7\naccepted: close valve 1\n"),
    'sign_verify refuses the altered message, and only that';

my $key      = join q{}, map {chr} 1 .. 32;
my $key_file = temp_file($key);
for my $size ( 0, 65_536, 200_001 ) {
    my $file    = temp_file( pack 'C*', map { $_ % 251 } 1 .. $size );
    my %out     = split q{ }, example( stream_file => \%configured, $key_file, $file )->{out};
    my @options = ( 'hexkey:' . unpack( 'H*', $key ), "hexiv:$out{nonce}" );
    is_deeply openssl_mac( '4-HASH1271', \@options, file => $file ), success( uc "$out{tag}\n" ),
        "stream_file agrees with openssl mac on $size bytes";
}
for my $case (
    [ 'a short key',    temp_file('short'), $key_file,           qr/of 32 bytes/ ],
    [ 'a missing file', $key_file,          "$key_file.missing", qr/[.]missing: / ],
    [ 'a folder',       $key_file,          build_dir(),         qr/: Is a directory/ ],
    )
{
    my ( $fault, $key_path, $path, $says ) = $case->@*;
    my $result = example( stream_file => \%configured, $key_path, $path );
    is "$result->{status} $result->{out}", '1 ', "stream_file gives no tag for $fault";
    like $result->{err}, $says, 'and says why';
}

like openssl( [qw(mac POLY1305)], env => \%configured )->{err}, qr/:polymac:/,
    'under openssl.cnf, POLY1305 is ours';
like openssl( [qw(rand -hex 4)], env => \%configured )->{out}, qr/\A[[:xdigit:]]{8}\n\z/,
    'and the default provider still serves the rest';

done_testing;
