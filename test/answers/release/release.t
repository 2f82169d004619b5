#!/usr/bin/env perl
# Release 0.1.0's header, examples and known answers, against today's shared library and module.

use v5.26;
use warnings;
use experimental qw(signatures);

use Digest::SHA qw(sha256_hex);
use FindBin     qw($RealBin);
use Test::More;

use Polymac::Test qw(build_dir read_file run source_dir temp_file);

my $FOLDER = build_dir() . '/test/answers/release';
local $ENV{OPENSSL_CONF}    = "$FOLDER/evp_examples/openssl.cnf";
local $ENV{OPENSSL_MODULES} = build_dir();

my @answers;
for ( read_file("$RealBin/manifest.txt") =~ /^(\w.*)/mg ) {
    my ( $digest, $path, $count ) = split;
    if ($count) {
        my @cases = read_file( source_dir() . "/$path" ) =~ /^(\w.*\n)/mg;
        push @answers, join q{}, @cases[ 0 .. $count - 1 ];
    }
    is sha256_hex( $count ? $answers[-1] : read_file("$FOLDER/$path") ), $digest, $path
        or diag "It is no longer the release's. manifest.txt says what to do.";
}

# Prototypes, constants and the members of types, without comments or layout.
sub declarations ($header) {
    my $text = read_file("$header/kernels/include/polymac.h") =~ s{/[*].*?[*]/}{}gsr;
    my $kind = join q{|}, 'POLYMAC_API [^;#]*;', 'POLYMAC_\w+ = \d+', '#define POLYMAC_\w+_SIZE .*',
        'union [^}]*';
    return map { s/\s+/ /gr =~ s/[(] /(/gr } $text =~ /($kind)/g;
}
my %today    = map { $_ => 1 } declarations( source_dir() );
my @released = declarations($FOLDER);
cmp_ok scalar @released, '>', 70, "the release's declarations were read";
is_deeply [ grep { !$today{$_} } @released ], [], "today's header has each";

sub output ( $name, @arguments ) {
    my $result = run( [ "$FOLDER/release_$name", @arguments ] );
    return $result->{status} == 0 ? $result->{out} : "status $result->{status}: $result->{err}";
}

# The cipher's lines give sizes in one sequence, of which the AAD starts at the second byte.
sub spelt_out ($line) {
    my ( $key, $iv, $aad_size, $size, $tag ) = split q{ }, $line;
    my $aad = join q{},
        map { sprintf '%02x', ( 167 * $_ + 13 + ( $_ >> 8 ) ) % 256 } 1 .. $aad_size;
    return "$key $iv hex:$aad seq:$size $tag\n";
}
my ( $macs, $ciphers ) = ( $answers[0], join q{}, map { spelt_out($_) } split /^/, $answers[1] );
is output( answers => temp_file($macs), temp_file($ciphers) ), "$macs$ciphers" =~ tr/\n// . "\n",
    'the known answers';
like output( answers => temp_file( $macs =~ s/seq:1 /seq:2 /r ), temp_file($ciphers) ),
    qr/:2: wrong tag/, 'caught: a wrong one';

is output('one_call'), "a8061dc1305136c6c22b8baf0c0127a9\n", 'one_call';
is output('sign_verify'),
    "accepted: open valve 1\nrefused: open valve 7\naccepted: close valve 1\n", 'sign_verify';
is output('without_openssl'), "genuine: accepted\naltered: rejected\nopened: hello\n",
    'without_openssl';

my $key  = 'k' x 32;
my %out  = split q{ }, output( stream_file => temp_file($key), temp_file( "\xff" x 70_000 ) );
my $case = "4-HASH1271 nonce ${\ unpack 'H*', $key} $out{nonce} ff:70000 $out{tag}\n";
like output( answers => temp_file($case), temp_file($ciphers) ), qr/\A\d+\n\z/, 'stream_file';

my $keys = temp_file() . '.keys';
open my $receiver, q{-|}, 'timeout', 30, "$FOLDER/release_udp_receive", $keys
    or die "cannot start udp_receive: $!\n";
my ($port) = readline($receiver) =~ /port (\d+)/;
like run( [ "$FOLDER/release_udp_send", $keys, $port ], stdin => "hello\n" )->{out},
    qr/\Adelivered: hello\n/, 'udp_send';
is_deeply [ readline $receiver ], [ "accepted: hello\n", "accepted: \n" ], 'udp_receive';
ok close($receiver), 'which ends well';

done_testing;
