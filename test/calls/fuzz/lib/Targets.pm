package Targets;

# The fuzz targets, their kept inputs, and the fault that each must catch.

use v5.26;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);

use Polymac::Test qw(build_dir source_dir);

our @EXPORT_OK = qw(targets program corpus_file planted);

my %FAULT = (
    backends => [ 'lost_byte',      qr/required: memcmp[(]tag, expected/ ],
    calls    => [ 'unchecked_type', qr/0x1 != 0\b|heap-buffer-overflow/ ],
    drop_ins => [ 'lost_byte',      qr/difference at offset/ ],
);

sub targets () {
    my @names = sort keys %FAULT;
    return @names;
}

sub program     ($target) { return build_dir() . "/test/calls/fuzz/fuzz_$target" }
sub corpus_file ($target) { return source_dir() . "/test/calls/fuzz/corpus/$target.txt" }

# The program and environment that have the fault, and the words that show it was caught.
sub planted ($target) {
    my ( $fault, $words ) = $FAULT{$target}->@*;
    my %env =
        ( POLYMAC_PLANT => $fault, POLYMAC_BUILD_DIR => build_dir() . '/test/calls/faults/planted' );
    return ( program( $target eq 'backends' ? 'backends_planted' : $target ), \%env, $words );
}

1;
