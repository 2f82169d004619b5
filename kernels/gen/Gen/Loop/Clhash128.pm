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

$LAYOUTS{message} = struct( sums => $LAYOUTS{sums}, stream => bytes(16), tail => bytes($RUN) );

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

sub _resume ($self) {
    my ( $v, $r ) = @{$self}{qw(v r)};
    my @homes = $self->_homes;
    my @variables;
    $r->block(
        'a, b and the parity start at zero',
        sub {
            @variables = map { $r->variable( $v->zero ) } @homes;
        }
    );
    $r->only_if(
        [qw(used != 0)],
        sub {
            $r->update(
                'Within a chunk they are loaded',
                \@variables,
                sub (@) {
                    map { $v->load($_) } @homes;
                }
            );
        }
    );
    @{$self}{qw(a b parity all)} =
        ( @variables[ 0, 1 ], [ @variables[ 2 .. $#homes ] ], \@variables );
    return;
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

# Adds a x^z to b, for the run that ends at `used`. z is at least `least`.
sub _end_run ( $self, $least ) {
    my $r    = $self->{r};
    my $most = _trailing_zeros( $CHUNK / $RUN );
    my $add  = sub ($z) {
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
sub _add_runs ( $self, $count ) {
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
    return $self->_end_run( _trailing_zeros($count) );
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

sub absorb ($self) {
    my ( $f, $v, $r ) = @{$self}{qw(f v r)};
    $r->describe('Adds whole runs to a, b and the parity, and each full chunk to the sum.');
    $self->_resume;
    my $end_chunk = sub {
        $v->store( $self->_at('sum'), $f->reduce( $self->_chunk_product(1) ) );
        $r->assign( $_, $v->zero ) for @{ $self->{all} };
    };
    my $trip = sub {
        $r->only_if(
            [ [ 'size', '>=', $GROUP * $RUN ], [ 'used', 'none', $GROUP * $RUN - 1 ] ],
            sub { $self->_add_runs($GROUP) },
            sub { $self->_add_runs(1) }
        );
        $r->control( 'and', 'used', $CHUNK - 1 );
        $r->only_if( [qw(used == 0)],
            sub { $r->block( 'sum = (sum + a) key^2 + (b + NH(parity)) key', $end_chunk ) } );
    };
    $r->repeat_while( [qw(size != 0)], $trip );

    my @homes = $self->_homes;
    $r->block( 'Stores a, b and the parity',
        sub { $v->store( $homes[$_], $r->take( $self->{all}[$_] ) ) for 0 .. $#homes } );
    return;
}

# The digest is the reduction of `product` plus `final` times the key, where L is added to `final`.
sub _digest ( $self, $product, $final ) {
    my ( $f, $v ) = @{$self}{qw(f v)};
    $final = $v->sum( $v->words_up( $v->public_word('length'), 3 ), $final );
    return $v->total( $f->reduce( $f->multiply( $final, $self->_power(1), $product ) ) );
}

sub _add_short_run ($self) {
    my ( $v, $r ) = @{$self}{qw(v r)};
    $r->block(
        'Adds the short run',
        sub {
            $self->_add_run( 0, map { $v->load_singly($_) } $self->_places( $r->at('tail') ) );
        }
    );
    $r->control( 'add', 'used', $RUN );
    return $self->_end_run(0);
}

sub _finish_within_chunk ( $self, $write_tag ) {
    my $r = $self->{r};
    $r->counter( 'used', 'length' );
    $r->control( 'and', 'used', $CHUNK - $RUN );
    $self->_resume;
    $r->only_if( [ 'length', 'any', $RUN - 1 ], sub { $self->_add_short_run } );
    $r->block(
        'The tag, with the last chunk',
        sub {
            $write_tag->( $self->_digest( $self->_chunk_product(2), undef ) );
            $r->take($_) for @{ $self->{all} };
        }
    );
    return $r->release('used');
}

sub _finish ( $self, $write_tag ) {
    my ( $v, $r ) = @{$self}{qw(v r)};
    return $r->only_if(
        [ 'length', 'none', $CHUNK - 1 ],
        sub {
            $r->block( 'The tag, after whole chunks',
                sub { $write_tag->( $self->_digest( undef, $v->load( $self->_at('sum') ) ) ) } );
        },
        sub { $self->_finish_within_chunk($write_tag) }
    );
}

sub finish ($self) {
    my ( $v, $r ) = @{$self}{qw(v r)};
    $r->describe('tag = the digest XOR the pad, after any short run.');
    return $self->_finish(
        sub ($digest) {
            $v->store_first( $r->at('tag'), $v->sum( $digest, $v->load_first( $r->at('pad') ) ) );
        }
    );
}

# The pad does not wait for the hash, so it goes first and the core overlaps the two.
sub encrypted ($self) {
    my ( $v, $r, $pad ) = @{$self}{qw(v r)};
    $r->describe('tag = AES(the digest XOR AES(iv)), after any short run. The sums are zeroed.');
    $r->alias( $_, $r->field( 'message', $_ ) ) for qw(sums tail);
    my $aes = sub ( $index, $x ) {
        my $cipher = Gen::Loop::Aes->new( $v->first_block, $r->at( 'aes', $AES_KEY_SIZE * $index ) );
        ($x) = $cipher->round( $_, $x ) for 0 .. 13;
        return ( $cipher->finish( 14, $x ) )[0];
    };
    $r->block( 'The pad', sub { $pad = $r->variable( $aes->( 0, $v->load_first( $r->at('iv') ) ) ) } );
    $self->_finish(
        sub ($digest) {
            $v->store_first( $r->at('tag'), $aes->( 1, $v->sum( $digest, $r->current($pad) ) ) );
        }
    );
    $r->take($pad);
    my $wipe = sub {
        my $zero = $v->zero;
        $v->store( $_, $zero ) for $self->_homes, $self->_at('sum');
    };
    return $r->block( 'Zeroes the sums', $wipe );
}

1;
