package Gen::Target::Arm64;

# Which kernels AArch64 has, and how they are tuned. Nothing here was timed: the choices follow
# the models of Neoverse N1, V1 and V2 that test/machine/model/model.pl runs.

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::Target::Arm64::File;

sub file ($class) {
    return Gen::Target::Arm64::File->new;
}

sub scalar_backend ($class) {
    return 'neon';
}

# N1's scalar multiplier is slow and the others' are fast. Two scalar groups beside four in lanes pay
# on all three where an element fits two words, and else cost N1 less than they gain on the others.
sub vector_backends ( $class, $prime ) {
    my $is_light = $prime->{bits} < 128;
    my %neon     = (
        name      => 'neon',
        fallback  => 'neon',
        vector    => 'neon',
        horner    => [ { name => 'words' } ],
        tree      => { window => 0 },
        two_level => { window => 0, scalars => { map { $_ => 2 } 2 .. ( $is_light ? 5 : 4 ) } },
    );
    unshift @{ $neon{horner} }, { name => 'lanes', steps => 2 } if $prime->{block} == 16;
    return \%neon;
}

sub chacha20 ($class) {
    return {
        name      => 'neon',
        vector    => 'neon',
        stitched  => 1,
        keystream => { map { $_ => 'neon' } 2, 4, 6, 8 }
    };
}

sub aes ($class) {
    return { prefix => 'aes_neon', vector => 'neon' };
}

sub clhash_widths ($class) {
    return { suffix => 'neon', vector => 'neon' };
}

sub binary_widths ($class) {
    return { map { $_ => 'neon' } qw(suffix backend vector narrow) };
}

1;
