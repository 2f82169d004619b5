package Gen::Loop::Clhash128;

# CLHASH-128 under a pm_clhash128_key at `key`, on a pm_clhash128_sums at `sums`; docs/algorithms.md
# defines it. All that follows NH is linear, so the blocks of a vector go their own ways until the
# digest. The public `used` counts the bytes of the chunk.

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::Field::Binary;
use Gen::IR::Layout qw(bytes struct);
use Gen::Loop::Aes;

my ( $RUN, $CHUNK, $POWERS ) = ( 128, 4096, 4 );

# The inner loop takes so many runs, which share their shifts.
my $GROUP = 8;

my %LAYOUTS = (
    key => struct(
        run_keys   => bytes($CHUNK),
        parity_key => bytes($RUN),
        Gen::Field::Binary::table_fields($POWERS)
    ),
    sums => struct( parity => bytes($RUN), map { $_ => bytes(64) } qw(a b sum) ),
);

$LAYOUTS{message} = struct(
    sums   => $LAYOUTS{sums},
    stream => bytes(16),
    tail   => bytes($RUN),
    block  => bytes(16)
);

# Of a pm_aes_key, which ends with its count of rounds.
my $AES_KEY_SIZE = Gen::Loop::Aes::layout()->size + 8;

sub c_assertions () {
    return qq{_Static_assert(sizeof(pm_aes_key) == $AES_KEY_SIZE, "the kernels expect another");},
        map { $LAYOUTS{$_}->c_assertions("pm_clhash128_$_") } sort keys %LAYOUTS;
}

sub new ( $class, $r ) {
    $r->declare( $_, $LAYOUTS{$_} ) for keys %LAYOUTS;
    return bless { f => Gen::Field::Binary->new( $r->blocks ), v => $r->blocks, r => $r }, $class;
}

sub _at ( $self, $name ) {
    return $self->{r}->field( $name =~ /key|powers/ ? 'key' : 'sums', $name );
}

sub powers ($self) {
    return $self->{f}->fill_table( $self->_at('powers'), $POWERS );
}

sub _power ( $self, $exponent ) {
    return $self->{f}
        ->factor( $self->_at('powers')->plus( 16 * ( $POWERS - $exponent ) ), $POWERS, 'load_all' );
}

sub _places ( $self, $run ) {
    return map { $run->plus( $_ * $self->{v}->size ) } 0 .. $RUN / $self->{v}->size - 1;
}

sub _load_run ( $self, $run ) {
    return map { $self->{v}->load($_) } $self->_places($run);
}

# NH of a run's vectors. `visit` sees each by its index, when it is used.
sub _nh ( $self, $run, $key, $visit = sub ($i) { } ) {
    my $v   = $self->{v};
    my @key = $self->_load_run($key);
    my $sum;
    for my $i ( 0 .. @key / 2 - 1 ) {
        my ( $x, $y ) = map { $v->sum( $run->[$_], $key[$_] ) } $i, $i + @key / 2;
        $visit->($_) for $i, $i + @key / 2;
        $sum = $v->sum( ( map { $v->product( $x, $_, $y, $_ ) } qw(low high) ), $sum );
    }
    return $sum;
}

# ---- A chunk's variables: a, b and the parity ----

sub _homes ($self) {
    return $self->_at('a'), $self->_at('b'), $self->_places( $self->_at('parity') );
}

