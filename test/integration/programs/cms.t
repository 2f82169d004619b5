#!/usr/bin/env perl
# `openssl cms` with AES-GCM, which makes its own iv and reads it back for the message's header.
use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin qw($RealBin);
use lib "$RealBin/../servers/lib";
use Test::More;

use Polymac::Test qw(openssl);
use Servers::Log;
use Servers::Tls qw(credentials payload);

my ($CERTIFICATE, $KEY) = credentials();
my $TEXT = payload(20_000);

sub cms ($log, $input, @arguments) {
    return openssl([qw(cms -binary), @arguments], stdin => $input, config => $log && $log->config);
}

sub encrypt ($log, $cipher) {
    return cms($log, $TEXT, '-encrypt', lc "-$cipher", qw(-outform DER), $CERTIFICATE)->{out};
}

sub decrypt ($log, $message) {
    return cms($log, $message, qw(-decrypt -inform DER -inkey), $KEY);
}

for my $cipher (qw(AES-128-GCM AES-192-GCM AES-256-GCM)) {
    my $log     = Servers::Log->new;
    my $message = encrypt($log, $cipher);
    ok decrypt(undef, $message)->{out} eq $TEXT,                "OpenSSL opens our $cipher";
    ok decrypt($log,  encrypt(undef, $cipher))->{out} eq $TEXT, "we open OpenSSL's";
    vec($message, length($message) - 100, 8) ^= 1;
    like decrypt($log, $message)->{err}, qr/Error decrypting/, 'we refuse an altered message';
    is $log->uses('openssl', $cipher), 3, 'our code ran each time';
}

done_testing;
