#!/usr/bin/env perl

# A frame of several pages, which no kernel has, keeps the convention and skips no guard page.

use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin;
use lib $FindBin::Bin, map { "$FindBin::Bin/../../$_" } qw(../kernels/gen machine/lib);

use Test::More;

use Machine::Code       qw(has_binutils routines);
use Machine::Convention qw(unwind_tables breach_in);
use Planted             qw(in_file);
use Polymac::Test       qw(temp_file tool_output);

plan skip_all => 'binutils is not installed' if !has_binutils();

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

sub breach ($assembly) {
    my $object = temp_file();
    tool_output( qw(as -o), $object, temp_file($assembly) );
    return breach_in( routines($object), unwind_tables($object) );
}

for my $class (qw(gpr vec)) {
    my $assembly = large_routine($class);
    is breach($assembly), q{}, "a frame of $class slots";
    like breach( $assembly =~ s/(subq .*\n(?:.*cfi.*\n)?) *movq \$0, \(%rsp\)\n/$1/gr ),
        qr/guard page/, 'caught: the same without its probes';
}

done_testing;
