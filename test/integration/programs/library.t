#!/usr/bin/env perl
# The examples that call libpolymac.
use v5.26;
use warnings;
use experimental qw(signatures);

use Test::More;
use Polymac::Test qw(build_dir find_program openssl_mac preload_env run source_dir);

sub outcome ($example) {
    my $result = run( [ build_dir() . "/evp_examples/$example" ] );
    return "$result->{status}\n$result->{out}$result->{err}";
}

my $lines = "genuine: accepted\naltered: rejected\nopened: hello\n";
like outcome('library/without_openssl'),
    qr/\A0\n.*^$lines\z/ms,
    'without_openssl verifies, rejects and decrypts';

SKIP: {
    skip 'BoringSSL is not installed', 1
        if !-x build_dir() . '/evp_examples/boringssl/beside_boringssl';
    like outcome('boringssl/beside_boringssl'), qr/\A0\n.*libpolymac and BoringSSL agree/s,
        'the peer is BoringSSL, and agrees';
}

SKIP: {
    skip 'python3 is not installed', 3 if !find_program('python3');
    my $folder = source_dir() . '/evp_examples/scripts';
    my %env    = ( preload_env(), LD_LIBRARY_PATH => build_dir() . '/lib', PYTHONPATH => $folder );
    my @python = qw(python3 -B);

    is run( [ @python, "$folder/libpolymac.py" ], env => \%env )->{out},
        "accepted: open valve 1\nrefused: open valve 7\n", 'it refuses the altered message';

    my $script = <<~'END';
        import array, libpolymac as p
        key = p.Key(bytearray(b"k" * 32))
        text = b"a\0bc"
        for message in (text, bytearray(text), memoryview(text), array.array("H", text),
                        memoryview(bytearray(b"a.\0.b.c."))[::2]):
            print(key.sign(message).hex())
            assert key.is_genuine(message, bytearray(key.sign(text))) and not key.is_genuine(b"", text)
        p.Key(b"k")
        END
    my $result = run( [ @python, '-c', $script ], env => \%env );
    is $result->{out},
        lc( openssl_mac( 'CLHASH-128', [ 'key:' . 'k' x 32 ], stdin => "a\0bc" )->{out} ) x 5,
        'openssl mac gives the same tag, for any kind of buffer';
    like $result->{err}, qr/ValueError: invalid key length/, 'a short key raises an error';
}

done_testing;
