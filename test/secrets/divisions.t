#!/usr/bin/env perl
# The library and the module never divide, because a division's time depends on its operands.

use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin;
use lib "$FindBin::Bin/../machine/lib";
use Test::More;

use Machine::Code    qw(is_arm64 binutil has_binutils assemble);
use Polymac::Objdump qw(disassemble);
use Polymac::Test    qw(module_path);

plan skip_all => 'binutils is not installed' if !has_binutils();

# The functions that have a division, or that call the compiler's helper for a wide one.
sub dividers ($file) {
    my @routines = disassemble( $file, binutil('objdump') ) or BAIL_OUT("$file has no code");
    my $divides  = qr/^(?:[ifsuv]|fi)?div|\b__u?(?:div|mod|divmod)[dt]i[34]/;
    my @found    = grep {
        grep { defined && /$divides/ } map { @{$_}{qw(text relocation)} } $_->{code}->@*
    } @routines;
    return [ map { $_->{name} } @found ];
}

is_deeply dividers( assemble($_) ), ['planted'], "caught: $_"
    for is_arm64()
    ? ( 'udiv x0, x0, x1', 'sdiv w0, w0, w1', 'bl __umodti3' )
    : ( 'div %rsi', 'idivl (%rdi)', 'call __umodti3' );
is_deeply dividers($_), [], $_ for $ENV{POLYMAC_TEST_ARCHIVE}, grep { -e } module_path();

done_testing;
