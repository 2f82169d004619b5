#!/usr/bin/env perl

# curl and nginx with no cipher setting, and polymac on either side or both.

use v5.26;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin qw($RealBin);
use lib "$RealBin/lib";
use Test::More;

use Polymac::Test qw(find_program preload_env run);
use Servers::Log;
use Servers::Nginx;
use Servers::Process;
use Servers::Tls qw(ciphers payload suite);

my $CURL = find_program('curl');
plan skip_all => 'nginx is not installed' if !find_program('nginx');
plan skip_all => 'no curl with OpenSSL 3 is installed'
    if !$CURL || run( [ $CURL, '--version' ] )->{out} !~ m{ OpenSSL/[3-9]};

my ($CIPHER) = ciphers;
my $FILE = payload(300_000);

sub check ( $version, @ours ) {
    plan skip_all => 'curl hangs under AddressSanitizer, even without polymac'
        if preload_env() && grep { $_ eq 'curl' } @ours;
    my $log    = Servers::Log->new;
    my %config = map { $_ => $log->config } @ours;
    my @site   = ( file => $FILE, workers => 1, versions => ["TLS $version"], cipher => $CIPHER );
    my $nginx  = Servers::Nginx->serve( $config{nginx}, @site );
    my @quiet  = ( qw(--disable --silent --show-error --insecure --include --noproxy), q{*} );
    my $curl   = Servers::Process->start( $config{curl}, $CURL, @quiet, $nginx->url );
    $curl->ends;

    my ( $head, $body ) = split /\r\n\r\n/, $curl->output, 2;
    my $suite = suite( { version => "TLS $version", cipher => $CIPHER } );
    like $head, qr/^X-Suite: $suite\r?$/m, "they choose $suite";
    ok $body eq $FILE, 'the file arrives whole';
    is $log->uses( $_, $CIPHER ), $config{$_} ? 1 : 0, "the log for $_" for qw(nginx curl);
    return;
}

for my $version (qw(1.2 1.3)) {
    subtest
        "TLS $version, polymac in @$_" => \&check,
        $version, $_->@*
        for ['nginx'], ['curl'], [qw(nginx curl)];
}

done_testing;
