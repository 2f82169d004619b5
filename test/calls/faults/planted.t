#!/usr/bin/env perl
# Each check fails, and for the right reason, on a module with a planted fault.
use v5.26;
use warnings;

use Polymac::Test qw(build_dir run);
use Test::More;

my $programs  = build_dir() . '/test/calls/faults';
my %elsewhere = (
    life_cycle        => build_dir() . '/test/answers/macs/test_life_cycle_evp',
    cipher_life_cycle => build_dir() . '/test/answers/ciphers/test_cipher_life_cycle_evp'
);

# The fault, the suite, the test, and what it must say.
my @cases = (
    [ 'unchecked_allocation', 'allocation', 'in_load',        qr/Segmentation|null pointer/ ],
    [ 'unchecked_allocation', 'allocation', 'in_copy_mac',    qr/Segmentation|null pointer/ ],
    [ 'leak',                 'allocation', 'in_new_cipher',  qr/ != 0/ ],
    [ 'leak',                 'process',    'two_libraries*', qr/ != 0/ ],
    [ 'crash_at_exit',        'process',    'exit_with*',     qr/child_survives/ ],
    [ 'lost_on_fork',         'process',    'fork_in*',       qr/required: memcmp/ ],
    [ 'leak',                 'threads',    'a_crowd*',       qr/not within the range/ ],
    [ 'shared_counter',       'sharing',    q{*},             qr/ [1-9] in common/ ],
    [ 'lock',                 'sharing',    q{*},             qr/ [1-9] in common/ ],
    [ 'narrow_size',    'life_cycle',        'a_long*',    qr/Segmentation|Sanitizer|expected a fail/ ],
    [ 'ignored_iv_bit', 'cipher_life_cycle', 'every_bit*', qr/ the same/ ],
);

for my $case (@cases) {
    my ( $fault, $suite, $test, $words ) = $case->@*;
    my $program = $elsewhere{$suite} // "$programs/test_faults_$suite";
SKIP: {
        skip "$suite is not in this build", 2 if $suite eq 'sharing' && !-x $program;
        my %env    = ( POLYMAC_BUILD_DIR => "$programs/planted", POLYMAC_PLANT => $fault );
        my $result = run( [ $program, $test ], env => \%env );
        isnt $result->{status}, 0, "$suite catches $fault";
        like $result->{out} . $result->{err}, $words, 'and says why';
    }
}

done_testing;
