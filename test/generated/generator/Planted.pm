package Planted;

# Small routines with and without a planted fault.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter qw(import);
use Test::More;

use Gen::IR::Bound  qw(ones);
use Gen::IR::Layout qw(number rows);
use Gen::Target::C::File;
use Gen::Target::X86;

our @EXPORT_OK =
    qw(in_file x86 in_block in_c stops stops_within stops_in_block words_at number_at word lane);

sub in_file ( $file, $body ) {
    return $file->routine(
        'f', [qw(h powers data size)],
        sub ($r) { $r->describe('A test.'); $body->($r) },
        $file->can('target') ? ( vector => 'ymm' ) : ()
    );
}

sub x86 ($body) {
    return in_file( Gen::Target::X86::File->new, $body );
}

sub in_block ( $body, %options ) {
    return x86(
        sub ($r) {
            $r->block( 'A block', sub { $body->($r) }, %options );
        }
    );
}

sub in_c ($body) {
    return in_file( Gen::Target::C::File->new, $body );
}

# `generate` is called without the fault, and with it.
sub stops ( $name, $error, $generate ) {
    is( eval { $generate->(0);          1 } ? q{}        : $@, q{}, "without $name" );
    return like( eval { $generate->(1); 1 } ? 'accepted' : $@, $error, $name );
}

# The same for a `body` that gets a routine from `within`, and the fault.
sub stops_within ( $within, $name, $error, $body ) {
    return stops $name, $error, sub ($fault) {
        $within->( sub ($r) { $body->( $r, $fault ) } );
    };
}

# The address of words, or of a number, with this bound.
sub words_at ( $r, $max ) {
    return $r->declare( 'data', rows( 1, 32, $max ) );
}

sub number_at ( $r, $max, $name = 'data' ) {
    return $r->declare( $name, number( 40, $max ) );
}

sub word ( $r, $max = ones(64) ) {
    return $r->load( 'gpr', words_at( $r, $max ) );
}

sub lane ( $r, $max = ones(64) ) {
    return $r->load( 'vec', words_at( $r, $max ) );
}

# The same for a `body` that gets a routine within a block, its words, and the fault.
sub stops_in_block ( $name, $error, $body ) {
    return stops_within( \&in_block, $name, $error,
        sub ( $r, $fault ) { $body->( $r, $r->words, $fault ) } );
}

1;
