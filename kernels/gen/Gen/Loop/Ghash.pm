package Gen::Loop::Ghash;

# GHASH, given the addresses of a pm_ghash_key and of the sum. A run of n blocks takes one reduction:
#
#   sum = (sum + block 1) H^n + block 2 H^(n-1) + ... + block n H

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::Field::Binary;
use Gen::IR::Layout qw(struct);

my $POWERS = 32;

sub layout () {
    return struct( Gen::Field::Binary::table_fields($POWERS) );
}

sub new ( $class, $field, $key, $sum ) {
    my $v = $field->vector;
    return bless { f => $field, v => $v, r => $v->routine, key => $key, sum => $sum }, $class;
}

# The power for the first of so many last bytes.
sub _power_for ( $self, $size ) {
    return $self->{key}->field('powers')->plus( 16 * $POWERS - $size );
}

sub powers ($self) {
    return $self->{f}->fill_table( $self->{key}->field('powers'), $POWERS );
}

# The steps that hash `size` bytes of whole vectors, for a caller to run in order within one block.
sub steps ( $self, $data, $size ) {
    my ( $f, $v ) = @{$self}{qw(f v)};
    my ( @steps, $product );
    for my $at ( map { $_ * $v->size } 0 .. $size / $v->size - 1 ) {
        push @steps, sub {
            my $x = $v->reverse_bytes( $v->load( $data->plus($at) ) );
            $x = $v->sum( $x, $v->load_first( $self->{sum} ) ) if !$at;
            my $power = $self->_power_for( $size - $at );
            $product = $f->multiply( $x, $f->factor( $power, $POWERS ), $product );
        };
    }
    return @steps, sub { $v->store_first( $self->{sum}, $v->total( $f->reduce($product) ) ) };
}

# Hashes what is left, fewer blocks than there are powers: whole vectors, and then single blocks.
sub _short_run ($self) {
    my ( $f, $v, $r ) = @{$self}{qw(f v r)};
    my ( $sum, @product );
    $r->counter( 'power', $self->_power_for(0) );
    $r->control( 'sub', 'power', 'size' );
    $r->points_like(
        'power',
        $self->_power_for( 16 * $POWERS ),
        'fewer blocks are left than there are powers'
    );
    $r->block(
        'Loads the sum',
        sub {
            $sum     = $r->variable( $v->load_first( $self->{sum} ) );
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
        $r->for_each_run(
            $bytes,
            sub {
                $r->block( "product += the next $bytes bytes times their powers", $step );
                $r->control( 'add', 'power', $bytes );
            }
        );
    }
    $r->block(
        'sum = the product, reduced',
        sub {
            $r->take($sum);
            $v->store_first( $self->{sum},
                $v->total( $f->reduce( [ map { $r->take($_) } @product ] ) ) );
        }
    );
    return $r->release('power');
}

sub absorb ($self) {
    my $r = $self->{r};
    $r->describe('For each block: sum = (sum + block) H.');
    $r->for_each_run(
        16 * $POWERS,
        sub {
            $r->block(
                "$POWERS blocks times their powers, with one reduction",
                sub { $_->() for $self->steps( $r->at('data'), 16 * $POWERS ) }
            );
        }
    );
    return $r->only_if( [qw(size != 0)], sub { $self->_short_run } );
}

1;
