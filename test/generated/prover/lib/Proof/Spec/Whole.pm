package Proof::Spec::Whole;

# The members of pm_kernels that go from a one-time key to the tag: Poly1305, and 4-Hash.

use v5.26;
use warnings;
use experimental qw(signatures);

use List::Util qw(min);

use Proof::Bits        qw(:all);
use Proof::Claim       qw(expect_same);
use Proof::Loop::Whole qw(prove_whole to_the_end with_memory);
use Proof::Machine     qw(fill offset_by region);
use Proof::Prover      qw(start);
use Proof::Residue     qw(expect_least_residue expect_padded);
use Proof::Sizes       qw(in_c fields);

my $N = [ 1, 0 ];    # the length in bytes

my %C = in_c(
    ['hash/two_level.h'],
    least  => 'PM_WHOLE_LEAST_SIZE',
    group  => 'PM_WHOLE_GROUP',
    powers => 'PM_WHOLE_POWERS'
);

# The arguments, and pointers to these fields of the message. Of each, so many bytes may be written.
sub _places ( $f, $hash, %writable ) {
    my %at      = in_c( ["hash/$hash.h"], fields( "pm_${hash}_message", sort keys %writable ) );
    my @ranges  = map { [ $at{$_}, $at{$_} + $writable{$_} ] } sort keys %writable;
    my $message = region( 'the message', $at{size}, writable => \@ranges );
    my %p       = ( key => region( 'key', 32 ), data => region( 'data', $N ) );
    fill( $p{key}, 0, slice( $f->{raw_key}, 0, 128 ) );
    return {
        %p,
        arguments => [ $p{key}, $message, $p{data}, $N ],
        map { $_ => offset_by( $message, $at{$_} ) } keys %writable
    };
}

# Runs a path to its end with any pad, and with a pad of 0, which shows the digest. `kept` has pairs
# of a field's name and what it must start with.
sub _expect_tag ( $f, $p, $machine, $value, %kept ) {
    my $pad = unknown(128);
    my ( $bare, $padded ) =
        map { to_the_end( with_memory( $machine, offset_by( $p->{key}, 16 ), $_ ) ) } zeros(128),
        $pad;
    expect_same( "the kept $_", $padded->load( $p->{$_}, width( $kept{$_} ) / 8 ), $kept{$_} )
        for sort keys %kept;
    my ( $digest, $tag ) = map { $_->load( $p->{tag}, 16 ) } $bare, $padded;
    expect_least_residue( 'the digest', $f->{ring}, $value, $digest, $f->{digest_bits} );
    return expect_padded( $tag, $digest, $pad );
}

# The fold ends when h has been stored.
sub _prove ( $f, $routine, $p, %spec ) {
    return prove_whole(
        $routine, %{$p}{qw(arguments data tail)}, %spec,
        ring   => $f->{ring},
        start  => $f->{ring}->element(0),
        result => sub ( $m, $ ) { $f->read_element( $m, $p->{h} ) },
        pause  => offset_by( $p->{h}, $f->{width} / 8 - 8 ),
    );
}

sub _poly1305 ( $f, $routine, $least ) {
    my $p    = _places( $f, 'poly1305', h => 24, tail => 16, tag => 16 );
    my $ends = sub ( $paused, $, $tail ) {
        my $h     = $paused->load( $p->{h}, 24 );
        my $value = $f->after_blocks( $f->{ring}->value($h), $tail, 0 );
        _expect_tag( $f, $p, $paused, $value, h => $h, tail => $tail );
    };
    return _prove(
        $f, $routine, $p, $f->horner( $p->{data}, $f->mark ),
        least    => $least,
        short_of => 16,
        mark     => constant( 1, 8 ),
        copies   => 8,
        ends     => $ends
    );
}

# Each size of the tail has a path of its own. The length is whatever the stream has.
sub _four_hash ( $f, $routine ) {
    my %writable = ( h => 16, tag => 16, powers => 16 * $C{powers}, stream => 0 );
    my $p        = _places( $f, 'two_level', %writable, tail => $C{group} + 16 );
    my $length   = unknown(61) . zeros(3);
    fill( $p->{stream}, 0, $length );
    for my $size ( $C{least} .. $C{group} ) {
        my $machine = start( $routine, $p->{arguments}, $size, $size );
        my $bytes   = $machine->load( $p->{data}, $size );
        my $value   = $f->after_blocks( $f->{ring}->element(0), $bytes, 1 );
        _expect_tag( $f, $p, $machine, $value, tail => $bytes );
    }
    my $ends = sub ( $paused, $whole, $ ) {
        my $h = $paused->load( $p->{h}, 16 );
        for my $n ( $paused->{least} .. min $paused->{most}, $whole + $C{group} - $f->{block} ) {
            my $machine = $paused->within( $n, $n );
            my $rest    = $machine->load( offset_by( $p->{data}, $whole ), $n - $whole );
            my $value   = $f->after_groups( $f->{ring}->value($h), $rest, $length );
            _expect_tag( $f, $p, $machine, $value, h => $h, tail => $rest );
        }
    };
    return _prove(
        $f, $routine, $p, $f->two_level( $p->{data}, 4 ),
        least    => $C{group} + 1,
        short_of => $C{group},
        ends     => $ends
    );
}

# Each takes the field and the routine.
sub members () {
    return whole_in_lanes => sub ( $f, $routine ) { _poly1305( $f, $routine, $f->{whole_below} ) },
        whole             => sub ( $f, $routine ) {
        $f->{is_clamped} ? _poly1305( $f, $routine, $C{least} ) : _four_hash( $f, $routine );
        };
}

1;
