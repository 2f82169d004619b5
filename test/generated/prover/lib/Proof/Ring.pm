package Proof::Ring;

# The rings of core/ring.h, in which values are the formulas of core/formula.h.
#
# element(number) and value(bits) give a Proof::Formula. redraw(first) draws anew the variables of
# the nodes from `first` on.

use v5.26;
use warnings;
use experimental qw(signatures);

use List::Util qw(reduce);

use Proof::Bits qw(big two_to);
use Proof::Core qw(element value redraw);
use Proof::Formula;

my %KINDS = ( integers => 0, linear => 1, binary => 2, binary_at_zero => 3 );

sub new ( $class, $modulus, $kind = 'integers' ) {
    return Proof::Core::ring( $KINDS{$kind}, $modulus );
}

# The modulus has these exponents.
sub binary ( $class, $exponents, $at_zero = 0 ) {
    return $class->new( ( reduce { $a + $b } map { two_to($_) } @{$exponents} ),
        $at_zero ? 'binary_at_zero' : 'binary' );
}

sub modulus ($self) {
    return big( Proof::Core::modulus($self) );
}

# The sum of terms [value, weight].
sub total ( $self, @terms ) {
    my $total = $self->element(0);
    $total += $self->value( $_->[0] ) * $_->[1] for @terms;
    return $total;
}

# As text.
sub at_point ( $self, $x ) {
    return Proof::Core::at_point($x);
}

sub equal ( $self, $x, $y ) {
    return Proof::Core::is_zero( $x - $y );
}

# A precondition: the sum of the terms [new unknown, shift] is congruent to `value`. Lowest first.
sub assume ( $self, $value, @terms ) {
    return Proof::Core::assume( $value, map { @{$_} } @terms );
}

# The derivatives that are not 0, by the variables of the nodes from `first` on, as {id}{k}.
sub gradient ( $self, $first, $x ) {
    my ( @found, %gradient ) = Proof::Core::gradient( $x, $first );
    while ( my ( $id, $k, $slope ) = splice @found, 0, 3 ) {
        $gradient{$id}{$k} = $slope;
    }
    return \%gradient;
}

1;
