package Sparse;

# Tags of messages that are zero but for their two ends, in a time that grows with the logarithm of
# the length. Equal stretches of zeros are computed once. It shares no code with the library.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter   qw(import);
use List::Util qw(min);
use Math::BigInt;

use Reference            ();
use Reference::AES       qw(aes_encryptor);
use Reference::Integer   qw(from_le to_le two_to pieces);
use Reference::PrimeHash qw(digest);

our @EXPORT_OK = qw(sparse_tag sparse_slice sparse_ends);

my $END  = 2000;
my $ENDS = pack 'C*', map { 1 + ( 167 * $_ + ( $_ >> 8 ) ) % 255 } 0 .. 2 * $END - 1;

# The first bytes of every message, and the last.
sub sparse_ends () { return pieces( $ENDS, $END ) }

# Bytes from the message of a size, cut short at its end.
sub sparse_slice ( $size, $at, $length ) {
    my $gap = $size - 2 * $END;
    return join q{}, map {
        $_ < $END ? substr $ENDS, $_, 1 : $_ < $END + $gap ? "\0" : substr $ENDS, $_ - $gap, 1
    } $at .. min( $at + $length, $size ) - 1;
}

# A sequence's item i depends only on the `width` bytes from start + i * width.
sub in_gap ( $sequence, $first, $count ) {
    my ( $start, $width, $size ) = $sequence->@{qw(start width size)};
    return $start + $first * $width >= $END
        && $start + ( $first + $count ) * $width <= $size - $END;
}

sub remembered ( $sequence, $kind, $first, $count, $compute ) {
    return $compute->() if !in_gap( $sequence, $first, $count );
    return $sequence->{known}{$kind}{$count} //= $compute->();
}

# A ring has `one`, `add`, `multiply` and the point `x`.
sub integers ( $p, $x ) {
    return {
        x        => $x,
        one      => Math::BigInt->bone,
        add      => sub ( $f, $g ) { ( $f + $g ) % $p },
        multiply => sub ( $f, $g ) { $f * $g % $p },
    };
}

sub power ( $ring, $n ) {
    return $ring->{one} if $n == 0;
    return $ring->{powers}{$n} //= do {
        my $square = $ring->{multiply}->( ( power( $ring, $n >> 1 ) ) x 2 );
        $n & 1 ? $ring->{multiply}->( $square, $ring->{x} ) : $square;
    };
}

sub horner ( $ring, $sequence, $first, $count ) {
    my $compute = sub {
        return $sequence->{item}->($first) if $count == 1;
        my $half = $count >> 1;
        my $high = horner( $ring, $sequence, $first,         $half );
        my $low  = horner( $ring, $sequence, $first + $half, $count - $half );
        return $ring->{add}->( $ring->{multiply}->( $high, power( $ring, $count - $half ) ), $low );
    };
    return remembered( $sequence, 'horner', $first, $count, $compute );
}

sub brw ( $field, $sequence, $first, $count ) {
    my $compute = sub {
        my $item = $sequence->{item};
        if ( $count <= 3 ) {
            return Reference::PrimeHash::brw( $field,
                map { $item->($_) } $first .. $first + $count - 1 );
        }
        my $log    = Reference::PrimeHash::floor_log2($count);
        my $split  = 1 << $log;
        my $factor = Reference::PrimeHash::squared( $field, $log ) + $item->( $first + $split - 1 );
        return ( brw( $field, $sequence, $first, $split - 1 ) * $factor +
                brw( $field, $sequence, $first + $split, $count - $split ) ) % $field->{p};
    };
    return remembered( $sequence, 'brw', $first, $count, $compute );
}

# Every `stride`th piece of `length` bytes from piece `skip` on, each passed through `read`.
sub sequence ( $size, $length, $read, $stride = 1, $skip = 0 ) {
    my ( $start, $width ) = ( $skip * $length, $stride * $length );
    my $item = sub ($i) { $read->( sparse_slice( $size, $start + $i * $width, $length ) ) };
    return { size => $size, start => $start, width => $width, item => $item };
}

sub pieces_in ( $size, $length ) { return int( ( $size + $length - 1 ) / $length ) }

# These give the coefficients for digest(), like their namesakes in Reference::PrimeHash.

sub poly_hash ( $field, $size, @ ) {
    my $blocks = sequence( $size, $field->{block}, sub ($bytes) { from_le("$bytes\x01") } );
    return horner( integers( $field->@{qw(p tau)} ), $blocks, 0,
        pieces_in( $size, $field->{block} ) );
}

sub brw_hash ( $field, $size, $t ) {
    my $blocks = sequence( $size, $field->{block}, \&from_le );
    my $count  = pieces_in( $size, $field->{block} );
    my $tree   = $count >> $t << $t;
    return (
        brw( $field, $blocks, 0, $tree ),
        ( map { $blocks->{item}->($_) } $tree .. $count - 1 ),
        8 * $size
    );
}

sub two_level_hash ( $field, $size, $d ) {
    my ( $block, $group ) = ( $field->{block}, ( 1 << $d ) - 1 );
    my $blocks = sub ($bytes) {
        map { from_le($_) } pieces( $bytes, $block );
    };
    my $groups = sequence(
        $size,
        $group * $block,
        sub ($bytes) { Reference::PrimeHash::brw( $field, $blocks->($bytes) ) }
    );
    my $count = int( pieces_in( $size, $block ) / $group );
    my $ring  = integers( $field->{p}, Reference::PrimeHash::squared( $field, $d ) );
    my $rest  = sparse_slice( $size, $count * $group * $block, $group * $block );
    return ( horner( $ring, $groups, 0, $count ), $blocks->($rest), 8 * $size );
}

