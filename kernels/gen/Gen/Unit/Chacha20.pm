package Gen::Unit::Chacha20;

# The ChaCha20 kernels. kernels/cipher/chacha20.c chooses among them.

use v5.26;
use warnings;
use experimental qw(signatures);

use List::Util qw(reduce);

use Gen::Field::Words;
use Gen::Loop::Chacha;
use Gen::Prime;
use Gen::X86::File;

my @INPUT = ( 'const uint8_t *key', 'uint32_t *position' );
my @TEXT  = ( 'uint8_t *out', 'const uint8_t *data', 'size_t size' );

sub _keystream ( $file, $name, $kind, $body ) {
    return $file->routine(
        "pm_chacha20_$name",
        [ 'uint8_t *out', @INPUT ],
        sub ($r) { $body->( Gen::Loop::Chacha->new( $r, $kind ) ) },
        vector => $kind
    );
}

sub _xor_batches ( $r, $kind ) {
    my $chacha = Gen::Loop::Chacha->new( $r, $kind );
    return $r->for_each_run(
        $chacha->batch_size,
        sub {
            $chacha->columns(1);
            $r->control( 'add', 'out', $chacha->batch_size );
        }
    );
}

# Encrypts whole batches while the scalar unit runs Poly1305 over as many bytes at `hashed`: two
# blocks before the rounds, and three with each double round. So a batch has been read before any
# of it is written. There are too many arguments, so `powers` is r, then h, then `position`.
sub _stitched ($r) {
    my $f    = Gen::Field::Words->new( $r, Gen::Prime->named('1305')->clamped );
    my $home = $r->at( 'powers', Gen::Prime::element_size() );
    my $x;
    my $block  = sub ($offset) { $f->block( $r->at( 'hashed', $offset ), 1 ) };
    my $step   = sub ( $sum, $offset ) { $f->times_key( $sum, $block->($offset) ) };
    my %scalar = (
        first =>
            sub { $x = $f->hold_sum( $step->( $f->add( $f->load($home), $block->(0) ), 16 ) ) },
        round => sub {
            $f->assign( $x, reduce { $step->( $a, $b ) } $f->current($x), 32, 48, 64 );
        },
        advance => { hashed => 48 },
        last    => sub { $f->store( $home, $f->times_key( $f->take($x) ) ) },
    );
    $r->alias( 'position', $home->plus( Gen::Prime::element_size() ) );
    my $chacha = Gen::Loop::Chacha->new( $r, 'ymm' );
    $r->for_each_run(
        $chacha->batch_size,
        sub {
            $chacha->columns( 1, %scalar );
            $r->control( 'add', 'out',    $chacha->batch_size );
            $r->control( 'add', 'hashed', 32 );
        }
    );
    return;
}

sub generate () {
    my $file = Gen::X86::File->new;
    _keystream( $file, 'avx2_1', 'xmm', sub ($chacha) { $chacha->rows(1) } );
    for my $blocks ( 2, 4, 6 ) {
        _keystream( $file, "avx2_$blocks", 'ymm', sub ($chacha) { $chacha->rows( $blocks / 2 ) } );
    }
    _keystream( $file, 'avx2_8',    'ymm', sub ($chacha) { $chacha->columns(0) } );
    _keystream( $file, 'avx512_4',  'zmm', sub ($chacha) { $chacha->rows(1) } );
    _keystream( $file, 'avx512_8',  'zmm', sub ($chacha) { $chacha->rows(2) } );
    _keystream( $file, 'avx512_16', 'zmm', sub ($chacha) { $chacha->columns(0) } );

    my %kinds = ( avx2 => 'ymm', avx512 => 'zmm' );
    for my $name ( sort keys %kinds ) {
        $file->routine(
            "pm_chacha20_${name}_xor",
            [ @TEXT, @INPUT ],
            sub ($r) { _xor_batches( $r, $kinds{$name} ); $r->result('size') },
            vector => $kinds{$name}
        );
    }
    $file->routine( 'pm_chacha20_avx2_stitched',
        [ @TEXT, $INPUT[0], 'const uint8_t *hashed', 'void *powers' ],
        \&_stitched, vector => 'ymm' );
    return $file->files('chacha20');
}

1;
