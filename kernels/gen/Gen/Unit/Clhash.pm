package Gen::Unit::Clhash;

# CLHASH's kernels, on 128-bit carry-less multiplication without AVX, and on 256-bit.
#
# All that happens to the sum before the last step is linear. So in a 256-bit register its two
# halves go their own ways, and are added only when it is stored.

use v5.26;
use warnings;
use experimental qw(signatures);

use List::Util qw(reduce);

use Gen::X86::File;
use Gen::X86::Registers qw(vector_size);

my ( $UNIT, $CHUNK ) = ( 16, 1024 );

# Offsets in pm_clhash_core, which hash/clhash.c checks against the generated header.
my %AT = ( polynomial => 1024, fold => 1040, length => 1056, sum => 1064 );

# The bytes of one trip round the inner loop.
my $STEP = 256;

# Which half of each factor pclmulqdq takes.
my ( $LOW_LOW, $HIGH_LOW, $HIGH_HIGH ) = ( 0x00, 0x01, 0x11 );

# An SSE instruction, or its AVX form.
sub _op ( $r, $name, @operands ) {
    return $r->compute( "v$name", @operands ) if $r->{vector} ne 'sse';
    return $name eq 'pshufd' ? $r->compute( $name, @operands ) : $r->update( $name, @operands );
}

sub _sum ( $r, @terms ) {
    return reduce { _op( $r, 'pxor', $a, $b ) } @terms;
}

# Sixteen bytes, with zeros above them.
sub _load_unit ( $r, $address ) {
    my @narrow = $r->{vector} eq 'sse' ? () : ( loader => 'vmovdqu', width => 'xmm' );
    return $r->load( 'vec', $address, @narrow );
}

# The product of the two halves of x + key.
sub _clnh ( $r, $x, $key ) {
    my $keyed = _sum( $r, $x, $key );
    return _op( $r, 'pclmulqdq', $keyed, $keyed, $HIGH_LOW );
}

# x k mod x^128 + x^2 + x, by Karatsuba's method, since multiplications limit the loop. As k has 126
# bits, the product's top half has 125, and one fold is enough.
sub _times_key ( $r, $x ) {
    my @everywhere = $r->{vector} eq 'sse' ? () : ( loader => 'vbroadcasti128' );
    my $k          = $r->load( 'vec', $r->at( 'core', $AT{polynomial} ), @everywhere );
    my @mixed      = map { _sum( $r, _op( $r, 'pshufd', $_, 0x4e ), $_ ) } $x, $k;
    my ( $low, $high ) = map { _op( $r, 'pclmulqdq', $x, $k, $_ ) } $LOW_LOW, $HIGH_HIGH;
    my $middle = _sum( $r, $low, $high, _op( $r, 'pclmulqdq', @mixed, $LOW_LOW ) );
    $low  = _sum( $r, $low,  _op( $r, 'pslldq', $middle, 8 ) );
    $high = _sum( $r, $high, _op( $r, 'psrldq', $middle, 8 ) );

    my $crossing = _op( $r, 'pslldq', $high, 8 );
    return _sum(
        $r, $low,
        ( map { _op( $r, 'psllq', $high,     $_ ) } 1,  2 ),
        ( map { _op( $r, 'psrlq', $crossing, $_ ) } 63, 62 )
    );
}

