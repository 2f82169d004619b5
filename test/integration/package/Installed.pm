package Installed;

# Checks of an installed polymac, however it got there.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter   qw(import);
use File::Find qw(find);
use File::Temp qw(tempdir);
use Test::More;
use Polymac::Test qw(source_dir find_program read_file temp_file run openssl);

our @EXPORT_OK = qw(succeeds host_modules_folder files_under check_installation check_consumer);

# RFC 8439, section 2.5.2.
my $KEY     = '85d6be7857556d337f4452fe42d506a80103808afb0db2fd4abff6af4149f51b';
my $MESSAGE = 'Cryptographic Forum Research Group';
my $TAG     = 'a8061dc1305136c6c22b8baf0c0127a9';

my $CONSUMER = source_dir() . '/test/integration/package/consumer';

# Returns the command's output.
sub succeeds ( $command, %how ) {
    my $result = run( $command, %how );
    is $result->{status}, 0, "@$command" or diag $result->{out}, $result->{err};
    return $result->{out};
}

sub host_modules_folder () {
    return openssl( [qw(info -modulesdir)] )->{out} =~ s/\n\z//r;
}

sub files_under ($root) {
    my @files;
    find( { no_chdir => 1, wanted => sub { push @files, $_ if !-d } }, $root );
    return @files;
}

sub check_program ( $title, $program, $is_shared, %how ) {
    is succeeds( [$program], %how ), "$TAG\n", "$title gives RFC 8439's tag";
    my $needs = succeeds( [ qw(readelf -d), $program ] );
    is $needs =~ /\[libpolymac[.]so[.]0\]/ ? 1 : 0, $is_shared, "$title: the soname, if shared";
    unlike $needs, qr/libcrypto/, "$title needs no libcrypto";
    return;
}

# Builds the outside project in a folder of its own, with more options for CMake.
sub check_consumer ( $language, @options ) {
SKIP: {
        skip 'there is no C++ compiler', 1 if $language eq 'CXX' && !find_program('c++');
        my $folder = tempdir( CLEANUP => 1 );
        succeeds( [ qw(cp -R), $CONSUMER, $folder ] );
        my @folders = ( -S => "$folder/consumer", -B => "$folder/b" );
        succeeds( [ 'cmake', @folders, "-DLANGUAGE=$language", @options ] );
        succeeds( [ qw(cmake --build), "$folder/b", qw(--parallel 2) ] );
        check_program( "$language, shared", "$folder/b/with_polymac", 1 );
        check_program( "$language, static", "$folder/b/with_static",  0 );
    }
    return;
}

sub check_pkg_config ($file) {
SKIP: {
        skip 'pkg-config is not installed', 1 if !find_program('pkg-config');
        my $folder = $file =~ s{/[^/]+\z}{}r;
        my %env    = ( PKG_CONFIG_LIBDIR => $folder, PKG_CONFIG_PATH => undef );
        my @flags  = split q{ }, succeeds( [qw(pkg-config --cflags --libs polymac)], env => \%env );
        my $program = temp_file();
        succeeds(
            [ qw(cc -std=c99 -Wpedantic -Werror -o), $program, "$CONSUMER/consumer.c", @flags ] );
        check_program( 'pkg-config', $program, 1, env => { LD_LIBRARY_PATH => "$folder/.." } );
    }
    return;
}

# Each page that a manual page names is installed, and so is all that those link to.
sub check_references ($folder) {
    my @targets;
    for my $page ( files_under($folder) ) {
        my $here = $page =~ s{/[^/]+\z}{}r;
        my $text = read_file($page);
        push @targets, map { "$folder/docs/$_" } $text =~ m{F<(?:docs/)?([\w-]+[.]md)>}g;
        push @targets, map { "$here/$_" } $text =~ m{\]\(([\w./-]+)[)#]}g if $page =~ /[.]md\z/;
    }
    cmp_ok scalar @targets, '>', 20, 'the installed manual has references';
    is_deeply [ grep { !-e } @targets ], [], 'and each leads to an installed file';
    return;
}

# The README's first example, with the installed programs in place of the build's, in a copy of
# the installed manual.
sub check_first_example ( $prefix, $modules ) {
    my $folder = tempdir( CLEANUP => 1 );
    succeeds( [ qw(cp -R), "$prefix/share/doc/polymac/.", $folder ] );
    my ($script) = read_file("$folder/README.md") =~ /^```sh\n(.*?)^```/ms;
    $script =~ s{^(?:git|cd|cmake|sudo) .*|-provider-path build |\bbuild/}{}mg;
    my %env = ( PATH => "$prefix/bin:$ENV{PATH}", OPENSSL_MODULES => $modules );
    my $out =
        succeeds( [ qw(sh -ec), 'cd "$0"; . "$1"', $folder, temp_file($script) ], env => \%env );
    return like $out, qr/^[[:xdigit:]]{32}$/m, "the README's first example prints a tag";
}

# $root is DESTDIR, or where a package was unpacked. OPENSSL_MODULES stands in for the modules
# folder, which is $modules once the tree is at /.
sub check_installation ( $root, $prefix, $modules ) {
    my @files = files_under($root);
    is_deeply [ grep { /polymac[.]so\z/ && !/libpolymac/ } @files ], ["$root$modules/polymac.so"],
        "the module is in $modules";
    is_deeply [
        grep { !m{\A\Q$root\E(?:\Q$prefix\E|\Q$modules\E)/} || m{[.]cnf} && !m{/share/doc/} }
            @files ], [],
        'the rest is under the prefix, and no configuration is among it';

    my %env = ( OPENSSL_MODULES => "$root$modules", POLYMAC_BACKEND => undef );
    my @mac = ( qw(mac -provider polymac -macopt), "hexkey:$KEY", 'POLY1305' );
    is lc openssl( \@mac, stdin => $MESSAGE, env => \%env )->{out}, "$TAG\n",
        'a bare -provider polymac works';

    # The programs find a module under the prefix by themselves.
    my %how    = ( env => $modules eq host_modules_folder() ? \%env : {} );
    my $merged = succeeds( [ "$root$prefix/bin/polymac-config", temp_file() ], %how );
    like $merged, qr{^module = "?\Q$root$modules\E/polymac[.]so}m, 'it finds the installed module';
    my %site = ( OPENSSL_CONF => temp_file($merged), POLYMAC_REPLACE => 'yes' );
    succeeds( ["$root$prefix/bin/polymac-check"],                                env => \%site );
    succeeds( [ "$root$prefix/bin/polymac-bench", qw(-t 0.001 -s 64 POLY1305) ], %how );
    check_references("$root$prefix/share/doc/polymac");
    check_first_example( "$root$prefix", "$root$modules" );

SKIP: {
        skip 'pod2man is not installed', 1 if !find_program('pod2man');
        my @pages = (
            ( map { s{.*/(.*)}{man1/$1.1}r } glob "$root$prefix/bin/*" ),
            qw(man7/EVP_MAC-POLYMAC.7 man7/OSSL_PROVIDER-polymac.7)
        );
        ok -s "$root$prefix/share/man/$_", $_ for @pages;
    }
    check_pkg_config( ( grep { /polymac[.]pc\z/ } @files )[0] );
    check_consumer( 'C', "-DCMAKE_PREFIX_PATH=$root$prefix" );
    return;
}

1;
