#!/usr/bin/env perl
# What releases have promised: their declarations stay in polymac.h, and their known answers hold
# in the shared library and the module, under the first release's property query.

use v5.26;
use warnings;
use experimental qw(signatures);

use Digest::SHA qw(sha256_hex);
use FindBin     qw($RealBin);
use Test::More;

use Polymac::Test qw(config_file read_file run source_dir temp_file);

# Prototypes, constants and the members of types, without comments or layout.
sub declarations ($text) {
    my $kind = join q{|}, 'POLYMAC_API [^;#]*;', 'POLYMAC_\w+ = \d+', '#define POLYMAC_\w+_SIZE .*',
        'union [^}]*[}]';
    return map { s/\s+/ /gr =~ s/[(] /(/gr } $text =~ s{/[*].*?[*]/}{}gsr =~ /($kind)/g;
}
my %today = map { $_ => 1 } declarations( read_file( source_dir() . '/kernels/include/polymac.h' ) );
my @released = declarations( read_file("$RealBin/declarations.txt") );
cmp_ok scalar @released, '>', 70, 'the released declarations were read';
is_deeply [ grep { !$today{$_} } @released ], [], "today's header has each";

# Known answers are only appended to, so the first cases of a file keep their digest.
sub released_cases ( $path, $count, $digest ) {
    my @cases = ( read_file( source_dir() . "/$path" ) =~ /^(\w.*\n)/mg )[ 0 .. $count - 1 ];
    is sha256_hex(@cases), $digest, "the first $count cases of $path are as released";
    return @cases;
}

# The cipher's lines give sizes in one sequence, of which the AAD starts at the second byte.
sub spelt_out ($line) {
    my ( $key, $iv, $aad_size, $size, $tag ) = split q{ }, $line;
    my $aad = join q{},
        map { sprintf '%02x', ( 167 * $_ + 13 + ( $_ >> 8 ) ) % 256 } 1 .. $aad_size;
    return "$key $iv hex:$aad seq:$size $tag\n";
}

my $macs = join q{},
    released_cases( 'test/answers/reference/known_answers.txt',
    1262, 'a812ac6ca46ceb7037e7852d9efae7b1b6a7cc29553487baf02d9d2d568c7e3a' );
my $ciphers = join q{},
    map { spelt_out($_) } released_cases( 'test/answers/ciphers/known_answers.txt',
    50, 'e0666e43eca62c4ff8eabe703d18f81e90633912b8e7fcc4ffc4b67a2dd52299' );

sub answer (@texts) {
    my $config = read_file( config_file() ) =~ s/polymac[.]preferred=yes/provider=polymac/r;
    return run(
        [ $ENV{RELEASE_ANSWERS}, map { temp_file($_) } @texts ],
        env => { OPENSSL_CONF => temp_file($config) }
    );
}
is_deeply answer( $macs, $ciphers ), { status => 0, out => "1312\n", err => q{} },
    'the known answers';
like answer( $macs =~ s/seq:1 /seq:2 /r, $ciphers )->{err}, qr/:2: wrong tag/, 'caught: a wrong one';

done_testing;
