#!/usr/bin/env perl

# Whole messages through the public API, solved so that the accumulator takes an edge's value at
# every place where one loop can hand over to another, whatever the sizes at which they do. The
# kernels are proved, so this is for the C that passes the accumulator between them.

use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin;
use lib "$FindBin::Bin/../../answers/reference/lib";

use List::Util qw(first reduce);
use Test::More;

use Polymac::Test       qw(temp_file tool_output);
use Reference           qw(algorithms);
use Reference::ChaCha20 qw(chacha20_block);

plan skip_all => 'Math::GMP is not installed' if !eval { require Math::GMP };

my $BLOCKS = 511;

# ---- Numbers, in GMP since the reference's are too slow ----

sub two_to ($bits) {
    return Math::GMP->new(2)**$bits;
}

sub from_le ($bytes) {
    return Math::GMP->new( unpack( 'H*', scalar reverse $bytes ), 16 );
}

sub to_le ( $number, $size ) {
    return scalar reverse pack 'H*', substr '0' x 64 . $number->get_str_gmp(16), -2 * $size;
}

sub random_bytes ($size) {
    return pack 'C*', map { rand 256 } 1 .. $size;
}

# 0, 1, p - 1, p, p + 1, an element's bound, all ones, and their like.
sub edges ($mac) {
    my $p    = Math::GMP->new("$mac->{p}");
    my $bits = $p->sizeinbase_gmp(2);
    my $top  = two_to($bits);
    my @rims = ( $top, $top + $top / 256, two_to( $bits - $bits % 64 ) );
    return 0, 1, $top - $p, ( map { $p + $_ } -2 .. 1 ), ( map { ( $_ - 1, $_ ) } @rims ),
        $top + two_to(64) - 1, $top - two_to(64), two_to( $mac->{digest_bits} ) - 1;
}

# ---- Hashes ----

# A MAC of the reference under a key and a pad. `squares` has r^(2^i).
sub keyed ( $mac, $key, $edge ) {
    my ( $r, $pad ) = unpack "(a$mac->{tag_size})2", $key;
    my %f       = ( %{$mac}, p => Math::GMP->new("$mac->{p}"), pad => from_le($pad) );
    my @squares = from_le( $r & $mac->{mask} );
    push @squares, $squares[-1]**2 % $f{p} for 1 .. 8;
    @f{qw(r squares mark target)} =
        ( $squares[0], \@squares, two_to( 8 * $f{block} ), $edge % $f{p} );
    return \%f;
}

sub horner ( $f, $h, @blocks ) {
    return reduce { ( $a + $b + $f->{mark} ) * $f->{r} % $f->{p} } $h, @blocks;
}

