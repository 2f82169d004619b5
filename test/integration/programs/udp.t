#!/usr/bin/env perl
# The UDP example on loopback. The test sits between the two programs, then plays the sender.
use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin qw($RealBin);
use lib "$RealBin/../servers/lib";
use IO::Socket::INET ();
use Test::More;

use Polymac::Test qw(build_dir config_file read_file temp_file run openssl);
use Servers::Process;

my $FOLDER = build_dir() . '/evp_examples/udp';
local $SIG{ALRM} = sub { die "timed out\n" };
alarm 30;

# Returns the process, its key file and a socket connected to it.
sub start_receiver () {
    my $keys     = temp_file() . '.keys';
    my $receiver = Servers::Process->start( undef, "$FOLDER/udp_receive", $keys );
    my ($port)   = $receiver->next_line =~ /port (\d+)/ or die "udp_receive did not start\n";
    return ( $receiver, $keys,
        IO::Socket::INET->new( Proto => 'udp', PeerAddr => "127.0.0.1:$port" ) );
}

sub next_packet ($socket) {
    $socket->recv( my $packet, 2048 ) // die "cannot receive: $!\n";
    return $packet;
}

sub answers ( $process, $socket, $packet, $expected, $title ) {
    $socket->send($packet) // die "cannot send: $!\n";
    return is $process->next_line, $expected, $title;
}

sub flipped ( $packet, $byte ) {
    return $packet ^ ( "\0" x $byte . "\1" );
}

subtest 'between the two programs' => sub {
    my ( $receiver, $keys, $to_receiver ) = start_receiver();
    is( ( stat $keys )[2] & oct 777, oct 600, 'the keys are private' );
    my $to_sender = IO::Socket::INET->new( Proto => 'udp', LocalAddr => '127.0.0.1' );
    my $sender = Servers::Process->start( undef, "$FOLDER/udp_send", $keys, $to_sender->sockport );
    $sender->type("one\ntwo\n");
    $sender->end_input;

    my $packet = next_packet($to_sender);
    answers(
        $receiver, $to_receiver,
        flipped( $packet, $_ ),
        'dropped: bad tag',
        "byte $_ altered"
    ) for 0 .. length($packet) - 1;
    answers( $receiver, $to_receiver, $_->@* )
        for [ substr( $packet, 0, -1 ), 'dropped: bad tag', 'cut short' ],
        [ "$packet\0", 'dropped: bad tag', 'extended' ],
        [ substr( $packet, 0, 23 ), 'dropped: wrong size', 'too short for a tag' ],
        [ $packet . 'x' x 1500, 'dropped: wrong size', 'too long' ],
        [ $packet, 'accepted: one',     'genuine, after forged counters' ],
        [ $packet, 'dropped: replayed', 'replayed' ];

    my $receipt = next_packet($to_receiver);
    answers( $receiver, $to_receiver, $receipt, 'dropped: bad tag', 'a reflected receipt' );
    answers( $sender, $to_sender, $_->@* )
        for [ $packet, 'dropped: bad tag', 'a reflected packet' ],
        [ flipped( $receipt, 9 ), 'dropped: bad tag', 'an altered receipt' ],
        [ $receipt, 'delivered: one',    'a genuine receipt' ],
        [ $receipt, 'dropped: replayed', 'a replayed receipt' ];

    for my $payload ( 'two', q{} ) {
        answers( $receiver, $to_receiver, next_packet($to_sender), "accepted: $payload",
            'next packet' );
        answers(
            $sender, $to_sender,
            next_packet($to_receiver),
            "delivered: $payload",
            'its receipt'
        );
    }
    is $receiver->ends, 0, 'the receiver ends';
    is $sender->ends,   0, 'the sender ends';
    like run( [ "$FOLDER/udp_send", $keys, $to_sender->sockport ] )->{err},
        qr/cannot take the keys/,
        'the keys cannot serve a second run';
};

subtest 'the replay window, with packets tagged by `openssl mac`' => sub {
    my ( $receiver, $keys, $socket ) = start_receiver();
    my $key  = unpack 'H64', read_file($keys);
    my $seal = sub ( $counter, $payload ) {
        my $head = pack 'NN', 0, $counter;
        my $iv   = unpack 'H*', $head;
        my @mac  = ( qw(mac -binary -macopt), "hexkey:$key", '-macopt', "hexiv:$iv", 'CLHASH-128' );
        return $head . $payload
            . openssl( \@mac, stdin => $payload, config => config_file() )->{out};
    };
    answers( $receiver, $socket, $seal->( $_->[0], 'x' ), $_->[1], "counter $_->[0]: $_->[1]" )
        for [ 100, 'accepted: x' ], [ 37, 'accepted: x' ], [ 36, 'dropped: too old' ],
        [ 37,  'dropped: replayed' ], [ 163, 'accepted: x' ], [ 100, 'dropped: replayed' ],
        [ 101, 'accepted: x' ],       [ 227, 'accepted: x' ], [ 163, 'dropped: too old' ],
        [ 226, 'accepted: x' ],       [ 165, 'accepted: x' ];
    answers( $receiver, $socket, $seal->( 228, q{} ), 'accepted: ', 'an empty payload' );
    is $receiver->ends, 0, 'ends the run';
};

done_testing;
