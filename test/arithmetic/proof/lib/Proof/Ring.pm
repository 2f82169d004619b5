package Proof::Ring;

# Values as polynomials modulo a number, evaluated at a random point.
#
# Let cut(n, k) be node n without its low k bits. Then bits `from` up to `to` of n are exactly
# cut(n, from) - 2^(to - from) cut(n, to). A cut is 0 where a bound says so, and cut(n, 0) follows
# from the operands. Every other cut, and every unknown, is a variable. A lost carry leaves a
# variable that does not cancel.

use v5.26;
use warnings;
use experimental qw(signatures);
no warnings 'recursion';

use Digest::SHA qw(sha512_hex);

use Proof::Bits  qw(big two_to ones width slice parse number node);
use Proof::Bound qw(at_most);

# linear: a product of two variables is a variable.
sub new ( $class, $modulus, %options ) {
    return bless { modulus => $modulus, cuts => [], draws => 0, %options }, $class;
}

# ---- What a subclass may change ----

sub element ( $self, $number ) { return big($number) }
sub radix   ( $self, $bits )   { return two_to($bits) }
sub reduce  ( $self, $x )      { return $x % $self->{modulus} }
sub inverse ( $self, $x )      { return $x->bmodinv( $self->{modulus} ) }

# How a cut follows from values: (sum => values), (product => two values), or not at all.
sub definition ( $self, $node, $k ) {
    my ( $kind, @operands ) = ( $node->{kind}, @{ $node->{operands} } );
    return                                 if $kind ne 'sum' && $kind ne 'product';
    return _fits( $node, $k ) ? 'sum' : () if $k;
    return if $kind eq 'product' && $self->{linear} && !grep { defined number($_) } @operands;
    return $kind, @operands;
}

# The costly bound is tried only where nothing takes the bits from k on.
sub _fits ( $node, $k ) {
    return 0 if $node->{starts}{$k};
    local $node->{used} = $node->{used};
    return $node->{fits}{$k} //= at_most( ones($k), [ $node->{bits}, 1 ] );
}

# ---- Evaluation ----

sub random ($self) {
    return $self->reduce( $self->element( '0x' . sha512_hex( $self->{draws}++ ) ) );
}

sub cut ( $self, $id, $k ) {
    return $self->{cuts}[$id]{$k} //= do {
        my ( $kind, @operands ) = $self->definition( node($id), $k );
        my @values = map { $self->value($_) } @operands;
        my $result = !$kind ? $self->random : pop @values // $self->element(0);
        $result = $kind eq 'sum' ? $result + $_ : $self->reduce( $result * $_ ) for @values;
        $result;
    };
}

# Not reduced.
sub value ( $self, $x ) {
    my $parsed = parse($x);
    return $parsed->{value} if ( $parsed->{ring} // 0 ) == ( $self->{version} //= \my $unique );
    my $total = $self->element( $parsed->{constant} );
    for ( @{ $parsed->{runs} } ) {
        my ( $id, $from, $to, $at ) = @{$_};
        my $run = $self->cut( $id, $from );
        $run = $run - $self->radix( $to - $from ) * $self->cut( $id, $to )
            if 4 * $to < length node($id)->{bits};
        $total = $total + ( $at ? $run * $self->radix($at) : $run );
    }
    @{$parsed}{qw(ring value)} = ( $self->{version}, $total );
    return $total;
}

# The sum of terms [value, weight].
sub total ( $self, @terms ) {
    my $total = $self->element(0);
    $total = $total + $self->value( $_->[0] ) * $_->[1] for @terms;
    return $self->reduce($total);
}

sub equal ( $self, $x, $y ) {
    return !$self->reduce( $x - $y );
}

# A precondition: a new unknown is congruent to `value`.
sub assume ( $self, $x, $value ) {
    my ( $run, @others ) = @{ parse($x)->{runs} };
    my $node = node( $run->[0] );
    die "only a whole new unknown can be assumed\n"
        if $x ne slice( $node->{bits}, 0, width($x) )
        || length $x < length $node->{bits}
        || $node->{kind} ne 'unknown'
        || $self->{cuts}[ $run->[0] ];
    $self->{cuts}[ $run->[0] ]{0} = $self->reduce($value);
    return $x;
}

# Draws anew the variables of the nodes from `first` on.
sub redraw ( $self, $first ) {
    splice @{ $self->{cuts} }, $first if $first < @{ $self->{cuts} };
    delete $self->{version};
    return;
}

# The derivatives of a sum of terms by the variables of the nodes from `first` on, as {id}{k}.
sub gradient ( $self, $first, @terms ) {
    my ( @slopes, %gradient );
    my $spread = sub ( $x, $slope ) {
        for ( @{ parse($x)->{runs} } ) {
            my ( $id, $from, $to, $at ) = @{$_};
            my $part = $slope * $self->radix($at);
            $slopes[$id]{$from} = $part + ( $slopes[$id]{$from} // $self->element(0) );
            next if 4 * $to >= length node($id)->{bits};
            $slopes[$id]{$to} =
                ( $slopes[$id]{$to} // $self->element(0) ) - $part * $self->radix( $to - $from );
        }
    };
    $spread->( @{$_} ) for @terms;
    for my $id ( reverse $first .. $#slopes ) {
        for my $k ( sort keys %{ $slopes[$id] // next } ) {
            my $slope = $self->reduce( $slopes[$id]{$k} ) or next;
            my ( $kind, @operands ) = $self->definition( node($id), $k );
            $gradient{$id}{$k} = $slope if !$kind;
            $spread->(
                $operands[$_],
                $kind eq 'sum' ? $slope : $slope * $self->value( $operands[ 1 - $_ ] )
            ) for keys @operands;
        }
    }
    return \%gradient;
}

# Whether a sum of terms is 0 at every point, coefficient by coefficient. For a linear ring.
sub vanishes ( $self, @terms ) {
    return !%{ $self->gradient( 0, @terms ) } && !$self->total(@terms);
}

1;
