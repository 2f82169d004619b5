#!/usr/bin/env perl
# The module is one self-contained file with one entry point.
use v5.26;
use warnings;
use feature 'signatures';
no warnings 'experimental::signatures';

use Polymac::Test qw(find_program module_path run);
use Test::More;

plan skip_all => 'readelf is not installed' if !find_program('readelf');

sub readelf ($option) {
    my $result = run( [ 'readelf', '--wide', $option, module_path() ], env => { LC_ALL => 'C' } );
    is $result->{status}, 0, "readelf $option runs";
    return $result->{out};
}

my ( @defined, @undefined );
for my $line ( split /\n/, readelf('--dyn-syms') ) {
    my ( $section, $name ) = $line =~ /\b(?:GLOBAL|WEAK)\s+\w+\s+(\w+)\s+(\S+)/ or next;
    push( ( $section eq 'UND' ? \@undefined : \@defined )->@*, $name );
}
is_deeply \@defined, ['OSSL_provider_init'], 'it exports one symbol';
is_deeply [ grep {/\A(?:OSSL|OPENSSL|CRYPTO|EVP|ERR|polymac|pmp?)_/} @undefined ], [],
    'it imports nothing of OpenSSL or of the library';

my @needed = readelf('--dynamic') =~ /\(NEEDED\).*\[(.+)\]/g;
is_deeply [ grep { !/\A(?:libc[.]|ld-|lib\w+san[.])/ } @needed ], [], 'it needs only the C library';

like readelf('--program-headers'), qr/GNU_STACK(?:\s+0x\w+)+\s+RW\s/, 'its stack is not executable';

done_testing;