# Hashes the next `size` bytes of a chunk. The products meet first, to keep the sum's chain short.
sub _add_bytes ( $r, $sum, $size ) {
    my $width = vector_size( $r->{vector} );
    my $load  = sub ($address) {
        return $size < $width ? _load_unit( $r, $address ) : $r->load( 'vec', $address );
    };
    $r->block(
        sub {
            my $total;
            for ( my $at = 0 ; $at < $size ; $at += $width ) {
                my $product = _clnh( $r, map { $load->( $r->at( $_, $at ) ) } qw(data key) );
                $total = _sum( $r, $total // (), $product );
            }
            $r->assign( $sum, _sum( $r, $r->current($sum), $total ) );
        }
    );
    $r->control( 'add', $_, $size ) for qw(data key);
    return;
}

# Hashes `run` bytes within one chunk: whole steps, then a piece for each bit of what is left.
sub _add_run ( $r, $sum ) {
    $r->control( 'sub', 'run', $STEP );
    $r->jump( 'b', 'pieces' );
    $r->label( 'step', align => 1 );
    _add_bytes( $r, $sum, $STEP );
    $r->control( 'sub', 'run', $STEP );
    $r->jump( 'ae', 'step' );

    $r->label('pieces');
    $r->control( 'test', 'run', $STEP - 1 );
    $r->jump( 'z', "after$UNIT" );
    for ( my $size = $STEP / 2 ; $size >= $UNIT ; $size /= 2 ) {
        $r->control( 'test', 'run', $size );
        $r->jump( 'z', "after$size" );
        _add_bytes( $r, $sum, $size );
        $r->label("after$size");
    }
    return;
}

sub _absorb ($r) {
    my $sum;
    my $home = $r->at( 'core', $AT{sum} );
    $r->counter( 'key', $r->at( 'core', 0, 'used' ) );
    $r->counter( 'run', $CHUNK );
    $r->block( sub { $sum = $r->variable( _load_unit( $r, $home ) ) } );
    $r->control( 'sub', 'run', 'used' );
    $r->jump( 'nz', 'within_chunk' );

    $r->label('next_chunk');
    $r->block( sub { $r->assign( $sum, _times_key( $r, $r->current($sum) ) ) } );
    $r->control( 'mov', 'key', 'core' );
    $r->control( 'mov', 'run', $CHUNK );

    $r->label('within_chunk');
    $r->control( 'cmp',   'size', 'run' );
    $r->control( 'cmovb', 'run',  'size' );
    $r->control( 'sub',   'size', 'run' );
    _add_run( $r, $sum );
    $r->control( 'test', 'size', 'size' );
    $r->jump( 'nz', 'next_chunk' );

    $r->block(
        sub {
            my $x = $r->take($sum);
            $x = _sum( $r, $x, $r->compute( 'vperm2i128', $x, $x, 1 ) ) if $r->{vector} eq 'ymm';
            $r->store( $home, $x, width => 'xmm' );
        }
    );
    return;
}

sub _finish ($r) {
    my $sum;
    my $field = sub ( $name, @how ) { $r->load( 'vec', $r->at( 'core', $AT{$name} ), @how ) };
    $r->block( sub { $sum = $r->variable( $field->('sum') ) } );
    $r->control( 'cmp', 'length', $CHUNK );
    $r->jump( 'be', 'short' );
    $r->block( sub { $r->assign( $sum, _clnh( $r, $r->current($sum), $field->('fold') ) ) } );
    $r->label('short');
    $r->block(
        sub {
            my $length = $r->instruction(
                name => 'movq',
                in   => [ $r->load( 'gpr', $r->at('length'), loader => 'leaq' ) ],
                out  => [ { class => 'vec', max => 0 } ]
            );
            my $term =
                _op( $r, 'pclmulqdq', $length, $field->( 'length', loader => 'movq' ), $LOW_LOW );
            my $x = _sum( $r, $r->take($sum), $term );

            # x^64 is x^4 + x^3 + x + 1. The first fold leaves four bits for the second.
            my $rest  = $r->vector_constant( '.quad', 0x1b );
            my $once  = _op( $r, 'pclmulqdq', $x,    $rest, $HIGH_LOW );
            my $twice = _op( $r, 'pclmulqdq', $once, $rest, $HIGH_LOW );
            my $pad   = $r->load( 'vec', $r->at('pad'), loader => 'movq' );
            $r->store( $r->at('tag'), _sum( $r, $x, $pad, $once, $twice ), name => 'movq' );
        }
    );
    return;
}

sub generate () {
    my $file = Gen::X86::File->new;
    my @absorb =
        ( 'struct pm_clhash_core *core', 'const uint8_t *data', 'size_t size', 'size_t used' );
    $file->routine( 'pm_clhash_absorb_128', \@absorb, \&_absorb, vector => 'sse' );
    $file->routine( 'pm_clhash_absorb_256', \@absorb, \&_absorb, vector => 'ymm' );
    $file->routine(
        'pm_clhash_finish_128',
        [
            'const struct pm_clhash_core *core',
            'uint64_t length',
            'const uint8_t *pad',
            'uint8_t *tag'
        ],
        \&_finish,
        vector => 'sse'
    );
    my %files = $file->files('clhash');
    $files{'clhash_x86_64.h'} .= "#define PM_CLHASH_AT_\U$_\E $AT{$_}\n" for sort keys %AT;
    return %files;
}

1;
