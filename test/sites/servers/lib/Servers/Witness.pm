package Servers::Witness;

# A configuration that loads the module by way of witness.c, and what that has logged.

use v5.26;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use List::Util qw(sum0);

use Polymac::Test qw(config_file module_path read_file temp_file);

sub new ( $class, %options ) {
    my $witness = $ENV{POLYMAC_WITNESS} // die "POLYMAC_WITNESS is not set\n";
    my $log     = temp_file();
    my $module  = module_path();
    my $text    = read_file( config_file( %options, log => qq{"$log"}, wraps => qq{"$module"} ) );
    $text =~ s/^module = .*$/module = "$witness"/m or die "the configuration names no module\n";
    return bless { log => $log, config => temp_file($text) }, $class;
}

sub config ($self) { return $self->{config} }

sub sizes ( $self, $pid, $event ) {
    return read_file( $self->{log} ) =~ /^$pid $event (\d+)$/gm;
}

sub count ( $self, $pid, $event ) {
    my @sizes = $self->sizes( $pid, $event );
    return scalar @sizes;
}

# How much a process has sealed or opened, in the way that the version of the protocol calls for.
sub bytes ( $self, $pid, $verb, $version ) {
    return sum0 $self->sizes( $pid, $version eq 'TLS 1.3' ? $verb : "$verb-record" );
}

1;
