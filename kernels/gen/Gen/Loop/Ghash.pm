package Gen::Loop::Ghash;

# GHASH, given the addresses of a pm_ghash_key and of the sum, or POLYVAL with a pm_polyval_key.
# Only GHASH reverses the bytes of each block. A run of n blocks takes one reduction:
#
#   sum = (sum + block 1) H^n + block 2 H^(n-1) + ... + block n H

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::Field::Binary;
use Gen::IR::Layout qw(struct);

# AES-GCM-SIV computes POLYVAL's powers anew for each message, so that has fewer.
my %POWERS = ( ghash => 32, polyval => 16 );

sub layout ( $kind = 'ghash' ) {
    return struct( Gen::Field::Binary::table_fields( $POWERS{$kind} ) );
}

sub new ( $class, $field, $key, $sum, $kind = 'ghash' ) {
    my $v    = $field->vector;
    my %form = ( count => $POWERS{$kind}, reverses => $kind eq 'ghash' );
    return bless { f => $field, v => $v, r => $v->routine, key => $key, sum => $sum, %form }, $class;
}

sub _element ( $self, $block ) {
    return $self->{reverses} ? $self->{v}->reverse_bytes($block) : $block;
}

# The power for the first of so many last bytes.
sub _power_for ( $self, $size ) {
    return $self->{key}->field('powers')->plus( 16 * $self->{count} - $size );
}

sub powers ($self) {
    return $self->{f}->fill_table( $self->{key}->field('powers'), $self->{count} );
}

# The steps that hash `size` bytes of whole vectors, for a caller to run in order within one block.
sub steps ( $self, $data, $size ) {
    my ( $f, $v ) = @{$self}{qw(f v)};
    my ( @steps, $product );
    for my $at ( map { $_ * $v->size } 0 .. $size / $v->size - 1 ) {
        push @steps, sub {
            my $x = $self->_element( $v->load( $data->plus($at) ) );
            $x = $v->sum( $x, $v->load_first( $self->{sum} ) ) if !$at;
            my $power = $self->_power_for( $size - $at );
            $product = $f->multiply( $x, $f->factor( $power, $self->{count} ), $product );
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
        $self->_power_for( 16 * $self->{count} ),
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
            my $x = $v->sum( $self->_element( $v->$load( $r->at('data') ) ), $r->current($sum) );
            my $next = $f->multiply(
                $x,
                $f->factor( $r->at('power'), $self->{count}, $load ),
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
        16 * $self->{count},
        sub {
            $r->block(
                "$self->{count} blocks times their powers, with one reduction",
                sub { $_->() for $self->steps( $r->at('data'), 16 * $self->{count} ) }
            );
        }
    );
    return $r->only_if( [qw(size != 0)], sub { $self->_short_run } );
}

1;
