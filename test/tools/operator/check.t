#!/usr/bin/env perl
# Runs polymac-check under working and broken configurations.
use v5.26;
use warnings;
use experimental qw(signatures);

use File::Spec ();
use Test::More;
use Polymac::Test qw(build_dir module_path config_file read_file temp_file run);

my $TOOL = build_dir() . '/polymac-check';
my $GOOD = read_file(config_file());

sub check ($file, %env) {
    return run([$TOOL],
        env => {OPENSSL_CONF => $file, POLYMAC_BACKEND => undef, POLYMAC_REPLACE => undef, %env});
}

sub count ($text, $pattern) {
    return scalar(() = $text =~ /$pattern/g);
}

my $result = check(config_file(backend => 'portable', replace => 'all'));
is $result->{status}, 0, 'a working configuration passes' or diag $result->{out};
is count($result->{out}, $_), 8, "every name reports $_"
    for qr/provider: +polymac\n/, qr/backend: +portable\n/, qr/known answers: passed\n/;
my $shared = $result->{out} =~ /^OpenSSL: +3[.][01][.]/m ? 5 : 8;    # GCM-SIV came with 3.2
is count($result->{out}, qr/speed: +\d+[.]\d\d times the default provider's/), $shared,
    'and is timed if OpenSSL has it';
like $result->{out},   qr/^These timings support.*\n  replace = \w/m, 'it offers a replace line';
my ($version, $libcrypto) = $result->{out} =~ /^For .* OpenSSL (\S+), from (.*):\npolymac is in/m;
like read_file($libcrypto), qr/OpenSSL \Q$version\E /, 'the verdict names the libcrypto';
like $libcrypto,            qr{/libcrypto[.]},         'by its file';
like $result->{out}, qr/^polymac is in use, and TLS with default settings reaches it/m, 'TLS gains';
unlike $result->{out}, qr/listed first|stunnel|Node/,                 'polymac is preferred';

$result =
    check(config_file(backend => 'portable', replace => 'no'), POLYMAC_REPLACE => 'aes-256-gcm');
is $result->{status}, 0, 'one name is enough';
is count($result->{out}, qr/provider: +polymac\n/), 1, 'it answers that one';
is count($result->{out}, qr/left out by `replace`.*\n.*portable\n.*passed\n +speed/), $shared - 1,
    'the others are tested and timed too, on the same backend';
like $result->{out}, qr/POLYMAC_REPLACE is set/, 'the variable is pointed out';

my $EMPTY_SSL =
    "[init]\nssl_conf = ssl\n[ssl]\nsystem_default = system_default_sect\n[system_default_sect]\n";
for my $case (
    [
        'POLYMAC_BACKEND', 'backend: +portable\n.*POLYMAC_BACKEND is set',
        $GOOD,             POLYMAC_BACKEND => 'portable'
    ],
    ['AES-GCM left out', 'TLS with default settings does NOT reach it', $GOOD],
    [
        'a relative modules folder', 'tried apart',
        $GOOD =~ s/^module.*//mr,    OPENSSL_MODULES => File::Spec->abs2rel(build_dir()) . '/lib/..'
    ],
    ['another name', 'provider: +fastmac\n', $GOOD =~ s/^polymac =/fastmac =/mr],
    [
        'modules named by a prefix',
        'answers only (?!.*listed first)',
        $GOOD =~ s/^providers =/provider =/mr =~ s/^alg_section/alg/mr
    ],
    ['the older query',    'such as stunnel', $GOOD =~ s/polymac.preferred=yes/provider=polymac/r],
    ['a later error',      'skips the rest.*section empty', "$GOOD$EMPTY_SSL"],
    ['a log out of reach', 'cannot write to the log',       "${GOOD}log = @{[temp_file()]}/log\n"],
    [
        'Node is left out',
        'Node reads \[n\].*not among the `providers` of \[n\]',
        "nodejs_conf = n\n$GOOD\[n]\n"
    ],
    ['Node is reached', 'answers only (?!.*Node)', "nodejs_conf = init\n$GOOD"],
    )
{
    my ($title, $remark, $text, %env) = $case->@*;
    $result = check(temp_file($text), %env);
    is $result->{status}, 0, "$title: passes";
    like $result->{out}, qr/$remark/s, "$title: as reported";
}

like check(temp_file($GOOD =~ s/1\n\z/Yes\n/r))->{out},
    qr/do not load .*`activate = Yes`|unrecognized value/,
    'activate = Yes draws a warning on 3.0, and OpenSSL\'s error later';

my $unranked = $GOOD =~ s/^default_properties.*\n//mr;
like check(temp_file($unranked =~ s/^(default = .*\n)(polymac = .*\n)/$2$1/mr))->{out},
    qr/only because it is listed first|loaded but not preferred/, 'order alone is not trusted';

my $module  = quotemeta module_path();
my $library = "@{[build_dir()]}/test/tools/operator/not_a_provider.so";
for my $case (
    ['an empty file',       'no `openssl_conf` line',             q{}],
    ['a late openssl_conf', 'no `openssl_conf` line',             "[req]\n$GOOD"],
    ['a syntax error',      'near line 2: missing equal sign',    "# fine\nnot fine\n$GOOD"],
    ['not listed',       'not among the `providers` of \[init\]', $GOOD =~ s/^polymac = .*//mr],
    ['not activated',    'lacks `activate = 1`',                  $GOOD =~ s/activate = 1\n\z//r],
    ['a missing module', 'gone.so cannot be read',     $GOOD =~ s/polymac[.]so/gone.so/r],
    ['not installed',    '/polymac.so cannot be read', $GOOD =~ s/^module.*//mr],
    [
        'a missing section',
        'section \[sect\], which does not exist',
        $GOOD =~ s/^polymac = .*/polymac = sect/mr
    ],
    [
        'an identity',
        '/polymac.so cannot be read',
        $GOOD =~ s/^polymac =/x =/mr =~ s/^module.*/identity = polymac/mr
    ],
    [
        'another name, and no module',
        '/gone/polymac.so cannot be read',
        $GOOD =~ s/^polymac =/x =/mr =~ s{$module}{/gone/polymac.so}r
    ],
    [
        'an empty section between',
        'section empty.*system_default_sect',
        $GOOD =~ s/^(?=alg_section)/ssl_conf = s\n/mr
            . "[s]\nsystem_default = system_default_sect\n[system_default_sect]\n"
    ],
    ['a damaged module', 'does not load',           $GOOD =~ s/$module/temp_file('x' x 100)/er],
    ['another library',  'not an OpenSSL provider', $GOOD =~ s/$module/$library/r],
    ['an earlier error', 'unknown module name',     $GOOD =~ s/^(?=providers =)/typo = x\n/mr],
    [
        'config_diagnostics',
        'unknown module name',
        "config_diagnostics = 1\n$GOOD\[init]\ntypo = x\n"
    ],
    ['no preference', 'loaded but not preferred', $unranked],
    [
        'another preference',
        'does not choose it',
        $GOOD =~ s/polymac.preferred=yes/provider=default/r
    ],
    ['replace = no', '`replace = no` in', "${GOOD}replace = no\n"],
    ['replace = 0',  '`replace = 0` in',  "${GOOD}replace = 0\n"],
    [
        'auto finds nothing',
        '`replace = auto` expects',
        "${GOOD}replace = auto\nbackend = portable\n"
    ],
    ['FIPS',                 'FIPS site',         $GOOD =~ s/[?]polymac.preferred=yes/fips=yes/r],
    ['a demand for polymac', 'without the `[?]`', $GOOD =~ s/[?]//r],
    ['no default provider',  'default provider is not activated', $GOOD =~ s/^default = .*//mr],
    )
{
    my ($title, $cause, $text) = $case->@*;
    $result = check(temp_file($text), OPENSSL_MODULES => temp_file() . '.none');
    is $result->{status}, 1, "$title: fails";
    like $result->{out}, qr/^Likely cause: .*$cause/ms, "$title: names the cause";
}
like check(temp_file() . '.none')->{out}, qr/none cannot be read/,  'a missing configuration';
like check(temp_file())->{out},           qr/provider: +default\n/, 'says who answers instead';

like run([$TOOL, '--help'])->{out},    qr/\AUsage: polymac-check/,       '--help';
like run([$TOOL, '--version'])->{out}, qr/\Apolymac-check \d+[.]\d+[.]/, '--version';
is run([$TOOL, 'openssl.cnf'])->{status}, 2, 'an argument is a wrong command line';

done_testing;
