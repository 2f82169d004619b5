package Gen::Loop::Ghash;

# GHASH on a pm_ghash_core at `core`. A run of n blocks takes one reduction:
#
#   sum = (sum + block 1) H^n + block 2 H^(n-1) + ... + block n H

use v5.26;
use warnings;
use experimental qw(signatures);

my $POWERS = 32;

# Offsets in pm_ghash_core.
sub layout () {
    return ( powers => 0, halves => 16 * $POWERS, sum => 32 * $POWERS );
}
my %AT = layout();

sub new ( $class, $field ) {
    return bless { f => $field, v => $field->vector, r => $field->vector->routine }, $class;
}

sub powers ($self) {
    return $self->{f}->fill_table( $self->{r}->at( 'core', $AT{powers} ), $POWERS );
}

sub _sum ($self) {
    return $self->{r}->at( 'core', $AT{sum} );
}

# The steps that hash `size` bytes of whole vectors, for a caller to run in order within one block.
sub steps ( $self, $data, $size ) {
    my ( $f, $v, $r ) = @{$self}{qw(f v r)};
    my ( @steps, $product );
    for my $at ( map { $_ * $v->size } 0 .. $size / $v->size - 1 ) {
        push @steps, sub {
            my $x = $v->reverse_bytes( $v->load( $data->plus($at) ) );
            $x = $v->sum( $x, $v->load_first( $self->_sum ) ) if !$at;
            my $power = $r->at( 'core', $AT{halves} - $size + $at );
            $product = $f->multiply( $x, $f->factor( $power, $POWERS ), $product );
        };
    }
    return @steps, sub { $v->store_first( $self->_sum, $v->total( $f->reduce($product) ) ) };
}

# Hashes what is left, fewer blocks than there are powers: whole vectors, and then single blocks.
sub _short_run ($self) {
    my ( $f, $v, $r ) = @{$self}{qw(f v r)};
    my ( $sum, @product );
    $r->counter( 'power', $r->at( 'core', $AT{halves} ) );
    $r->control( 'sub', 'power', 'size' );
    $r->block(
        sub {
            $sum     = $r->variable( $v->load_first( $self->_sum ) );
            @product = map { $r->variable( $v->zero ) } 1 .. 3;
        }
    );
    for my $way ( [ $v->size, 'load' ], $v->count > 1 ? [ 16, 'load_first' ] : () ) {
        my ( $bytes, $load ) = @{$way};
        my $step = sub {
            my $x = $v->sum( $v->reverse_bytes( $v->$load( $r->at('data') ) ), $r->current($sum) );
            my $next = $f->multiply(
                $x,
                $f->factor( $r->at('power'), $POWERS, $load ),
                [ map { $r->current($_) } @product ]
            );
            $r->assign( $product[$_], $next->[$_] ) for 0 .. 2;
            $r->assign( $sum,         $v->zero );
        };
        $r->for_each_run( $bytes, sub { $r->block($step); $r->control( 'add', 'power', $bytes ) } );
    }
    $r->block(
        sub {
            $r->take($sum);
            $v->store_first( $self->_sum,
                $v->total( $f->reduce( [ map { $r->take($_) } @product ] ) ) );
        }
    );
    return $r->release('power');
}

sub absorb ($self) {
    my $r = $self->{r};
    $r->for_each_run(
        16 * $POWERS,
        sub {
            $r->block( sub { $_->() for $self->steps( $r->at('data'), 16 * $POWERS ) } );
        }
    );
    return $r->only_if( [qw(size != 0)], sub { $self->_short_run } );
}

1;
