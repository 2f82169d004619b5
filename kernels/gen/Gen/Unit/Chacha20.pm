package Gen::Unit::Chacha20;

# ChaCha20 (RFC 8439) in vector registers.

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::X86::File;

my @SIGMA = qw(0x61707865 0x3320646e 0x79622d32 0x6b206574);

sub _rotate ( $r, $x, $bits ) {
    if ( $bits % 8 == 0 ) {
        my @order = map { $_ - $_ % 4 + ( $_ - $bits / 8 ) % 4 } 0 .. 15;
        return $r->compute( 'vpshufb', $x, $r->vector_constant( '.byte', @order ) );
    }
    return $r->compute(
        'vpor',
        $r->compute( 'vpslld', $x, $bits ),
        $r->compute( 'vpsrld', $x, 32 - $bits )
    );
}

# Quarter rounds on several [a, b, c, d] at once, step by step, since each is one long chain.
sub _quarter_rounds ( $r, @quarters ) {
    for my $step ( [ 0, 1, 3, 16 ], [ 2, 3, 1, 12 ], [ 0, 1, 3, 8 ], [ 2, 3, 1, 7 ] ) {
        my ( $sum, $addend, $mixed, $bits ) = @{$step};
        $_->[$sum]   = $r->compute( 'vpaddd', @{$_}[ $sum, $addend ] ) for @quarters;
        $_->[$mixed] = $r->compute( 'vpxor', @{$_}[ $mixed, $sum ] ) for @quarters;
        $_->[$mixed] = _rotate( $r, $_->[$mixed], $bits ) for @quarters;
    }
    return;
}

# A double round on states held as four rows. Row b is the last to be ready, so it stays put and
# the others turn to line up the diagonals.
sub _double_round_on_rows ( $r, @states ) {
    for my $turns ( [ 0x93, 0x39, 0x4e ], [ 0x39, 0x93, 0x4e ] ) {
        _quarter_rounds( $r, @states );
        for my $state (@states) {
            my @turn = @{$turns};
            $state->[$_] = $r->compute( 'vpshufd', $state->[$_], shift @turn ) for 0, 2, 3;
        }
    }
    return;
}

sub _one_block ($r) {
    my $start = sub {
        return $r->vector_constant( '.long', @SIGMA ),
            map { $r->load( 'vec', $r->at( @{$_} ) ) } [ 'key', 0 ], [ 'key', 16 ], ['position'];
    };
    my @rows;
    $r->block( sub { @rows = map { $r->variable($_) } $start->() } );
    $r->repeat(
        $r->counter( 'rounds', 10 ),
        {},
        sub {
            $r->block(
                sub {
                    my @state = map { $r->current($_) } @rows;
                    _double_round_on_rows( $r, \@state );
                    $r->assign( $rows[$_], $state[$_] ) for 0 .. 3;
                }
            );
        }
    );
    $r->block(
        sub {
            my @start = $start->();
            my @sums  = map { $r->compute( 'vpaddd', $r->take( $rows[$_] ), $start[$_] ) } 0 .. 3;
            $r->store( $r->at( 'out', 16 * $_ ), $sums[$_] ) for 0 .. 3;
        }
    );
    return;
}

sub generate () {
    my $file = Gen::X86::File->new;
    $file->routine( 'pm_chacha20_block_avx',
        [ 'uint8_t *out', 'const uint8_t *key', 'const uint32_t *position' ],
        \&_one_block, vector => 'xmm' );
    return $file->files('chacha20');
}

1;
