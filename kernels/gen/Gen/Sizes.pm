package Gen::Sizes;

# The sizes that C sets aside for the kernels. They are read from hash/prime.h.

use v5.26;
use warnings;
use experimental qw(signatures);

use Carp           qw(confess);
use Exporter       qw(import);
use File::Basename qw(dirname);

our @EXPORT_OK = qw(size_in_c);

my $HEADER = dirname(__FILE__) . '/../../hash/prime.h';

sub _read_header () {
    open my $in, '<', $HEADER or confess "cannot read $HEADER: $!";
    my %sizes = map { /^ +(PM_\w+) = (\d+)\b/ } readline $in;
    close $in or confess "cannot read $HEADER: $!";
    return \%sizes;
}

sub size_in_c ($name) {
    state $sizes = _read_header();
    return $sizes->{$name} // confess "$HEADER does not define $name";
}

1;
