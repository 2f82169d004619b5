#!/usr/bin/env perl
# The language that POLYMAC_LANGUAGE names gives the same answers with polymac as without, and our
# code does the work.
use v5.26;
use warnings;
use experimental qw(signatures);

use File::Spec ();
use FindBin    qw($RealBin);
use lib "$RealBin/../servers/lib";
use List::Util qw(first);
use Test::More;

use Polymac::Test qw(build_dir source_dir config_file preload_env read_file run temp_file);
use Servers::Log;
use Servers::Tls qw(ciphers);

my $FOLDER       = source_dir() . '/evp_examples/scripts';
my $MESSAGE_SIZE = 6000;

sub run_under ( $config, @command ) {
    return run( \@command, env => { preload_env(), OPENSSL_CONF => $config } );
}

sub check_script ( $has_mac, @command ) {
    for my $cipher (ciphers) {
        my $log   = Servers::Log->new;
        my $stock = run_under( File::Spec->devnull, @command, $cipher );
        my $ours  = run_under( $log->config,        @command, $cipher );
        is $ours->{status}, 0, "it runs with $cipher" or diag $ours->{err};
        like $ours->{out}, qr/^$cipher: [[:xdigit:]]{32}\nopened: $MESSAGE_SIZE bytes\n\z/m,
            'it seals and opens';
        is $ours->{out}, $stock->{out}, "its tags are the default provider's";
        is_deeply [ map { $log->uses( $command[0], $_ ) } 'POLY1305', $cipher ], [ $has_mac, 1 ],
            'our code did the work';
    }
    return;
}

# The first of the programs that passes the probe, which asks for OpenSSL 3 or later.
sub interpreter ( $programs, @probe ) {
    my $found = first { run( [ $_, @probe ] )->{out} =~ /\A(?:OpenSSL )?[3-9][.]/ } $programs->@*;
    return $found // plan skip_all => "no $programs->[0] with OpenSSL 3 is installed";
}

sub check_python () {
    my $probe = 'from cryptography.hazmat.backends.openssl.backend import backend as b;'
        . 'print(b.openssl_version_text())';
    return check_script( 1, interpreter( [qw(/usr/bin/python3 python3)], '-c', $probe ),
        "$FOLDER/poly1305.py" );
}

# Debian 12's cryptography is too old for it. PyPI's has an OpenSSL of its own.
sub check_python_siv () {
    my $import = 'from cryptography.hazmat.primitives.ciphers.aead import AESGCMSIV as C;';
    my $python = first { !run( [ $_, '-c', $import . 'C(bytes(32))' ] )->{status} }
        qw(/usr/bin/python3 python3);
    plan skip_all => "no Python's cryptography has AES-GCM-SIV" if !$python;
    for my $size ( 16, 24, 32 ) {
        my $script =
              $import
            . "c = C(bytes(range($size))); iv = b'twelve bytes'\n"
            . "for aad, text in (b'aad', b'text' * 999), (None, b'x'), (b'other', b'y' * 64):\n"
            . "  sealed = c.encrypt(iv, text, aad); print(sealed.hex(), c.decrypt(iv, sealed, aad) == text)\n"
            . 'c.decrypt(iv, sealed, None)';
        my $file  = temp_file();
        my $log   = Servers::Log->new($file);
        my $ours  = run_under( $log->config,        $python, '-c', $script );
        my $stock = run_under( File::Spec->devnull, $python, '-c', $script );
        like $ours->{out}, qr/\A(?:[[:xdigit:]]+ True\n){3}\z/, 'it seals and opens';
        is $ours->{out}, $stock->{out}, "its output is the default provider's";
        like $ours->{err},     qr/InvalidTag/, 'a forgery raises the usual exception';
        like read_file($file), qr/algorithm=AES-@{[8 * $size]}-GCM-SIV /, 'our code did the work';
    }
    return;
}

sub check_ruby () {
    my $ruby = interpreter( ['ruby'], qw(-ropenssl -e), 'puts OpenSSL::OPENSSL_LIBRARY_VERSION' );
    check_script( 1, $ruby, "$FOLDER/poly1305.rb" );

    # The old PEM format keeps no tag. This is the loss, and the way out, that the manual describes.
    my $write = 'print OpenSSL::PKey::EC.generate("prime256v1")'
        . '.to_pem(OpenSSL::Cipher.new("chacha20-poly1305"), "secret")';
    my $pem = temp_file( run_under( File::Spec->devnull, $ruby, qw(-ropenssl -e), $write )->{out} );
    my @read =
        ( $ruby, qw(-ropenssl -e), 'OpenSSL::PKey.read(File.read(ARGV[0]), "secret")', $pem );
    like run_under( config_file(), @read )->{err}, qr/PKeyError/, 'a key with no tag does not open';
    local $ENV{POLYMAC_REPLACE} = 'no';
    return is run_under( config_file(), @read )->{status}, 0,
        'unless the cipher is left to OpenSSL';
}

sub check_node () {
    my $node   = interpreter( ['node'], qw(--openssl-shared-config -p process.versions.openssl) );
    my $script = "$FOLDER/poly1305.js";
    my $cipher = 'ChaCha20-Poly1305';
    check_script( 0, $node, '--openssl-shared-config', $script );

    my $log = temp_file();
    run_under( Servers::Log->new($log)->config, $node, $script, $cipher );
    is read_file($log), q{}, 'without the flag, it does not';

    my $merged =
        run( [ build_dir() . '/polymac-config', q{-} ], stdin => "nodejs_conf = n\n[n]\n" );
    my $config = temp_file(qq{$merged->{out}\[polymac_sect]\nreplace = yes\nlog = "$log"\n});
    run_under( $config, $node, $script );
    return is( Servers::Log->new($log)->uses( 'node', $cipher ), 1,
        'unless nodejs_conf is merged' );
}

my %CHECK = (
    python     => \&check_python,
    python_siv => \&check_python_siv,
    ruby       => \&check_ruby,
    node       => \&check_node
);
$CHECK{ $ENV{POLYMAC_LANGUAGE} }->();

done_testing;
