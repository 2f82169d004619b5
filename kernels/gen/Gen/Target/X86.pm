package Gen::Target::X86;

# Which kernels x86-64 has, and how they are tuned. Gen::Lengths says where each takes over.

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::Target::X86::File;

sub file ($class) {
    return Gen::Target::X86::File->new;
}

sub scalar_backend ($class) {
    return 'mulx';
}

# Scalar groups pay where an element fits two words, and the loop the cache of decoded code.
# Scheduling gains little there, where the multiples for wrapping round are mere shifts.
sub vector_backends ( $class, $prime ) {
    my $is_light = $prime->{bits} < 128;
    my %avx2     = (
        name      => 'avx2',
        fallback  => 'mulx',
        vector    => 'ymm',
        horner    => [ { name => 'words' } ],
        tree      => { window => $is_light ? 0 : 24 },
        two_level => {
            window  => $is_light ? 16 : 24,
            scalars => { map { $_ => 2 } $is_light ? 2 .. 4 : () }
        },
    );
    unshift @{ $avx2{horner} }, { name => 'lanes', steps => 2 } if $prime->{block} == 16;
    my %avx512 = ( name => 'avx512', fallback => 'avx2', vector => 'zmm' );
    if ( $prime->three_positions ) {
        $avx512{horner}    = [ { name => 'registers' } ];
        $avx512{tree}      = { window => 48 };
        $avx512{two_level} = { window => 48, keeps_narrower => 1 };
    }
    return \%avx2, \%avx512;
}

# keystream: the vector kind for each count of blocks that has a routine. The largest is a batch.
# Sixteen blocks are four chains of dependent instructions, which leave half of AMD Zen 5 idle.
# halves: the routine for many nonces makes sixteen halves of blocks, and not eight blocks.
sub chacha20 ($class) {
    return (
        {   name      => 'avx2',
            vector    => 'ymm',
            stitched  => 1,
            keystream => { 1 => 'xmm', map { $_ => 'ymm' } 2, 4, 6, 8 }
        },
        {   name      => 'avx512',
            vector    => 'zmm',
            has_parts => 1,
            halves    => 1,
            rotates   => 1,
            keystream => { 1 => 'xmm', 2 => 'ymm', map { $_ => 'zmm' } 4, 8, 16, 20, 24, 32 }
        },
    );
}

sub aes ($class) {
    return { prefix => 'aesni', vector => 'sse' };
}

# The first has one block.
sub clhash_widths ($class) {
    return { suffix => '128', vector => 'sse' }, { suffix => '256', vector => 'ymm' };
}

# narrow: the kind of vector for a routine on single blocks. Gen::Loop::Gcm explains the rest.
sub binary_widths ($class) {
    return (
        { suffix => '128', backend => 'mulx', vector => 'sse', narrow => 'sse' },
        { suffix => '256', backend => 'avx2', vector => 'ymm', narrow => 'xmm', in_pairs => 1 },
        {   suffix     => 'avx512',
            backend    => 'avx512',
            vector     => 'zmm',
            narrow     => 'xmm',
            holds_keys => 1,
            has_parts  => 1
        },
    );
}

1;
