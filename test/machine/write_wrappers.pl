#!/usr/bin/env perl

# Finds the library's assembly routines in its object code, and counts every call of one:
# write_wrappers.pl NM ARCHIVE FOLDER
#
# It writes wrappers.S, with a `routine` of reach.c for each, and wrappers.options for the link.

use v5.26;
use warnings;

use Polymac::Test qw(run write_file);

die "usage: write_wrappers.pl NM ARCHIVE FOLDER\n" if @ARGV != 3;
my ( $nm, $archive, $folder ) = @ARGV;
my @names = run( [ $nm, qw(-A --defined-only), $archive ] )->{out} =~ /\.S\.o:.* T (\w+)$/mg;
die "$archive has no assembly routines\n" if !@names;

my $wrappers = join q{}, map { <<~"END" } @names;
    .text
    .globl __wrap_$_
    __wrap_$_:
    #ifdef __aarch64__
        adrp x16, .Lcalls_$_
        ldr x17, [x16, :lo12:.Lcalls_$_]
        add x17, x17, 1
        str x17, [x16, :lo12:.Lcalls_$_]
        b __real_$_
    #else
        incq .Lcalls_$_(%rip)
        jmp __real_$_
    #endif
    .section .rodata
    .Lname_$_: .asciz "$_"
    .data
    .quad .Lname_$_
    .Lcalls_$_: .quad 0
    END
write_file( "$folder/wrappers.S", <<~"END" );
    .data
    .balign 8
    .globl counted_routines
    counted_routines:
    $wrappers.quad 0, 0
    .section .note.GNU-stack, "", \@progbits
    END
write_file( "$folder/wrappers.options", join q{}, map { "-Wl,--wrap=$_\n" } @names );
