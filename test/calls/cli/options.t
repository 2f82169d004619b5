#!/usr/bin/env perl
# What `openssl list` shows, and the option `backend`. tools/operator/replace.c has `replace`.
use v5.26;
use warnings;
use experimental qw(signatures);

use Polymac::Test qw(config_file openssl);
use Test::More;

sub list ( $what, $options, %env ) {
    my $result
        = openssl( [ 'list', $what->@* ], config => config_file( $options->%* ), env => \%env );
    is $result->{status}, 0, "list @$what runs" or diag $result->{err};
    return $result->{out};
}

sub build_info (@how) {
    my ($info) = list( [qw(-providers -verbose)], @how ) =~ /name: polymac\n.*?build info: (\N*)/s;
    return $info;
}

my ($best) = build_info( {} ) =~ /\Abackend=(portable|mulx|avx2|avx512|neon); replace=yes\z/;
ok $best, 'the build info names the backend';
my $usual    = "backend=$best; replace=yes";
my $portable = 'backend=portable; replace=yes';

is build_info( { backend => 'auto', replace => 'yes' } ), $usual,    'the defaults, spelt out';
is build_info( { backend => 'Portable' } ),               $portable, 'a ceiling, in any case';
is build_info( { backend => $best }, POLYMAC_BACKEND => 'portable' ), $portable,
    'the variable lowers the option';
is build_info( { backend => 'portable' }, POLYMAC_BACKEND => $best ), $usual, 'and raises it';
is build_info( {}, POLYMAC_BACKEND => q{} ), $usual, 'an empty variable is unset';
is build_info( { backend => 'sse9' } ), qq{$usual; ignored unknown backend "sse9"},
    'an unknown backend is ignored and shown';
is build_info( { backend => 'portable' }, POLYMAC_BACKEND => 'sse9' ),
    qq{$portable; ignored unknown POLYMAC_BACKEND "sse9"}, 'so is an unknown variable';
is build_info( { replace => 'never' } ), qq{$usual; ignored unknown replace "never"},
    'and an unknown replace';
like build_info( { backend => 'b' x 500, replace => 'r' x 500 }, POLYMAC_BACKEND => '%s' x 500 ),
    qr/"b{32}";.*"(?:%s){16}";.*"r{32}"\z/, 'long values are cut short';

my @macs = list( [qw(-mac-algorithms -verbose)], {} ) =~ /^  (\S+ \@ polymac\n(?:   \N*\n)+)/mg;
is scalar @macs, 42, 'every MAC is listed';
for my $entry (@macs) {
    my ($name)   = split q{ }, $entry;
    my @settable = sort( ( $entry =~ s/.*settable operation parameters://sr ) =~ /^\s+(\w+):/mg );
    my $expected
        = $name eq 'POLY1305' ? 'key'
        : $name =~ /[GV]MAC/  ? 'iv key keyfile size tag'
        :                       'iv key keyfile keying size tag';
    like $entry, qr/description: \w.*backend:/s, "$name has a description and a backend";
    is "@settable", $expected, "$name lists its parameters";
}

done_testing;
