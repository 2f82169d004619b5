package Gen::Loop::Beside;

# Groups of the two-level hash on the scalar unit, beside one ChaCha20 block on the vector unit.
# The block is one long chain of dependent steps, which leaves most of a core idle.

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::Field::Words;
use Gen::Loop::Chacha;
use Gen::Loop::Scalar;

# The double rounds that take about as long as a group, by its height.
my %STEP = ( 2 => 1, 3 => 1, 4 => 2, 5 => 5 );

sub _groups ( $r, $prime, $height ) {
    my $f = Gen::Field::Words->new( $r, $prime );
    $r->alias( $_->[0], $r->at( 'block', $_->[1] ) )
        for [ key => 0 ], [ position => 32 ], [ out => 0 ];
    my $group = sub {
        my $sum = Gen::Loop::Scalar::group( $f, $height, 0 );
        $f->store( $r->at('h'),
            $f->multiply( $f->load( $r->at('h') ), $f->square($height), $sum ) );
    };
    return Gen::Loop::Chacha->new( $r, 'xmm' )->rows(
        1,
        count   => 'count',
        step    => $STEP{$height},
        round   => $group,
        advance => { data => ( 2**$height - 1 ) * $prime->{block} }
    );
}

# Returns the members of pm_beside_kernel.
sub emit ( $file, $name, $prime, $height ) {
    my @arguments = (
        'pm_element *h',
        'const pm_element *powers',
        'const uint8_t *data',
        'size_t count',
        'uint8_t *block'
    );
    $file->routine(
        $name, \@arguments,
        sub ($r) { _groups( $r, $prime, $height ) },
        vector => 'xmm'
    );
    return { run => $name, max_count => 10 / $STEP{$height} };
}

1;
