#!/usr/bin/env perl
# Each way to say that a part could not run counts as a skip, and none hides a failure.

use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin qw($Bin);
use Test::More;

use Polymac::Test qw(run temp_file);

sub status (@command) { return run( [ $^X, "$Bin/run_test.pl", @command ] )->{status} }
sub tap ($code) { return status( 'prove', '-v', temp_file("use Test::More; $code; done_testing") ) }

my %says = ( cmocka => '[  SKIPPED ] a_test', 'a plain program' => 'skipped: there is no file' );
for my $who ( sort keys %says ) {
    is status( $^X, '-e', "warn qq{$says{$who}\\n}" ),         77, "$who leaves out a part";
    is status( $^X, '-e', "warn qq{$says{$who}\\n}; exit 3" ), 3,  'and fails';
}
my %leaves_out = (
    'a block'    => 'SKIP: { skip "why", 1 } pass',
    'a subtest'  => 'subtest part => sub { plan skip_all => "why" }; pass',
    'everything' => 'plan skip_all => "why"',
);
is tap( $leaves_out{$_} ),                 77,  "a script leaves out $_" for sort keys %leaves_out;
is tap("$leaves_out{'a block'}; fail"),    1,   'and fails';
is tap('pass "nothing is skipped"'),       0,   'a whole pass';
is status( $^X, '-e', 'kill KILL => $$' ), 1,   'a crash';
is status("$Bin/absent"),                  127, 'a program that was not built';

done_testing;
