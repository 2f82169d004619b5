package Servers::Process;

# A program in the background. It is ended, by its id, when its object goes.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter    qw(import);
use File::Spec  ();
use IO::Handle  ();
use POSIX       qw(WNOHANG);
use Time::HiRes qw(sleep time);

use Polymac::Test qw(preload_env read_file temp_file);

our @EXPORT_OK = qw(eventually);

my $PATIENCE = 20;    # seconds

# The first true result of the code, or undef if none comes in time.
sub eventually ($code) {
    my $deadline = time + $PATIENCE;
    my $result   = $code->();
    while ( !$result && time < $deadline ) {
        sleep 0.01;
        $result = $code->();
    }
    return $result || undef;
}

# Runs code in a child. Its output and its errors go to one file.
sub fork_with ( $class, $code ) {
    my $log = temp_file();
    pipe my $reader, my $input or die "cannot make a pipe: $!\n";
    my $pid = fork // die "cannot fork: $!\n";
    if ( $pid == 0 ) {
        local @SIG{qw(INT TERM)} = qw(DEFAULT DEFAULT);
        my $done = eval {
            open STDIN,  '<&', $reader or die "cannot redirect: $!\n";
            open STDOUT, '>>', $log    or die "cannot redirect: $!\n";
            open STDERR, '>>', $log    or die "cannot redirect: $!\n";
            $code->();
            1;
        };
        print {*STDERR} $@ if !$done;
        POSIX::_exit( $done ? 0 : 127 );
    }
    $input->autoflush(1);
    return bless { pid => $pid, log => $log, input => $input }, $class;
}

# Runs a program under a configuration file, or under none if that is undef.
sub start ( $class, $config, @command ) {
    my %env = ( %ENV, OPENSSL_CONF => $config // File::Spec->devnull );
    %env = ( %env, preload_env() ) if defined $config;
    return $class->fork_with(
        sub {
            local %ENV = %env;
            exec { $command[0] } @command or die "cannot run $command[0]: $!\n";
        }
    );
}

sub pid    ($self) { return $self->{pid} }
sub output ($self) { return read_file( $self->{log} ) }

sub type ( $self, $text ) {
    local $SIG{PIPE} = 'IGNORE';
    return print { $self->{input} } $text;
}

sub end_input ($self) { return close $self->{input} }

# Undef while it runs.
sub status ($self) {
    $self->{status} //= $? if waitpid( $self->{pid}, WNOHANG ) == $self->{pid};
    return $self->{status};
}

# Its status, or undef if it does not end in time.
sub ends ($self) {
    eventually( sub { defined $self->status } );
    return $self->status;
}

# Waits for a pattern in the output. Gives its first group, or 1; undef if it never comes.
sub prints ( $self, $pattern ) {
    eventually( sub { $self->output =~ $pattern || defined $self->status } );
    my ($found) = $self->output =~ $pattern;
    return $found;
}

sub next_line ($self) {
    my $before = $self->{lines_read}++;
    return $self->prints(qr/\A(?:.*\n){$before}(.*)\n/) // 'nothing';
}

sub signal ( $self, $name ) {
    return !defined $self->status && kill $name, $self->{pid};
}

sub stop ($self) {
    $self->signal('TERM');
    $self->signal('KILL') if !defined $self->ends;
    return $self->ends;
}

sub DESTROY ($self) {
    local $? = 0;
    $self->stop;
    return;
}

1;
