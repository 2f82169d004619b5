#!/usr/bin/env perl
# The linker finds CET marks on every object of the library, and nothing asks for a stack that can
# be executed. Whether a whole file keeps its CET marks depends on the system's start-up objects.

use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;

use Machine::Code qw(has_binutils assemble);
use Polymac::Test qw(build_dir module_path run temp_file tool_output);

plan skip_all => 'binutils is not installed'       if !has_binutils();
plan skip_all => 'the linker has no -z cet-report' if tool_output(qw(ld --help)) !~ /cet-report/;

# The exit status of a link with no start-up objects and no -z noexecstack, and its output.
sub link_alone ( $options, @objects ) {
    my $output  = temp_file();
    my @command = ( qw(ld -shared -o), $output, @{$options}, '--whole-archive', @objects );
    return run( \@command )->{status}, $output;
}

sub has_safe_stack ($file) {
    return scalar tool_output( qw(readelf -lW), $file ) =~ /GNU_STACK.* RW +0x/;
}

my $library  = $ENV{POLYMAC_TEST_ARCHIVE};
my $unmarked = assemble('ret');
my $strict   = [qw(-z cet-report=error)];

my ( $status, $linked ) = link_alone( $strict, $library );
is $status, 0, 'every object is marked';
like tool_output( qw(readelf -n), $linked ), qr/IBT, SHSTK/,
    'for branch tracking and shadow stacks';
ok has_safe_stack($linked), 'no object asks for an executable stack';
ok has_safe_stack($_), "nor does $_"
    for grep { -e } module_path(), build_dir() . '/lib/libpolymac.so';

isnt( ( link_alone( $strict, $library, $unmarked ) )[0], 0, 'caught: an object without CET marks' );
my $executable = assemble('ret; .pushsection .note.GNU-stack, "x"; .popsection');
ok !has_safe_stack( ( link_alone( [], $library, $executable ) )[1] ), 'caught: an executable stack';

done_testing;
