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
    return bless { f => $field, v => $v, r => $v->routine, key => $key, sum => $sum, %form },
        $class;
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

# ---- A short run: one reduction for at most as many blocks as there are powers ----

# The run has as many bytes as the public `size`. It may also have:
#   lead   the address of a block that is added to the sum as if hashed alone, and is then cleared
#   last   a function that gives one more element, which comes after those bytes
#   digest true if `digest` will give that element instead
sub start_run ( $self, $size, %also ) {
    my ( $f, $v, $r, $lead ) = ( @{$self}{qw(f v r)}, $also{lead} );
    $r->counter( 'power', $self->_power_for( $also{last} || $also{digest} ? 16 : 0 ) );
    $r->control( 'sub', 'power', $size );
    $r->points_like(
        'power',
        $self->_power_for( 16 * $self->{count} ),
        'no more blocks are left than there are powers'
    );
    my $body = sub {
        my $key = $f->factor( $self->_power_for(16), $self->{count}, 'load_first' );
        my $sum = $v->load_first( $self->{sum} );
        if ($lead) {
            $sum =
                $f->reduce( $f->multiply( $self->_element( $v->load_first($lead) ), $key ), $sum );
            $v->store_first( $lead, $v->zero );
        }
        my @product =
            $also{last} ? @{ $f->multiply( $also{last}->(), $key ) } : map { $v->zero } 1 .. 3;
        $self->{owed}    = $r->variable($sum);
        $self->{product} = [ map { $r->variable($_) } @product ];
    };
    return $r->block( 'Loads the sum, and starts the product', $body );
}

# Within a block: takes in the elements that are `at` bytes past `power`. The first take the sum.
sub _add_to_run ( $self, $x, $at, $load ) {
    my ( $f, $v, $r, $owed, $product ) = @{$self}{qw(f v r owed product)};
    my $next = $f->multiply(
        $at ? $x : $v->sum( $x, $r->current($owed) ),
        $f->factor( $r->at( 'power', $at ), $self->{count}, $load ),
        [ map { $r->current($_) } @{$product} ]
    );
    $r->assign( $product->[$_], $next->[$_] ) for 0 .. 2;
    $r->assign( $owed,          $v->zero ) if !$at;
    return;
}

# The same for a vector of blocks. The caller moves `power` on.
sub add_to_run ( $self, $blocks, $at ) {
    return $self->_add_to_run( $self->_element($blocks), $at, 'load' );
}

# Takes what `data` and `size` have of whole vectors, or with 'load_first' of single blocks.
sub extend_run ( $self, $load ) {
    my ( $v, $r ) = @{$self}{qw(v r)};
    my $bytes = $load eq 'load' ? $v->size : 16;
    my $step =
        sub { $self->_add_to_run( $self->_element( $v->$load( $r->at('data') ) ), 0, $load ) };
    return $r->for_each_run(
        $bytes,
        sub {
            $r->block( "product += the next $bytes bytes times their powers", $step );
            $r->control( 'add', 'power', $bytes );
        }
    );
}

sub _reduced_run ($self) {
    my ( $f, $v, $r ) = @{$self}{qw(f v r)};
    return $v->total(
        $f->reduce( [ map { $r->take($_) } @{ $self->{product} } ], $r->take( $self->{owed} ) ) );
}

# Stores the new sum, or what `change` makes of the digest.
sub end_run ( $self, $change = undef ) {
    my $body = sub {
        my $sum = $self->_reduced_run;
        $self->{v}
            ->store_first( $self->{sum}, $change ? $change->( $self->_element($sum) ) : $sum );
    };
    $self->{r}->block( 'sum = the product, reduced', $body );
    return $self->{r}->release('power');
}

# Within a block, in place of that: takes in one last element, and returns the digest.
sub digest ( $self, $element ) {
    $self->_add_to_run( $element, 0, 'load_first' );
    return $self->_element( $self->_reduced_run );
}

# The fewer blocks than a vector's that `size` has left, in one part. It ends as the bytes after them.
sub _extend_run_by_part ($self) {
    my ( $v, $r ) = @{$self}{qw(v r)};
    my $step = sub {
        $self->_add_to_run( $self->_element( $v->load_part( $r->at('data') ) ), 0, 'load_part' );
    };
    my $body = sub {
        $r->control( 'and', $r->counter( 'part', 'size' ), -16 );
        $r->limit_parts('part');
        $r->block( 'product += the last blocks times their powers', $step );
        $r->advance('part');
        $r->release('part');
    };
    return $r->only_if( [qw(size >= 16)], $body );
}

sub _short_run ( $self, $size ) {
    my $v = $self->{v};
    $self->start_run($size);
    $self->extend_run('load');
    if    ( $v->has_parts ) { $self->_extend_run_by_part }
    elsif ( $v->count > 1 ) { $self->extend_run('load_first') }
    return $self->end_run;
}

sub _long_runs ($self) {
    my ( $v, $r, $size ) = ( @{$self}{qw(v r)}, 16 * $self->{count} );
    my $body = sub { $_->() for $self->steps( $r->at('data'), $size, $v->sums_three ) };
    return $r->for_each_run( $size,
        sub { $r->block( "$self->{count} blocks times their powers, with one reduction", $body ) }
    );
}

sub absorb ($self) {
    $self->{r}->describe('For each block: sum = (sum + block) H.');
    $self->_long_runs;
    return $self->{r}->only_if( [qw(size != 0)], sub { $self->_short_run('size') } );
}

# The same for any `size`. A short block is left at `data`.
sub absorb_whole_blocks ($self) {
    my $r = $self->{r};
    $self->_long_runs;
    $r->control( 'and', $r->counter( 'whole', 'size' ), -16 );
    $r->only_if( [qw(whole != 0)], sub { $self->_short_run('whole') } );
    return $r->release('whole');
}

# Within a block: POLYVAL's form of the sum after one or two more elements, in the first block.
sub sum_after ( $self, $first, @others ) {
    my $v = $self->{v}->first_block;
    my ( $f, $product ) = Gen::Field::Binary->new($v);
    my $power =
        sub ($n) { $f->factor( $self->_power_for( 16 * $n ), $self->{count}, 'load_first' ) };
    $product = $f->multiply( $_, $power->(1) ) for @others;
    $first   = $v->sum( $first, $v->load_first( $self->{sum} ) );
    return $f->reduce( $f->multiply( $first, $power->( 1 + @others ), $product ) );
}

1;
