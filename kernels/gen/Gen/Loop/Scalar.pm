package Gen::Loop::Scalar;

# The kernels that work on one element at a time, for C and for assembly alike.
# kernels/hash/prime.h says what each computes.

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::IR::Bound  qw(ones);
use Gen::IR::Layout qw(number);
use Gen::Loop::Brw  qw(brw);
use Gen::Loop::Poly1305;
use Gen::Loop::WholeTwoLevel;
use Gen::Prime;
use Gen::Sizes qw(size_in_c);

my @LOOP   = ( 'pm_element *h', 'const pm_element *powers', 'const uint8_t *data', 'size_t size' );
my @BINARY = ( 'pm_element *out', 'const pm_element *a',    'const pm_element *b' );

# Those of a vector loop's `absorb`: a scalar loop's, and its table.
sub horner_arguments () {
    return @LOOP, 'const uint8_t *table', 'size_t stride';
}

sub _block_at ( $f, $i, $marked = 0 ) {
    return $f->block( $f->routine->at( 'data', $i * $f->prime->{block} ), $marked );
}

# h = step(h) for each run of so many blocks.
sub _loop ( $about, $blocks, $step ) {
    return [
        \@LOOP,
        sub ($f) {
            my ( $r, $h ) = ( $f->routine );
            $r->describe("For each run of $blocks blocks: $about.");
            $r->block( 'Loads h', sub { $h = $f->hold( $f->load( $r->at('h') ) ) } );
            $r->for_each_run(
                $blocks * $f->prime->{block},
                sub {
                    $r->block( $about, sub { $f->assign( $h, $step->( $f, $f->current($h) ) ) } );
                }
            );
            $r->block( 'Stores h', sub { $f->store( $r->at('h'), $f->take($h) ) } );
            $r->result('size');
        }
    ];
}

# A routine without a loop. The body gets the field and the address of each argument.
sub _straight ( $about, $arguments, $body ) {
    return [
        $arguments,
        sub ($f) {
            my $r = $f->routine;
            $r->describe("$about.");
            $r->block(
                $about,
                sub {
                    $body->( $f, map { $r->at(/(\w+)$/) } @{$arguments} );
                }
            );
        }
    ];
}

# Each block but the first is added to the product before it, while that waits for its reduction.
sub _horner ($marked) {
    my $body = sub ($f) {
        my ( $r, $size, $x ) = ( $f->routine, $f->prime->{block} );
        $r->describe(
            'For each ' . ( $marked ? 'marked' : 'plain' ) . ' block: h = (h + block) r.' );
        my $first = sub {
            $x = $f->hold_sum( $f->add( $f->load( $r->at('h') ), _block_at( $f, 0, $marked ) ) );
        };
        my $next = sub {
            $f->assign( $x, $f->times_key( $f->current($x), _block_at( $f, 0, $marked ) ) );
        };
        $r->block( 'x = h + block', $first );
        $r->advance($size);
        $r->for_each_run( $size, sub { $r->block( 'x = x r + block', $next ) } );
        $r->block( 'h = x r', sub { $f->store( $r->at('h'), $f->times_key( $f->take($x) ) ) } );
        $r->result('size');
    };
    return [ \@LOOP, $body ];
}

# r^2, r^3 and r^4. Products with a clamped key are cheap enough to wait for one another.
sub _first_powers () {
    return _straight(
        'Appends r^2, r^3 and r^4 to r',
        ['pm_element *powers'],
        sub ( $f, $powers ) {
            my $keep = sub ( $exponent, $product ) {
                my $power = $f->reduce($product);
                $f->store( $f->power_at( $exponent - 1 ), $power );
                return $power;
            };
            my $square = $keep->( 2, $f->times_key( $f->power(0) ) );
            return $keep->( 4, $f->times_key( $keep->( 3, $f->times_key($square) ) ) )
                if $f->prime->{is_clamped};
            $keep->( 4, $f->multiply( $square, $square ) );
            $keep->( 3, $f->times_key($square) );
        }
    );
}

