#!/usr/bin/env perl
# Python, Ruby and Node give the same answers with polymac as without, and our code does the work.
use v5.26;
use warnings;
use feature 'signatures';
no warnings 'experimental::signatures';

use File::Spec ();
use FindBin    qw($RealBin);
use lib "$RealBin/../servers/lib";
use List::Util qw(first);
use Test::More;

use Polymac::Test qw(source_dir config_file preload_env run);
use Servers::Witness;

my $FOLDER       = source_dir() . '/evp_examples/scripts';
my $MESSAGE_SIZE = 6000;

sub run_under ($config, @command) {
    return run(\@command, env => {preload_env(), OPENSSL_CONF => $config});
}

# How many bytes our MAC hashed, and our cipher sealed and opened.
sub work_done (@command) {
    my $witness = Servers::Witness->new;
    run_under($witness->config, @command);
    return [map { $witness->bytes('\d+', $_, 'TLS 1.3') } qw(hash seal open)];
}

sub check_script ($has_mac, @command) {
    my $stock = run_under(File::Spec->devnull, @command);
    my $ours  = run_under(config_file(),       @command);
    is $ours->{status}, 0, 'it runs' or diag $ours->{err};
    like $ours->{out}, qr/: [[:xdigit:]]{32}\nopened: $MESSAGE_SIZE bytes\n\z/,
        'it seals and opens';
    is $ours->{out}, $stock->{out}, "its tags are the default provider's";
    is_deeply work_done(@command), [$has_mac ? $MESSAGE_SIZE : 0, $MESSAGE_SIZE, $MESSAGE_SIZE],
        'our code took every byte';
    return;
}

# The first of the programs that passes the probe, which asks for OpenSSL 3 or later.
sub interpreter ($programs, @probe) {
    my $found = first { run([$_, @probe])->{out} =~ /\A(?:OpenSSL )?[3-9][.]/ } $programs->@*;
    return $found // plan skip_all => "no $programs->[0] with OpenSSL 3 is installed";
}

subtest 'Python' => sub {
    my $probe = 'from cryptography.hazmat.backends.openssl.backend import backend as b;'
        . 'print(b.openssl_version_text())';
    check_script(1, interpreter([qw(/usr/bin/python3 python3)], '-c', $probe),
        "$FOLDER/poly1305.py");
};

subtest 'Ruby' => sub {
    my $ruby = interpreter(['ruby'], qw(-ropenssl -e), 'puts OpenSSL::OPENSSL_LIBRARY_VERSION');
    check_script(1, $ruby, "$FOLDER/poly1305.rb");
};

subtest 'Node' => sub {
    my $node = interpreter(['node'], qw(--openssl-shared-config -p process.versions.openssl));
    check_script(0, $node, '--openssl-shared-config', "$FOLDER/poly1305.js");
    is_deeply work_done($node, "$FOLDER/poly1305.js"), [0, 0, 0], 'without the flag, it does not';
};

done_testing;
