#!/usr/bin/env perl
# What releases have promised: their declarations stay in polymac.h, and their known answers hold
# in the shared library, and the module offers their algorithms under the first release's query.

use v5.26;
use warnings;
use experimental qw(signatures);

use Digest::SHA qw(sha256_hex);
use FindBin     qw($RealBin);
use Test::More;

use Polymac::Test qw(config_file openssl read_file run source_dir temp_file);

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

sub cases ( $folder, $count ) {
    my $text = read_file( source_dir() . "/test/answers/$folder/known_answers.txt" );
    return ( $text =~ /^(\w.*\n)/mg )[ 0 .. $count - 1 ];
}

# Known answers are only appended to, so the first cases of a file keep their digest. The cipher's
# were released as `key iv aad-size plaintext-size tag`.
my @macs    = cases( 'reference', 1262 );
my @ciphers = cases( 'ciphers',   50 );
is sha256_hex(@macs), 'a812ac6ca46ceb7037e7852d9efae7b1b6a7cc29553487baf02d9d2d568c7e3a',
    "the MACs' answers are as released";
is sha256_hex( map { s/^ChaCha20-Poly1305 seq1:(\d+) (\w+ \w+) seq:/$2 $1 /r } @ciphers ),
    'e0666e43eca62c4ff8eabe703d18f81e90633912b8e7fcc4ffc4b67a2dd52299', "and the cipher's";

sub answer ($text) { return run( [ $ENV{RELEASE_ANSWERS}, temp_file($text) ] ) }
my $all = join q{}, @macs, @ciphers;
like answer($all)->{out}, qr/: 1312 answers are right$/, 'the shared library gives them';
like answer( $all =~ s/seq:1 /seq:2 /r )->{err}, qr/:2: wrong tag/, 'caught: a wrong one';

# With no option, and the first release's query.
my $config = temp_file( read_file( config_file() ) =~ s/[?]polymac[.]preferred=yes/provider=polymac/r );
my %names  = map { /^(\S+)/ ? ( $1 => 1 ) : () } @macs, @ciphers;
my $listed = openssl( [qw(list -mac-algorithms -cipher-algorithms)], config => $config )->{out};
is_deeply [ grep { $listed !~ /[ {]\Q$_\E[ ,].*@ polymac$/mi } sort keys %names ], [],
    'the module offers each of their names';

done_testing;
