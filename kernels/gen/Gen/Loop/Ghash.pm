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
# Only the first vector waits for the sum, so going `backwards` shortens the path from run to run.
sub steps ( $self, $data, $size, $backwards = 0 ) {
    my ( $f, $v ) = @{$self}{qw(f v)};
    my $term = sub ($at) {
        my $x = $self->_element( $v->load( $data->plus($at) ) );
        $x = $v->sum( $x, $v->load_first( $self->{sum} ) ) if !$at;
        return [ $x, $f->factor( $self->_power_for( $size - $at ), $self->{count} ) ];
    };
    my $stride = $v->size * ( $v->sums_three ? 2 : 1 );
    my ( @steps, $product );
    for my $at ( map { $_ * $stride } 0 .. $size / $stride - 1 ) {
        push @steps, sub {
            $product =
                  $v->sums_three
                ? $f->multiply_two( $term->($at), $term->( $at + $v->size ), $product )
                : $f->multiply( @{ $term->($at) }, $product );
        };
    }
    return $backwards ? reverse(@steps) : @steps,
        sub { $v->store_first( $self->{sum}, $v->total( $f->reduce($product) ) ) };
}

# ---- A short run: one reduction for fewer blocks than there are powers, in any number of parts ----

# The run has as many bytes as the public `sizes` together, and at least a block. The block at
# `lead`, if that is given, comes before them and before the sum, and is then cleared.
sub start_run ( $self, $lead, @sizes ) {
    my ( $f, $v, $r ) = @{$self}{qw(f v r)};
    $self->{skip} = $lead ? 16 : 0;
    $r->counter( 'power', $self->_power_for( $self->{skip} ) );
    $r->control( 'sub', 'power', $_ ) for @sizes;
    $r->points_like(
        'power',
        $self->_power_for( 16 * $self->{count} ),
        'no more blocks are left than there are powers'
    );
    my $lead_product = sub {
        my $x = $self->_element( $v->load_first($lead) );
        @{ $f->multiply( $x, $f->factor( $r->at('power'), $self->{count}, 'load_first' ) ) };
    };
    return $r->block(
        'Loads the sum, and starts the product',
        sub {
            $self->{owed} = $r->variable( $v->load_first( $self->{sum} ) );
            $self->{product} =
                [ map { $r->variable($_) } $lead ? $lead_product->() : map { $v->zero } 1 .. 3 ];
            $v->store_first( $lead, $v->zero ) if $lead;
        }
    );
}

# Takes what `data` and `size` have of whole vectors, or with 'load_first' of single blocks.
sub extend_run ( $self, $load ) {
    my ( $f, $v, $r, $owed, $product ) = @{$self}{qw(f v r owed product)};
    my $bytes = $load eq 'load' ? $v->size : 16;
    my $step  = sub {
        my $x    = $v->sum( $self->_element( $v->$load( $r->at('data') ) ), $r->current($owed) );
        my $next = $f->multiply(
            $x,
            $f->factor( $r->at( 'power', $self->{skip} ), $self->{count}, $load ),
            [ map { $r->current($_) } @{$product} ]
        );
        $r->assign( $product->[$_], $next->[$_] ) for 0 .. 2;
        $r->assign( $owed,          $v->zero );
    };
    return $r->for_each_run(
        $bytes,
        sub {
            $r->block( "product += the next $bytes bytes times their powers", $step );
            $r->control( 'add', 'power', $bytes );
        }
    );
}

# Stores the new sum, or what `change` makes of it.
sub end_run ( $self, $change = undef ) {
    my ( $f, $v, $r ) = @{$self}{qw(f v r)};
    $r->block(
        'sum = the product, reduced',
        sub {
            $r->take( $self->{owed} );
            my $sum = $v->total( $f->reduce( [ map { $r->take($_) } @{ $self->{product} } ] ) );
            $v->store_first( $self->{sum}, $change ? $change->($sum) : $sum );
        }
    );
    return $r->release('power');
}

sub _short_run ($self) {
    $self->start_run( undef, 'size' );
    $self->extend_run($_) for 'load', $self->{v}->count > 1 ? 'load_first' : ();
    return $self->end_run;
}

sub absorb ($self) {
    my ( $v, $r ) = @{$self}{qw(v r)};
    $r->describe('For each block: sum = (sum + block) H.');
    $r->for_each_run(
        16 * $self->{count},
        sub {
            $r->block(
                "$self->{count} blocks times their powers, with one reduction",
                sub { $_->() for $self->steps( $r->at('data'), 16 * $self->{count}, $v->sums_three ) }
            );
        }
    );
    return $r->only_if( [qw(size != 0)], sub { $self->_short_run } );
}

1;
