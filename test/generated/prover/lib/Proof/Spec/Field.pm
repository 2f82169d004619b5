package Proof::Spec::Field;

# How the numbers of a prime field lie in memory. Each form has one bound, which a proof assumes
# where it makes the number and checks where it reads it. So what one routine ensures is what the
# next assumes.

use v5.26;
use warnings;
use experimental qw(signatures);

use POSIX qw(ceil);

use Proof::Bits    qw(:all);
use Proof::Claim   qw(expect_at_most expect_equal);
use Proof::Machine qw(fill offset_by region);
use Proof::Ring;
use Proof::Sizes qw(in_c);

my ( undef, $ELEMENT ) = in_c( ['hash/prime.h'], element => 'sizeof(pm_element)' );

# row: bits, c, block, size (of a tag), key_mask, digest_bits, element_max, is_clamped. The key is
# any, unless `raw_key` is given.
sub new ( $class, %row ) {
    my $self = bless {%row}, $class;
    $self->{ring}    = Proof::Ring->new( two_to( $row{bits} ) - $row{c} );
    $self->{width}   = 64 * ceil( $row{element_max}->sizeinbase_gmp(2) / 64 );
    $self->{raw_key} = slice( $row{raw_key} // unknown( 8 * $row{size} ), 0, $self->{width} );
    $self->{key}     = and_of( $self->{raw_key}, constant( $row{key_mask}, $self->{width} ) );
    $self->{r}       = $self->{ring}->value( $self->{key} );
    return $self;
}

sub power ( $self, $exponent ) {
    return
        $self->{powers}{$exponent} //=
          $exponent == 0 ? $self->{ring}->element(1)
        : $exponent % 2  ? $self->power( $exponent - 1 ) * $self->{r}
        :                  $self->power( $exponent / 2 ) * $self->power( $exponent / 2 );
}

sub check ( $self, $what, $value, @terms ) {
    return expect_equal( $what, $self->{ring}->total(@terms), $value );
}

# ---- Elements ----

sub elements ( $self, $name, $count, @writable ) {
    return region( $name, $ELEMENT * $count, @writable ? ( writable => \@writable ) : () );
}

# Puts any element there, or any that is congruent to `value`. Returns its value.
sub put_element ( $self, $pointer, $value = undef ) {
    my $x = unknown_up_to( $self->{element_max}, $self->{width} );
    $self->{ring}->assume( $value, [ $x, 0 ] ) if $value;
    fill( $pointer, 0, $x );
    return $self->{ring}->value($x);
}

# A pointer to any element, and its value.
sub element ( $self, $name, $is_writable = 0 ) {
    my $pointer = region( $name, $ELEMENT, writable => $is_writable );
    return $pointer, $self->put_element($pointer);
}

# As a term.
sub read_element ( $self, $machine, $pointer, $weight = 1 ) {
    my $x = $machine->load( $pointer, $self->{width} / 8 );
    expect_at_most( "an element of `$pointer->[2]{name}`", $self->{element_max}, $x );
    return [ $x, $weight ];
}

sub at ( $self, $pointer, $index ) {
    return offset_by( $pointer, $ELEMENT * $index );
}

# The first `count` of r, r^2, r^3, r^4, r^8, r^16, ..., with room for `room`. A clamped key has
# 5/4 of its second word as its fourth.
sub powers ( $self, $count, $room = $count ) {
    my $pointer = $self->elements( 'powers', $room, [ $ELEMENT * $count, $ELEMENT * $room ] );
    fill( $pointer, 0,  $self->{key} );
    fill( $pointer, 24, slice( sum( map { slice( $self->{key}, $_, 128 - $_ ) } 64, 66 ), 0, 64 ) )
        if $self->{is_clamped};
    $self->put_element( $self->at( $pointer, $_ ), $self->power( $_ < 4 ? $_ + 1 : 2**( $_ - 1 ) ) )
        for 1 .. $count - 1;
    return $pointer;
}

# ---- Limbs ----

# Where so many limbs start, and where the last ends. They are equal if a limb times the factor for
# wrapping round fits a multiplier, and else as even as they can be.
sub edges ( $self, $count ) {
    my ( $bits, $radix ) = ( $self->{bits}, ceil( $self->{bits} / $count ) );
    return 0, 44, 88, $bits if $count == 3;
    my $fits = $self->{c} * 2**( $count * $radix - $bits + $radix + 1 ) < 2**32;
    return ( map { $fits ? $_ * $radix : ceil( $_ * $bits / $count ) } 0 .. $count - 1 ), $bits;
}

# Limbs are words `apart` bytes from one another: [pointer, shift, bound] for each.
sub _limbs ( $self, $pointer, $count, $apart ) {
    my @edges = $self->edges($count);
    return map {
        [   offset_by( $pointer, $_ * $apart ),
            $edges[$_],
            257 * two_to( $edges[ $_ + 1 ] - $edges[$_] - 8 )
        ]
    } 0 .. $count - 1;
}

# As put_element.
sub put_limbs ( $self, $pointer, $count, $apart, $value = undef ) {
    my @terms;
    for ( $self->_limbs( $pointer, $count, $apart ) ) {
        my ( $at, $shift, $bound ) = @{$_};
        push @terms, [ unknown_up_to( $bound, 64 ), $shift ];
        fill( $at, 0, $terms[-1][0] );
    }
    $self->{ring}->assume( $value, @terms ) if $value;
    return $self->{ring}->total( map { [ $_->[0], two_to( $_->[1] ) ] } @terms );
}

# As terms.
sub read_limbs ( $self, $machine, $pointer, $count, $apart, $factor = 1 ) {
    my @terms;
    for ( $self->_limbs( $pointer, $count, $apart ) ) {
        my ( $at, $shift, $bound ) = @{$_};
        push @terms, [ $machine->load( $at, 8 ), $factor * two_to($shift) ];
        expect_at_most( 'a limb', $bound, $terms[-1][0] );
    }
    return @terms;
}

# ---- Messages ----

sub block ( $self, $machine, $data, $offset ) {
    return $self->{ring}->value( $machine->load( offset_by( $data, $offset ), $self->{block} ) );
}

sub mark ($self) {
    return two_to( 8 * $self->{block} );
}

# BRW(r; m), for one block fewer than a power of two.
sub brw ( $self, @m ) {
    return ( $self->{r} + $m[0] ) * ( $self->power(2) + $m[1] ) + $m[2] if @m == 3;
    my $k = ( @m + 1 ) / 2;
    return $self->brw( @m[ 0 .. $k - 2 ] ) * ( $self->power($k) + $m[ $k - 1 ] ) +
        $self->brw( @m[ $k .. $#m ] );
}

# ---- Steps, for prove_fold ----

# h = (h + block) r, with or without marks.
sub horner ( $self, $data, $mark ) {
    return block => $self->{block},
        step     =>
        sub ( $m, $h, $at ) { ( $h + $self->block( $m, $data, $at ) + $mark ) * $self->{r} };
}

# h = h r^(2^height) + BRW(r; 2^height - 1 blocks).
sub two_level ( $self, $data, $height ) {
    return block => ( 2**$height - 1 ) * $self->{block},
        step     => sub ( $m, $h, $at ) {
        $h * $self->power( 2**$height ) +
            $self->brw( map { $self->block( $m, $data, $at + $_ * $self->{block} ) }
                0 .. 2**$height - 2 );
        };
}

# Horner's rule on the bytes of a value, whose last block may be short.
sub after_blocks ( $self, $h, $bytes, $is_marked ) {
    my $mark = $is_marked ? constant( 1, 8 ) : q{};
    $h = ( $h + $self->{ring}->value( $_ . $mark ) ) * $self->{r}
        for pieces( $bytes, 8 * $self->{block} );
    return $h;
}

# d-2LHash before its last step, from the whole groups' value, the rest, and the length in bytes.
sub after_groups ( $self, $h, $rest, $length ) {
    $h = $self->after_blocks( $h * $self->{r}, $rest, 0 );
    return ( $h + $self->{ring}->value( zeros(3) . $length ) ) * $self->{r};
}

1;
