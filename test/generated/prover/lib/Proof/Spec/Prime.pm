package Proof::Spec::Prime;

# What the members of pm_kernels (hash/prime.h) compute, in the terms of docs/algorithms.md.
#
# Which routine is which member, and the sizes that the C works with, are read from the generated
# initialisers. So a new prime needs nothing here, unless its key or digest is cut short.

use v5.26;
use warnings;
use experimental qw(signatures);

use List::Util qw(min);
use POSIX      qw(ceil);

use Proof::Bits           qw(:all);
use Proof::Claim          qw(expect_same);
use Proof::Loop::Fold     qw(prove_fold);
use Proof::Machine        qw(fill holding offset_by region);
use Proof::Prover         qw(call);
use Proof::Residue        qw(expect_least_residue expect_padded);
use Proof::Sizes          qw(in_c fields);
use Proof::Spec::Chacha20 qw(chacha20_stream);
use Proof::Spec::Field;
use Proof::Spec::Whole;

my $N = [ 1, 0 ];    # the length in bytes

my %EXCEPTIONS = (
    1271 => { size => 16, key_mask => ones(126), digest_bits => 126 },
    '1305_clamped' => { key_mask => big('0x0ffffffc0ffffffc0ffffffc0fffffff'), is_clamped => 1 },
);

# ---- Steps ----

# The BRW of each of four runs of 2^height blocks, without its last.
sub subtrees ( $f, $m, $data, $height, $is_decimated ) {
    my ( $count, @values ) = 2**$height;
    for my $run ( 0 .. 3 ) {
        my @blocks = map { $is_decimated ? 4 * $_ + $run : $count * $run + $_ } 0 .. $count - 2;
        push @values, $f->brw( map { $f->block( $m, $data, $_ * $f->{block} ) } @blocks );
    }
    return @values;
}

