#!/usr/bin/env perl

# QUIC between s_client and quic_echo.c, with polymac on one side and the stock ciphers on the other.

use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin qw($RealBin);
use lib "$RealBin/lib";
use Test::More;

use Polymac::Test qw(openssl);
use Servers::Log;
use Servers::Process;
use Servers::Tls qw(arrives ciphers credentials s_client suite);

plan skip_all => 'this openssl has no QUIC' if openssl( [qw(s_client -help)] )->{err} !~ /-quic/;

sub check ( $cipher, $role ) {
    my $log    = Servers::Log->new;
    my %config = ( $role => $log->config );
    my $tls    = { version => 'QUIC', cipher => $cipher };
    my %side   = ( server =>
            Servers::Process->start( $config{server}, $ENV{POLYMAC_QUIC_ECHO}, credentials() ) );
    my $port = $side{server}->prints(qr/^port (\d+)$/m) or return fail $side{server}->output;
    $side{client} = s_client( $config{client}, $tls, $port, qw(-alpn echo) );

    is $side{client}->prints(qr/Cipher is (\S+)\n/), suite($tls), 'the suite';
    ok arrives( @side{qw(client client)}, 8000 ), 'data comes back' or diag $side{server}->output;
    is $log->uses( $side{$role}->pid, 'AES-128-GCM' ), 1, 'our code took the Initial packets';
    is $log->uses( $side{$role}->pid, $cipher ),       1, 'and the rest';
    return;
}

for my $cipher (ciphers) {
    subtest "$cipher, as the $_" => \&check, $cipher, $_ for qw(server client);
}

done_testing;
