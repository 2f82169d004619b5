package Servers::Log;

# A configuration that gives polymac every name, and the proof of use that its option `log` writes.

use v5.26;
use warnings;
use experimental qw(signatures);

use Polymac::Test qw(config_file read_file temp_file);

sub new ( $class, $file = temp_file(), %options ) {
    my $config = config_file( replace => 'all', log => qq{"$file"}, %options );
    return bless { file => $file, config => $config }, $class;
}

sub config ($self) { return $self->{config} }

# How many lines say that a process, or any process of a program, used the algorithm.
sub uses ( $self, $who, $algorithm ) {
    my $name  = $who =~ s{.*/}{}r;
    my $user  = $who =~ /\A\d+\z/ ? "pid=$who \\S+" : "\\S+ program=\Q$name\E";
    my @lines = read_file( $self->{file} ) =~ /^$user algorithm=\Q$algorithm\E backend=\w+$/gm;
    return scalar @lines;
}

1;
