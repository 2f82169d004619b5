package Gen::Field::Choose;

# Which form of a field suits a routine. Its pm_element arguments get their layouts here.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter qw(import);

use Gen::Field::Limbs;
use Gen::Field::Vector;
use Gen::Field::Vector52;
use Gen::Field::Words;
use Gen::IR::Layout qw(array);

our @EXPORT_OK = qw(scalar_field vector_field);

sub _declare_elements ( $r, $prime ) {
    $r->declare( $_, $_ eq 'powers' ? $prime->powers_layout : array( $prime->element_layout ) )
        for $r->undeclared(qr/pm_element/);
    return;
}

# C has no carry flag, and so no words.
sub scalar_field ( $r, $prime ) {
    _declare_elements( $r, $prime );
    return $r->can('words')
        ? Gen::Field::Words->new( $r,        $prime )
        : Gen::Field::Limbs->new( $r->lanes, $prime );
}

sub vector_field ( $r, $prime ) {
    _declare_elements( $r, $prime );
    return $r->lanes->can('add_low_product')
        ? Gen::Field::Vector52->for_routine( $r, $prime )
        : Gen::Field::Vector->new( $r->lanes, $prime );
}

1;
