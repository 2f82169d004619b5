package Gen::Loop::Aes;

# AES (FIPS 197) on vectors of blocks: the key schedule, and the rounds.

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::IR::Layout qw(bytes);

# Of the round keys.
sub layout () {
    return bytes( 16 * 15 );
}

# `keys` is the address of the round keys.
sub new ( $class, $vector, $keys ) {
    return bless { v => $vector, r => $vector->routine, keys => $keys }, $class;
}

# The round keys from the one at this address backwards, as a target's rounds take them.
sub _keys_at ( $self, $address ) {
    return sub ($step) {
        my $key  = $address->plus( 16 * $step );
        my $held = $self->{held}{ $key->{offset} };
        $held ? $self->{r}->current($held) : $self->{v}->load_all($key);
    };
}

# From here on, `round` and `finish` find their keys in registers.
sub hold_keys ( $self, $rounds ) {
    my ( $v, $r ) = @{$self}{qw(v r)};
    my @keys = map { $self->{keys}->plus( 16 * $_ ) } 0 .. $rounds;
    return $r->block( 'Loads the round keys',
        sub { $self->{held}{ $_->{offset} } = $r->variable( $v->load_all($_) ) for @keys } );
}

# Rounds count from 0, and the last is `finish`. Only the target knows the states in between.
sub round ( $self, $round, @states ) {
    return $self->{v}
        ->aes_round( $round, $self->_keys_at( $self->{keys}->plus( 16 * $round ) ), @states );
}

sub finish ( $self, $round, @states ) {
    return $self->{v}
        ->aes_last_round( $self->_keys_at( $self->{keys}->plus( 16 * $round ) ), @states );
}

# For `encrypt`: a public register that, with `rounds`, finds the last round key.
sub prepare ($self) {
    my ( $r, $start ) = ( $self->{r}, $self->{keys}->plus( -$self->{keys}{offset} ) );
    $r->counter( 'half_way', $start->indexed( 'rounds', 8 ) );
    return $r->points_like( 'half_way', $start->plus( 16 * 10 ), '`rounds` is 10, 12 or 14' );
}

# Encrypts the vectors that `make` returns, in as many rounds as the public `rounds` says, and
# returns variables that hold them.
sub encrypt ( $self, $make ) {
    my ( $v, $r ) = @{$self}{qw(v r)};
    my @variables;
    $r->block(
        'Rounds 0 to 9',
        sub {
            my @states = $make->();
            @states    = $self->round( $_, @states ) for 0 .. 9;
            @variables = map { $r->variable($_) } @states;
        }
    );
    $r->section(
        sub ($leave) {
            for my $done ( 10, 12 ) {
                $leave->( [ 'rounds', '==', $done ] );
                $r->update( "Rounds $done and " . ( $done + 1 ),
                    \@variables,
                    sub (@states) { $self->round( $done + 1, $self->round( $done, @states ) ) } );
            }
        }
    );
    my $keys = $self->_keys_at( $r->at( 'half_way', $self->{keys}{offset}, 'rounds', 8 ) );
    $r->update( 'The last round',
        \@variables, sub (@states) { $v->aes_last_round( $keys, @states ) } );
    return @variables;
}

# Each 32-bit word of x, plus those before it, plus the same word of `addend`.
sub _running_sum ( $self, $x, $addend ) {
    my $v = $self->{v};
    $x = $v->sum( $x, $v->bytes_up( $x, $_ ) ) for 4, 8;
    return $v->sum( $x, $addend );
}

# A word of x in every column, with its bytes turned so many places.
sub _column ( $self, $x, $word, $turn = 0 ) {
    return $self->{v}->shuffle_bytes( $x, map { 4 * $word + ( $_ + $turn ) % 4 } 0 .. 15 );
}

# Expands a key of `size` bytes at `key`. A step makes `size` more bytes, in one or two vectors.
sub expand ( $self, $key, $size ) {
    my $v     = $self->{v};
    my $total = 16 * ( $size / 4 + 7 );
    my $first = $v->load($key);
    my $rest  = $size == 24 ? $v->load_word( $key->plus(16) ) : undef;
    $rest = $v->load( $key->plus(16) ) if $size == 32;
    my $constant = 1;
    for ( my $at = 0; $at < $total; $at += $size ) {
        if ($at) {
            my $word = $self->_column( $rest // $first, $size == 24 ? 1 : 3, 1 );
            $first =
                $self->_running_sum( $first, $v->aes_substitute( $word, $v->constant($constant) ) );
            $constant = $constant << 1 ^ ( $constant >> 7 ) * 0x11b;
        }
        $v->store( $self->{keys}->plus($at), $first );
        next if !$rest || $at + 16 >= $total;
        if ($at) {
            my $word = $self->_column( $first, 3 );
            $word = $v->aes_substitute( $word, $v->constant(0) ) if $size == 32;
            $rest = $self->_running_sum( $rest, $word );
        }
        $v->store( $self->{keys}->plus( $at + 16 ), $rest );
    }
    return;
}

1;
