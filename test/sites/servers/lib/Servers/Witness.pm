package Servers::Witness;

# A configuration that loads the module by way of witness.c, and what that has logged.

use v5.26;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use List::Util qw(sum0);

use Polymac::Test qw(config_file module_path read_file temp_file);

# `watch` names the cipher. The other options are the module's.
sub new ( $class, %options ) {
    my $witness = $ENV{POLYMAC_WITNESS} // die "POLYMAC_WITNESS is not set\n";
    my $events  = temp_file();
    my $module  = module_path();
    %options = ( watch => 'ChaCha20-Poly1305', replace => 'all', %options );
    my $text =
        read_file( config_file( %options, events => qq{"$events"}, wraps => qq{"$module"} ) );
    $text =~ s/^module = .*$/module = "$witness"/m or die "the configuration names no module\n";
    return bless { events => $events, config => temp_file($text) }, $class;
}

sub config ($self) { return $self->{config} }

# The size of each event of a kind: key, seal, open, seal-record, open-record, refuse or hash.
sub sizes ( $self, $pids, $wanted ) {
    my ( %is_sealing, %has_header, @sizes );
    for my $line ( read_file( $self->{events} ) =~ /^($pids .*)\n/gm ) {
        my ( $pid, $address, $event, $number ) = split q{ }, $line;
        my $context = "$pid $address";
        $is_sealing{$context} = $number                     if $event eq 'sealing';
        $is_sealing{$context} = $is_sealing{"$pid $number"} if $event eq 'copy';
        if ( $event eq 'text' ) {
            $event = $is_sealing{$context} ? 'seal' : 'open';
            $event .= '-record' if $has_header{$context};
        }
        $has_header{$context} = $event eq 'header';
        push @sizes, $number if $event eq $wanted;
    }
    return @sizes;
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
