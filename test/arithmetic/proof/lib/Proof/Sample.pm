package Proof::Sample;

# Numbers for symbolic values, by which an instruction table is compared with a CPU.

use v5.26;
use warnings;
use experimental qw(signatures);
no warnings 'recursion';

use Exporter   qw(import);
use List::Util qw(reduce);

use Proof::Bits qw(:all);

our @EXPORT_OK = qw(bytes draw evaluate);

# A value's number, and a mask of the bits that are known. `numbers` has those of the inputs.
sub evaluate ( $x, $numbers ) {
    my ( $number, $known ) = ( parse($x)->{constant}, ones( width($x) ) );
    for ( @{ parse($x)->{runs} } ) {
        my ( $id, $from, $to, $at ) = @{$_};
        my $whole = $numbers->{$id} //= evaluate_node( node($id), $numbers );
        if ( defined $whole ) {
            $number += $whole / two_to($from) % two_to( $to - $from ) * two_to($at);
        }
        else { $known -= ones( $to - $from ) * two_to($at) }
    }
    return $number, $known;
}

sub evaluate_node ( $node, $numbers ) {
    my %operations = (
        sum     => sub ( $x, $y ) { $x + $y },
        product => sub ( $x, $y ) { $x * $y },
        xor     => sub ( $x, $y ) { $x->bxor( $y, 0 ) },
        clmul   => sub ( $x, $y ) {
            reduce { $a->bxor( $b, 0 ) } big(0),
                map { $x * two_to($_) } grep { $y->gmp_tstbit($_) } 0 .. 63;
        },
    );
    my $operation = $operations{ $node->{kind} } or return;
    my $number    = reduce { $operation->( $a, $b ) }
        map { ( evaluate( $_, $numbers ) )[0] } @{ $node->{operands} };
    die "a $node->{kind} passes its bound\n" if $number > $node->{max};
    return $number;
}

sub draw ( $width, $is_small ) {
    my @edges = map { big($_) } 0, 1, '0x8000000000000000', ones(32), ones(52), ones(63),
        ( ones(64) ) x 3;
    my $word = sub {
        return big( ( -4, 0, 1, 128, 1024, int rand 9, int rand 5000 )[ rand 7 ] ) % two_to(64)
            if $is_small;
        return rand 2 < 1
            ? $edges[ rand @edges ]
            : big( int rand 2**32 ) * two_to(32) + int rand 2**32;
    };
    return ( reduce { $a * two_to(64) + $b } map { $word->() } 0 .. ( $width - 1 ) / 64 )
        % two_to($width);
}

sub bytes ( $number, $size ) {
    return scalar reverse pack 'H*', substr '0' x 128 . $number->get_str_gmp(16), -2 * $size;
}

1;
