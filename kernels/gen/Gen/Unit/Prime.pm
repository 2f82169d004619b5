package Gen::Unit::Prime;

# Every kernel of one prime, and the pm_prime that lists them by backend.

use v5.26;
use warnings;
use experimental qw(signatures);

use POSIX qw(ceil);

use Gen::IR::Bound     qw(power_of_two shifted_down hex_of);
use Gen::Field::Choose qw(scalar_field);
use Gen::Lengths       qw(length_for);
use Gen::Loop::LaneHorner;
use Gen::Loop::Poly1305;
use Gen::Loop::RegisterHorner;
use Gen::Loop::Scalar;
use Gen::Loop::Tree;
use Gen::Loop::TwoLevel;
use Gen::Loop::WholeTwoLevel;
use Gen::Loop::WordHorner;
use Gen::Prime;
use Gen::Sizes qw(size_in_c);
use Gen::Target::C::File;

my %HORNER_LOOPS = (
    lanes     => 'Gen::Loop::LaneHorner',
    words     => 'Gen::Loop::WordHorner',
    registers => 'Gen::Loop::RegisterHorner',
);

sub _scalar_kernels ( $file, $stem, $backend, $prime ) {
    my %kernels = (
        Gen::Loop::Scalar::kernels($prime),
        $backend ne 'portable' ? Gen::Loop::Scalar::whole_kernel($prime) : ()
    );
    my %members;
    for my $member ( sort keys %kernels ) {
        my ( $arguments, $body ) = @{ $kernels{$member} };
        $members{$member} = $file->routine( "${stem}_${backend}_" . $member =~ s/\W//gr,
            $arguments, sub ($r) { $body->( scalar_field( $r, $prime ) ) } );
    }

    # With a clamped key, one block at a time is as fast.
    my $wide_from = length_for( $backend, 'wide_from_blocks' ) * $prime->{block};
    $members{whole_below} = 'SIZE_MAX' if $members{whole};
    return %members, wide_from => $prime->{is_clamped} ? 'SIZE_MAX' : $wide_from;
}

# These members of a loop's kernels, from the table of lengths.
sub _lengths ( $plan, $loop, $kinds, @members ) {
    return map { $_ => length_for( $plan->{name}, "$loop.$_", @{$kinds} ) } @members;
}

# The kernels that a vector backend has in place of its fallback's.
sub _vector_kernels ( $file, $prefix, $prime, $plan, $fallback ) {
    my %common = ( prime => $prime, vector => $plan->{vector} );
    my @kinds  = $prime->{bits} < 128 ? 'light' : ();
    my %members;
    if ( my $loops = $plan->{horner} ) {
        $members{'horner[1]'} = '{0}';
        for my $at ( reverse keys @{$loops} ) {
            my ( $loop, $kinds ) = ( $loops->[$at], [ $at ? 'after_lanes' : (), @kinds ] );
            my $kernels =
                $HORNER_LOOPS{ $loop->{name} }
                ->new( %common, %{$loop}{steps}, backend => $plan->{name} )
                ->emit( $file, "${prefix}_$loop->{name}" );
            $members{"horner[$at]"} = {
                %{$kernels}, _lengths( $plan, $loop->{name}, $kinds, qw(least_size repaid_from) )
            };
        }
    }
    $members{whole_below} = length_for( $plan->{name}, 'whole_below/two_level' ) if $prime->{whole};
    return %members                                                              if !$prime->{brw};

    $members{tree} =
        Gen::Loop::Tree::emit( $file, "${prefix}_tree", $prime, %common, %{ $plan->{tree} } )
        if $plan->{tree};
    my $two_level = $plan->{two_level} // return %members;
    for my $height ( 2 .. size_in_c('PM_MAX_GROUP_HEIGHT') ) {
        my $loop = Gen::Loop::TwoLevel->new(
            %common, %{$two_level}{window},
            height  => $height,
            scalars => $two_level->{scalars}{$height} // 0
        );
        $members{"two_level[$height]"} = {
            %{ $loop->emit( $file, "${prefix}_two_level$height" ) },
            _lengths( $plan, 'two_level', \@kinds, 'repaid_from' )
        };
        next if !$two_level->{keeps_narrower};
        my ( $own, $narrower ) = map { $_->{"two_level[$height]"} } \%members, $fallback;
        $own->{narrower} = "&pm_prime$prime->{name}_$plan->{fallback}.two_level[$height]";
        $own->{narrower_from} =
            ( int( $own->{stride} / $narrower->{stride} ) + 1 ) * $narrower->{stride};
        $own->{table_at} = $narrower->{table_size};
    }
    return %members;
}

