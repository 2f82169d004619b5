package Gen::Unit::Gmac;

# The end of AES-GMAC, on vectors of one block: a short block, the length, and the pad.

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::Field::Binary;
use Gen::IR::Layout qw(bytes struct);
use Gen::Loop::Aes;
use Gen::Loop::Ghash;

my $MESSAGE = struct( map { $_ => bytes(16) } qw(sum stream tail counter) );

# In POLYVAL's order of bytes, the length in bits is the high word of its block.
sub _finish ($r) {
    my ( $v, $message ) = ( $r->blocks, $r->declare( 'message', $MESSAGE ) );
    my $f = Gen::Field::Binary->new($v);
    my ( $table, $powers ) = reverse Gen::Loop::Ghash::layout()->part('powers');
    $powers = $r->declare( 'key', Gen::Loop::Ghash::layout() )->plus( $powers + $table->size );
    my $power = sub ($n) { $f->factor( $powers->plus( -16 * $n ), $table->size / 16 ) };
    $r->describe('tag = GHASH of the sum, any short block and the length, XOR AES(counter).');

    my $aes = Gen::Loop::Aes->new( $v, $r->declare( 'round_keys', Gen::Loop::Aes::layout() ) );
    $aes->prepare;
    my ($pad) = $aes->encrypt( sub { $v->load( $message->field('counter') ) } );
    my $write_tag = sub ($has_tail) {
        my $sum  = $v->load( $message->field('sum') );
        my $bits = $v->bytes_up( $v->words_up( $v->public_word('length'), 3 ), 8 );
        my $tail = $has_tail && $v->reverse_bytes( $v->load( $message->field('tail') ) );
        my $product =
              $has_tail
            ? $f->multiply( $v->sum( $sum, $tail ), $power->(2), $f->multiply( $bits, $power->(1) ) )
            : $f->multiply( $v->sum( $sum, $bits ), $power->(1) );
        my $digest = $v->reverse_bytes( $f->reduce($product) );
        $v->store( $r->at('tag'),          $v->sum( $digest, $r->current($pad) ) );
        $v->store( $message->field('sum'), $v->zero );
    };
    return $r->only_if(
        [qw(length any 15)],
        sub { $r->block( 'The tag, with a short block', sub { $write_tag->(1) } ) },
        sub { $r->block( 'The tag, after whole blocks', sub { $write_tag->(0) } ) }
    );
}

sub generate ($target) {
    my ( $file, $width ) = ( $target->file, $target->binary_widths );
    $file->routine(
        "pm_gmac_finish_$width->{suffix}",
        [   'const struct pm_ghash_key *key', 'struct pm_gmac_message *message',
            'const void *round_keys',         'uint64_t length',
            'size_t rounds',                  'uint8_t *tag'
        ],
        \&_finish,
        vector => $width->{vector}
    );
    return $file->files( 'gmac', '#include "hash/gmac.h"',
        $MESSAGE->c_assertions('pm_gmac_message') );
}

1;