# Of 2^height - 1 blocks.
sub brw ( $f, $height, @m ) {
    return ( $f->{r} + $m[0] ) * ( $f->{squares}[1] + $m[1] ) + $m[2] if $height == 2;
    my ( $before, $after ) = map { brw( $f, $height - 1, @m[ $_ .. $_ + $#m / 2 - 1 ] ) } 0,
        $#m / 2 + 1;
    return ( $before * ( $f->{squares}[ $height - 1 ] + $m[ $#m / 2 ] ) + $after ) % $f->{p};
}

sub with_length ( $f, $h, @blocks ) {
    return ( $h * $f->{r} + 8 * $f->{block} * @blocks ) * $f->{r} % $f->{p}, @blocks;
}

# ---- Messages. Each kind gives its digest and its blocks. ----

sub random_blocks ( $f, $count ) {
    return map { from_le( random_bytes( $f->{block} ) ) } 1 .. $count;
}

# So many blocks of which `value` is the target. It must be linear in the last two.
sub solved ( $f, $count, $value ) {
    my ( $p,     @start )  = ( $f->{p}, random_blocks( $f, $count - 2 ) );
    my ( $base,  @raised ) = map { $value->( @start, @{$_} ) } [ 0, 0 ], [ 1, 0 ], [ 0, 1 ];
    my ( $slope, $inverse, $x, $y ) = ( $raised[0] - $base, ( $raised[1] - $base )->bmodinv($p) );
    do {
        ($x) = random_blocks( $f, 1 );
        $y = ( $f->{target} - $base - $slope * $x ) * $inverse % $p;
    } while $y >= $f->{mark};
    die "the target is missed\n" if $value->( @start, $x, $y ) % $p != $f->{target};
    return @start, $x, $y;
}

# The target after every second block from `phase` on.
sub pairs ( $f, $phase ) {
    my @blocks = solved( $f, 2 + $phase, sub (@m) { horner( $f, 0, @m ) } );
    push @blocks,
        ( solved( $f, 2, sub (@m) { horner( $f, $f->{target}, @m ) } ) ) x ( $BLOCKS / 2 - 1 );
    return $f->{target}, @blocks;
}

# The target after every group.
sub groups ( $f, $height ) {
    my ( $size, $carried ) = ( 2**$height - 1, $f->{target} * $f->{squares}[$height] );
    my @blocks = solved( $f, $size, sub (@m) { brw( $f, $height, @m ) } );
    my @next   = solved( $f, $size, sub (@m) { $carried + brw( $f, $height, @m ) } );
    return with_length( $f, $f->{target}, @blocks, (@next) x ( $BLOCKS / $size - 1 ) );
}

# The target as the value of every subtree of this height, in one tree or in four.
sub trees ( $f, $height ) {
    my ( $count, $whole, $h, @blocks ) = ( $f->{family} eq 'brw' ? ( 1, 9 ) : ( 4, 7 ), 0 );
    for my $lane ( 0 .. $count - 1 ) {
        my @tree = my @subtree = solved( $f, 2**$height - 1, sub (@m) { brw( $f, $height, @m ) } );
        push @tree, random_blocks( $f, 1 ), @subtree while @tree < 2**$whole - 1;
        @blocks[ map { $count * $_ + $lane } keys @tree ] = @tree;
        $h = $h * $f->{squares}[7] + brw( $f, $whole, @tree );
    }
    return with_length( $f, $h, @blocks );
}

# ---- Cases, as messages.c reads them ----

sub line ( $name, $key, $f, $digest, @blocks ) {
    my %known;
    my $message = join q{}, map { $known{$_} //= to_le( $_, $f->{block} ) } @blocks;
    my $tag     = to_le( $digest % two_to( $f->{digest_bits} ) + $f->{pad}, $f->{tag_size} );
    return join( q{ }, $name, map { unpack 'H*', $_ } $key, $message, $tag ) . "\n";
}

sub mac_line ( $mac, $edge, $solve, $parameter ) {
    my $key = random_bytes( 2 * $mac->{tag_size} );
    my $f   = keyed( $mac, $key, $edge );
    return line( $mac->{name}, $key, $f, $solve->( $f, $parameter ) );
}

sub cipher_line ( $poly1305, $edge, $phase ) {
    my $key = random_bytes(32);
    my $f   = keyed( $poly1305, chacha20_block( $key, 0, substr $key, 0, 12 ), $edge );
    my ( $h, @blocks ) = pairs( $f, $phase );
    return line( 'ChaCha20-Poly1305', $key, $f, horner( $f, $h, two_to(64) * 16 * @blocks ),
        @blocks );
}

# `make` takes an edge and one of the parameters.
sub check ( $name, $mac, $make, @parameters ) {
    my $cases = q{};
    for my $edge ( edges($mac) ) {
        $cases .= $make->( $edge, $_ ) for @parameters;
    }
    return is tool_output( $ENV{POLYMAC_CHECKER}, temp_file($cases) ), "done\n", $name;
}

srand 1;
for my $mac ( grep { $_->{p} && $_->{name} !~ /^\d-BRW|FAST/ } algorithms() ) {
    my ( $solve, @parameters ) =
          $mac->{family} eq 'poly' ? ( \&pairs, 0, 1 )
        : $mac->{family} =~ /brw|decimated/ ? ( \&trees, 3 .. 6 )
        :                                     ( \&groups, $mac->{parameter} );
    check( $mac->{name}, $mac, sub ( $edge, $each ) { mac_line( $mac, $edge, $solve, $each ) },
        @parameters );
}
my $poly1305 = first { $_->{name} eq 'POLY1305' } algorithms();
check( 'ChaCha20-Poly1305', $poly1305, sub (@case) { cipher_line( $poly1305, @case ) }, 0, 1 );
done_testing;
