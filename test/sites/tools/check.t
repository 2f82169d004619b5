#!/usr/bin/env perl
# Runs polymac-check under working and broken configurations.
use v5.26;
use warnings;
use feature 'signatures';
no warnings 'experimental::signatures';

use Test::More;
use Polymac::Test qw(build_dir module_path config_file read_file temp_file run);

my $TOOL = build_dir() . '/polymac-check';
my $GOOD = read_file(config_file());

sub check ($file, %env) {
    return run([$TOOL], env => {OPENSSL_CONF => $file, POLYMAC_BACKEND => undef, %env});
}

sub count ($text, $pattern) {
    return scalar(() = $text =~ /$pattern/g);
}

my $result = check(config_file(backend => 'portable'));
is $result->{status}, 0, 'a working configuration passes' or diag $result->{out};
is count($result->{out}, $_), 2, "both algorithms report $_"
    for qr/provider: +polymac\n/, qr/backend: +portable\n/, qr/known answers: passed\n/,
    qr/speed: +\d+[.]\d\d times the default provider's/;
unlike $result->{out}, qr/listed first/, 'polymac is preferred';

$result = check(temp_file($GOOD), POLYMAC_BACKEND => 'portable');
like $result->{out}, qr/backend: +portable\n.*POLYMAC_BACKEND is set/s, 'the environment overrides';

my $unranked = $GOOD =~ s/^default_properties.*\n//mr;
like check(temp_file($unranked =~ s/^(default = .*\n)(polymac = .*\n)/$2$1/mr))->{out},
    qr/only because it is listed first|loaded but not preferred/, 'order alone is not trusted';

my $module  = quotemeta module_path();
my $library = "@{[build_dir()]}/test/sites/tools/not_a_provider.so";
for my $case (
    ['an empty file',       'no `openssl_conf` line',             q{}],
    ['a late openssl_conf', 'no `openssl_conf` line',             "[req]\n$GOOD"],
    ['a syntax error',      'near line 2: missing equal sign',    "# fine\nnot fine\n$GOOD"],
    ['not listed',       'not among the `providers` of \[init\]', $GOOD =~ s/^polymac = .*//mr],
    ['not activated',    'lacks `activate = 1`',                  $GOOD =~ s/activate = 1\n\z//r],
    ['a missing module', 'gone.so cannot be read',     $GOOD =~ s/polymac[.]so/gone.so/r],
    ['not installed',    '/polymac.so cannot be read', $GOOD =~ s/^module.*//mr],
    ['a damaged module', 'does not load',              $GOOD =~ s/$module/temp_file('x' x 100)/er],
    ['another library',  'not an OpenSSL provider',    $GOOD =~ s/$module/$library/r],
    ['an earlier error', 'unknown module name',        $GOOD =~ s/^(?=providers =)/typo = x\n/mr],
    [
        'config_diagnostics',
        'unknown module name',
        "config_diagnostics = 1\n$GOOD\[init]\ntypo = x\n"
    ],
    ['no preference',        'loaded but not preferred', $unranked],
    ['another preference',   'does not choose it', $GOOD =~ s/provider=polymac/provider=default/r],
    ['replace = no',         '`replace = no` in',  "${GOOD}replace = no\n"],
    ['FIPS',                 'FIPS site',          $GOOD =~ s/[?]provider=polymac/fips=yes/r],
    ['a demand for polymac', 'without the `[?]`',  $GOOD =~ s/[?]//r],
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
