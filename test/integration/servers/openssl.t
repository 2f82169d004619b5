#!/usr/bin/env perl

# s_server and s_client, with each of our ciphers on one side and the stock one on the other.

use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin qw($RealBin);
use lib "$RealBin/lib";
use Test::More;

use Polymac::Test qw(config_file openssl read_file temp_file);
use Servers::Log;
use Servers::Process qw(eventually);
use Servers::Relay   qw(tampering_relay tampered_size);
use Servers::Tls     qw(arrives ciphers payload s_client s_server suite);

my %PEER = ( client => 'server', server => 'client' );

# Where the latest s_server lists the protocol's messages.
my $TRACE = temp_file();

sub connect_pair ( $tls, $role, $config, %how ) {
    my %config = ( $role => $config );
    my %side;
    ( $side{server}, my $port ) = s_server( $config{server}, $tls, '-msg', -msgfile => $TRACE );
    ( $side{relay}, $port ) = tampering_relay( $tls->{version}, $port, $role ) if $how{tamper};
    $side{client} = s_client( $config{client}, $tls, $port );

    my $suite = suite($tls);
    my $agree = $side{client}->prints(qr/Cipher is $suite/) && $side{server}->prints(qr/CIPHER is/);
    ok $agree, "they agree on $suite" or diag map { $side{$_}->output } qw(server client);
    return ( @side{ $role, $PEER{$role} }, $side{relay} );
}

sub exchange ( $ours, $stock, $size ) {
    ok arrives( $ours,  $stock, $size ), "$size bytes go out";
    ok arrives( $stock, $ours,  $size ), "$size bytes come in";
    return;
}

# `K` asks both sides for new keys.
sub update_keys ( $asker, $role ) {
    my $start = length read_file($TRACE);
    $asker->type("K\n");
    my $done =
          $role eq 'client'
        ? $asker->prints(qr/KEYUPDATE/)
        : eventually( sub { substr( read_file($TRACE), $start ) =~ /^>>> .*KeyUpdate/m } );
    return ok $done, "the $role updates the keys";
}

sub check_traffic ( $tls, $role ) {
    my ( $version, $log )   = ( $tls->{version}, Servers::Log->new );
    my ( $ours,    $stock ) = connect_pair( $tls, $role, $log->config );
    exchange( $ours, $stock, $_ ) for 20, $version =~ /^DTLS/ ? 1100 : 40_000;
    is $log->uses( $ours->pid, $tls->{cipher} ), 1, 'the log shows that our code ran';
    return if $version ne 'TLS 1.3';

    for my $asker ( [ $ours, $stock, $role ], [ $stock, $ours, $PEER{$role} ] ) {
        update_keys( $asker->@[ 0, 2 ] );
        exchange( $asker->@[ 0, 1 ], 3000 );
    }
    return;
}

sub check_tampering ( $tls, $role ) {
    my $log = Servers::Log->new;
    my ( $ours, $stock, $relay ) = connect_pair( $tls, $role, $log->config, tamper => 1 );
    ok arrives( $stock, $ours, 100 ), 'a record that is left alone arrives';
    is $log->uses( $ours->pid, $tls->{cipher} ), 1, 'through our code';

    my $text = payload( tampered_size() );
    $stock->type($text);
    ok $relay->prints(qr/tampered/), 'the next is altered';
    if ( $tls->{version} =~ /^DTLS/ ) {
        ok arrives( $stock, $ours,  100 ), 'the one after that arrives';
        ok arrives( $ours,  $stock, 100 ), 'the connection goes on';
    }
    else {
        ok $ours->prints(qr/decryption failed or bad record mac/), 'the connection fails';
    }
    is index( $ours->output, substr $text, 0, 100 ), -1, 'none of its text is delivered';
    return;
}

for my $cipher (ciphers) {
    for my $tls ( map { { version => $_, cipher => $cipher } } 'TLS 1.2', 'TLS 1.3', 'DTLS 1.2' ) {
        for my $role (qw(server client)) {
            my $name = "$cipher in $tls->{version}, as the $role";
            subtest $name             => \&check_traffic,   $tls, $role;
            subtest "$name, tampered" => \&check_tampering, $tls, $role;
        }
    }
}

sub check_default_cipher ( $replace, $uses ) {
    my $tls = { version => 'TLS 1.3', cipher => (ciphers)[0] };
    my $log = Servers::Log->new( temp_file(), replace => $replace );
    my ( $ours, $stock ) = connect_pair( $tls, 'server', $log->config );
    exchange( $ours, $stock, 100 );
    return is $log->uses( $ours->pid, $tls->{cipher} ), $uses, "the log has $uses uses of ours";
}

subtest 'with replace = yes, the default cipher stays with OpenSSL', \&check_default_cipher,
    yes => 0;

# Under an emulator, the flags are the host's.
my $is_x86 =
    openssl( [qw(list -providers -verbose)], config => config_file() )->{out} =~ /backend=avx/;
my $has_vaes = $is_x86 && read_file('/proc/cpuinfo') =~ /\bvaes vpclmulqdq\b/ ? 1 : 0;
subtest 'with replace = auto, any OpenSSL gives it to us just where the CPU has VAES',
    \&check_default_cipher, auto => $has_vaes;

done_testing;
