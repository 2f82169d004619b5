package Servers::Relay;

# Stands between a client and a server of the test, on loopback, and corrupts one record.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter         qw(import);
use IO::Select       ();
use IO::Socket::INET ();

use Servers::Process;

our @EXPORT_OK = qw(tampering_relay tampered_size);

my $APPLICATION_DATA = 23;
my $TAG_SIZE         = 16;

# The victim is the first record of application data with at least this many bytes.
sub tampered_size () { return 1000 }

# Alters the last byte before the tag, and says so.
sub pass_on ( $to, $bytes, $is_target ) {
    state $done = 0;
    if ( $is_target && !$done && ord $bytes == $APPLICATION_DATA ) {
        $done = length $bytes > tampered_size();
        vec( $bytes, length($bytes) - $TAG_SIZE - 1, 8 ) ^= 1 if $done;
        syswrite STDOUT, "tampered\n" if $done;
    }
    return $to->send($bytes);
}

sub relay_stream ( $listener, $server, $victim ) {
    my $client  = $listener->accept or die "cannot accept: $!\n";
    my %pending = ( client => q{}, server => q{} );
    my $select  = IO::Select->new( $client, $server );
    local $SIG{PIPE} = 'IGNORE';
    while ( my ($from) = $select->can_read ) {
        my ( $to, $name ) = $from == $client ? ( $server, 'server' ) : ( $client, 'client' );
        if ( !sysread $from, $pending{$name}, 65_536, length $pending{$name} ) {
            $select->remove($from);
            $to->shutdown(1);
        }
        while ( length $pending{$name} >= 5 ) {
            my $size = 5 + unpack 'x3 n', $pending{$name};
            last if length $pending{$name} < $size;
            pass_on( $to, substr( $pending{$name}, 0, $size, q{} ), $name eq $victim );
        }
    }
    return;
}

# A socket's send() answers whoever it last heard from.
sub relay_datagrams ( $client, $server, $victim ) {
    while ( my ($from) = IO::Select->new( $client, $server )->can_read ) {
        my ( $to, $name ) = $from == $client ? ( $server, 'server' ) : ( $client, 'client' );
        $from->recv( my $datagram, 65_536 ) // last;
        pass_on( $to, $datagram, $name eq $victim );
    }
    return;
}

# The process, and the port for the client. The victim is 'client' or 'server'.
sub tampering_relay ( $version, $port, $victim ) {
    my $is_dtls = $version =~ /^DTLS/;
    my @kind    = ( Proto => $is_dtls ? 'udp' : 'tcp' );
    my @queue   = $is_dtls ? () : ( Listen => 1 );
    my $front   = IO::Socket::INET->new( @kind, @queue, LocalAddr => '127.0.0.1' )
        or die "cannot listen: $!\n";
    my $back = IO::Socket::INET->new( @kind, PeerAddr => '127.0.0.1', PeerPort => $port )
        or die "cannot connect: $!\n";
    my $relay = $is_dtls ? \&relay_datagrams : \&relay_stream;
    return ( Servers::Process->fork_with( sub { $relay->( $front, $back, $victim ) } ),
        $front->sockport );
}

1;
