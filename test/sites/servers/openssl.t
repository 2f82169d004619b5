#!/usr/bin/env perl

# s_server and s_client, with our cipher on one side and the stock one on the other.

use v5.26;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin qw($RealBin);
use lib "$RealBin/lib";
use Test::More;

use Polymac::Test    qw(config_file read_file temp_file);
use Servers::Process qw(eventually);
use Servers::Relay   qw(tampering_relay tampered_size);
use Servers::Tls     qw(payload s_client s_server suite);
use Servers::Witness;

my %PEER = ( client => 'server', server => 'client' );

# Where the latest s_server lists the protocol's messages.
my $TRACE = temp_file();

sub connect_pair ( $version, $role, $config, %how ) {
    my %config = ( $role => $config );
    my %side;
    ( $side{server}, my $port ) = s_server( $config{server}, $version, '-msg', -msgfile => $TRACE );
    ( $side{relay}, $port ) = tampering_relay( $version, $port, $role ) if $how{tamper};
    $side{client} = s_client( $config{client}, $version, $port );

    my $suite = suite($version);
    my $agree = $side{client}->prints(qr/Cipher is $suite/) && $side{server}->prints(qr/CIPHER is/);
    ok $agree, "they agree on $suite" or diag map { $side{$_}->output } qw(server client);
    return ( @side{ $role, $PEER{$role} }, $side{relay} );
}

sub arrives ( $from, $to, $size ) {
    my $text = payload($size);
    $from->type($text);
    return $to->prints(qr/\Q$text\E/);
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

sub check_traffic ( $version, $role, $witness ) {
    my $size = $version =~ /^DTLS/ ? 1100 : 40_000;
    my ( $ours, $stock ) =
        connect_pair( $version, $role, $witness ? $witness->config : config_file() );
    exchange( $ours, $stock, $_ ) for 20, $size;
    if ($witness) {
        for my $verb (qw(seal open)) {
            cmp_ok $witness->bytes( $ours->pid, $verb, $version ), '>', $size,
                "our code ran to $verb them";
        }
    }
    return if $version ne 'TLS 1.3';

    my $keys = $witness && $witness->count( $ours->pid, 'key' );
    for my $asker ( [ $ours, $stock, $role ], [ $stock, $ours, $PEER{$role} ] ) {
        update_keys( $asker->@[ 0, 2 ] );
        exchange( $asker->@[ 0, 1 ], 3000 );
    }
    is $witness->count( $ours->pid, 'key' ) - $keys, 4, 'our code got both keys of both updates'
        if $witness;
    return;
}

sub check_tampering ( $version, $role ) {
    my $witness = Servers::Witness->new;
    my ( $ours, $stock, $relay ) = connect_pair( $version, $role, $witness->config, tamper => 1 );
    ok arrives( $stock, $ours, 100 ), 'a record that is left alone arrives';

    my $text = payload( tampered_size() );
    $stock->type($text);
    ok eventually( sub { $witness->count( $ours->pid, 'refuse' ) } ), 'our code refuses the next';
    if ( $version =~ /^DTLS/ ) {
        ok arrives( $stock, $ours,  100 ), 'the one after that arrives';
        ok arrives( $ours,  $stock, 100 ), 'the connection goes on';
    }
    else {
        ok $ours->prints(qr/decryption failed or bad record mac/), 'the connection fails';
    }
    is index( $ours->output, substr $text, 0, 100 ), -1, 'none of its text is delivered';
    return;
}

for my $version ( 'TLS 1.2', 'TLS 1.3', 'DTLS 1.2' ) {
    for my $role (qw(server client)) {
        my $name = "$version, as the $role";
        subtest $name              => \&check_traffic, $version, $role, undef;
        subtest "$name, witnessed" => \&check_traffic, $version, $role, Servers::Witness->new;
        subtest "$name, tampered"  => \&check_tampering, $version, $role;
    }
}

subtest 'with replace = no, the witness sees nothing' => sub {
    my $witness = Servers::Witness->new( replace => 'no' );
    my ( $ours, $stock ) = connect_pair( 'TLS 1.3', 'server', $witness->config );
    exchange( $ours, $stock, 100 );
    is $witness->count( $ours->pid, $_ ), 0, "no $_" for qw(key seal open);
};

done_testing;
