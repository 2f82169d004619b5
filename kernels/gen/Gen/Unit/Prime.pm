package Gen::Unit::Prime;

# Every kernel of one prime, and the pm_prime that lists them by backend.

use v5.26;
use warnings;
use experimental qw(signatures);

use POSIX qw(ceil);

use Gen::Bound qw(power_of_two shifted_down hex_of);
use Gen::C::File;
use Gen::Field::Ifma;
use Gen::Field::Limbs;
use Gen::Field::Vector;
use Gen::Field::Words;
use Gen::Lanes::Avx2;
use Gen::Lanes::C;
use Gen::Loop::LaneHorner;
use Gen::Loop::Scalar;
use Gen::Loop::Tree;
use Gen::Loop::TwoLevel;
use Gen::Loop::WordHorner;
use Gen::Prime;
use Gen::X86::File;

sub _scalar_kernels ( $file, $prefix, $prime, $field_of ) {
    my %kernels = Gen::Loop::Scalar::kernels($prime);
    my %members;
    for my $member ( sort keys %kernels ) {
        my ( $arguments, $body ) = @{ $kernels{$member} };
        $members{$member} = $file->routine( "${prefix}_" . $member =~ s/\W//gr,
            $arguments, sub ($r) { $body->( $field_of->( $r, $prime ) ) } );
    }

    # With a clamped key, one block at a time is as fast.
    return %members, wide_from => $prime->{is_clamped} ? 'SIZE_MAX' : 12 * $prime->{block};
}

sub _two_level_kernels ( $file, $prefix, $prime, $scalars_at, %target ) {
    my %members;
    for my $height ( 2 .. 5 ) {
        my $loop = Gen::Loop::TwoLevel->new(
            %target,
            height  => $height,
            scalars => $scalars_at->($height)
        );
        $members{"two_level[$height]"} = {
            %{ $loop->emit( $file, "${prefix}_two_level$height" ) },
            repaid_from => $prime->{bits} < 128 ? 2600 : 900,
        };
    }
    return %members;
}

# The sizes at which loops take over were measured on AMD Zen 3.
sub _avx2_kernels ( $file, $prefix, $prime ) {
    my %target = (
        vector => 'ymm',
        field  => sub ($r) { Gen::Field::Vector->new( Gen::Lanes::Avx2->new($r), $prime ) }
    );
    my $words   = Gen::Loop::WordHorner->new($prime)->emit( $file, "${prefix}_words" );
    my %members = ( 'horner[0]' => { %{$words}, least_size => 384, repaid_from => 1100 } );
    if ( $prime->{block} == 16 ) {
        my $lanes =
            Gen::Loop::LaneHorner->new( %target, steps => 2 )->emit( $file, "${prefix}_lanes" );
        $members{'horner[0]'} = { %{$lanes}, least_size => 192, repaid_from => 448 };
        $members{'horner[1]'} = { %{$words}, least_size => 768, repaid_from => 2100 };
    }
    return %members if !$prime->{brw};

    # Scalar groups pay where an element fits two words, and the loop the cache of decoded code.
    # Scheduling gains little there, where the multiples for wrapping round are mere shifts.
    my $is_light = $prime->{bits} < 128;
    return %members,
        tree => Gen::Loop::Tree::emit( $file, "${prefix}_tree", $prime, $is_light ? 0 : 24 ),
        _two_level_kernels( $file, $prefix, $prime,
        sub ($height) { $is_light && $height < 5 ? 2 : 0 },
        %target, window => $is_light ? 16 : 24 );
}

# These replace AVX2 kernels, and the others stay. The sizes are estimates.
sub _avx512_kernels ( $file, $prefix, $prime ) {
    my %target =
        ( vector => 'zmm', field => sub ($r) { Gen::Field::Ifma->for_routine( $r, $prime ) } );
    my %members = _two_level_kernels( $file, $prefix, $prime, sub ($height) { 0 }, %target );
    return %members if $prime->{block} != 16;
    my $lanes = Gen::Loop::LaneHorner->new( %target, steps => 4 )->emit( $file, "${prefix}_lanes" );
    return %members,
        'horner[0]' => { %{$lanes}, least_size => 256, repaid_from => 320 },
        'horner[1]' => '{0}';
}

