package Gen::Unit::Chacha20;

# The ChaCha20 kernels. kernels/cipher/chacha20.c chooses among them.

use v5.26;
use warnings;
use experimental qw(signatures);

use List::Util qw(reduce);

use Gen::Field::Choose qw(scalar_field);
use Gen::Loop::Chacha;
use Gen::Prime;

my @INPUT = ( 'const uint8_t *key', 'uint32_t *position' );
my @TEXT  = ( 'uint8_t *out', 'const uint8_t *data', 'size_t size' );

# A whole batch is made in columns, and fewer blocks in rows.
sub _keystream ( $r, $blocks ) {
    my $chacha = Gen::Loop::Chacha->new($r);
    return $chacha->columns(0) if 64 * $blocks == $chacha->batch_size;
    return $chacha->rows( $blocks / $r->blocks->count );
}

sub _xor_batches ($r) {
    my $chacha = Gen::Loop::Chacha->new($r);
    return $r->for_each_run(
        $chacha->batch_size,
        sub {
            $chacha->columns(1);
            $r->control( 'add', 'out', $chacha->batch_size );
        }
    );
}

# Encrypts whole batches while the scalar unit runs Poly1305 over as many bytes at `hashed`: some
# blocks before the rounds, and as many with each double round. So a batch has been read before any
# of it is written. There are too many arguments, so `powers` is r, then h, then `position`.
sub _stitched ($r) {
    my $f      = scalar_field( $r, Gen::Prime->named('1305')->clamped );
    my $chacha = Gen::Loop::Chacha->new($r);
    my $home   = $r->at( 'powers', Gen::Prime::element_size() );
    my $each   = int( ( $chacha->batch_size / 16 - 1 ) / 10 );
    my $before = $chacha->batch_size / 16 - 10 * $each;
    my $x;
    my $block = sub ($i) { $f->block( $r->at( 'hashed', 16 * $i ), 1 ) };
    my $steps = sub ( $sum, @indices ) {
        reduce { $f->times_key( $a, $block->($b) ) } $sum, @indices;
    };
    my %scalar = (
        first => sub {
            $x = $f->hold_sum(
                $steps->( $f->add( $f->load($home), $block->(0) ), 1 .. $before - 1 ) );
        },
        round =>
            sub { $f->assign( $x, $steps->( $f->current($x), $before .. $before + $each - 1 ) ) },
        advance => { hashed => 16 * $each },
        last    => sub { $f->store( $home, $f->times_key( $f->take($x) ) ) },
    );
    $r->alias( 'position', $home->plus( Gen::Prime::element_size() ) );
    $r->for_each_run(
        $chacha->batch_size,
        sub {
            $chacha->columns( 1, %scalar );
            $r->control( 'add', 'out',    $chacha->batch_size );
            $r->control( 'add', 'hashed', 16 * $before );
        }
    );
    return;
}

sub generate ($target) {
    my $file  = $target->file;
    my @plans = $target->chacha20;
    for my $plan (@plans) {
        for my $blocks ( sort { $a <=> $b } keys %{ $plan->{keystream} } ) {
            $file->routine(
                "pm_chacha20_$plan->{name}_$blocks",
                [ 'uint8_t *out', @INPUT ],
                sub ($r) { _keystream( $r, $blocks ) },
                vector => $plan->{keystream}{$blocks}
            );
        }
    }
    for my $plan (@plans) {
        $file->routine(
            "pm_chacha20_$plan->{name}_xor",
            [ @TEXT, @INPUT ],
            sub ($r) { _xor_batches($r); $r->result('size') },
            vector => $plan->{vector}
        );
    }
    for my $plan ( grep { $_->{stitched} } @plans ) {
        $file->routine(
            "pm_chacha20_$plan->{name}_stitched",
            [ @TEXT, $INPUT[0], 'const uint8_t *hashed', 'void *powers' ],
            \&_stitched, vector => $plan->{vector}
        );
    }
    return $file->files('chacha20');
}

1;
