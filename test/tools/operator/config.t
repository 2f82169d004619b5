#!/usr/bin/env perl
# Merges configurations as sites keep them, and asks OpenSSL what it then loads.
use v5.26;
use warnings;
use experimental qw(signatures);

use File::Temp qw(tempdir);
use FindBin    qw($RealBin);
use lib "$RealBin/lib";
use Test::More;

use Polymac::Test qw(build_dir module_path read_file write_file temp_file run openssl);
use Tools::Merge  qw(merged merges polymac_answers_under providers_under);

my $TOOL   = build_dir() . '/polymac-config';
my $folder = tempdir(CLEANUP => 1);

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
    $SITE, @LEGACY, has => qr/legacy\npolymac = .*preferred=yes,fips=no.*replace = auto/s);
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
    @LEGACY,  has => qr/"\?polymac.preferred=yes,fips=no"/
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
my @GAINS_AUTO = (warning => qr/\A[^\n]*\[m\] gains replace = auto[^\n]*\n\z/);
merges(
    'polymac without the default provider',
    "${ALONE}activate = 1\nbackend = portable\n",
    @GAINS_AUTO, has => qr/^replace = auto$/m
);
merges(
    'polymac switched off', "${ALONE}activate = 0 # for now\nreplace = all\n",
    replaces => 1,
    has      => qr/^activate = 1 # for now$/m
);

my $LISTED = "${ALONE}replace = no\nactivate = 1\n";
merges("the site's own replace", $LISTED, has => qr/\A(?!.*auto).*^replace = no$/ms);
for my $word (qw(Yes y True On)) {
    merges(
        "activate = $word", $LISTED =~ s/= 1/= $word/r,
        replaces => 1,
        has      => qr/\A(?!.*= $word\n)/s
    );
}
merges('activate = ON, which every version takes', $LISTED =~ s/= 1/= ON/r);
merges(
    "other providers' flags",
    $SITE =~ s/activate = 1/activate = Yes\nsoft_load = True/gr,
    @LEGACY, replaces => 1
);

my $renamed = write_file("$folder/fast.so", read_file(module_path()));
merges(
    'our module under another name',
    $LISTED =~ s/^polymac/fastmac/mr,
    providers => 'default fastmac'
);
merges(
    'and in a file of another name',
    $LISTED =~ s/^polymac/fastmac/mr =~ s/^module = .*/module = $renamed/mr,
    providers => 'default fastmac'
);
merges('identity = polymac', $LISTED =~ s/^polymac/x/mr . "identity = polymac\n");
merges("modules named by a prefix",
    $SITE =~ s/^providers/provider/mr =~ s/^alg_section/alg.1/mr, @LEGACY);

for my $query (qw(?provider=tpm2 ?provider=polymac provider!=fips), q{"?x.y='a,b'"}) {
    merges("the query $query", $SITE =~ s/fips=no/$query/r, @LEGACY);
}

my $NODE = $SITE =~ s/openssl_conf/nodejs_conf/r;
my @NODE = (node => 'default legacy polymac');
merges('only nodejs_conf', $NODE, @NODE);
merges("Node's section is OpenSSL's", "nodejs_conf = site_init\n$SITE", @LEGACY, @NODE);
merges(
    "Node's section is empty",
    "nodejs_conf = n\n$SITE\[n]\n",
    @LEGACY, node => 'default polymac'
);
merges(
    "Node shares the providers",
    "nodejs_conf = n\n$SITE\[n]\nproviders = site_providers\n",
    @LEGACY, @NODE
);

subtest 'a line at which OpenSSL stops is pointed out' => sub {
    for my $case (
        ["ssl_conf = s\n[s]\nsystem_default = d\n[d]", qr/line 5: \[d\] is empty or missing/],
        ["alg_section = a\n[a]\nfips_mode = 0",        qr/line 5: fips_mode = 0 is not a setting/],
        ['oid_section = o',                            qr/line 3: there is no section \[o\]/],
        ["typo = i",                                   qr/line 3: there is no module typo/],
        ["engines = e\n[e]", qr/line 3: from 4.0 on there is no module engines/],
        )
    {
        like run([$TOOL, q{-}], stdin => "openssl_conf = i\n[i]\n$case->[0]\n")->{err}, $case->[1],
            $case->[1];
    }
};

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

# Each is a policy file at the time of the merge, and the same file later.
my $POLICY = "[i]\nalg_section = a\n[a]\n";
for my $case (
    ['a query that changes',      "${POLICY}default_properties = fips=no\n"],
    ['an algorithm section',      $POLICY],
    ['an initialisation section', "[i]\n"],
    ['an empty file',             q{}],
    )
{
    subtest "a later fips=yes holds in $case->[0]" => sub {
        my $policy = temp_file($case->[1]);
        my $text   = "openssl_conf = i\nconfig_diagnostics = 1\n.include $policy\n[i]\n";
        merges('at first', $text);
        my $merged = temp_file(merged($text));
        write_file($policy, "${POLICY}default_properties = fips=yes\n");
        like openssl([qw(dgst -sha256)], config => $merged)->{err}, qr/unsupported/,
            'SHA-256 is refused';
        write_file($policy, $case->[1] =~ s/^default_properties.*\n//mr);
        ok polymac_answers_under($merged), 'and with no query there, polymac answers';
    };
}
my $nothing = temp_file();
subtest 'a later list of providers holds' => sub {
    my $policy = temp_file();
    my $merged = merged("openssl_conf = i\n[i]\n.include $policy\n");
    write_file($policy, "providers = p\n[p]\nbase = b\n[b]\nactivate = 1\n");
    is providers_under(temp_file($merged)), 'base', 'and no other';
};
merges(
    'a section that only a header can name',
    "openssl_conf = i j\n[req]\n.include $nothing\nx = 1\n[i j]\n",
    has => qr/^alg_section = \w+\n\[req\]\n[.]include/m
);

subtest 'large files' => sub {
    my $many = join q{}, map { "name$_ = value\n" } 1 .. 10_000;
    for my $text (
        "[req]\n$many",
        join(q{}, map { 'a = b' . q{ } x 60_000 . "c\n" } 1 .. 20),
        'a = ' . "b\\\n" x 30_000 . "\n"
        )
    {
        ok polymac_answers_under(temp_file(merged($text))), length($text) . ' bytes merge';
    }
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

done_testing;
