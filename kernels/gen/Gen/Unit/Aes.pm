package Gen::Unit::Aes;

# AES on vectors of one block. The keyings need a block or two for each
# message, so what counts is a block's latency.

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::Loop::Aes;

# A block is read as two words, since C may have just stored it so.
sub _encrypt ( $r, $v, $aes ) {
    $r->describe('Encrypts each block.');
    $aes->prepare;
    my $read = sub {
        $v->join_words( map { $v->load_word( $r->at( 'in', $_ ) ) } 0, 8 );
    };
    return $r->repeat(
        'count',
        { in => 16, out => 16 },
        sub {
            my ($block) = $aes->encrypt($read);
            $r->block( 'Stores the block', sub { $v->store( $r->at('out'), $r->take($block) ) } );
        }
    );
}

sub generate ($target) {
    my $plan    = $target->aes;
    my $file    = $target->file;
    my $routine = sub ( $name, $arguments, $body ) {
        my $whole = sub ($r) {
            my $v = $r->blocks;
            $body->(
                $r, $v,
                Gen::Loop::Aes->new( $v, $r->declare( 'round_keys', Gen::Loop::Aes::layout() ) )
            );
        };
        $file->routine( "pm_$plan->{prefix}_$name", $arguments, $whole, vector => $plan->{vector} );
    };
    for my $size ( 16, 24, 32 ) {
        $routine->(
            sprintf( 'expand%d', 8 * $size ),
            [ 'void *round_keys', 'const uint8_t *key' ],
            sub ( $r, $v, $aes ) {
                $r->describe("The round keys of a key of $size bytes.");
                $r->block( 'The key schedule', sub { $aes->expand( $r->at('key'), $size ) } );
            }
        );
    }
    $routine->(
        'encrypt',
        [   'const void *round_keys',
            'uint64_t rounds',
            'uint8_t *out',
            'const uint8_t *in',
            'size_t count'
        ],
        \&_encrypt
    );
    return $file->files('aes');
}

1;
