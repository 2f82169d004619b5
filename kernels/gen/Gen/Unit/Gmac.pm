package Gen::Unit::Gmac;

# AES-GMAC of a whole message, in each vector width. On the way it fills the pm_gmac_message at
# `message`, so that C can go on if more data follows after all.

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::Field::Binary;
use Gen::IR::Layout qw(bytes struct);
use Gen::Loop::Aes;
use Gen::Loop::Ghash;

my $MESSAGE = struct( map { $_ => bytes(16) } qw(sum stream tail block) );

my @ARGUMENTS = (
    'const struct pm_ghash_key *key',
    'const void *round_keys',
    'struct pm_gmac_message *message',
    'const uint8_t *data',
    'size_t size',
    'size_t rounds'
);

sub _whole ($r) {
    my ( $v, $message ) = ( $r->blocks, $r->declare( 'message', $MESSAGE ) );
    my ( $sum, $stream, $tail, $block ) = map { $message->field($_) } qw(sum stream tail block);
    my $one  = $v->first_block;
    my $hash = Gen::Loop::Ghash->new( Gen::Field::Binary->new($v),
        $r->declare( 'key', Gen::Loop::Ghash::layout() ), $sum );
    my $aes = Gen::Loop::Aes->new( $one, $r->declare( 'round_keys', Gen::Loop::Aes::layout() ) );
    $r->describe( 'The sum takes the whole blocks, and the tail any short one; '
            . 'block = the digest XOR AES(block).' );

    $r->block( 'The sum starts at zero', sub { $v->store_first( $sum, $v->zero ) } );
    $hash->absorb_whole_blocks;
    $aes->prepare;
    my ($pad) = $aes->encrypt( sub { $v->load_first($block) } );
    $r->release(qw(rounds half_way));

    # In POLYVAL's order of bytes, the length in bits is the high word of its block.
    my $write_tag = sub (@short) {
        my $bits   = $one->bytes_up( $one->words_up( $one->load_word($stream), 3 ), 8 );
        my $digest = $hash->sum_after( ( map { $one->reverse_bytes($_) } @short ), $bits );
        $one->store_first( $block, $one->sum( $one->reverse_bytes($digest), $r->current($pad) ) );
    };
    my $short_block = sub {
        return $v->load_first($tail) if !$v->has_parts;
        my $part = $v->load_part( $r->at('data') );
        $v->store_first( $tail, $part );
        return $part;
    };
    return $r->only_if(
        [qw(size != 0)],
        sub {
            $r->limit_parts('size') if $v->has_parts;
            $r->block( 'The tag, with a short block', sub { $write_tag->( $short_block->() ) } );
        },
        sub { $r->block( 'The tag, after whole blocks', $write_tag ) }
    );
}

sub generate ($target) {
    my $file = $target->file;
    for my $width ( $target->binary_widths ) {
        $file->routine( "pm_gmac_whole_$width->{suffix}",
            \@ARGUMENTS, \&_whole, vector => $width->{vector} );
    }
    return $file->files( 'gmac', '#include "hash/gmac.h"',
        $MESSAGE->c_assertions('pm_gmac_message') );
}

1;