sub decimated_brw_hash ( $field, $size, $streams ) {
    my $count = pieces_in( $size, $streams * $field->{block} );
    my $gamma =
        Reference::PrimeHash::squared( $field, Reference::PrimeHash::floor_log2($count) + 1 );
    my @trees = map {
        brw( $field, sequence( $size, $field->{block}, \&from_le, $streams, $_ ), 0, $count )
    } 0 .. $streams - 1;
    return ( Reference::PrimeHash::horner( $field->{p}, $gamma, @trees ), 8 * $size );
}

sub prime_tag ( $mac, $size, $key, $pad ) {
    my %construction = (
        poly      => \&poly_hash,
        brw       => \&brw_hash,
        two_level => \&two_level_hash,
        d_hash    => \&two_level_hash,
        decimated => \&decimated_brw_hash,
    );
    my $field = { $mac->%{qw(p block)}, tau => from_le( $key & $mac->{mask} ) };
    my @list  = $construction{ $mac->{family} }->( $field, $size, $mac->{parameter} );
    my $hash  = digest( $field, @list ) % two_to( $mac->{digest_bits} );
    return to_le( $hash + from_le($pad), $mac->{tag_size} );
}

sub clhash_tag ( $size, $key, $pad ) {
    my ( $polynomial, $product, $remainder, $halves ) =
        map { Reference::CLHash->can($_) } qw(polynomial product remainder product_of_halves);
    my ( $units, $k, $k_final, $k_length ) = map { $polynomial->($_) } unpack 'a1024 a16 a16 a8',
        $key;
    my $ring = binary( sub ( $f, $g ) { $remainder->( $product->( $f, $g ), 128, 2, 1 ) },
        substr $k, 0, 126 );
    my $read = sub ($chunk) {
        my $sum   = "\0" x 128;
        my @units = pieces( $polynomial->($chunk), 128 );
        $sum ^= $halves->( $units[$_] ^ substr $units, 128 * $_, 128 ) for keys @units;
        return $sum;
    };
    my $sum = horner( $ring, sequence( $size, 1024, $read ), 0, pieces_in( $size, 1024 ) );
    $sum =
        $halves->( $sum ^ $k_final ) ^ $product->( $k_length, $polynomial->( to_le( $size, 8 ) ) );
    return $pad ^ pack 'b64', $remainder->( $sum, 64, 4, 3, 1, 0 ) =~ tr/\0\1/01/r;
}

# A ring of polynomials over GF(2).
sub binary ( $multiply, $x ) {
    return { x => $x, one => "\1", add => sub ( $f, $g ) { $f ^ $g }, multiply => $multiply };
}

# A chunk's two blocks count as one item, at the square of POLYVAL's point.
sub clhash128_tag ( $size, $key, $pad ) {
    my ( $polynomial, $product, $blocks ) =
        map { Reference::CLHash->can($_) } qw(polynomial field_product chunk_blocks);
    my $x    = Reference::CLHash::polyval_point( substr $key, -16 );
    my $read = sub ($chunk) {
        my ( $first, $other ) = $blocks->( $key, $chunk );
        return $product->( $first, $x ) ^ $other;
    };
    my $ring = binary( $product, $product->( $x, $x ) );
    my $sum  = horner( $ring, sequence( $size, 4096, $read ), 0, pieces_in( $size, 4096 ) );
    $sum = $product->( $product->( $sum, $x ) ^ $polynomial->( to_le( 8 * $size, 16 ) ), $x );
    return $pad ^ pack 'b128', $sum =~ tr/\0\1/01/r;
}

sub gmac_tag ( $size, $key, $iv ) {
    my ( $element, $multiply ) = map { Reference::GMAC->can($_) } qw(element multiply);
    my $aes  = aes_encryptor($key);
    my $ring = binary( $multiply, $element->( $aes->( "\0" x 16 ) ) );
    my $sum  = horner( $ring, sequence( $size, 16, $element ), 0, pieces_in( $size, 16 ) );
    return Reference::GMAC::finish( $aes, $iv, $multiply->( $sum, $ring->{x} ), $size );
}

# Only the polynomial layer sees more than the length modulo 128, so it alone is replaced.
sub vmac_tag ( $lanes, $size, $key, $iv ) {
    my $aes  = aes_encryptor($key);
    my $lane = 0;
    local *Reference::VMAC::horner = sub ( $p, $x, @ ) {
        my @nh_key =
            map { Reference::VMAC::words( Reference::VMAC::kdf( $aes, 0x80, $lane + $_ ) ) } 0 .. 7;
        my $chunks =
            sequence( $size, 128, sub ($chunk) { Reference::VMAC::nh( \@nh_key, $chunk ) } );
        my ( $ring, $count ) = ( integers( $p, $x ), pieces_in( $size, 128 ) );
        $lane++;
        return ( power( $ring, $count ) + horner( $ring, $chunks, 0, $count ) ) % $p;
    };
    return Reference::VMAC::vmac( $lanes, $key, $iv, "\0" x ( $size % 128 ) );
}

# For a row of Reference::algorithms() under its default keying, and a size of 4000 or more.
sub sparse_tag ( $mac, $size, $key, $iv ) {
    return vmac_tag( $mac->{parameter}, $size, $key, $iv ) if $mac->{family} eq 'vmac';
    return gmac_tag( $size, $key, $iv ) if $mac->{family} eq 'gmac';
    my @keys = Reference::hash_key_and_pad( $mac, $mac->{keyings}[0], $key, $iv );
    return ( Reference::encryptors( $mac, $key ) )[1]->( clhash128_tag( $size, @keys ) )
        if $mac->{family} eq 'clhash128';
    return $mac->{family} eq 'clhash'
        ? clhash_tag( $size, @keys )
        : prime_tag( $mac, $size, @keys );
}

1;