sub _start ($self) {
    my ( $v, $r, @variables ) = @{$self}{qw(v r)};
    $r->block(
        'a, b and the parity start at zero',
        sub {
            @variables = map { $r->variable( $v->zero ) } $self->_homes;
        }
    );
    @{$self}{qw(a b parity all)} =
        ( @variables[ 0, 1 ], [ @variables[ 2 .. $#variables ] ], \@variables );
    return;
}

sub _resume ($self) {
    my ( $v, $r ) = @{$self}{qw(v r)};
    my $load = sub (@) {
        map { $v->load($_) } $self->_homes;
    };
    $self->_start;
    return $r->only_if( [qw(used != 0)],
        sub { $r->update( 'Within a chunk they are loaded', $self->{all}, $load ) } );
}

sub _add_to ( $self, $variable, @terms ) {
    return $self->{r}
        ->assign( $variable, $self->{v}->sum( @terms, $self->{r}->current($variable) ) );
}

# Adds run `index` from `used` on to a and the parity.
sub _add_run ( $self, $index, @run ) {
    my $key = $self->_at('run_keys')->plus( $index * $RUN )->indexed('used');
    $self->{r}->assume('`used` leaves room for the runs in the chunk');
    my $nh =
        $self->_nh( \@run, $key, sub ($i) { $self->_add_to( $self->{parity}[$i], $run[$i] ) } );
    return $self->_add_to( $self->{a}, $nh );
}

# Adds to b each term times x to the power of its index, modulo x^128.
sub _add_shifted ( $self, @terms ) {
    my $v        = $self->{v};
    my @shifts   = grep { $terms[$_] } 1 .. $#terms;
    my $crossing = $v->sum( map { $v->words_down( $terms[$_], 64 - $_ ) } @shifts );
    return $self->_add_to(
        $self->{b}, $terms[0],
        ( map { $v->words_up( $terms[$_], $_ ) } @shifts ),
        $crossing && $v->bytes_up( $crossing, 8 )
    );
}

sub _trailing_zeros ($number) {
    return $number % 2 ? 0 : 1 + _trailing_zeros( $number / 2 );
}

# Adds a x^z to b, for the run that ends at `used`. z is from `least` to `most`.
sub _end_run ( $self, $least, $most = _trailing_zeros( $CHUNK / $RUN ) ) {
    my $r   = $self->{r};
    my $add = sub ($z) {
        $r->block( "b += a x^$z",
            sub { $self->_add_shifted( (undef) x $z, $r->current( $self->{a} ) ) } );
    };
    return $r->section(
        sub ($leave) {
            for my $z ( $least .. $most - 1 ) {
                $r->only_if( [ 'used', 'any', $RUN << $z ], sub { $add->($z); $leave->() } );
            }
            $add->($most);
        }
    );
}

# Takes `count` runs from `data`, where `used` is a multiple of as many.
sub _add_runs ( $self, $count, @most ) {
    my ( $v, $r ) = @{$self}{qw(v r)};
    $r->block(
        "Adds NH of the next runs ($count) to a, and the runs to the parity",
        sub {
            my @terms;
            for my $j ( 1 .. $count ) {
                $self->_add_run( $j - 1, $self->_load_run( $r->at( 'data', ( $j - 1 ) * $RUN ) ) );
                my $z = _trailing_zeros($j);
                $terms[$z] = $v->sum( $terms[$z], $r->current( $self->{a} ) ) if $j < $count;
            }
            $self->_add_shifted(@terms) if @terms;
        }
    );
    $r->advance( $count * $RUN );
    $r->control( 'add', 'used', $count * $RUN );
    return $self->_end_run( _trailing_zeros($count), @most );
}

# (sum + a) key^(n + 1) + b key^n, not reduced, with the parity's NH in b.
sub _chunk_product ( $self, $n ) {
    my ( $f, $v, $r ) = @{$self}{qw(f v r)};
    my $nh =
        $self->_nh( [ map { $r->current($_) } @{ $self->{parity} } ], $self->_at('parity_key') );
    my $first = $v->sum( $r->current( $self->{a} ), $v->load( $self->_at('sum') ) );
    return $f->multiply( $v->sum( $nh, $r->current( $self->{b} ) ),
        $self->_power($n), $f->multiply( $first, $self->_power( $n + 1 ) ) );
}

# Takes runs from `data` for as long as `size` meets the condition, and stores the variables.
# `most` limits z after a single run.
sub _add_whole_runs ( $self, $condition, @most ) {
    my ( $f, $v, $r ) = @{$self}{qw(f v r)};
    my $end_chunk = sub {
        $v->store( $self->_at('sum'), $f->reduce( $self->_chunk_product(1) ) );
        $r->assign( $_, $v->zero ) for @{ $self->{all} };
    };
    my $trip = sub {
        $r->only_if(
            [ [ 'size', '>=', $GROUP * $RUN ], [ 'used', 'none', $GROUP * $RUN - 1 ] ],
            sub { $self->_add_runs($GROUP) },
            sub { $self->_add_runs( 1, @most ) }
        );
        $r->control( 'and', 'used', $CHUNK - 1 );
        $r->only_if( [qw(used == 0)],
            sub { $r->block( 'sum = (sum + a) key^2 + (b + NH(parity)) key', $end_chunk ) } );
    };
    $r->repeat_while( $condition, $trip );

    my @homes = $self->_homes;
    return $r->block( 'Stores a, b and the parity',
        sub { $v->store( $homes[$_], $r->current( $self->{all}[$_] ) ) for keys @homes } );
}

sub absorb ($self) {
    $self->{r}->describe('Adds whole runs to a, b and the parity, and each full chunk to the sum.');
    $self->_resume;
    return $self->_add_whole_runs( [qw(size != 0)] );
}

# ---- The end of a message ----

# `read` gives the run's vectors, with their zeros.
sub _add_short_run ( $self, $read ) {
    $self->{r}->block( 'Adds the short run', sub { $self->_add_run( 0, $read->() ) } );
    $self->{r}->control( 'add', 'used', $RUN );
    return $self->_end_run(0);
}

sub _add_stored_run ( $self, $tail ) {
    my $v = $self->{v};
    return $self->_add_short_run(
        sub {
            map { $v->load_singly($_) } $self->_places($tail);
        }
    );
}

# The `size` bytes at `data` come in two vectors, of which one is a part. They go to `tail` too.
sub _add_masked_run ( $self, $tail ) {
    my ( $v, $r, @run ) = @{$self}{qw(v r)};
    $r->limit_parts('size');
    $r->block(
        'The short run, or its first half',
        sub {
            @run = map { $r->variable($_) } $v->load_part( $r->at('data') ), $v->zero;
        }
    );
    my $second_half = sub {
        $r->control( 'sub', 'size', $v->size );
        $r->limit_parts('size');
        $r->block( 'Its second half',
            sub { $r->assign( $run[1], $v->load_part( $r->at( 'data', $v->size ) ) ) } );
    };
    $r->only_if( [ 'size', '>', $v->size ], $second_half );
    my $keep = sub {
        my ( $vectors, @places ) = ( [ map { $r->take($_) } @run ], $self->_places($tail) );
        $v->store( $places[$_], $vectors->[$_] ) for keys @places;
        return @{$vectors};
    };
    return $self->_add_short_run($keep);
}

# The last block of POLYVAL is L, for the count of bytes that `length` gives as a vector.
sub _write_digest ( $self, $length, $write ) {
    my ( $f, $v, $r ) = @{$self}{qw(f v r)};
    my $digest = sub ( $product, $addend ) {
        my $final = $v->sum( $v->words_up( $length->(), 3 ), $addend );
        $write->( $v->total( $f->reduce( $f->multiply( $final, $self->_power(1), $product ) ) ) );
    };
    return $r->only_if(
        [qw(used != 0)],
        sub {
            $r->block( 'The tag, with the last chunk',
                sub { $digest->( $self->_chunk_product(2), undef ) } );
        },
        sub {
            $r->block( 'The tag, after whole chunks',
                sub { $digest->( undef, $v->load( $self->_at('sum') ) ) } );
        }
    );
}

sub finish ($self) {
    my ( $v, $r ) = @{$self}{qw(v r)};
    $r->describe('tag = the digest XOR the pad, after any short run.');
    $r->control( 'and', $r->counter( 'used', 'length' ), $CHUNK - $RUN );
    $self->_resume;
    $r->only_if( [ 'length', 'any', $RUN - 1 ], sub { $self->_add_stored_run( $r->at('tail') ) } );
    return $self->_write_digest(
        sub { $v->public_word('length') },
        sub ($digest) {
            $v->store_first( $r->at('tag'), $v->sum( $digest, $v->load_first( $r->at('pad') ) ) );
        }
    );
}

# The pad does not wait for the hash, so the core overlaps it with the hash's end.
sub whole ($self) {
    my ( $v, $r, $pad ) = @{$self}{qw(v r)};
    $r->describe( 'The sums take the whole runs, and the tail any short one; '
            . 'block = AES(the digest XOR AES(block)).' );
    $r->alias( 'sums', $r->field( 'message', 'sums' ) );
    my ( $stream, $tail, $block ) = map { $r->field( 'message', $_ ) } qw(stream tail block);
    my $aes = sub ( $index, $x ) {
        my $cipher =
            Gen::Loop::Aes->new( $v->first_block, $r->at( 'aes', $AES_KEY_SIZE * $index ) );
        ($x) = $cipher->round( $_, $x ) for 0 .. 13;
        return ( $cipher->finish( 14, $x ) )[0];
    };
    my $has_run = [ 'size', '>=', $RUN ];
    $r->counter( 'used', 0 );
    $r->block( 'The sum starts at zero', sub { $v->store( $self->_at('sum'), $v->zero ) } );
    $self->_start;

    # From the start of a message, a single run never ends a group.
    $r->only_if( $has_run,
        sub { $self->_add_whole_runs( $has_run, _trailing_zeros($GROUP) - 1 ) } );
    $r->block( 'The pad', sub { $pad = $r->variable( $aes->( 0, $v->load_first($block) ) ) } );
    $r->only_if( [qw(size != 0)],
        sub { $v->has_parts ? $self->_add_masked_run($tail) : $self->_add_stored_run($tail) } );
    return $self->_write_digest(
        sub { $v->load_word($stream) },
        sub ($digest) {
            $v->store_first( $block, $aes->( 1, $v->sum( $digest, $r->current($pad) ) ) );
        }
    );
}

1;
