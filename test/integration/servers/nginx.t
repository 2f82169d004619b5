#!/usr/bin/env perl

# nginx with each of our ciphers, against the stock s_client.

use v5.26;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin qw($RealBin);
use lib "$RealBin/lib";
use Test::More;

use Polymac::Test qw(find_program);
use Servers::Log;
use Servers::Nginx;
use Servers::Relay qw(tampering_relay tampered_size);
use Servers::Tls   qw(ciphers payload s_client suite);

plan skip_all => 'nginx is not installed' if !find_program('nginx');

my @VERSIONS = ( 'TLS 1.2', 'TLS 1.3' );
my $FILE     = payload(300_000);
my $PADDING  = 'x' x tampered_size();

sub get ( $tls, $port ) {
    my $client = s_client( undef, $tls, $port, '-quiet' );
    $client->type("GET /file HTTP/1.0\r\nX-Padding: $PADDING\r\n\r\n");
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

sub check_tampering ( $nginx, $tls ) {
    my $version = $tls->{version};
    my ( $relay, $port ) = tampering_relay( $version, $nginx->port, 'server' );
    my $response = get( $tls, $port );
    like $response,   qr/alert bad record mac/, "$version: a tampered request is refused";
    unlike $response, qr/HTTP/,                 'it gets no answer';
    return;
}

sub check_life ($cipher) {
    my $log   = Servers::Log->new;
    my @tls   = map { { version => $_, cipher => $cipher } } @VERSIONS;
    my @site  = ( file => $FILE, workers => 2, versions => \@VERSIONS, cipher => $cipher );
    my $nginx = Servers::Nginx->serve( $log->config, @site );
    ok $nginx->has_loaded('polymac.so'), 'the workers have the module';
    check_each_worker( $nginx, $_, $log ) for @tls;
    check_tampering( $nginx, $_ ) for @tls;

    ok $nginx->reload, 'a reload replaces the workers';
    check_each_worker( $nginx, $_, $log ) for @tls;

    is $nginx->stop, 0, 'it stops cleanly';
    unlike $nginx->output, qr/exited on signal|exited with code [^0]/, 'no worker failed';
    return;
}

subtest $_ => \&check_life, $_ for ciphers;

done_testing;
