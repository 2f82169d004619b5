package Proof::Sizes;

# The limits and layouts that the library's C works with, as the compiler sees them.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter qw(import);

use Polymac::Test qw(build_dir read_file temp_file tool_output);

our @EXPORT_OK = qw(in_c fields vector_size);

my $KERNELS = __FILE__ =~ s{[^/]*\z}{../../../../../kernels}r;

# From {name => constant expression} to {name => number}, after these files. Nothing is run, so the
# compiler may be a cross compiler.
sub in_c ( $files, %expressions ) {
    my $source = join "\n", ( map { qq{#include "$_"} } 'stddef.h', @{$files} ),
        'void proof_sizes(void) {',
        (
        map { qq{__asm__(".ascii \\"@ $_ %c0\\"" : : "i"((int)($expressions{$_})));} }
            keys %expressions
        ),
        '}';
    my @folders =
        ( $KERNELS, "$KERNELS/include", map { build_dir() . $_ } qw(/kernels /kernels/gen) );
    my %numbers = tool_output(
        $ENV{CC} // 'cc',
        qw(-O1 -S -o - -x c),
        ( map { "-I$_" } @folders ),
        temp_file($source)
    ) =~ /"@ (\w+) (\d+)"/g;
    return map { $_ => 0 + ( $numbers{$_} // die "C does not give $_\n" ) } keys %expressions;
}

# Expressions for a structure's `size`, and for its members' offsets, each under its last name.
sub fields ( $type, @members ) {
    return size => "sizeof($type)",
        map { s/.*\.//r => "offsetof($type, $_)" } @members;
}

# In bytes, for the carry-less and AES kernels whose names end so. The list has all architectures.
sub vector_size ($suffix) {
    my ($size) = read_file("$KERNELS/cpu/assembly.h") =~ /ROW\($suffix, (\d+),/;
    return $size // die "C has no vector for $suffix\n";
}

1;
