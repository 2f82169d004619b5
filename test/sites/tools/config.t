#!/usr/bin/env perl
# Merges configurations as sites keep them, and asks OpenSSL what it then loads.
# POLYMAC_STOCK_CONFIG names a distribution's openssl.cnf to merge in place of the host's.
use v5.26;
use warnings;
use feature 'signatures';
no warnings 'experimental::signatures';

use File::Temp qw(tempdir);
use Test::More;
use Polymac::Test qw(build_dir module_path find_program read_file write_file temp_file run openssl);

my $TOOL   = build_dir() . '/polymac-config';
my $folder = tempdir(CLEANUP => 1);

sub providers_under ($file) {
    my $list  = openssl([qw(list -providers)], config => $file)->{out};
    my @names = sort $list =~ /^  (\w+)$/mg;
    return "@names";
}

# An error names the provider that raised it.
sub polymac_answers_under ($file) {
    return openssl([qw(mac -macopt hexkey:01 POLY1305)], config => $file)->{err} =~ /:polymac:/
        ? 1
        : 0;
}

sub is_subsequence ($short, $long) {
    my $at = 0;
    for my $byte (split //, $short) {
        $at = 1 + index $long, $byte, $at or return 0;
    }
    return 1;
}

sub check_diff ($file, $merged) {
SKIP: {
        skip 'patch is not installed', 1 if !find_program('patch');
        my $patched = temp_file(read_file($file));
        run([qw(patch --binary --fuzz=0), $patched], stdin => run([$TOOL, '--diff', $file])->{out});
        is read_file($patched), $merged, 'the diff gives the same file';
    }
    return;
}

sub merges ($title, $text, %expect) {
    return subtest $title => sub {
        my $file   = temp_file($text);
        my $result = run([$TOOL, $file]);
        is $result->{status}, 0, 'merges' or return diag $result->{err};
        like $result->{err}, $expect{warning} // qr/\A\z/, 'warnings';
        is read_file($file), $text, 'the input is untouched';
        like $result->{out}, $expect{has}, 'has the expected lines' if $expect{has};
        ok is_subsequence($text, $result->{out}), 'only adds' if !$expect{replaces};

        my $merged = temp_file($result->{out});
        is providers_under($merged), $expect{providers} // 'default polymac', 'providers loaded';
        ok polymac_answers_under($merged), 'polymac answers POLY1305';
        is run([$TOOL, $merged])->{out}, $result->{out}, 'a second run changes nothing';
        is_deeply [run([$TOOL, '--diff', $merged])->@{qw(status out)}], [0, q{}], 'nor has a diff';
        check_diff($file, $result->{out});
    };
}

ok !polymac_answers_under(temp_file()), 'the judge can tell when polymac does not answer';

my $SITE = <<'END';
# Our site.
openssl_conf = site_init
config_diagnostics = 1

[site_init]
providers = site_providers    # ours
alg_section = site_algorithms

[site_providers]
default = site_default
legacy = site_legacy

[site_default]
activate = 1

[site_legacy]
activate = 1

[site_algorithms]
default_properties = fips=no

[req]
default_bits = 3072
END
my @LEGACY = (providers => 'default legacy polymac');

merges('an empty file',                         q{});
merges('only a comment, with no final newline', '# nothing');
merges('no openssl_conf line',                  "[req]\ndefault_bits = 2048\n");
merges('a site with its own names',
    $SITE, @LEGACY,
    has => qr/site_legacy\npolymac = .*[?]provider=polymac,fips=no/s);