# A pm_loop, which may take `more` arguments. `step` is one of the field's, and its parameter.
sub _loop ( $f, $routine, %how ) {
    my ( $h, $start ) = @{ $how{h} // [ $f->element( 'h', 1 ) ] };
    my $data = $how{data} // region( 'data', $N );
    my ( $step, $parameter ) = @{ $how{step} };
    return prove_fold(
        $routine,
        ring      => $f->{ring},
        arguments => [ $h, $how{powers}, $data, $N, @{ $how{more} // [] } ],
        data      => $data,
        least     => $how{least} // 0,
        leaves    => $how{leaves},
        shared    => $how{shared},
        start     => $start,
        $f->$step( $data, $parameter ),
        result => sub ($m) { $f->read_element( $m, $h ) },
    );
}

# ---- Scalar kernels ----

sub _narrow ( $f, $routine, $mark ) {
    my %sizes = ( least => $f->{block}, leaves => $f->{block} );
    return _loop( $f, $routine, powers => $f->powers(1), step => [ 'horner', $mark ], %sizes );
}

sub _wide ( $f, $routine, $mark ) {
    my %sizes = ( leaves => 4 * $f->{block} );
    return _loop( $f, $routine, powers => $f->powers(4), step => [ 'horner', $mark ], %sizes );
}

sub _groups ( $f, $routine, $height ) {
    return _loop(
        $f, $routine,
        powers => $f->powers( $height + 2 ),
        step   => [ 'two_level', $height ],
        leaves => ( 2**$height - 1 ) * $f->{block}
    );
}

# It must leave just what the other proofs take a key to be.
sub _load_key ( $f, $routine ) {
    my ( $r, $wanted ) = ( $f->elements( 'r', 1 ), $f->powers(1) );
    $r->[2]{writable} = 1;
    my $m = call( $routine, $r, holding( key => slice( $f->{raw_key}, 0, 8 * $f->{size} ) ) );
    for my $word ( sort keys %{ $wanted->[2]{words} } ) {
        expect_same( 'the key', map { $m->load( offset_by( $_, 8 * $word ), 8 ) } $r, $wanted );
    }
    return;
}

sub _first_powers ( $f, $routine ) {
    my $powers = $f->powers( 1, 4 );
    my $m      = call( $routine, $powers );
    $f->check( "r^$_", $f->power($_), $f->read_element( $m, $f->at( $powers, $_ - 1 ) ) )
        for 2 .. 4;
    return;
}

# out = operation(a, b, block), also where arguments are the same element.
sub _binary ( $f, $routine, $operation ) {
    for my $sharing ( [ 0, 1, 2 ], [ 0, 0, 1 ], [ 0, 1, 0 ], [ 0, 1, 1 ], [ 0, 0, 0 ] ) {
        my ( $out, $x, $y ) =
            ( map { [ $f->element( "element $_", $_ == 0 ) ] } 0 .. 2 )[ @{$sharing} ];
        my $data = region( 'data', $f->{block} );
        my $m    = call( $routine, $out->[0], $x->[0], $y->[0], $data );
        $f->check(
            'the result',
            $operation->( $x->[1], $y->[1], $f->block( $m, $data, 0 ) ),
            $f->read_element( $m, $out->[0] )
        );
    }
    return;
}

# tag = ((value mod p) mod 2^digest_bits + pad) mod 2^(8 size). A pad of 0 shows the digest.
# `run` takes the tag's place and the pad, and makes the call.
sub _tag ( $f, $value, $run ) {
    my $bits = 8 * $f->{size};
    my $pad  = unknown($bits);
    my $out  = sub { region( 'tag', $f->{size}, writable => 1 ) };
    my ( $digest, $tag ) = map { $run->( @{$_} )->load( $_->[0], $f->{size} ) }
        map { [ $out->(), $_ ] } zeros($bits), $pad;
    expect_least_residue( 'the digest', $f->{ring}, $value, $digest, $f->{digest_bits} );
    return expect_padded( $tag, $digest, $pad );
}

sub _finish ( $f, $routine ) {
    my ( $h, $value ) = $f->element('h');
    return _tag( $f, $value,
        sub ( $tag, $pad ) { call( $routine, $tag, $h, holding( pad => $pad ) ) } );
}

sub _finish_block ( $f, $routine ) {
    my ( $h, $value ) = $f->element('h');
    my $block = slice( unknown( 8 * $f->{block} ), 0, 64 * int( ( $f->{block} + 7 ) / 8 ) );
    my @more  = ( $f->powers(1), holding( data => $block ) );
    return _tag(
        $f,
        ( $value + $f->{ring}->value($block) ) * $f->{r},
        sub ( $tag, $pad ) { call( $routine, $tag, $h, holding( pad => $pad ), @more ) }
    );
}

my %SCALAR = (
    marked       => sub ( $f, $routine ) { _narrow( $f, $routine, $f->mark ) },
    plain        => sub ( $f, $routine ) { _narrow( $f, $routine, 0 ) },
    wide_marked  => sub ( $f, $routine ) { _wide( $f, $routine, $f->mark ) },
    wide_plain   => sub ( $f, $routine ) { _wide( $f, $routine, 0 ) },
    load_key     => \&_load_key,
    first_powers => \&_first_powers,
    finish       => \&_finish,
    finish_block => \&_finish_block,
    Proof::Spec::Whole::members(),
    add => sub (@both) {
        _binary( @both, sub ( $x, $y, $block ) { $x + $y } );
    },
    multiply => sub (@both) {
        _binary( @both, sub ( $x, $y, $block ) { $x * $y } );
    },
    node => sub (@both) {
        _binary( @both, sub ( $x, $y, $block ) { $x * ( $y + $block ) } );
    },
);

# ---- Vector Horner ----

# A table of one group is whatever `seed` leaves. If it is optional, a stride of 0 has none.
sub _lanes ( $f, $k, %routines ) {
    my $table  = region( 'table', $k->{group_size}, writable => 1 );
    my $powers = $f->powers( $k->{powers} );
    call( $routines{seed}, $table, $powers );
    $table->[2]{writable} = [];
    for my $more ( [ $table, $k->{group_span} // 0 ], $k->{table_is_optional} ? [ 0, 0 ] : () ) {
        _loop(
            $f, $routines{absorb},
            powers => $powers,
            more   => $more,
            step   => [ 'horner', $f->mark ],
            least  => $k->{least_size},
            leaves => $f->{block}
        );
    }
    return;
}

# In a table that grows, a step is a quarter of a group's span, and R is r to its count of blocks.
# Lane l of row j of group g is R^(4g + l + 1) 2^(32j). Gives [value, pointer, limbs, 32] for each.
sub _entries ( $f, $k, $table, @groups ) {
    my ( $row, @entries ) =
        ( $k->{group_size} / ( $f->{block} <= 16 ? 1 : ceil( $f->{block} / 4 ) ) );
    for my $g (@groups) {
        for my $j ( 0 .. $k->{group_size} / $row - 1 ) {
            my $at = $g * $k->{group_size} + $j * $row;
            push @entries, map {
                [   $f->power( ( 4 * $g + $_ + 1 ) * $k->{group_span} / 4 / $f->{block} ) *
                        two_to( 32 * $j ),
                    offset_by( $table, $at + 8 * $_ ),
                    $row / 32,
                    32
                ]
            } 0 .. 3;
        }
    }
    return @entries;
}

# A table with `count` groups and room for `room`.
sub _table ( $f, $k, $count, $room = $count ) {
    my ( $full, $size ) = map { $_ * $k->{group_size} } $count, $room;
    my $table =
        region( 'table', $size, writable => [ [ $full, $size ] ] );
    $f->put_limbs( @{$_}[ 1 .. 3, 0 ] ) for _entries( $f, $k, $table, 0 .. $count - 1 );
    return $table, offset_by( $table, $full );
}

sub _check_groups ( $f, $k, $m, $table, @groups ) {
    $f->check( 'an entry of the table', $_->[0], $f->read_limbs( $m, @{$_}[ 1 .. 3 ] ) )
        for _entries( $f, $k, $table, @groups );
    return;
}

sub _seed ( $f, $k, %routines ) {
    my ($table) = _table( $f, $k, 0, 1 );
    return _check_groups( $f, $k, call( $routines{seed}, $table, $f->powers( $k->{powers} ) ),
        $table, 0 );
}

sub _extend ( $f, $k, %routines ) {
    for my $have ( 1 .. $k->{max_groups} - 1 ) {
        for my $count ( 1 .. min( $have, $k->{max_groups} - $have ) ) {
            my ( $table, $to ) = _table( $f, $k, $have, $have + $count );
            _check_groups( $f, $k, call( $routines{extend}, $to, $table, $count ),
                $table, $have .. $have + $count - 1 );
        }
    }
    return;
}

# For each stride; a fault is likeliest to show in the shortest or the longest. The routine may see
# only the groups that a stride spans.
sub _words ( $f, $k, %routines ) {
    my ($table) = _table( $f, $k, $k->{max_groups} );
    my %shared  = ( h => [ $f->element( 'h', 1 ) ], data => region( 'data', $N ), shared => {} );
    my $powers  = $f->powers( $k->{powers} );
    for my $groups ( 1, reverse 2 .. $k->{max_groups} ) {
        $table->[2]{size} = [ 0, $groups * $k->{group_size} ];
        _loop(
            $f, $routines{absorb}, %shared,
            powers => $powers,
            more   => [ $table,   $groups * $k->{group_span} ],
            step   => [ 'horner', $f->mark ],
            least  => $k->{least_size},
            leaves => $k->{group_span} / 4
        );
    }
    return;
}

# ---- Vector BRW ----

# The lanes are a vector of limbs, and then the scalar unit's elements. With g = r^(2^height), they
# stand for Horner(g; all the lanes). The table is whatever `prepare` leaves. Returns the lanes, the
# powers, the table, the lanes' value, and a function that reads that.
sub _lane_state ( $f, $k, $prepare ) {
    my $width = $k->{stride} / ( 2**$k->{height} - 1 ) / $f->{block};
    my ( $lanes, $limbs )  = $width == 8 ? ( 8, 3 ) : ( 4, 5 );
    my ( $table, $vector ) = map { region( $_, $k->{"${_}_size"}, writable => 1 ) } qw(table lanes);
    my $powers = $f->powers( $k->{height} + 2 );
    call( $prepare, $table, $powers );
    $table->[2]{writable} = [];

    my $scalars = offset_by( $vector, 8 * $lanes * $limbs );
    my @weights = map { $f->power( $_ * 2**$k->{height} ) } reverse 0 .. $width - 1;
    my @vector  = map { [ offset_by( $vector, 8 * $_ ), $limbs, 8 * $lanes ] } 0 .. $lanes - 1;
    my @scalar  = map { $f->at( $scalars, $_ ) } 0 .. $width - $lanes - 1;
    my @values =
        ( ( map { $f->put_limbs( @{$_} ) } @vector ), map { $f->put_element($_) } @scalar );
    my $value = 0;
    $value += $values[$_] * $weights[$_] for keys @values;
    return $vector, $powers, $table, $value, sub ($m) {
        return ( map { $f->read_limbs( $m, @{ $vector[$_] }, $weights[$_] ) } keys @vector ),
            map { $f->read_element( $m, $scalar[$_], $weights[ $lanes + $_ ] ) } keys @scalar;
    };
}

sub _enter_and_leave ( $f, $k, %routines ) {
    my ( $state, $powers, $table, $value, $read ) = _lane_state( $f, $k, $routines{prepare} );
    my ($out) = $f->element( 'h', 1 );
    $f->check( 'what leaves', $value,
        $f->read_element( call( $routines{leave}, $out, $powers, $state, $table ), $out ) );

    ( $state, undef, undef, undef, $read ) = _lane_state( $f, $k, $routines{prepare} );
    fill( $state, 0, join q{}, map { unknown(64) } 1 .. $k->{lanes_size} / 8 );
    my ( $h, $start ) = $f->element('h');
    return $f->check( 'what enters', $start, $read->( call( $routines{enter}, $state, $h ) ) );
}

sub _strides ( $f, $k, %routines ) {
    my ( $state, $powers, $table, $value, $read ) = _lane_state( $f, $k, $routines{prepare} );
    my $data = region( 'data', $N );
    return prove_fold(
        $routines{absorb},
        ring      => $f->{ring},
        arguments => [ $state, $powers, $data, $N, $table ],
        data      => $data,
        least     => 0,
        leaves    => $k->{stride},
        start     => $value,
        $f->two_level( $data, $k->{height} ),
        result => $read,
    );
}

# For each height. A level is whatever `prepare` leaves.
sub _subtrees ( $f, $k, %routines ) {
    my ( $size, $is_decimated ) = ( $k->{level_size}, exists $routines{decimated} );
    for my $height ( 4 .. $k->{max_height} ) {
        my @levels = map { $_ * $size } 0 .. $height - 1;
        my $table  = region( 'table', $height * $size );
        for my $level ( keys @levels ) {
            my $square = $f->elements( 'square', 1 );
            $f->put_element( $square, $f->power( 2**$level ) );
            $table->[2]{writable} = [ [ $levels[$level], $levels[$level] + $size ] ];
            call( $routines{prepare}, offset_by( $table, $levels[$level] ), $square );
        }
        $table->[2]{writable} = [];

        my $count = 2**$height;
        my $out   = $f->elements( 'out', 4 );
        $out->[2]{writable} = 1;
        my $data = region( 'data', 4 * $count * $f->{block} );
        my $m    = call(
            $routines{decimated} // $routines{side_by_side},
            $out, $table, $data,
            $count / 16,
            region( 'scratch', $k->{scratch_size}, writable => 1 )
        );
        my @values = subtrees( $f, $m, $data, $height, $is_decimated );
        $f->check( "subtree $_ of height $height",
            $values[$_], $f->read_element( $m, $f->at( $out, $_ ) ) )
            for keys @values;
    }
    return;
}

# ---- The cipher ----

# ChaCha20, and Poly1305 on as many bytes at `hashed`. In sealing, C starts at least a batch ahead.
sub _stitched ( $f, $routine ) {
    my %c = in_c(
        [ 'cipher/aead_chacha.c', 'chacha20_' . $routine->{target}->ending . '.h' ],
        fields( 'struct pm_stitched', qw(key h position) ),
        batch => 'STITCHED_BATCH'
    );
    die "the key is not first\n" if $c{key};
    my ( $state, $key )      = ( $f->powers(1), region( 'key', 32 ) );
    my ( $h,     $position ) = map { offset_by( $state, $_ ) } @c{qw(h position)};
    @{ $state->[2] }{qw(size writable)} = ( [ 0, $c{size} ], [ [ $c{h}, $f->at( $h, 1 )->[1] ] ] );
    my $stream = chacha20_stream( $key, $position, unit => $c{batch}, lead => $c{batch} );
    my $data   = $stream->{hashed};
    return prove_fold(
        $routine,
        ring      => $f->{ring},
        arguments => [ @{$stream}{qw(out in size)}, $key, $data, $state ],
        stream    => $stream,
        data      => $data,
        least     => 0,
        start     => $f->put_element($h),
        $f->horner( $data, $f->mark ),
        result => sub ($m) { $f->read_element( $m, $h ) },
    );
}

# ---- From the initialisers to proofs ----

# The members of a pm_kernels in a generated file.
sub _members ( $source, $table ) {
    my ($text) = $source =~ / pm_kernels $table = \{\n(.*?)^\};/ms or die "$table is not there\n";
    my %members;
    while ( $text =~ s/\.(\S+) = \{\n(.*?)\}//s ) {
        my ( $member, $inner ) = ( $1, $2 );
        $members{$member} = { $inner =~ /\.(\w+) = (\w+),/g };
    }
    return { %members, $text =~ /\.(\S+) = (.+),$/mg };
}

# [the field's name, members] for each backend of each pm_prime in a generated file.
sub tables ($source) {
    my ( %primes, @tables ) = $source =~ /^const pm_prime pm_prime(\w+) = \{\n(.*?)^\};/msg;
    for my $name ( sort keys %primes ) {
        push @tables, map { [ $name, _members( $source, $_ ) ] } $primes{$name} =~ /&(\w+)/g;
    }
    return @tables;
}

# The name is the bits of p = 2^bits - c, and then c.
sub row ( $name, $members ) {
    my $max = big(0);
    $max = $max * two_to(64) + big($_) for reverse $members->{element_max} =~ /(0x\w+)/g;
    my ( $bits, $block ) = ( $max->sizeinbase_gmp(2) - 1, $members->{block_size} );
    my ($c) = $name =~ /^$bits(\d+)/ or die "$name is not named after its prime\n";
    return bits     => $bits,
        c           => $c,
        block       => $block,
        element_max => $max,
        size        => $block,
        key_mask    => ones( 8 * $block ),
        digest_bits => 8 * $block,
        whole_below => $members->{whole_below},
        %{ $EXCEPTIONS{$name} // {} };
}

# [specification, members that it proves...] for a member that is a structure.
sub _parts ( $member, $k ) {
    return [ \&_strides, qw(absorb prepare) ], [ \&_enter_and_leave, qw(leave enter prepare) ]
        if $member =~ /^two_level/;
    return map { [ \&_subtrees, $_, 'prepare' ] } qw(side_by_side decimated) if $member eq 'tree';
    return [ \&_lanes, qw(absorb seed) ] if !$k->{extend};
    return [ \&_seed, 'seed' ], [ \&_extend, 'extend' ], [ \&_words, 'absorb' ];
}

# Proofs as {names, run}: `run` takes the routines that have those names, and dies or returns.
# A routine is proved once for each role and each set of sizes that it has. One that a clamped key
# shares with the others is proved for all keys.
sub proofs ( $source, $routines, %changes ) {
    my ( @proofs, %seen );
    for ( tables($source) ) {
        my ( $name, $members ) = @{$_};
        my $add = sub ( $role, $names, $run, @sizes ) {
            push @sizes, @{$members}{qw(block_size element_max)},
                $role eq 'load_key' ? $name : $name =~ s/_clamped//r;
            my $field = sub { Proof::Spec::Field->new( row( $name, $members ), %changes ) };
            push @proofs,
                { names => $names, run => sub (@routines) { $run->( $field->(), @routines ) } }
                if !$seen{"$role @{$names} @sizes"}++;
        };
        $add->( 'stitched', [$_], \&_stitched )
            for grep { $name eq '1305_clamped' && /^pm_chacha20_\w+_stitched$/ }
            sort keys %{$routines};
        for my $member ( sort keys %{$members} ) {
            my ( $k, $height ) = ( $members->{$member}, $member =~ /\[(\d)\]/ );
            $add->( $member, [$k], $SCALAR{$member} ) if $SCALAR{$member};
            $add->( $member, [$k], sub (@both) { _groups( @both, $height ) } )
                if $member =~ /^groups/;
            die "$member has no specification\n"
                if $k =~ /^pm_/ && !$SCALAR{$member} && $member !~ /^groups/;
            next if !ref $k;

            # A second Horner loop is called from the first one's least size.
            $k = { %{$k}, height => $height };
            $k->{least_size} = min $k->{least_size}, $members->{'horner[0]'}{least_size}
                if $member =~ /^horner/;
            for ( _parts( $member, $k ) ) {
                my ( $spec, @parts ) = @{$_};
                my $run = sub ( $f, @routines ) {
                    $spec->( $f, $k, map { $parts[$_] => $routines[$_] } keys @parts );
                };
                $add->(
                    "$member @parts",
                    [ @{$k}{@parts} ],
                    $run, map { $k->{$_} // () } sort keys %{$k}
                );
            }
        }
    }
    return @proofs;
}

1;
