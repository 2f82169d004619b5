#!/usr/bin/env perl
# How the scripts install packages, against stand-ins for the package tools.
use v5.26;
use warnings;
use experimental qw(signatures);

use File::Temp    ();
use Polymac::Test qw(run source_dir write_file);
use Test::More;

my %debian = (
    'dpkg-query' =>
        'case $4 in here) echo installed ;; gone) echo not-installed ;; *) exit 1 ;; esac',
    'apt-get' => 'echo "apt-get $*"',
    'env'     => 'shift; "$@"',
    'id'      => 'echo 0',
    'tool'    => 'true',
);

# Runs need_packages with only these programs on the PATH.
sub need ( $packages, %programs ) {
    my $bin = File::Temp->newdir;
    chmod 0755, write_file( "$bin/$_", "#!/bin/sh\n$programs{$_}\n" ) for keys %programs;
    return run(
        [   '/bin/sh',                            '-ec',
            qq{. "\$0"; need_packages $packages}, source_dir() . '/evp_examples/packages.sh'
        ],
        env => { PATH => "$bin" }
    );
}

is_deeply need( 'here other:tool', %debian ), { status => 0, out => q{}, err => q{} },
    'nothing happens when nothing is missing';
like need( 'here gone new:absent', %debian )->{out},
    qr/\AInstalling\N*: gone new\n.*install gone new\n\z/s, 'the missing are named, then installed';
isnt need( 'gone', %debian, 'apt-get' => 'exit 100' )->{status}, 0, 'a failed install fails';

my %user = ( %debian, id => 'echo 1000' );
like need( 'gone', %user, sudo => 'echo "sudo $*"' )->{out}, qr/^sudo .* install gone$/m,
    'a user goes through sudo';
my $stuck = need( 'gone', %user );
like "$stuck->{status} $stuck->{err}", qr/\A1 .*apt-get install gone/, 'or is told what to ask for';

like need('gone')->{out}, qr/equivalents of these packages: gone/, 'other systems get the list';

done_testing;
