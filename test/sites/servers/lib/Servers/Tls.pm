package Servers::Tls;

# What the servers and their clients share: a certificate, the versions, and the stock programs.

use v5.26;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);

use Polymac::Test qw(openssl openssl_program temp_file);
use Servers::Process;

our @EXPORT_OK = qw(credentials suite s_client s_server payload);

my %OPTIONS = (
    'TLS 1.2'  => [ '-tls1_2',  '-cipher',       'ECDHE-ECDSA-CHACHA20-POLY1305' ],
    'DTLS 1.2' => [ '-dtls1_2', '-cipher',       'ECDHE-ECDSA-CHACHA20-POLY1305' ],
    'TLS 1.3'  => [ '-tls1_3',  '-ciphersuites', 'TLS_CHACHA20_POLY1305_SHA256' ],
);

sub suite ($version) {
    return $OPTIONS{$version}[-1];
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

sub s_client ( $config, $version, $port, @more ) {
    my @command = ( 's_client', $OPTIONS{$version}->@*, -connect => "127.0.0.1:$port", @more );
    return Servers::Process->start( $config, openssl_program(), @command );
}

# The process, and its port.
sub s_server ( $config, $version, @more ) {
    my ( $certificate, $key ) = credentials();
    my @command = ( 's_server', $OPTIONS{$version}->@*, -cert => $certificate, -key => $key );
    push @command, -accept => '127.0.0.1:0', @more;
    my $server = Servers::Process->start( $config, openssl_program(), @command );
    my $port   = $server->prints(qr/^ACCEPT 127[.]0[.]0[.]1:(\d+)$/m)
        or die 's_server did not start: ' . $server->output . "\n";
    return ( $server, $port );
}

# Text that no other call gives. It has no letter, which the programs could take for a command.
sub payload ($size) {
    state $count = 0;
    $count++;
    return substr( join( q{ }, map {"$count.$_"} 1 .. $size / 3 ), 0, $size - 1 ) . "\n";
}

1;
