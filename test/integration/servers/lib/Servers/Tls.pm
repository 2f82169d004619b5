package Servers::Tls;

# What the servers and their clients share: a certificate, the versions, and the stock programs.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter         qw(import);
use IO::Socket::INET ();

use Polymac::Test qw(openssl openssl_program temp_file);
use Servers::Process;

our @EXPORT_OK = qw(arrives ciphers credentials free_port suite s_client s_server payload);

my %VERSION_OPTION =
    ( 'TLS 1.2' => '-tls1_2', 'DTLS 1.2' => '-dtls1_2', 'TLS 1.3' => '-tls1_3', QUIC => '-quic' );
my %SUITES = (
    'ChaCha20-Poly1305' => [qw(ECDHE-ECDSA-CHACHA20-POLY1305 TLS_CHACHA20_POLY1305_SHA256)],
    'AES-256-GCM'       => [qw(ECDHE-ECDSA-AES256-GCM-SHA384 TLS_AES_256_GCM_SHA384)],
);

# The first is what programs choose by themselves, so no test names it to them.
sub ciphers () { return qw(AES-256-GCM ChaCha20-Poly1305) }

# A `tls` is {version, cipher}.
sub suite ($tls) {
    return $SUITES{ $tls->{cipher} }[ $tls->{version} =~ /1[.]2/ ? 0 : 1 ];
}

sub options ($tls) {
    my @choice = ( $tls->{version} =~ /1[.]2/ ? '-cipher' : '-ciphersuites', suite($tls) );
    return ( $VERSION_OPTION{ $tls->{version} }, $tls->{cipher} eq (ciphers)[0] ? () : @choice );
}

sub free_port () {
    my $socket = IO::Socket::INET->new( LocalAddr => '127.0.0.1', Listen => 1 )
        or die "cannot find a port: $!\n";
    return $socket->sockport;
}

sub new_credentials () {
    my @files   = ( temp_file(), temp_file() );
    my @request = qw(req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 1);
    my $result  = openssl( [ @request, qw(-subj /CN=test -out), $files[0], -keyout => $files[1] ] );
    die "cannot make a certificate: $result->{err}\n" if $result->{status} != 0;
    return \@files;
}

# The paths of a throw-away certificate and its key.
sub credentials () {
    state $files = new_credentials();
    return $files->@*;
}

sub s_client ( $config, $tls, $port, @more ) {
    my @command = ( 's_client', options($tls), -connect => "127.0.0.1:$port", @more );
    return Servers::Process->start( $config, openssl_program(), @command );
}

# The process, and its port.
sub s_server ( $config, $tls, @more ) {
    my ( $certificate, $key ) = credentials();
    my @command = ( 's_server', options($tls), -cert => $certificate, -key => $key );
    push @command, -accept => '127.0.0.1:0', @more;
    my $server = Servers::Process->start( $config, openssl_program(), @command );
    my $port   = $server->prints(qr/^ACCEPT 127[.]0[.]0[.]1:(\d+)$/m)
        or die 's_server did not start: ' . $server->output . "\n";
    return ( $server, $port );
}

# Whether what is typed into one program comes out of another.
sub arrives ( $from, $to, $size ) {
    my $text = payload($size);
    $from->type($text);
    return $to->prints(qr/\Q$text\E/);
}

# Text that no other call gives. It has no letter, which the programs could take for a command.
sub payload ($size) {
    state $count = 0;
    $count++;
    return substr( join( q{ }, map { "$count.$_" } 1 .. $size / 3 ), 0, $size - 1 ) . "\n";
}

1;
