#!/usr/bin/env perl

# The generator stops at each fault in a load, a store or an operand, and accepts the nearest thing
# that is sound.

use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin;
use lib $FindBin::Bin, "$FindBin::Bin/../../../kernels/gen";

use Test::More;

use Gen::Field::Vector;
use Gen::IR::Bound  qw(ones power_of_two);
use Gen::IR::Layout qw(bytes rows struct);
use Planted         qw(in_file in_block stops stops_in_block number_at word lane);

my $PRIME = Gen::Prime->named('1305');

stops_in_block 'a load that a wider store overtakes',
    qr/^memory order.*overwritten/, sub ( $r, $w, $fault ) {
    my $x = $r->load( 'gpr', $r->at( 'h', 32 - $fault ) );
    $r->store( $r->at('h'),      lane($r) );
    $r->store( $r->at('powers'), $x );
    };

stops_in_block 'a word stored below 2^60 and loaded as below 2^26',
    qr/^false bound/, sub ( $r, $w, $fault ) {
    my $place = $r->declare( 'h', rows( 1, 32, ones(60) ) );
    $r->store( $place, lane( $r, ones(60) ) );
    $r->lanes->load( $place, ones( $fault ? 26 : 60 ) );
    };

stops_in_block 'the same through memory without a layout',
    qr/^false bound/, sub ( $r, $w, $fault ) {
    $r->store( $r->at('h'), lane( $r, ones(60) ) );
    $r->lanes->load( $r->at('h'), ones( $fault ? 26 : 64 ) );
    };

stops_in_block 'a number loaded below its bound',
    qr/^false bound/,
    sub ( $r, $w, $fault ) { $w->load( number_at( $r, ones(128) ), ones(128) - $fault ) };

stops_in_block 'a number stored word by word', qr/only as a whole/, sub ( $r, $w, $fault ) {
    $w->store_word( $fault ? number_at( $r, power_of_two(64), 'h' ) : $r->at('h'), word($r) );
};

stops_in_block 'a load across two fields', qr/outside the layout/, sub ( $r, $w, $fault ) {
    $r->load( 'vec',
        $r->declare( 'h', struct( x => bytes(32), y => bytes(32) ) )->plus( 8 * $fault ) );
};

stops_in_block 'a load before the store that gives the bound',
    qr/^nothing is stored/, sub ( $r, $w, $fault ) {
    my $f     = Gen::Field::Vector->new( $r->lanes, $PRIME );
    my $place = $r->declare( 'h', $f->layout_with );
    $f->store_limbs( $place, [ lane($r) ] ) if !$fault;
    $f->load_limbs($place);
    };

stops_in_block 'a load written as text',
    qr/is text/,
    sub ( $r, $w, $fault ) { $r->compute( 'vpaddq', lane($r), $fault ? '(%rdi)' : lane($r) ) };

stops_in_block 'a secret base',
    qr/^a secret cannot steer/,
    sub ( $r, $w, $fault ) { $r->load( 'gpr', $r->at( $fault ? word($r) : 'h' ) ) };

stops_in_block 'a secret index',
    qr/^a secret cannot steer/,
    sub ( $r, $w, $fault ) { $r->load( 'gpr', $r->at( 'h', 0, $fault ? word($r) : 'size' ) ) };

# Enough vector work comes first that an even mixture puts the scalar load before the store.
stops 'a scalar load interleaved above its vector store', qr/^memory order.*must follow/,
    sub ($fault) {
    my $body = sub ($r) {
        my $x = lane($r);
        $x = $r->compute( 'vpxor', $x, $x ) for 1 .. 8;
        $r->store( $r->at('h'),      $x );
        $r->store( $r->at('powers'), $r->load( 'gpr', $r->at( 'h', 32 - 8 * $fault ) ) );
    };
    in_block( $body, interleave => 1 );
    };

# The first operand is in memory and the second in a register, so a swap would save a load.
sub second_instruction ($name) {
    my $file = Gen::Target::X86::File->new;
    my $body = sub ($r) { $r->compute( $name, lane($r), $r->vector_zero ) };
    in_file(
        $file,
        sub ($r) {
            $r->block( 'A block', sub { $body->($r) } );
        }
    );
    return $file->render =~ /^ *$name (.*)/m && $1;
}
like second_instruction('vpand'),    qr/^\(/,      'operands are swapped where the table allows it';
like second_instruction('vpcmpgtq'), qr/^%ymm0, /, 'and nowhere else';
for my $name (qw(andnq vpandn)) {
    stops "$name taken for an and", qr/not in the opcode table/,
        sub ($fault) { second_instruction( $fault ? $name : 'vpand' ) };
}

for my $name (qw(divq idivq vdivpd vsqrtpd jz loop call vpgatherqq vpscatterqq vpmaskmovq pextq)) {
    stops_in_block "$name on a secret", qr/must not see a secret/,
        sub ( $r, $w, $fault ) { $r->compute( $fault ? $name : 'orq', word($r), word($r) ) };
}

done_testing;
