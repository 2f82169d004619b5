#!/usr/bin/env perl
# Messages over 4 GiB get the right tag, and `openssl mac` needs no more memory for a longer file.
# The argument `long` tries every algorithm on every backend.
use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin ();
use lib "$FindBin::Bin/lib", "$FindBin::Bin/../../answers/reference/lib", "$FindBin::Bin/../../support";

use Polymac::Test qw(build_dir openssl_program run temp_file);
use Reference     qw(algorithms tag);
use Sparse        qw(sparse_ends sparse_slice sparse_tag);
use Test::More;

my $long     = grep { $_ eq 'long' } @ARGV;
my %mac      = map  { $_->{name} => $_ } algorithms();
my @quick    = qw(POLY1305 4-HASH1271 BRWHASH1305 4-DECBRWHASH1271 CLHASH CLHASH-128 VMAC-64 AES-GMAC);
my @names    = $long ? ( map { $_->{name} } algorithms() ) : @quick;
my @ciphers  = ( 'ChaCha20-Poly1305', map { "AES-$_-GCM" } $long ? ( 128, 192, 256 ) : 128 );
my $programs = build_dir() . '/test/calls/faults';
my $KEY      = pack 'C*', map { 255 - 7 * $_ } 0 .. 31;
my $IV       = 'twelve bytes';
my $LARGE    = ( 1 << 32 ) + 1237;    # the last 2000 bytes, which are not zero, straddle 2^32

sub iv_of ($name) { return $name eq 'POLY1305' ? q{} : $IV }

sub expected ( $name, $size ) {
    state %known;
    return $known{$name}{$size} //= unpack 'H*',
        sparse_tag( $mac{$name}, $size, $KEY, iv_of($name) );
}

sub planted ($fault) {
    return ( POLYMAC_BUILD_DIR => "$programs/planted", POLYMAC_PLANT => $fault );
}

sub run_large ( $name, $backend, %env ) {
    my $input = join q{}, $KEY, $IV, sparse_ends();
    return run(
        [ "$programs/faults_large", $name, $backend, $LARGE ],
        stdin => $input,
        env   => \%env
    );
}

sub sparse_file ($size) {
    my ( $head, $tail ) = sparse_ends();
    my $path = temp_file($head);
    truncate $path, $size - length $tail or die "cannot extend $path: $!\n";
    open my $file, '>>:raw', $path or die "cannot write $path: $!\n";
    print {$file} $tail;
    close $file or die "cannot write $path: $!\n";
    return $path;
}

# How many more KiB are resident for 1 GB than for 100 MB.
sub growth ( $name, %env ) {
    my @options = map { ( '-macopt', $_ ) } 'hexkey:' . unpack( 'H*', $KEY ),
        iv_of($name) ? 'hexiv:' . unpack 'H*', $IV : ();
    my @load = ( '-provider-path', $env{POLYMAC_BUILD_DIR} // build_dir(), '-provider', 'polymac' );
    my @peaks;
    for my $size ( 100_000_000, 1_000_000_000 ) {
        my @command =
            ( openssl_program(), 'mac', @load, @options, '-in', sparse_file($size), $name );
        my $result = run( [ "$programs/faults_peak", @command ],
            env => { %env, OPENSSL_CONF => '/dev/null' } );
        my ( $tag, $peak ) = split /\n/, $result->{out};
        is lc $tag, expected( $name, $size ), "$name of a file of $size bytes, in $peak KiB"
            or diag $result->{err};
        push @peaks, $peak;
    }
    return $peaks[1] - $peaks[0];
}

for my $name (@names) {
    my %case =
        ( name => $name, keying => $mac{$name}{keyings}[0], key => $KEY, iv => iv_of($name) );
    my $size = 9001;
    is expected( $name, $size ),
        unpack( 'H*', tag( { %case, message => sparse_slice( $size, 0, $size ) } ) ),
        "$name: the short cut agrees with the reference";
}

for my $backend ( $long ? qw(portable mulx avx2 avx512 neon) : 'auto' ) {
    for my $name ( @names, @ciphers ) {
        my $result = run_large( $name, $backend );
    SKIP: {
            skip "this machine cannot run $name on $backend at this size", 1
                if $result->{status} == 77;
            is $result->{out}, $mac{$name}
                ? ( expected( $name, $LARGE ) . "\n" ) x 2
                : "same as the default provider\n",
                "$name on $backend: $LARGE bytes in one update and in many"
                or diag $result->{err};
        }
    }
}

my $NOISE = 2048;    # KiB
cmp_ok growth($_), '<', $NOISE, "$_: memory is flat" for $long ? @quick : 'BRWHASH1305';
cmp_ok growth( 'CLHASH', planted('hoard') ), '>', $NOISE, 'a planted hoard shows';

my $narrow = run_large( 'CLHASH', 'auto', planted('narrow_size') );
SKIP: {
    skip 'sizes have 32 bits', 1 if $narrow->{status} == 77;
    is_deeply [
        map { $_ eq expected( 'CLHASH', $LARGE ) ? 'right' : 'wrong' } split /\n/,
        $narrow->{out}
        ],
        [qw(wrong right)], 'a planted 32-bit size spoils the single update';
}

done_testing;
