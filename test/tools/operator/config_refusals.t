#!/usr/bin/env perl
# Where polymac-config cannot merge safely, it says why and prints nothing.
use v5.26;
use warnings;
use experimental qw(signatures);

use Test::More;
use Polymac::Test qw(build_dir temp_file write_file run);

my $TOOL = build_dir() . '/polymac-config';

sub fails ( $title, $reason, $command, %how ) {
    my $result = run( $command, %how );
    is_deeply [ $result->@{qw(status out)} ], [ 1, q{} ], "$title: fails and prints nothing";
    return like $result->{err}, qr/\Apolymac-config: .*$reason.*\n\z/, "$title: says why";
}

sub refuses ( $title, $reason, $text ) {
    return fails( $title, $reason, [ $TOOL, temp_file($text) ] );
}

sub with_algorithms ($line)  { return "openssl_conf = i\n[i]\nalg_section = a\n[a]\n$line\n" }
sub with_providers  ($lines) { return "openssl_conf = i\n[i]\nproviders = p\n[p]\n$lines\n" }

my $FIPS       = with_algorithms('default_properties = fips=yes');
my $LISTS_FIPS = with_providers("fips = f\n[f]");
my %FIPS_SITES = (
    'fips_mode'                => with_algorithms('fips_mode = yes'),
    'FIPS through a variable'  => "q = fips=yes\n" . with_algorithms('default_properties = $q'),
    'FIPS in an include'       => '.include ' . temp_file($FIPS),
    'FIPS in capitals'         => uc $FIPS,
    'FIPS with CRLF'           => $FIPS =~ s/\n/\r\n/gr,
    'FIPS for one program'     => $FIPS =~ s/openssl_conf/nodejs_conf/r,
    'the fips provider'        => with_providers('fips = f'),
    'fips listed for Node'     => $LISTS_FIPS                       =~ s/openssl_conf/nodejs_conf/r,
    'fips under a prefix'      => $LISTS_FIPS                       =~ s/providers/provider/r,
    'fips for another program' => with_providers("1.fips = f\n[f]") =~ s/openssl_conf/x/r,
    'the fips identity'        => with_providers("x = f\n[f]\nidentity = fips"),
    'the fips module'          => with_providers("x = f\n[f]\nmodule = /opt/fips.so"),
);
refuses( $_, 'FIPS site', $FIPS_SITES{$_} ) for sort keys %FIPS_SITES;

my @FIPS_QUERIES =
    ( qw(fips=yes fips ?fips=yes fips!=no), q{"FIPS = 'yes'"}, 'a=no, fips=yes', "fi\\\nps=yes" );
my %QUERIES = (
    ( map { $_ => 'line 5: .*FIPS site' } @FIPS_QUERIES ),
    '?provider=default'  => 'cancels',
    '-polymac.preferred' => 'cancels',
    'provider=polymac'   => 'change it to',
    'provider=tpm2'      => 'polymac lacks',
    'x.y=z'              => 'demands x.y=z',
    '?a.b,?A.b'          => 'property query',
    'a=no,'              => 'property query',
);
refuses( s/\n//r, $QUERIES{$_}, with_algorithms("default_properties = $_") ) for sort keys %QUERIES;

my $loop = temp_file();
write_file( $loop, ".include $loop\n" );
my $doubling = temp_file();
$doubling = temp_file( ".include $doubling\n" x 2 ) for 1 .. 30;

for my $case (
    [   'an empty query in an include',
        'would hide', '.include ' . temp_file( with_algorithms('default_properties =') )
    ],
    [   'no default provider',
        'activates base but not',
        with_providers("base = b\n[b]\nactivate = 1")
    ],
    [ 'activate = 0',  'versions disagree', with_providers("default = d\n[d]\nactivate = 0") ],
    [ 'activate = No', 'versions disagree', with_providers("legacy = d\n[d]\nactivate = No") ],
    [   'polymac under two names',
        'listed twice', with_providers("polymac = m\nx = m\n[m]\nmodule = polymac.so")
    ],
    [ 'a shared section', 'would activate legacy', with_providers("default = d\nlegacy = d\n[d]") ],
    [ 'a provider twice',  'listed twice',     with_providers("default = d\n2.default = d\n[d]") ],
    [ 'two lists',         'more than one',    with_providers("[i]\nproviders.more = p") ],
    [ 'a missing section', 'no section \[d\]', with_providers('default = d') ],
    [   'a changed variable',
        'not meant', "providers = 1\nopenssl_conf = i\n[i]\n[x]\ny = \$i::providers\n"
    ],
    [ 'a relative include',    'working directory',        ".include no-such-file.cnf\n" ],
    [ 'abspath',               'abspath forbids',          ".pragma abspath:on\n.include .\n" ],
    [ 'an include loop',       'without end',              ".include $loop\n" ],
    [ 'too many bytes',        'limit is 4194304 bytes',   '#' x 4_200_000 ],
    [ 'too many lines',        'limit is 100000 lines',    "\n" x 100_001 ],
    [ 'too long a line',       'line 1: .*limit is 65534', 'a = ' . 'b' x 70_000 ],
    [ 'an endless include',    'limit is 4194304 bytes',   ".include /dev/zero\n" ],
    [ 'includes that double',  'limit is 1000 included',   ".include $doubling\n" ],
    [ 'variables that double', 'too long',                 "a = b\n" . "a = \$a\$a\n" x 40 ],
    [ 'a header of spaces',    'section header',           '[a' . q{ } x 1000 . "=\n" ],
    [ 'a stray line',          'line 2: .*NAME = VALUE',   "# ok\nhello world\n" ],
    [ 'an open header',        'section header',           "[req\n" ],
    [ 'an unset variable',     'has no value',             "a = \$b\n" ],
    [ 'an open variable',      'not closed',               "b = 1\na = \${b\n" ],
    [ 'a no-break space',      'outside ASCII',            "a\xc2\xa0= 1\n" ],
    [ 'UTF-16',                'UTF-16',                   "\xff\xfe#\0\n\0" ],
    [ 'bare carriage returns', 'carriage return',          "# a\r$FIPS" =~ tr/\n/\r/r ],
    )
{
    refuses( $case->@* );
}

my $empty = temp_file();
fails(
    'a system in FIPS mode',
    'FIPS site',
    [ $TOOL, $empty ],
    env => { OPENSSL_FORCE_FIPS_MODE => 1 }
);
fails( 'a missing file',        'cannot read',   [ $TOOL, "$empty.none" ] );
fails( 'a folder',              'is a folder',   [ $TOOL, build_dir() ] );
fails( 'a missing module',      'is not a file', [ $TOOL, '--module', "$empty.none", $empty ] );
fails( 'output over the input', 'itself', [ 'sh', '-c', '"$0" "$1" >> "$1"', $TOOL, $empty ] );

done_testing;
