#!/usr/bin/env perl

# nginx with each of our ciphers, against the stock s_client, and then against curl.

use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin qw($RealBin);
use lib "$RealBin/lib";
use Test::More;

use Polymac::Test qw(find_program preload_env run);
use Servers::Log;
use Servers::Nginx;
use Servers::Process;
use Servers::Tls qw(ciphers payload s_client suite);

plan skip_all => 'nginx is not installed' if !find_program('nginx');

my @VERSIONS = ( 'TLS 1.2', 'TLS 1.3' );
my $FILE     = payload(300_000);

sub get ( $tls, $port ) {
    my $client = s_client( undef, $tls, $port, '-quiet' );
    $client->type("GET /file HTTP/1.0\r\n\r\n");
    $client->ends;
    return $client->output;
}

# The kernel picks the worker, so this asks until each has answered.
sub check_each_worker ( $nginx, $tls, $log ) {
    my ( $version, $suite ) = ( $tls->{version}, suite($tls) );
    my %served = map { $_ => 0 } $nginx->workers;
    for ( 1 .. 64 ) {
        my $response = get( $tls, $nginx->port );
        my ($worker) = $response =~ /^X-Worker: (\d+)\r$/m;
        if (  !$worker
            || $response !~ /^X-Suite: $suite\r$/m
            || index( $response, "\r\n\r\n$FILE" ) < 0 )
        {
            diag substr( $response, 0, 1000 ), $nginx->output;
            return fail "$version: the file arrives whole, under $suite";
        }
        $served{$worker}++;
        last if !grep { !$_ } values %served;
    }
    for my $worker ( sort keys %served ) {
        ok $served{$worker}, "$version: worker $worker serves the file";
        is $log->uses( $worker, $tls->{cipher} ), 1, 'it has one line in the log';
    }
    return;
}

sub check_life ($cipher) {
    my $log   = Servers::Log->new;
    my @tls   = map { { version => $_, cipher => $cipher } } @VERSIONS;
    my @site  = ( file => $FILE, workers => 2, versions => \@VERSIONS, cipher => $cipher );
    my $nginx = Servers::Nginx->serve( $log->config, @site );
    check_each_worker( $nginx, $_, $log ) for @tls;

    ok $nginx->reload, 'a reload replaces the workers';
    check_each_worker( $nginx, $_, $log ) for @tls;

    is $nginx->stop, 0, 'it stops cleanly';
    unlike $nginx->output, qr/exited on signal|exited with code [^0]/, 'no worker failed';
    return;
}

# Neither side has a cipher setting.
sub check_curl ( $version, @ours ) {
    plan skip_all => 'no curl with OpenSSL 3 is installed'
        if run( [qw(curl --version)] )->{out} !~ m{ OpenSSL/[3-9]};
    plan skip_all => 'curl hangs under AddressSanitizer, even without polymac'
        if preload_env() && grep { $_ eq 'curl' } @ours;
    my ( $log, $cipher ) = ( Servers::Log->new, ciphers );
    my %config = map { $_ => $log->config } @ours;
    my @site   = ( file => $FILE, workers => 1, versions => [$version], cipher => $cipher );
    my $nginx  = Servers::Nginx->serve( $config{nginx}, @site );
    my @quiet  = ( qw(--disable --silent --show-error --insecure --include --noproxy), q{*} );
    my $curl   = Servers::Process->start( $config{curl}, 'curl', @quiet, $nginx->url );
    $curl->ends;

    my ( $head, $body ) = split /\r\n\r\n/, $curl->output, 2;
    my $suite = suite( { version => $version, cipher => $cipher } );
    like $head, qr/^X-Suite: $suite\r?$/m, "they choose $suite";
    ok $body eq $FILE, 'the file arrives whole';
    is $log->uses( $_, $cipher ), $config{$_} ? 1 : 0, "the log for $_" for qw(nginx curl);
    return;
}

subtest $_ => \&check_life, $_ for ciphers;
for my $ours ( ['nginx'], ['curl'], [qw(nginx curl)] ) {
    subtest "$_, polymac in @$ours" => \&check_curl, $_, $ours->@* for @VERSIONS;
}

done_testing;
