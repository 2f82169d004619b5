package Gen::Target::C::Lanes;

# One lane, as portable C. Products are 32 by 32 bits, which every target has.

use v5.26;
use warnings;
use experimental qw(signatures);

use parent qw(Gen::IR::Lanes);

use Gen::IR::Bound qw(ones hex_of);
use Gen::Prime;

my %FORMATS = (
    add      => '%s + %s',
    and      => '%s & %s',
    multiply => '(uint64_t)(uint32_t)%s * (uint32_t)%s',
    down     => '%s >> %s',
    up       => '%s << %s',
);

sub literal ( $self, $number ) {
    return { name => 'UINT64_C(' . hex_of($number) . ')' };
}

sub operation ( $self, $name, @operands ) {
    return $self->{r}->define( sprintf $FORMATS{$name}, map { ref ? $_->{name} : $_ } @operands );
}

sub _word ($address) {
    my $size = Gen::Prime::element_size();
    return
          "$address->{base}\["
        . int( $address->{offset} / $size )
        . '].words['
        . ( $address->{offset} % $size / 8 ) . ']';
}

# A word of a pm_element.
sub load_word ( $self, $address, $max ) {
    return $self->{r}->define( _word($address), $address->readable( 8, $max ) );
}

sub store_word ( $self, $address, $x ) {
    $address->require_writable( 8, $x->{max} );
    return $self->{r}->statement( _word($address) . " = $x->{name};" );
}

# Exactly `size` bytes, at least 8, as little-endian words.
sub load_bytes ( $self, $address, $size ) {
    my $load = sub ($at) {
        my $offset = $address->{offset} + $at;
        return $self->{r}->define( "pm_load_le64($address->{base} + $offset)", ones(64) );
    };
    my @words = map { $load->( 8 * $_ ) } 0 .. int( $size / 8 ) - 1;
    push @words, $self->down( $load->( $size - 8 ), 64 - $size % 8 * 8 ) if $size % 8;
    return \@words;
}

sub store_bytes ( $self, $address, $words, $size ) {
    my $whole = int( $size / 8 );
    $self->{r}->statement("pm_store_le64($address->{base} + 8 * $_, $words->[$_]{name});")
        for 0 .. $whole - 1;
    $self->{r}->statement(
        sprintf '%s[%d] = (uint8_t)(%s >> %d);',
        $address->{base},
        8 * $whole + $_,
        $words->[$whole]{name},
        8 * $_
    ) for 0 .. $size % 8 - 1;
    return;
}

# Returns a function from a range of a block's bits to their value.
sub block_reader ( $self, $address, $size ) {
    my $words = $self->load_bytes( $address, $size );
    return sub ( $from, $to ) { return $self->bits_of( $words, $from, $to ) };
}

1;
