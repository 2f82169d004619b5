#!/usr/bin/env perl

# Finds the library's assembly routines in its object code, and sends every call to one through
# canary_call: write_wrappers.pl NM ARCHIVE FOLDER
#
# It writes wrappers.S, with a `routine` of canaries.c for each, and wrappers.options for the link.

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
        adrp x16, .Lroutine_$_
        add x16, x16, :lo12:.Lroutine_$_
        b canary_call
    #else
        leaq .Lroutine_$_(%rip), %r11
        jmp canary_call
    #endif
    .section .rodata
    .Lname_$_: .asciz "$_"
    .data
    .Lroutine_$_: .quad __real_$_, .Lname_$_, 0, 0
    END
write_file( "$folder/wrappers.S", <<~"END" );
    .data
    .balign 8
    .globl canary_routines
    canary_routines:
    $wrappers.quad 0, 0, 0, 0
    .section .note.GNU-stack, "", \@progbits
    END
write_file( "$folder/wrappers.options", join q{}, map { "-Wl,--wrap=$_\n" } @names );
