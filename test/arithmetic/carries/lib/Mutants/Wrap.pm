package Mutants::Wrap;

# Reaches into the generator from outside, so that it needs no hooks of its own.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter qw(import);
use Symbol   qw(qualify_to_ref);

our @EXPORT_OK = qw(wrap callers);

# From now on the named sub is `around`, which gets the original before the arguments.
sub wrap ( $name, $around ) {
    my $glob     = qualify_to_ref($name);
    my $original = *{$glob}{CODE} // die "the generator has no $name\n";
    no warnings qw(redefine);    ## no critic (ProhibitNoWarnings)
    *{$glob} = sub (@arguments) { $around->( $original, @arguments ) };
    return;
}

# The generator's named subs that are running, innermost first.
sub callers () {
    my @names;
    for ( my $depth = 1; my $name = ( caller $depth )[3]; $depth++ ) {
        push @names, $name =~ /^Gen::(?!Target::|IR::(?!Words|Lanes)).*::(?!__)(\w+)$/;
    }
    return join q{ }, @names;
}

1;
