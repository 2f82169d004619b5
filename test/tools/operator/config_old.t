#!/usr/bin/env perl
# A TLS policy that OpenSSL 1.1.1 obeyed still holds after the merge. POLYMAC_OLD_OPENSSL names its
# `openssl`.
use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin qw($RealBin);
use lib "$RealBin/lib";
use Test::More;

use Polymac::Test qw(run temp_file write_file);
use Tools::Merge  qw(merged polymac_answers_under);

my $OLD = $ENV{POLYMAC_OLD_OPENSSL} // plan skip_all => 'POLYMAC_OLD_OPENSSL is not set';
like run( [ $OLD, 'version' ] )->{out}, qr/\AOpenSSL 1[.]1[.]1/, 'it is the old version';

my $POLICY = "[s]\nsystem_default = d\n[d]\nCipherString = AES128-SHA\n";

sub is_obeyed ($text) {
    my $list = run( [ $OLD, qw(ciphers -s -tls1_2) ], env => { OPENSSL_CONF => temp_file($text) } );
    return $list->{out} eq "AES128-SHA\n";
}

ok !is_obeyed("openssl_conf = i\n[i]\nproviders = p\nssl_conf = s\n[p]\n$POLICY"),
    'a policy after `providers` is lost';

my $empty = temp_file();
my $line  = temp_file("ssl_conf = s\n");
my $whole = temp_file("openssl_conf = i\n[i]\nssl_conf = s\n");
my %SITES = (
    'no include'                => "openssl_conf = i\n[i]\nssl_conf = s\n",
    'an include before it'      => "openssl_conf = i\n.include $empty\n[i]\nssl_conf = s\n",
    'an include after it'       => "openssl_conf = i\n[i]\nssl_conf = s\n.include $empty\n",
    'an included line'          => "openssl_conf = i\n[i]\n.include $line\n",
    'all in an include'         => ".include $whole\n",
    'SECTION::NAME further on'  => "openssl_conf = i\n[i]\n[req]\ni::ssl_conf = s\n",
    'a section opened twice'    => "openssl_conf = i\n[i]\n.include $empty\n[i]\nssl_conf = s\n",
    'a name with a space'       => "openssl_conf = i j\n[i j]\n.include $line\n",
    'an earlier alg_section'    => "openssl_conf = i\n[i]\nalg_section = a\nssl_conf = s\n[a]\n",
    "a section that Node reads" => "nodejs_conf = i\n.include $whole\n",
);
for my $title ( sort keys %SITES ) {
    my $text   = $SITES{$title} . $POLICY;
    my $merged = merged($text);
    ok is_obeyed($text),                            "$title: obeyed before";
    ok is_obeyed($merged),                          "$title: and after";
    ok polymac_answers_under( temp_file($merged) ), "$title: where OpenSSL 3 reaches polymac";
}

my $later  = temp_file();
my $merged = merged("openssl_conf = i\n[i]\n.include $later\n$POLICY");
write_file( $later, "ssl_conf = s\n" );
ok is_obeyed($merged), 'so is a policy that an included file gains later';

done_testing;
