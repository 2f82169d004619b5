#!/usr/bin/env perl

# A routine whose frame is larger than the stack that is left stops at the guard page.

use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin;
use lib $FindBin::Bin, "$FindBin::Bin/../../../kernels/gen";

use File::Temp qw(tempdir);
use Test::More;

use Planted       qw(in_file);
use Polymac::Test qw(run write_file);

my $folder = tempdir( CLEANUP => 1 );

# 24 KiB of values, which are all made before any is used.
sub large_routine ($class) {
    my ( $mnemonic, $size ) = $class eq 'vec' ? ( 'vpaddq', 32 ) : ( 'orq', 8 );
    my $body = sub ($r) {
        my $x      = $r->load( $class, $r->at('h') );
        my @values = map { $r->compute( $mnemonic, $x, $x ) } 1 .. 24 * 1024 / $size;
        $x = $r->compute( $mnemonic, $x, $_ ) for @values;
        $r->store( $r->at('h'), $x );
    };
    my $file = Gen::Target::X86->file;
    in_file(
        $file,
        sub ($r) {
            $r->block( 'Spills', sub { $body->($r) } );
        }
    );
    return $file->render;
}

sub outcome ( $assembly, $stack_pages ) {
    write_file( "$folder/f.S", $assembly );
    my $built =
        run( [ $ENV{CC} // 'cc', '-o', "$folder/run", "$folder/f.S", "$FindBin::Bin/frame.c" ] );
    return $built->{status} ? $built->{err} : run( [ "$folder/run", $stack_pages ] )->{out};
}

for my $class (qw(gpr vec)) {
    my $assembly = large_routine($class);
    my $roomy    = outcome( $assembly, 16 );
SKIP: {
        skip 'the CPU has no AVX2', 3 if $roomy eq "no AVX2\n";
        is $roomy,                  "returned\n", "a frame of $class slots, with room";
        is outcome( $assembly, 2 ), "stopped\n",  'without room';
        my $unprobed = $assembly =~ s/(subq .*\n(?:.*cfi.*\n)?) *movq \$0, \(%rsp\)\n/$1/gr;
        is outcome( $unprobed, 2 ), "wrote below the guard\n",
            'caught: the same without its probes';
    }
}

done_testing;
