#!/usr/bin/env perl

# A prime is one row. This adds 2^206 - 5 to a copy of the table, and checks and proves its kernels.

use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin;
use lib map { "$FindBin::Bin/../$_/lib" } qw(../answers/reference prover);

use File::Temp qw(tempdir);
use Math::BigInt;
use Test::More;

use Polymac::Test        qw(build_dir source_dir read_file tool_output write_file);
use Reference::Integer   qw(from_le);
use Reference::PrimeHash qw(digest poly_hash);

my ( $BITS, $C, $BLOCK ) = ( 206, 5, 25 );
my $NAME    = "$BITS$C";
my $kernels = source_dir() . '/kernels';
my $folder  = tempdir( CLEANUP => 1 );
my $is_x86  = -e build_dir() . '/kernels/gen/prime1305_x86_64.S';

sub generate_with_row () {
    my $row   = "{ name => '$NAME', bits => $BITS, c => $C, block => $BLOCK },";
    my $table = read_file("$kernels/gen/Gen/Prime.pm") =~ s/^my \@ROWS = \(\K/$row/mr;
    write_file( "$folder/Row.pm", "\$INC{'Gen/Prime.pm'} = __FILE__;\n$table" );
    return system $^X, "-I$folder", "-I$kernels/gen", '-MRow',
        "$kernels/gen/generate.pl",
        "prime-$NAME-" . ( $is_x86 ? 'x86_64' : 'portable' ), $folder;
}

sub compile () {
    return system $ENV{CC} // 'cc', "-I$kernels", "-I$kernels/include",
        "-I$FindBin::Bin/../..", '-I' . build_dir() . '/kernels',
        ( map { "-D$_=pm_prime$NAME" } qw(NEW_PRIME pm_prime1305_clamped) ),
        $is_x86 ? '-DPM_X86_64' : (), '-o', "$folder/hash",
        "$FindBin::Bin/new_prime.c",
        "$FindBin::Bin/../../support/hex.c",
        map { glob } "$folder/prime$NAME*",
        map { "$kernels/$_.c" } qw(hash/horner hash/powers util/secret cpu/*);
}

sub expected ( $key, $message ) {
    my $field = {
        p     => Math::BigInt->new(2)**$BITS - $C,
        block => $BLOCK,
        tau   => from_le( substr $key, 0, $BLOCK )
    };
    my $sum = digest( $field, poly_hash( $field, $message ) ) + from_le( substr $key, $BLOCK );
    return unpack 'H*', pack "a$BLOCK", scalar reverse $sum->to_bytes;
}

sub bytes ( $count, $is_random ) {
    return pack 'C*', map { $is_random ? int rand 256 : 255 } 1 .. $count;
}

sub prove_kernels () {
    plan skip_all => 'the prover was not built'
        if !eval { require Proof::Core };
    require Proof::Catalogue;
    my $source   = read_file("$folder/prime$NAME.c");
    my %routines = %{ Proof::C->routines($source) };
    if ($is_x86) {
        tool_output( $ENV{CC} // 'cc',
            '-c', '-o', "$folder/kernels.o", glob "$folder/prime$NAME*.S" );
        %routines =
            ( %routines, %{ Proof::X86->routines("$folder/kernels.o") } );
    }
    is Proof::Catalogue::objection( $_, \%routines ), q{}, "@{ $_->{names} }"
        for Proof::Spec::Prime::proofs( $source, \%routines );
    return;
}

is generate_with_row(), 0, 'the row generates';
is compile(),           0, 'its kernels compile';
subtest 'they are proved' => \&prove_kernels;

delete local $ENV{POLYMAC_BACKEND};
srand 1;
for my $size ( 0, 1, 24, 25, 26, 127, 300, 399, 1100, 1234, 3210, 9999 ) {
    for my $is_random ( 0, 1 ) {
        my @inputs = map { bytes( $_, $is_random ) } 2 * $BLOCK, $size;
        my $tag    = expected(@inputs);
        for my $backend (qw(portable mulx avx2)) {
            my $answer =
                tool_output( "$folder/hash", $backend, map { unpack 'H*', $_ } @inputs ) =~ s/\n//r;
        SKIP: {
                skip "no $backend backend", 1
                    if $answer eq 'skipped' && $backend ne 'portable';
                is $answer, $tag, "$size bytes on $backend";
            }
        }
    }
}

done_testing;
