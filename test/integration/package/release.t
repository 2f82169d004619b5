#!/usr/bin/env perl
# From a clone, from the source archive and from the .deb, each outside the checkout and with the
# build tree gone. It builds the project four times, so .ci/run runs it and ctest does not.
use v5.26;
use warnings;
use experimental qw(signatures);

use Cwd        qw(abs_path);
use File::Path qw(remove_tree);
use File::Temp qw(tempdir);
use FindBin    qw($Bin);
use lib $Bin;
use Installed     qw(succeeds host_modules_folder files_under check_installation check_consumer);
use Polymac::Test qw(source_dir run);
use Test::More;

plan skip_all => 'the sources are not a git checkout' if !-e source_dir() . '/.git';

my $work    = abs_path( tempdir( CLEANUP => 1 ) );
my $modules = host_modules_folder();

sub build_and_install ( $source, $root, @options ) {
    my $build = "$source/build";
    succeeds( [ 'cmake', '-S', $source, '-B', $build, '-DPOLYMAC_TESTS=OFF', @options ] );
    succeeds( [ qw(cmake --build), $build, qw(--parallel 2) ] );
    succeeds( [ qw(cmake --install), $build ], env => { DESTDIR => $root } );
    return $build;
}

subtest 'a clone' => sub {
    succeeds( [ qw(git clone --quiet), 'file://' . source_dir(), "$work/clone" ] );
    my $build =
        build_and_install( "$work/clone", "$work/from-clone", '-DCMAKE_INSTALL_PREFIX=/usr' );
    succeeds( [ 'cpack', '--config', "$build/$_.cmake", '-B', "$work/packages" ] )
        for qw(CPackConfig CPackSourceConfig);
    is run( [ qw(git -C), "$work/clone", qw(status --porcelain) ] )->{out}, q{}, 'it stays clean';
    remove_tree( "$work/clone", "$work/packages/_CPack_Packages" );
    check_installation( "$work/from-clone", '/usr', $modules );
};
my ($deb)     = glob "$work/packages/polymac_*.deb";
my ($archive) = glob "$work/packages/polymac-*.tar.gz";

subtest 'the .deb' => sub {
    succeeds( [ qw(dpkg-deb -x), $deb, "$work/from-deb" ] );
    check_installation( "$work/from-deb", '/usr', $modules );
    my %field = succeeds( [ qw(dpkg-deb -f), $deb ] ) =~ /^(\w+): (.*)/mg;
    like $field{Depends},     qr/\Alibc6 [(]>= 2[.]\d+[)]\z/, 'it needs only the C library';
    like $field{Recommends},  qr/\bopenssl\b.*\bperl\b/,      'and recommends the rest';
    like $field{Description}, qr/AES-GCM/,                    'its description has AES-GCM';
    for my $file ( grep { m{/(?:polymac-sum|(?:lib)?polymac[.]so)\z} }
        files_under("$work/from-deb") )
    {
        is_deeply [ grep { !/\A(?:libc[.]|ld-)/ }
                run( [ qw(readelf -d), $file ] )->{out} =~ /NEEDED.*\[(.*)\]/g ],
            [], "$file links only that";
    }
    succeeds( [ qw(dpkg-deb -e), $deb, "$work/control" ] );
    is run( [ qw(grep -r --exclude=control --exclude=md5sums cnf), "$work/control" ] )->{status}, 1,
        'no script touches a configuration';
};

subtest 'the source archive' => sub {
    mkdir "$work/archive" or die "cannot make $work/archive: $!\n";
    succeeds( [ qw(tar --strip-components=1 -xf), $archive, '-C', "$work/archive" ] );
    is_deeply [ sort map { substr $_, length "$work/archive/" } files_under("$work/archive") ],
        [
        sort split /\n/,
        run( [ qw(git -C), source_dir(), qw(ls-tree -r --name-only HEAD) ] )->{out}
        ],
        'it holds the committed files and no others';
    build_and_install( "$work/archive", "$work/from-archive" );
    remove_tree("$work/archive");
    check_installation( "$work/from-archive", '/usr/local', $modules );
};

for my $language (qw(C CXX)) {
    subtest
        "FetchContent from $language, without OpenSSL" => \&check_consumer,
        $language, "-DPOLYMAC_SOURCE=$archive", '-DCMAKE_DISABLE_FIND_PACKAGE_OpenSSL=ON';
}

done_testing;