sub _finish_block () {
    return _straight(
        'tag = digest of (h + block) r, plus the pad',
        [ 'uint8_t *tag', 'const pm_element *h', 'const uint8_t *pad', @LOOP[ 1, 2 ] ],
        sub ( $f, $tag, $h, $pad, $powers, $data ) {
            my $block = $f->routine->declare( 'data',
                number( Gen::Prime::element_size(), ones( 8 * $f->prime->{block} ) ) );
            $f->routine->assume('zeros follow the block, to the end of a word');
            my $product = $f->times_key( $f->add( $f->load($h), $f->padded_block($block) ) );
            $f->store_tag( $tag, $f->reduce($product), $pad );
        }
    );
}

# Four steps with one reduction. The product that waits for h comes last.
sub _wide_horner ($marked) {
    return _loop(
        'h = (h + m1) r^4 + m2 r^3 + m3 r^2 + m4 r',
        4,
        sub ( $f, $h ) {
            my $sum;
            $sum = $f->multiply( _block_at( $f, $_, $marked ), $f->power( 3 - $_ ), $sum )
                for 3, 2, 1;
            return $f->multiply( $f->add( $h, _block_at( $f, 0, $marked ) ), $f->power(3), $sum );
        }
    );
}

# The BRW of the group that starts at block `first`, not reduced.
sub group ( $f, $height, $first ) {
    return brw(
        $f, $height,
        sub ($i) { _block_at( $f, $first + $i ) },
        sub ($level) { $f->square($level) }
    );
}

sub _groups ($height) {
    return _loop(
        sprintf( 'h = h r^%d + BRW(blocks)', 2**$height ),
        2**$height - 1,
        sub ( $f, $h ) {
            my $sum = group( $f, $height, 0 );
            $f->multiply( $h, $f->square($height), $sum );
        }
    );
}

# The member `whole`, where the prime has one. C has no words, and so none of these.
sub whole_kernel ($prime) {
    my @arguments = Gen::Loop::Poly1305::arguments();
    return whole =>
        [ \@arguments, sub ($f) { Gen::Loop::Poly1305->new( $f->routine, $prime )->in_words } ]
        if $prime->{is_clamped};
    my $height = $prime->{whole} // return;
    my $body   = sub ($f) {
        Gen::Loop::WholeTwoLevel->new( $f, $height, sub { group( $f, $height, 0 ) } )->emit;
    };
    return whole => [ \@arguments, $body ];
}

# Maps each other member of pm_kernels to [arguments, body].
sub kernels ($prime) {
    my %narrow = (
        marked       => _horner(1),
        finish_block => _finish_block(),
        first_powers => _first_powers()
    );
    return %narrow if $prime->{is_clamped};
    my %kernels = (
        %narrow,
        wide_marked => _wide_horner(1),
        finish      => _straight(
            'tag = digest of h, plus the pad',

            [ 'uint8_t *tag', 'const pm_element *h', 'const uint8_t *pad' ],
            sub ( $f, $tag, $h, $pad ) { $f->store_tag( $tag, $f->load($h), $pad ) }
        ),
    );
    return %kernels if !$prime->{brw};
    return (
        %kernels,
        multiply => _straight(
            'out = a b',

            \@BINARY,
            sub ( $f, $out, $x, $y ) {
                $f->store( $out, $f->multiply( $f->load($x), $f->load($y) ) );
            }
        ),
        plain      => _horner(0),
        wide_plain => _wide_horner(0),
        add        => _straight(
            'out = a + b',

            \@BINARY,
            sub ( $f, $out, $x, $y ) { $f->store( $out, $f->add( $f->load($x), $f->load($y) ) ) }
        ),
        node => _straight(
            'out = a (b + block)',

            [ @BINARY, 'const uint8_t *data' ],
            sub ( $f, $out, $x, $y, $data ) {
                $f->store( $out,
                    $f->multiply( $f->load($x), $f->add( $f->load($y), $f->block($data) ) ) );
            }
        ),
        map { ( "groups[$_]" => _groups($_) ) } 2 .. size_in_c('PM_MAX_GROUP_HEIGHT'),
    );
}

1;
