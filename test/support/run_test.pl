#!/usr/bin/env perl
# Runs a test for ctest. If it passes but says that a part of it could not run, the status becomes
# 77, which ctest shows as skipped. ctest's own SKIP_REGULAR_EXPRESSION would also hide a failure.

use v5.26;
use warnings;

my $CMOCKA = qr/\A\[ +SKIPPED +\]/;
my $TAP    = qr/\A *(?:ok\b[^#]*|1[.][.]0 )[#] skip/i;
my $OTHER  = qr/(?:\A|[.]{2} )skipped: /;

STDOUT->autoflush(1);
my $skips = 0;
open my $output, q{-|}, 'sh', '-c', 'exec "$@" 2>&1', 'sh', @ARGV or die "cannot run sh: $!\n";
while ( my $line = <$output> ) {
    print $line;
    $skips++ if $line =~ /$CMOCKA|$TAP|$OTHER/;
}
exit( $skips ? 77 : 0 )               if close $output;
say "ended by signal ${\ ($? & 127)}" if $? & 127;
exit( $? >> 8 || 1 );
