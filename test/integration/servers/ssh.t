#!/usr/bin/env perl

# OpenSSH copies a file there and back over aes256-gcm@openssh.com, with polymac on one side. The
# client starts its own sshd through a pipe, so nothing listens.

use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin qw($RealBin);
use lib "$RealBin/lib";
use Test::More;

use File::Spec ();
use File::Temp ();
use POSIX      ();

use Polymac::Test qw(find_program module_path preload_env read_file run tool_output write_file);
use Servers::Log;
use Servers::Process;
use Servers::Tls qw(payload);

my %PROGRAM = map { $_ => find_program($_) } qw(sshd sftp ssh-keygen);
plan skip_all => "OpenSSH's server or client is not installed" if grep { !defined } values %PROGRAM;
plan skip_all => "sshd's sandbox forbids AddressSanitizer's calls" if preload_env();
my %WRAPPER = ( LD_PRELOAD => 'libnss_wrapper.so' );
plan skip_all => 'nss_wrapper is not installed' if run( ['true'], env => \%WRAPPER )->{err} ne q{};

# As root, sshd would want an account and a folder of the system's. So it runs unprivileged, on
# copies, and nss_wrapper shows it a made-up account in place of the system's.
my ( $UID, $GID ) = $> == 0 ? ( 65_533, 65_533 ) : ( $>, POSIX::getgid() );
my $FOLDER = File::Temp->newdir( 'polymac-ssh-XXXXXX', TMPDIR => 1 );
my $FILE   = payload(300_000);

$WRAPPER{NSS_WRAPPER_PASSWD} =
    write_file( "$FOLDER/passwd", "test:x:$UID:${GID}::$FOLDER:/bin/sh\n" );
$WRAPPER{NSS_WRAPPER_GROUP} = write_file( "$FOLDER/group", "test:x:$GID:\n" );
chmod oct 700, write_file( "$FOLDER/sshd", read_file( $PROGRAM{sshd} ) );
write_file( "$FOLDER/polymac.so", read_file( module_path() ) );
write_file( "$FOLDER/file",       $FILE );
tool_output( $PROGRAM{'ssh-keygen'}, qw(-q -t ed25519 -N), q{}, -f => "$FOLDER/$_" )
    for qw(host user);
write_file( "$FOLDER/known_hosts", 'test ' . read_file("$FOLDER/host.pub") );
write_file( "$FOLDER/sshd_config", <<"END" );
HostKey $FOLDER/host
AuthorizedKeysFile $FOLDER/user.pub
StrictModes no
PermitUserRC no
Subsystem sftp internal-sftp
END

sub client_config ($server_config) {
    return write_file( "$FOLDER/ssh_config", <<~"END" );
        Ciphers aes256-gcm\@openssh.com
        KexAlgorithms curve25519-sha256
        RekeyLimit 100K
        IdentityFile $FOLDER/user
        IdentitiesOnly yes
        IdentityAgent none
        UserKnownHostsFile $FOLDER/known_hosts
        GlobalKnownHostsFile /dev/null
        UpdateHostKeys no
        ProxyCommand env OPENSSL_CONF=$server_config $FOLDER/sshd -i -e -f $FOLDER/sshd_config
        END
}

sub check ($ours) {
    my $log    = Servers::Log->new( write_file( "$FOLDER/log", q{} ) );
    my $text   = read_file( $log->config ) =~ s{^module = .*}{module = $FOLDER/polymac.so}mr;
    my %config = ( ssh => File::Spec->devnull, sshd => File::Spec->devnull );
    $config{$ours} = write_file( "$FOLDER/openssl.cnf", $text );
    my $batch = write_file( "$FOLDER/batch",
        "put file $FOLDER/$ours.there\nget $FOLDER/$ours.there $ours.back\n" );
    my @command = ( $PROGRAM{sftp}, -F => client_config( $config{sshd} ), -b => $batch, 'test' );
    chown $UID, $GID, $FOLDER, glob "$FOLDER/*";

    my $client = Servers::Process->fork_with(
        sub {
            local %ENV = ( %WRAPPER, PATH => '/usr/bin:/bin', OPENSSL_CONF => $config{ssh} );
            chdir $FOLDER                               or die "cannot enter $FOLDER: $!\n";
            POSIX::setgid($GID) and POSIX::setuid($UID) or die "cannot drop root: $!\n" if $> == 0;
            exec { $command[0] } @command               or die "cannot run sftp: $!\n";
        }
    );
    is $client->ends, 0, 'sftp succeeds' or return diag $client->output;
    ok read_file("$FOLDER/$ours.$_") eq $FILE, "the file is whole $_" for qw(there back);
    is !!$log->uses( $_, 'AES-256-GCM' ), $_ eq $ours, "the log for $_" for qw(ssh sshd);
    return;
}

subtest "polymac in $_" => \&check, $_ for qw(ssh sshd);

done_testing;
