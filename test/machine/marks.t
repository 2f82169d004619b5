#!/usr/bin/env perl
# The linker finds CET or BTI marks on every object of the library, and nothing asks for a stack
# that can be executed. Whether a whole file keeps its marks depends on the start-up objects.

use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;

use Machine::Code qw(is_arm64 binutil has_binutils assemble);
use Polymac::Test qw(build_dir module_path run temp_file tool_output);

plan skip_all => 'binutils is not installed' if !has_binutils();

my ( $check, $marks ) =
    is_arm64() ? ( 'force-bti', 'BTI, PAC' ) : ( 'cet-report=error', 'IBT, SHSTK' );
plan skip_all => "the linker has no -z $check"
    if index( tool_output( binutil('ld'), '--help' ), $check =~ s/=.*//r ) < 0;

# The exit status of a link with no start-up objects and no -z noexecstack, and its output.
sub link_alone ( $options, @objects ) {
    my $output = temp_file();
    my @command =
        ( binutil('ld'), qw(-shared -o), $output, @{$options}, '--whole-archive', @objects );
    return run( \@command )->{status}, $output;
}

sub has_safe_stack ($file) {
    return scalar tool_output( qw(readelf -lW), $file ) =~ /GNU_STACK.* RW +0x/;
}

my $library  = $ENV{POLYMAC_TEST_ARCHIVE};
my $unmarked = assemble('ret');
my $strict   = [ '-z', $check, is_arm64() ? '--fatal-warnings' : () ];

my ( $status, $linked ) = link_alone( $strict, $library );
is $status, 0, 'every object is marked';
like tool_output( qw(readelf -n), $linked ), qr/$marks/, 'for branches and for returns';
if ( is_arm64() ) {

    # Older compilers lack that mark, and older binutils know it only as bit 2.
    my @marks = map {/^[^\n]*[.]S[.]o\b.*?AArch64 feature: ([^\n]*)/s} split /^File: /m,
        tool_output( qw(readelf -n), $library );
    ok @marks && !grep( { !/GCS|<unknown: 4>/ } @marks ), 'the assembly allows a guarded control stack';
}
ok has_safe_stack($linked), 'no object asks for an executable stack';
ok has_safe_stack($_), "nor does $_"
    for grep { -e } module_path(), build_dir() . '/lib/libpolymac.so';

isnt( ( link_alone( $strict, $library, $unmarked ) )[0], 0, 'caught: an object without marks' );
my $executable = assemble('ret; .pushsection .note.GNU-stack, "x"; .popsection');
ok !has_safe_stack( ( link_alone( [], $library, $executable ) )[1] ), 'caught: an executable stack';

done_testing;
