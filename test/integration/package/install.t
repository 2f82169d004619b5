#!/usr/bin/env perl
# Installs this build tree under DESTDIR. release.t does the same from clean sources.
use v5.26;
use warnings;

use Cwd        qw(abs_path);
use File::Temp qw(tempdir);
use FindBin    qw($Bin);
use lib $Bin;
use Installed     qw(succeeds host_modules_folder check_installation check_consumer);
use Polymac::Test qw(build_dir);
use Test::More;

plan skip_all => 'outside programs cannot link a build with sanitizers' if $ENV{POLYMAC_SANITIZE};

my @install = ( qw(cmake --install), build_dir(), '--prefix' );

subtest 'the default prefix' => sub {
    my $root = abs_path( tempdir( CLEANUP => 1 ) );
    succeeds( [ @install, '/usr/local' ], env => { DESTDIR => $root } );
    my $module = $root . host_modules_folder() . '/polymac.so';
    ok -f $module, "the module is in OpenSSL's MODULESDIR";
};

subtest 'a prefix of its own' => sub {
    my $root = abs_path( tempdir( CLEANUP => 1 ) );
    succeeds( [ @install, '/opt/polymac', '--strip' ], env => { DESTDIR => $root } );
    check_installation( $root, '/opt/polymac', "/opt/polymac/$ENV{POLYMAC_LIBDIR}/ossl-modules" );
    check_consumer( 'CXX', "-DCMAKE_PREFIX_PATH=$root/opt/polymac" );
};

done_testing;
