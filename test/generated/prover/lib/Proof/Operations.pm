package Proof::Operations;

# What the instruction tables have in common. Operands are values or public numbers, and a function
# that stands for an instruction gives its result and then its flags.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter qw(import);

use Proof::Bits    qw(:all);
use Proof::Machine qw(public);
use Proof::Stack;

our @EXPORT_OK =
    qw(known up down flag add subtract mask multiply shift_down lanes is_zero is_below sub_bytes shift_rows mix_columns);
our %EXPORT_TAGS = ( all => \@EXPORT_OK );

sub known ($x) {
    return Proof::Core::signed($x) // die "a secret is used as a count or a selector\n";
}

sub up   ( $x, $count ) { return slice( zeros($count) . $x, 0,      length($x) / 4 ) }
sub down ( $x, $count ) { return slice( $x,                 $count, length($x) / 4 ) }

# The flags are {carry}, a bit; {result}, for the zero flag; or {compared}, two public numbers.
sub flag ( $m, $name ) {
    return $m->{flags}{$name} // die "it reads a flag that is not known\n";
}

sub is_zero ($m) {
    my $x = flag( $m, 'result' );
    return !ref $x && Proof::Core::smallest($x) ? 0 : $m->sign($x) == 0;
}

sub is_below ($m) {
    return $m->{flags}{compared}
        ? $m->is_below( @{ $m->{flags}{compared} } )
        : known( flag( $m, 'carry' ) );
}

sub add ( $m, $x, $y, @carry ) {
    return $m->combine( $x, 1, $y ) if !@carry && ( ref $x || ref $y );
    my $sum = sum( ( map { ref ? $m->bits($_) : $_ } $x, $y ), @carry );
    return slice( $sum, 0, 64 ), carry => slice( $sum, 64, 1 );
}

sub subtract ( $m, $x, $y ) {
    return unknown(64) if !public($x) || !public($y);
    return $m->combine( $x, -1, $y ), compared => [ $x, $y ];
}

sub mask ( $m, $x, $y ) {
    return and_of( $x, $m->bits($y) ) if !ref $x;
    return $x                         if ref $y && $x == $y;
    my $mask = $m->quotient($y);
    return Proof::Stack::aligned( $m, $x, $mask ) if $x->[2];
    my ( $ones, $zeros ) = map { length } sprintf( '%b', $mask ) =~ /^(1+)(0*)$/;
    return and_of( $m->bits($x), $m->bits($y) ) if !$ones;
    my $low = $zeros ? constant( $m->quotient( $x, $zeros ) * 2**$zeros, 64 ) : $x;
    return $mask < 0
        ? $low
        : $m->combine( $low, -( 1 << $ones + $zeros ), [ 0, $m->quotient( $x, $ones + $zeros ) ] );
}

sub multiply ( $m, $x, $y ) {
    return $m->combine( [ 0, 0 ], $m->quotient($y), $x ) if ref $x;
    return product( $x, $m->bits($y) );
}

sub shift_down ( $m, $x, $count ) {
    return down( $m->bits($x), $count ) if !ref $x || $m->is_negative($x);
    return constant( $m->quotient( $x, $count ), 64 );
}

# An operation on each lane of so many bits. Immediates are passed on, as references to numbers.
sub lanes ( $size, $operation ) {
    return sub { Proof::Core::lanes( $size, $operation, @_ ) };
}

# ---- AES ----

# Of this and of mix_columns, a proof knows only that equal inputs give equal results. It may
# watch what goes in.
our $SUBSTITUTED;

sub sub_bytes ($x) {
    push @{$SUBSTITUTED}, $x if $SUBSTITUTED;
    return Proof::Core::lanes( 32, \&Proof::Core::substitute, width($x), $x );
}

sub shift_rows ($block) {
    return join q{},
        ( pieces( $block, 8 ) )[ 0, 5, 10, 15, 4, 9, 14, 3, 8, 13, 2, 7, 12, 1, 6, 11 ];
}

sub mix_columns ($x) {
    return Proof::Core::lanes( 32, \&Proof::Core::mix, width($x), $x );
}

1;
