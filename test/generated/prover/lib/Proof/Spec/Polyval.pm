package Proof::Spec::Polyval;

# POLYVAL's field (RFC 8452) and its tables of key powers, and the kernels of hash/polyval.h,
# hash/ghash.h and hash/gmac.h. A step of POLYVAL is s = (s + block) key x^-128.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter qw(import);

use Proof::Bits        qw(:all);
use Proof::Claim       qw(expect_equal expect_same);
use Proof::Loop::Fold  qw(prove_fold);
use Proof::Loop::Whole qw(prove_whole to_the_end);
use Proof::Machine     qw(fill offset_by region);
use Proof::Prover      qw(call);
use Proof::Ring;
use Proof::Sizes     qw(in_c fields vector_size);
use Proof::Spec::Aes qw(encrypted round_keys_at);

our @EXPORT_OK = qw(keyed with_table fills_table table_layout polyval_fold);

# Of a key's table, for `ghash` or `polyval`.
sub table_layout ($name) {
    state %known;
    $known{$name} //= {
        in_c(
            ["hash/$name.h"],
            fields( "pm_${name}_key", qw(powers halves) ),
            count => "PM_\U$name\E_POWERS"
        )
    };
    return %{ $known{$name} }, is_reversed => $name eq 'ghash';
}

# ---- Tables of key powers ----

# A core with this layout and key. `t` is what a step multiplies by.
sub keyed ( $layout, $key, %options ) {
    my $ring = Proof::Ring->binary( [ 128, 127, 126, 121, 0 ] );
    my $c    = { %{$layout}, ring => $ring, key => $key };
    $c->{core} = region( 'core', $c->{size}, %options );
    $c->{t}    = $ring->value($key) * $ring->element( two_to(128) )->inverse;
    fill( $c->{core}, $c->{powers} + 16 * ( $c->{count} - 1 ), $key );
    return $c;
}

# [value, its offset, the offset of the XOR of its words] for each power, from the key up.
sub _powers ($c) {
    my @values = $c->{ring}->value( $c->{key} );
    push @values, $values[-1] * $c->{t} while @values < $c->{count};
    my $place = sub ($i) {
        map { $_ + 16 * ( $c->{count} - 1 - $i ) } @{$c}{qw(powers halves)};
    };
    return map { [ $values[$_], $place->($_) ] } keys @values;
}

sub _halves ($x) {
    return xor_words( pieces( $x, 64 ) ) x 2;
}

# A core with any key, and its table.
sub with_table ( $layout, %options ) {
    my $c      = keyed( $layout, unknown(128), %options );
    my @powers = _powers($c);
    for my $i ( keys @powers ) {
        my ( $value, $at, $halves_at ) = @{ $powers[$i] };
        my $power = $i ? unknown(128) : $c->{key};
        $c->{ring}->assume( $value, [ $power, 0 ] ) if $i;
        fill( $c->{core}, $at,        $power );
        fill( $c->{core}, $halves_at, _halves($power) );
    }
    return $c;
}

sub fills_table ( $layout, $routine ) {
    my @table = map { [ $_, $_ + 16 * $layout->{count} ] } @{$layout}{qw(powers halves)};
    my $c     = keyed( $layout, unknown(128), writable => \@table );
    my ( $m, $ring ) = ( call( $routine, $c->{core} ), $c->{ring} );
    for ( _powers($c) ) {
        my ( $value, @places ) = @{$_};
        my ( $power, $halves ) = map { $m->load( offset_by( $c->{core}, $_ ), 16 ) } @places;
        expect_equal( 'a power',            $ring->value($power),             $value );
        expect_equal( 'the XOR of a power', map { $ring->value($_) } $halves, _halves($power) );
    }
    return;
}

# ---- POLYVAL, and GHASH, which is that on reversed bytes ----

