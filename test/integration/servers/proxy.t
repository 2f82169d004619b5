#!/usr/bin/env perl

# The proxy that POLYMAC_PROXY names, with no cipher setting, between a stock client and a stock
# server. It speaks TLS to both.

use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin qw($RealBin);
use lib "$RealBin/lib";
use Test::More;

use List::Util qw(first);

use Polymac::Test qw(find_program read_file temp_file);
use Servers::Log;
use Servers::Process;
use Servers::Tls qw(arrives ciphers credentials free_port s_client s_server suite);

my $NAME    = $ENV{POLYMAC_PROXY} // BAIL_OUT('POLYMAC_PROXY is not set');
my $PROGRAM = find_program($NAME) // find_program("${NAME}4");
plan skip_all => "$NAME is not installed" if !$PROGRAM;

my $PEM = temp_file( join q{}, map { read_file($_) } credentials() );

# Each gives the arguments, and what the program prints once it listens.
my %SETUP = (
    haproxy => sub ( $front, $back ) {
        return ( [ '-W', '-db', '-f', temp_file(<<~"END") ], qr/Loading success/ );
            global
                maxconn 10
            listen relay
                timeout connect 20s
                timeout client 20s
                timeout server 20s
                bind 127.0.0.1:$front ssl crt $PEM
                server stock 127.0.0.1:$back ssl verify none
            END
    },

    # It fetches with `provider!=fips`, which displaces a site's `?provider=polymac`.
    stunnel => sub ( $front, $back ) {
        my $middle = first { $_ != $front } map { free_port() } 1 .. 3;
        return ( [ temp_file(<<~"END") ], qr/Accepting new connections/ );
            foreground = yes
            syslog = no
            debug = 6
            pid =
            [front]
            accept = 127.0.0.1:$front
            connect = 127.0.0.1:$middle
            cert = $PEM
            [back]
            client = yes
            accept = 127.0.0.1:$middle
            connect = 127.0.0.1:$back
            END
    },
);

sub check ($version) {
    my $log     = Servers::Log->new;
    my $default = { version => $version, cipher => (ciphers)[0] };
    my ( $server, $back ) = s_server( undef, $default );
    my $front = free_port();
    my ( $arguments, $ready ) = $SETUP{$NAME}->( $front, $back );
    my $proxy = Servers::Process->start( $log->config, $PROGRAM, $arguments->@* );
    ok $proxy->prints($ready), 'it starts' or return diag $proxy->output;

    my $client = s_client( undef, $default, $front );
    my @suites = ( $client->prints(qr/Cipher is (\S+)\n/), $server->prints(qr/CIPHER is (\S+)\n/) );
    ok arrives( $client, $server, 40_000 ), 'data reaches the server' or diag $proxy->output;
    ok arrives( $server, $client, 40_000 ), 'and the client';
    for my $suite (@suites) {
        my $cipher = first { suite( { version => $version, cipher => $_ } ) eq $suite } ciphers;
        is $log->uses( $PROGRAM, $cipher // $suite ), 1, "our code ran $suite";
    }
    return;
}

subtest $_ => \&check, $_ for 'TLS 1.2', 'TLS 1.3';

done_testing;
