package Gen::Prime;

# The primes p = 2^bits - c, one row each, and what follows from a row.

use v5.26;
use warnings;
use experimental qw(signatures);

use Carp       qw(confess);
use List::Util qw(first);
use POSIX      qw(ceil);

use Gen::IR::Bound  qw(big ones power_of_two shifted_down);
use Gen::IR::Layout qw(array bytes masked number struct rows);
use Gen::Sizes      qw(size_in_c);

# block: bytes in a block. Keys and tags have as many, unless `size` says otherwise.
# key_bits, digest_bits: where fewer than all bits count. brw: also emit the BRW hashes.
# whole: also emit a kernel for a whole message of d-Hash, with this d.
# clamp: also emit a variant whose keys are masked with this.
#<<<
my @ROWS = (
    { name => '1271', bits => 127, c => 1, block => 15, brw => 1,
      size => 16, key_bits => 126, digest_bits => 126, whole => 4 },
    { name => '1305', bits => 130, c => 5, block => 16, brw => 1,
      clamp => '0x0ffffffc0ffffffc0ffffffc0fffffff' },
    { name => '1163', bits => 116, c => 3, block => 14 },
    { name => '1223', bits => 122, c => 3, block => 15 },
    { name => '1503', bits => 150, c => 3, block => 18 },
    { name => '1743', bits => 174, c => 3, block => 21 },
    { name => '2663', bits => 266, c => 3, block => 32 },
);
#>>>

# The size of a pm_element, which holds a number of any of the fields as 64-bit words.
sub element_size () {
    return 8 * size_in_c('PM_ELEMENT_WORDS');
}

sub element_layout ($self) {
    return number( element_size(), $self->{element_max} );
}

# The key's element. A clamped key has 5/4 of its second word too (see Gen::Field::Words).
sub key_layout ($self) {
    my $size   = 8 * ceil( $self->{bits} / 64 );
    my @fields = ( r => masked( $size, $self->{key_max} ) );
    push @fields, scaled => rows( 1, 8, shifted_down( $self->{key_max}, 64 ) * 5 / 4 )
        if $self->{is_clamped};
    my $rest = element_size() - struct(@fields)->size;
    return struct( @fields, $rest ? ( unused => bytes($rest) ) : () );
}

sub powers_layout ($self) {
    return struct( key => $self->key_layout, higher => array( $self->element_layout ) );
}

# An array of key powers holds r, r^2, r^3, r^4, and then r^8, r^16, ...
sub index_of_square ($level) {
    return $level < 2 ? $level : $level + 1;
}

sub names () {
    return map { $_->{name} } @ROWS;
}

sub named ( $class, $name ) {
    my ($row) = grep { $_->{name} eq $name } @ROWS or confess "there is no prime $name";
    return $class->new( %{$row} );
}

sub new ( $class, %row ) {
    my $self = bless {%row}, $class;
    $self->{size}        //= $self->{block};
    $self->{key_bits}    //= 8 * $self->{size};
    $self->{digest_bits} //= 8 * $self->{size};
    $self->{key_max} = ones( $self->{key_bits} );
    $self->{p}       = power_of_two( $self->{bits} ) - $self->{c};
    confess "$self->{name}: blocks must have 9 to 32 bytes, and fit below p with their mark"
        if $self->{block} < 9 || $self->{block} > 32 || 8 * $self->{block} + 1 >= $self->{bits};
    confess "$self->{name}: keys and digests must have fewer bits than p"
        if grep { $_ >= $self->{bits} } @{$self}{qw(key_bits digest_bits)};

    # Stored elements are not fully reduced. The slack is small, so one subtraction of p would do.
    $self->{element_max} = with_slack( $self->{bits} );

    # Vector Horner cuts a block into words. Four equal ones are narrower where the block allows.
    $self->{word_bits} = $self->{block} < 16 && $self->{block} % 2 == 0 ? 2 * $self->{block} : 32;
    $self->{positions} = $self->_limb_positions;
    return $self;
}

sub with_slack ($bits) {
    return power_of_two($bits) + power_of_two( $bits - 8 );
}

# The same field, for keys that the clamp has masked.
sub clamped ($self) {
    return bless { %{$self}, key_max => big( $self->{clamp} ), is_clamped => 1 }, ref $self;
}

# The fewest limbs that leave six spare bits over a product of a word and a limb, so that many
# products can be added before a carry. Equal limbs need the fewest scaled copies of a factor; if
# those copies would not fit 32 bits, the limbs share the bits as evenly as possible instead.
sub _limb_positions ($self) {
    my $count = ceil( $self->{bits} / ( 58 - $self->{word_bits} ) );
    my $radix = ceil( $self->{bits} / $count );
    my $wrap  = $self->{c} * 2**( $count * $radix - $self->{bits} );
    return [ map { $_ * $radix } 0 .. $count - 1 ] if $wrap * 2**( $radix + 1 ) < 2**32;
    return [ map { ceil( $_ * $self->{bits} / $count ) } 0 .. $count - 1 ];
}

# Three limbs for a multiplier of 52 bits, or undef if the prime is too large. A limb must fit it
# with some slack, even times the factor for wrapping round. Where two limbs end with a byte, a block
# is cut with fewer shifts.
sub three_positions ($self) {
    my $radix =
        first { 3 * $_ >= $self->{bits} && $self->{c} * 2**( 4 * $_ - $self->{bits} + 2 ) <= 2**52 }
        40, 44, 41 .. 43;
    return $radix && [ 0, $radix, 2 * $radix ];
}

1;