# Gives each backend in assembly the kernels that it has for a clamped key alone.
sub _add_clamped_kernels ( $file, $target, $prime, $backends ) {
    my $stem   = "pm_$prime->{name}_clamped";
    my %scalar = _scalar_kernels( $file, $stem, $target->scalar_backend, $prime->clamped );
    $backends->{$_} = { %{ $backends->{$_} }, %scalar }
        for grep { $_ ne 'portable' } keys %{$backends};
    for my $plan ( $target->vector_backends($prime) ) {
        my ( $backend, $members ) = ( $plan->{name}, $backends->{ $plan->{name} } );
        $members->{whole_below} = length_for( $backend, 'whole_below' );
        next if $plan->{horner}[0]{name} ne 'registers';
        $members->{whole_in_lanes} = Gen::Loop::RegisterHorner->new(
            prime   => $prime,
            backend => $backend,
            %{$plan}{vector}
        )->emit_whole( $file, "${stem}_${backend}_whole" );
    }
    return;
}

# Static assertions that C has room for the tables of a backend's kernels.
sub _room_assertions ( $name, $members ) {
    my @needs;
    for my $member ( grep { ref $members->{$_} } sort keys %{$members} ) {
        my %is = %{ $members->{$member} };
        if ( $member eq 'tree' ) {
            push @needs, [ PM_TREE_TABLE_SIZE => $is{max_height} * $is{level_size} ],
                [ PM_TREE_SCRATCH_SIZE => $is{scratch_size} ];
        }
        elsif ( $member =~ /^horner/ ) {
            push @needs, [ PM_HORNER_TABLE_SIZE => $is{max_groups} * $is{group_size} ];
        }
        else {
            push @needs, [ PM_TWO_LEVEL_TABLE_SIZE => ( $is{table_at} // 0 ) + $is{table_size} ],
                [ PM_TWO_LEVEL_LANES_SIZE => $is{lanes_size} ],
                [ PM_MAX_GATHER_SIZE      => $is{stride} ];
        }
    }
    return map { qq{_Static_assert($_->[0] >= $_->[1], "$name needs more room");} } @needs;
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
    if ( $prime->{is_clamped} ) {
        my ($offset) = $prime->key_layout->part('scaled');
        push @lines, sprintf '    r->words[%d] = r->words[1] + (r->words[1] >> 2);', $offset / 8;
    }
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

# `target` is undef for the portable code alone.
sub generate ( $target, $name ) {
    my $prime = Gen::Prime->named($name);
    my ( $c, $assembly ) = ( Gen::Target::C::File->new, $target && $target->file );
    my %backends = ( portable => { _scalar_kernels( $c, "pm_$name", 'portable', $prime ) } );
    my $scalar   = $target && $target->scalar_backend;
    if ($target) {
        $backends{$scalar} = { _scalar_kernels( $assembly, "pm_$name", $scalar, $prime ) };
        for my $plan ( $target->vector_backends($prime) ) {
            my $fallback = $backends{ $plan->{fallback} };
            $backends{ $plan->{name} } = {
                %{$fallback},
                _vector_kernels( $assembly, "pm_${name}_$plan->{name}", $prime, $plan, $fallback )
            };
        }
    }
    my @descriptors = _descriptor( "pm_prime$name", $prime, \%backends );

    if ( $prime->{clamp} ) {
        _add_clamped_kernels( $assembly, $target, $prime, \%backends ) if $target;
        push @descriptors, _descriptor( "pm_prime${name}_clamped", $prime->clamped, \%backends ),
            '#include "hash/poly1305.h"',
            Gen::Loop::Poly1305::layout($prime)->c_assertions('pm_poly1305_message');
    }

    push @descriptors, '#include "hash/two_level.h"',
        Gen::Loop::WholeTwoLevel::layout($prime)->c_assertions('pm_two_level_message')
        if $prime->{whole};

    my $source = join "\n",
        ( map { qq{#include "$_.h"} } qw(hash/hash hash/prime util/bytes util/secret) ),
        q{}, $target ? $assembly->prototypes : (), q{}, $c->render, @descriptors,
        ( map { _room_assertions( "pm_prime${name}_$_", $backends{$_} ) } sort keys %backends ),
        q{};
    return "prime$name.c" => $source,
        $target ? ( "prime${name}_" . $assembly->target . '.S' => $assembly->render ) : ();
}

1;
