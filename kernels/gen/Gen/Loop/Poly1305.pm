package Gen::Loop::Poly1305;

# Poly1305 of a whole message, from the 32 bytes at `key` to the tag. On the way it fills the
# pm_poly1305_message at `message`, so that C can go on if more data follows after all.

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::Field::Choose    qw(scalar_field);
use Gen::IR::Layout       qw(bytes struct);
use Gen::Loop::ShortBlock qw(short_block);

my $BLOCK = 16;

sub arguments () {
    return 'const uint8_t *key', 'void *message', 'const uint8_t *data', 'size_t size';
}

sub layout ($prime) {
    return struct( h => $prime->element_layout, map { $_ => bytes($BLOCK) } qw(stream tail tag) );
}

sub new ( $class, $r, $prime ) {
    $r->declare( 'message', layout($prime) );
    $r->describe('h = the hash of the whole blocks; tail = a short one, marked; and the tag.');
    return bless { r => $r, f => scalar_field( $r, $prime->clamped ) }, $class;
}

sub _clamp ($self) {
    return $self->{f}->clamp( $self->{r}->at('key') );
}

# Within a block: r, and r^2 without its reduction.
sub key_and_square ($self) {
    my @key = $self->_clamp;
    my $r   = $self->{r}->words->number( [ @key[ 0, 1 ] ] );
    return $r, $self->{f}->times_clamped( $r, \@key, undef, 1 );
}

sub _add_short_block ( $self, $h ) {
    my ( $r, $f, $read ) = ( @{$self}{qw(r f)}, short_block( $self->{r}, 1 ) );
    $r->release(qw(data size));
    my $body = sub {
        my $block = $read->();
        $r->words->store_bytes( $r->field( 'message', 'tail' ), $block, $BLOCK );
        my $sum = $f->add( $f->current($h), $block );
        $f->assign( $h, $f->times_clamped( $sum, [ $self->_clamp ], undef, 1 ) );
    };
    return $r->block( 'h = (h + the short block) r', $body );
}

# `total` gives the whole blocks' hash, within a block. Less than one more is left at `data`.
sub finish ( $self, $about, $total ) {
    my ( $r, $f, $h ) = @{$self}{qw(r f)};
    my $keep = sub {
        $h = $f->hold( $total->() );
        $f->store( $r->field( 'message', 'h' ), $f->current($h) );
    };
    my $write_tag = sub {
        $f->store_tag( $r->field( 'message', 'tag' ), $f->take($h), $r->at( 'key', $BLOCK ) );
    };
    $r->block( $about, $keep );
    $r->only_if( [qw(size != 0)], sub { $self->_add_short_block($h) } );
    return $r->block( 'tag = digest of h, plus the pad', $write_tag );
}

# One block at a time. x is the sum that waits for its product, as in Gen::Loop::Scalar.
sub in_words ($self) {
    my ( $r, $f, $x, @key ) = @{$self}{qw(r f)};
    my $block     = sub { $f->block( $r->at('data'), 1 ) };
    my $times_key = sub ( $read, $addend = undef ) {
        $f->times_clamped( $f->$read($x), [ map { $r->$read($_) } @key ], $addend, 1 );
    };
    my $start = sub {
        @key = map { $r->variable($_) } $self->_clamp;
        $x   = $f->hold_sum( $f->zero );
    };
    my $step = sub { $f->assign( $x, $times_key->( 'current', $block->() ) ) };
    $r->block( 'Clamps r; x = 0', $start );
    $r->only_if(
        [ 'size', '>=', $BLOCK ],
        sub {
            $r->block( 'x = block', sub { $f->assign( $x, $block->() ) } );
            $r->advance($BLOCK);
            $r->for_each_run( $BLOCK, sub { $r->block( 'x = x r + block', $step ) } );
        }
    );
    return $self->finish( 'h = x r', sub { $times_key->('take') } );
}

1;
