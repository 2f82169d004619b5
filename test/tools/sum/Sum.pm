package Sum;

# Runs polymac-sum in a new folder, which holds the file `key`.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter   qw(import);
use File::Temp qw(tempdir);
use Test::More;

use Polymac::Test qw(build_dir run write_file);

our @EXPORT_OK = qw(key program sum sum_in_shell names_in outcome refused);

sub key ()     { return pack 'C*', 0 .. 31 }
sub program () { return build_dir() . '/polymac-sum' }

chdir tempdir( CLEANUP => 1 ) or die "cannot enter a new folder: $!\n";
END { chdir q{/} or die "cannot leave the folder: $!\n" }
umask oct 77;
write_file( key => unpack( 'H*', key() ) . "\n" );

sub sum ( $arguments, %how ) {
    return run( [ qw(timeout 60), program(), qw(-k key), $arguments->@* ], %how );
}

# The command calls the program `sum`.
sub sum_in_shell ($command) {
    return run( [ 'sh', '-c', "sum() { timeout 60 \"\$SUM\" \"\$@\"; }; $command" ],
        env => { SUM => program() } );
}

sub names_in ($list) {
    return [ $list =~ /^\\?[[:xdigit:]]{32}  (.*)$/mg ];
}

sub outcome ($result) { return "$result->{status}\n$result->{out}" }

# It failed, gave no result, and said why.
sub refused ( $result, $reason, $title ) {
    return like "$result->{status} [$result->{out}] $result->{err}",
        qr/\A1 \[\] polymac-sum: .*$reason/, $title;
}

1;