# For prove_fold: the sum at `home` takes in the blocks at `data`.
sub polyval_fold ( $c, $home, $data ) {
    my ( $ring, $sum ) = ( $c->{ring}, unknown(128) );
    fill( $home, 0, $sum );
    return ring => $ring,
        data    => $data,
        least   => 1,
        start   => $ring->value($sum),
        block   => 16,
        step    => sub ( $m, $s, $at ) {
        my $block = $m->load( offset_by( $data, $at ), 16 );
        ( $s + $ring->value( $c->{is_reversed} ? reversed($block) : $block ) ) * $c->{t};
        },
        result => sub ($m) { [ $m->load( $home, 16 ), 1 ] };
}

sub _absorb ( $routine, $hash ) {
    my $data = region( 'data', [ 16, 0 ] );
    my ( $c, $sum ) = ( with_table( { table_layout($hash) } ), region( 'sum', 16, writable => 1 ) );
    return prove_fold(
        $routine,
        arguments => [ $c->{core}, $sum, $data, [ 16, 0 ] ],
        polyval_fold( $c, $sum, $data )
    );
}

# From the sum of a message's whole blocks, its short block with zeros or else nothing, and its bytes.
sub gmac_digest ( $c, $sum, $tail, $length ) {
    $sum = ( $sum + $c->{ring}->value( reversed($tail) ) ) * $c->{t} if $tail ne q{};
    return ( $sum + $c->{ring}->value( zeros(67) . slice( $length, 0, 61 ) ) ) * $c->{t};
}

# The length is whatever the stream has.
sub _gmac_whole ( $routine, $suffix, $rounds ) {
    my %at = in_c(
        ['hash/gmac.h'],
        fields( 'pm_gmac_message', qw(sum tail block) ),
        length => 'offsetof(pm_gmac_message, stream.length)'
    );
    my ( $c, $masks ) = ( with_table( { table_layout('ghash') } ), vector_size($suffix) == 64 );
    my ( $ring, $counter, $length ) = ( $c->{ring}, unknown(128), unknown(61) . zeros(3) );
    my $message = region(
        'the message', $at{size},
        writable => [ map { [ $at{$_}, $at{$_} + 16 ] } qw(sum block), $masks ? 'tail' : () ],
        holds    => { $at{block} => $counter, $at{length} => $length }
    );
    my ( $sum, $tail, $block ) = map { offset_by( $message, $at{$_} ) } qw(sum tail block);
    my ( $keys, $data ) =
        ( region( 'round keys', 16 * ( $rounds + 1 ) ), region( 'data', [ 1, 0 ] ) );
    my $pad  = encrypted( $counter, round_keys_at( $keys, $rounds ) );
    my $ends = sub ( $paused, $, $short ) {
        my ( $end, $stored ) = ( to_the_end($paused), $paused->load( $sum, 16 ) );
        my ( $got, $addend ) = map { $ring->value( reversed($_) ) } $end->load( $block, 16 ), $pad;
        expect_equal( 'the tag', $got,
            gmac_digest( $c, $ring->value($stored), $short, $length ) + $addend );
        expect_same( 'the sum',  $end->load( $sum,  16 ), $stored );
        expect_same( 'the tail', $end->load( $tail, 16 ), $short ) if $short ne q{};
    };
    return prove_whole(
        $routine,
        arguments => [ $c->{core}, $keys, $message, $data, [ 1, 0 ], $rounds ],
        polyval_fold( $c, $sum, $data ),
        least    => 0,
        start    => $ring->element(0),
        result   => sub ( $m, $ ) { [ $m->load( $sum, 16 ), 1 ] },
        pause    => $block,
        short_of => 16,
        tail     => $tail,
        copies   => $masks ? 0 : undef,
        ends     => $ends
    );
}

sub _fills ( $routine, $hash ) {
    return fills_table( { table_layout($hash) }, $routine );
}

sub rules () {
    return [ qr/(ghash|polyval)_powers_[^_]+/ => \&_fills ],
        [ qr/(ghash|polyval)_absorb_[^_]+/ => \&_absorb ],
        [ qr/gmac_whole_(\w+)/             => \&_gmac_whole, 10, 12, 14 ];
}

1;
