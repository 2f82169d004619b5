#!/usr/bin/env perl
# What reaches a terminal: progress, and no control code from a name.

use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin qw($RealBin);
use lib $RealBin;
use Test::More;

use Polymac::Test qw(find_program run write_file);
use Sum           qw(names_in program sum sum_in_shell);

my %shown = (
    "\e[2J\a"                        => '\x1b[2J\x07',
    "a: OK\nb"                       => 'a: OK\nb',
    "\x9b\xff\x7f"                   => '\x9b\xff\x7f',
    "\xc2\x9b"                       => '\xc2\x9b',
    "\xc0\x9b"                       => '\xc0\x9b',
    "\xe2\x80\xaetxt\xe2\x80"        => '\xe2\x80\xaetxt\xe2\x80',
    "\t\xe2\x82\xac\xf0\x9f\x94\x91" => "\\x09\xe2\x82\xac\xf0\x9f\x94\x91",
);
mkdir 'odd' or die "cannot make a folder: $!\n";
write_file( "odd/$_" => $_ ) for keys %shown;
my @shown = map { "odd/$shown{$_}" } sort keys %shown;
my $ok    = join q{}, map { "\\$_: OK\n" } @shown;

is sum( ['-c'], stdin => sum( [qw(-r odd)] )->{out} )->{out}, $ok, 'results are escaped';
unlike sum($_)->{err}, qr/\A\z|\e/, 'so are errors'
    for ["\e"], ["-\e"], ["--\e"], [ '-k', "\e" ], [ '-a', "\e" ], [ '-c', "\e" ];

my $slow = '{ sleep 1; echo; sleep 1; } | "$SUM" -k key';
is sum_in_shell($slow)->{err}, q{}, 'a log gets no progress';

sub on_terminal ($command) {
    return run(
        [ qw(script -qec), $command, '/dev/null' ],
        env => { SUM => program(), SHELL => '/bin/sh' }
    )->{out};
}

SKIP: {
    skip 'script cannot make a terminal', 3
        if !find_program('script') || on_terminal('test -t 1 && echo yes') !~ /yes/;
    my $copied = on_terminal('"$SUM" -k key -r odd');
    is_deeply names_in( $copied =~ s/\r//gr ), \@shown, 'a list on a terminal is escaped';
    is sum( ['-c'], stdin => $copied )->{out}, $ok, 'and a copy of it verifies';
    like on_terminal($slow), qr/\r0 MB read, file 1\e\[K\r\e\[K\w{32}  -/,
        'long work shows progress, and erases it';
}

done_testing;