sub _initialiser ( $members, $indent = q{} ) {
    return $members if !ref $members;
    return join "\n", '{',
        (
        map { "$indent    .$_ = " . _initialiser( $members->{$_}, "$indent    " ) . q{,} }
        sort keys %{$members}
        ),
        "$indent}";
}

sub _words ($number) {
    my @words = map { hex_of( shifted_down( $number, 64 * $_ ) % power_of_two(64) ) }
        0 .. Gen::Prime::element_size() / 8 - 1;
    return '{{' . join( ', ', @words ) . '}}';
}

sub _key_loader ( $name, $prime ) {
    my @lines;
    for my $at ( 0 .. ceil( $prime->{bits} / 64 ) - 1 ) {
        my $mask = hex_of( shifted_down( $prime->{key_max}, 64 * $at ) % power_of_two(64) );
        my $over = 8 * $at + 8 - $prime->{size};
        my $word =
            $over > 0
            ? sprintf( 'pm_load_le64(key + %d) >> %d', $prime->{size} - 8, 8 * $over )
            : "pm_load_le64(key + 8 * $at)";
        push @lines, "    r->words[$at] = " . ( $over >= 8 ? '0;' : "($word) & UINT64_C($mask);" );
    }
    push @lines, '    r->words[3] = r->words[1] + (r->words[1] >> 2);' if $prime->{is_clamped};
    return join "\n", "static void $name(pm_element *r, const uint8_t *key)", '{', @lines, "}\n";
}

sub _descriptor ( $name, $prime, $backends ) {
    my %common = (
        block_size       => $prime->{block},
        block_reciprocal => ceil( 2**20 / $prime->{block} ),
        load_key         => "${name}_load_key",
        element_max      => _words( $prime->{element_max} ),
    );
    my %members = map { ( "backends[POLYMAC_BACKEND_\U$_\E]" => "&${name}_$_" ) } keys %{$backends};
    return _key_loader( $common{load_key}, $prime ), (
        map {
            "static const pm_kernels ${name}_$_ = "
                . _initialiser( { %common, %{ $backends->{$_} } } ) . ";\n"
            }
            sort keys %{$backends}
        ),
        "const pm_prime $name = " . _initialiser( \%members ) . ";\n";
}

# `target` is x86_64 or portable.
sub generate ( $name, $target ) {
    my $prime = Gen::Prime->named($name);
    my ( $c, $assembly ) = ( Gen::C::File->new, Gen::X86::File->new );
    my $in_limbs = sub ( $r, $field ) { Gen::Field::Limbs->new( Gen::Lanes::C->new($r), $field ) };
    my $in_words = sub ( $r, $field ) { Gen::Field::Words->new( $r,                     $field ) };

    my %backends =
        ( portable => { _scalar_kernels( $c, "pm_${name}_portable", $prime, $in_limbs ) } );
    if ( $target eq 'x86_64' ) {
        my %scalar = _scalar_kernels( $assembly, "pm_${name}_mulx", $prime, $in_words );
        $backends{mulx} = \%scalar;
        $backends{avx2} = { %scalar, _avx2_kernels( $assembly, "pm_${name}_avx2", $prime ) };
        $backends{avx512} =
            { %{ $backends{avx2} }, _avx512_kernels( $assembly, "pm_${name}_avx512", $prime ) }
            if $prime->{brw};
    }
    my @descriptors = _descriptor( "pm_prime$name", $prime, \%backends );

    if ( $prime->{clamp} ) {
        my %faster =
            $target eq 'x86_64'
            ? _scalar_kernels( $assembly, "pm_${name}_clamped_mulx", $prime->clamped, $in_words )
            : ();
        $backends{$_} = { %{ $backends{$_} }, %faster }
            for grep { $_ ne 'portable' } keys %backends;
        push @descriptors, _descriptor( "pm_prime${name}_clamped", $prime->clamped, \%backends );
    }

    my $source = join "\n", ( map { qq{#include "$_.h"} } qw(hash/prime util/bytes util/secret) ),
        q{}, $assembly->prototypes, q{}, $c->render, @descriptors;
    return "prime$name.c" => $source,
        $target eq 'x86_64' ? ( "prime${name}_x86_64.S" => $assembly->render ) : ();
}

1;
