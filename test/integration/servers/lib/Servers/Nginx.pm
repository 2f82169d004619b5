package Servers::Nginx;

# The system's nginx, serving one file over TLS on loopback from a folder of its own.

use v5.26;
use warnings;
use experimental qw(signatures);

use parent 'Servers::Process';

use File::Temp ();

use Polymac::Test    qw(find_program run write_file);
use Servers::Process qw(eventually);
use Servers::Tls     qw(ciphers credentials free_port suite);

sub nginx_conf ( $folder, $port, %how ) {
    my ( $certificate, $key ) = credentials();
    my ( $old, $new ) = map { suite( { version => $_, %how{cipher} } ) } 'TLS 1.2', 'TLS 1.3';
    my $choice =
        $how{cipher} eq (ciphers)[0]
        ? q{}
        : "ssl_ciphers $old; ssl_conf_command Ciphersuites $new;";
    my $protocols = join q{ }, map { s/ /v/r } $how{versions}->@*;
    my $user      = $> == 0 ? 'user root;' : q{};    # else the workers could not read the folder
    my $temporary = join q{ },
        map { qq{${_}_temp_path "$folder";} } qw(client_body proxy fastcgi uwsgi scgi);
    return <<~"END";
        $user
        daemon off;
        worker_processes $how{workers};
        pid "$folder/pid";
        error_log stderr info;
        events {}
        http {
            access_log off;
            $temporary
            server {
                listen 127.0.0.1:$port ssl reuseport;
                ssl_certificate "$certificate";
                ssl_certificate_key "$key";
                ssl_protocols $protocols;
                $choice
                add_header X-Suite \$ssl_cipher;
                add_header X-Worker \$pid;
                location = /file { root "$folder"; }
            }
        }
        END
}

# serve(config, file => bytes, workers => count, versions => ['TLS 1.3'], cipher => name)
sub serve ( $class, $config, %how ) {
    my $program = find_program('nginx') // die "nginx is not installed\n";
    my $folder  = File::Temp->newdir( 'polymac-nginx-XXXXXX', TMPDIR => 1 );
    my $port    = free_port();
    write_file( "$folder/file", $how{file} );
    my $conf = write_file( "$folder/nginx.conf", nginx_conf( $folder, $port, %how ) );

    # Without -e, which older versions lack, it opens the system's log before it reads our file.
    my @log  = run( [ $program, '-h' ] )->{err} =~ /^\s*-e /m ? qw(-e stderr) : ();
    my $self = $class->start( $config, $program, @log, -p => "$folder", -c => $conf );
    $self->@{qw(folder port worker_count)} = ( $folder, $port, $how{workers} );
    eventually( sub { $self->workers == $how{workers} || defined $self->status } );
    die 'nginx did not start: ' . $self->output . "\n" if $self->workers != $how{workers};
    return $self;
}

sub port ($self) { return $self->{port} }
sub url  ($self) { return "https://127.0.0.1:$self->{port}/file" }

# The ids of those that are running.
sub workers ($self) {
    my $log = $self->output;
    return grep { $log !~ /worker process $_ exited/ } $log =~ /start worker process (\d+)\n/g;
}

# True once new workers have replaced all the old ones.
sub reload ($self) {
    my %is_old = map { $_ => 1 } $self->workers;
    $self->signal('HUP');
    return eventually(
        sub {
            my @workers = $self->workers;
            return @workers == $self->{worker_count} && !grep { $is_old{$_} } @workers;
        }
    );
}

1;