merges('CRLF', $SITE =~ s/\n/\r\n/gr, @LEGACY, has => qr/\A(?:[^\n]*\r\n)+\z/);
merges('a byte-order mark', "\xef\xbb\xbf$SITE", @LEGACY);
merges(
    'a byte-order mark and no openssl_conf',
    "\xef\xbb\xbf[req]\n",
    has => qr/\A\xef\xbb\xbfopenssl_conf/
);
merges('no final newline', $SITE =~ s/\n\n\[req\].*//sr, @LEGACY);
merges('odd spacing', $SITE =~ s/ = /\t=/gr =~ s/^\[(\w+)\]/  [ \t$1  ]  /mgr, @LEGACY);
merges(
    'quotes', $SITE =~ s/ = ([\w=]+)/ = "$1"/gr,
    @LEGACY,  has => qr/"\?provider=polymac,fips=no"/
);
merges('continuation lines',                    $SITE =~ s/ = (\w)/ = \\\n  $1\\\n/gr, @LEGACY);
merges('a last line that is continued',         "$SITE# C:\\",                         @LEGACY);
merges('a comment that swallows the next line', "# C:\\\nopenssl_conf = nowhere\n");
merges('Latin-1 in a comment',                  "# caf\xe9\n$SITE", @LEGACY);
merges('variables', "prefix = site\n" . $SITE       =~ s/= site_/= \${prefix}_/gr, @LEGACY);
merges('dollarid',  ".pragma dollarid:on\n" . $SITE =~ s/site_/site\$/gr,          @LEGACY);
merges('settings given as section::name', <<'END', @LEGACY);
openssl_conf = i
i::providers = p
p::default = d
p::legacy = d
d::activate = 1
END
merges('a repeated setting', $SITE =~ s/^(default_properties)/$1 = provider=legacy\n$1/mr, @LEGACY);
merges('empty properties',   $SITE =~ s/fips=no/""/r, @LEGACY, replaces => 1);
merges('a FIPS setting in a comment', $SITE =~ s/fips=no/-fips # fips=yes/r, @LEGACY);
merges('a provider under another name',
    $SITE =~ s/^legacy = /old = /mr =~ s/(\[site_legacy\])/$1\nidentity = legacy/r, @LEGACY);
merges('providers listed but none activated',    $SITE =~ s/^activate/# activate/mgr);
merges('sections that are not in force stay so', <<'END');
[openssl_init]
providers = provider_sect
[provider_sect]
legacy = polymac_sect
[polymac_sect]
activate = 1
END

my $ALONE = <<"END";
openssl_conf = i
[i]
providers = p
[p]
polymac = m
[m]
module = "@{[module_path()]}"
END
merges('polymac without the default provider', "${ALONE}activate = 1\nbackend = portable\n");
merges(
    'polymac switched off', "${ALONE}activate = 0 # for now\n",
    replaces => 1,
    has      => qr/^activate = 1 # for now$/m
);

my $included = write_file("$folder/site.cnf", $SITE);
merges('everything in an included file', ".include $included\n",        @LEGACY);
merges('an included folder',             ".include = \"$folder\"\n",    @LEGACY);
merges('includedir', ".pragma includedir:$folder\n.include site.cnf\n", @LEGACY);
merges('an include that ends in another section',
    "openssl_conf = i\n[i]\n.include " . temp_file("[req]\n") . "\n");
merges(
    'openssl_conf only in a late include',
    "[req]\n.include $included\n",
    warning => qr/site.cnf line 2: OpenSSL ignores this openssl_conf/
);
merges(
    'openssl_conf in capitals',
    $SITE =~ s/openssl_conf/OPENSSL_CONF/r,
    warning => qr/ignores this/
);
merges(
    'a missing include',
    "openssl_conf = i\n[i]\n.include $folder/none\n",
    warning => qr/line 3: \S+none does not exist/
);

subtest 'properties from an included file are still read from it' => sub {
    my $merged = temp_file(run([$TOOL, q{-}], stdin => ".include $included\n")->{out});
    is openssl([qw(dgst -sha256)], config => $merged)->{status}, 0, 'SHA-256 works';
    write_file($included, $SITE =~ s/fips=no/fips=yes/r);
    isnt openssl([qw(dgst -sha256)], config => $merged)->{status}, 0, 'a later fips=yes holds';
};

subtest 'the command line' => sub {
    my $copy = write_file("$folder/a \$b #\"c.so", read_file(module_path()));
    for my $site (q{}, "${ALONE}activate = 1\n") {
        my $merged = run([$TOOL, '--module', $copy, temp_file($site)])->{out};
        unlike $merged, qr/\Q@{[module_path()]}/, '--module replaces the path';
        ok polymac_answers_under(temp_file($merged)), 'an awkward path is quoted';
    }
    like run([$TOOL, temp_file($ALONE =~ s/polymac[.]so/gone.so/r)])->{err},
        qr/gone[.]so was not found/, 'a missing module is pointed out';
    like run([$TOOL], env => {OPENSSL_CONF => temp_file($SITE)})->{out}, qr/# Our site/,
        'FILE defaults to OPENSSL_CONF';
    like run([$TOOL, '--help'])->{out},    qr/\AUsage: polymac-config/,       '--help';
    like run([$TOOL, '--version'])->{out}, qr/\Apolymac-config \d+[.]\d+[.]/, '--version';
    is run([$TOOL, $_->@*])->{status}, 2, "@$_ is a wrong command line" for ['--what'], [qw(a b)];
};

SKIP: {
    my ($host) = openssl([qw(version -d)])->{out} =~ /"(.*)"/;
    my $stock = $ENV{POLYMAC_STOCK_CONFIG};
    if (!defined $stock) {
        $stock = "$host/openssl.cnf";
        skip "$stock cannot be read", 1 if !-r $stock;
        skip "$stock is in use beyond its defaults", 1
            if providers_under($stock) ne 'default' || run([$TOOL, $stock])->{err} =~ /FIPS site/;
    }
    merges("the stock file $stock", read_file($stock),
        warning => qr/\A(?:.*does not exist.*\n)*\z/);
}

done_testing;
