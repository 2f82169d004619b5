package Gen::Unit::Aes;

# AES with the AES instructions, in the SSE encoding. VMAC needs one block a message, so what counts
# is that block's latency.

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::X86::File;

# With the word in every column, ShiftRows changes nothing, and a last round is just the S-box.
sub _sub_word ($r) {
    $r->block(
        sub {
            my $word    = $r->load( 'vec', $r->at('word'), loader => 'movd' );
            my $columns = $r->compute( 'pshufd', $word, 0 );
            my $result  = $r->update( 'aesenclast', $columns, $r->vector_constant( '.quad', 0 ) );
            $r->store( $r->at('word'), $result, name => 'movd' );
        }
    );
    return;
}

sub _one_block ($r) {
    my $state;
    my $round = sub ( $name, $value ) {
        return $r->update( $name, $value, $r->load( 'vec', $r->at('key') ) );
    };
    $r->counter( 'key', 'round_keys' );
    $r->block(
        sub { $state = $r->variable( $round->( 'pxor', $r->load( 'vec', $r->at('blocks') ) ) ) } );
    $r->control( 'add', 'key', 16 );
    $r->repeat(
        $r->counter( 'left', $r->at( 'rounds', -1 ) ),
        { key => 16 },
        sub {
            $r->block( sub { $r->assign( $state, $round->( 'aesenc', $r->current($state) ) ) } );
        }
    );
    $r->block( sub { $r->store( $r->at('blocks'), $round->( 'aesenclast', $r->take($state) ) ) } );
    return;
}

sub generate () {
    my $file = Gen::X86::File->new;
    $file->routine( 'pm_aesni_sub_word', ['uint32_t *word'], \&_sub_word, vector => 'sse' );
    $file->routine(
        'pm_aesni_encrypt',
        [ 'const void *round_keys', 'uint64_t rounds', 'uint8_t *blocks', 'size_t count' ],
        sub ($r) {
            $r->repeat( 'count', { blocks => 16 }, sub { _one_block($r) } );
        },
        vector => 'sse'
    );
    return $file->files('aes');
}

1;
