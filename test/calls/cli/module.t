#!/usr/bin/env perl
# The module is one self-contained file with one entry point.
use v5.26;
use warnings;
use experimental qw(signatures);

use Polymac::Test qw(build_dir find_program module_path tool_output);
use Test::More;

plan skip_all => 'readelf is not installed' if !find_program('readelf');

sub readelf ( $option, $module = module_path() ) {
    return tool_output( 'readelf', '--wide', $option, $module );
}

my $symbols = readelf('--dyn-syms');
is_deeply [ $symbols =~ /\b(?:GLOBAL|WEAK)\s+\w+\s+(?!UND)\w+\s+(\S+)/g ], ['OSSL_provider_init'],
    'it exports one symbol';
unlike $symbols, qr/\bUND\s+(?:OSSL|OPENSSL|CRYPTO|EVP|ERR|polymac|pmp?)_/,
    'it imports nothing of OpenSSL or of the library';

# A lock in the C library's memory would escape faults/sharing.c.
my $locks = join q{|}, qw(pthread_ mtx_ sem_ call_once flock syscall __atomic_);
my $lock  = qr/\bUND\s+(?:$locks)/;
unlike $symbols, $lock, 'it imports no lock';
like readelf( '--dyn-syms', build_dir() . '/test/calls/faults/planted/polymac.so' ), $lock,
    'as the module with planted faults does'
    if $^O eq 'linux';

my @needed = readelf('--dynamic') =~ /\(NEEDED\).*\[(.+)\]/g;
is_deeply [ grep { !/\A(?:libc[.]|ld-|lib\w+san[.])/ } @needed ], [], 'it needs only the C library';

like readelf('--program-headers'), qr/GNU_STACK(?:\s+0x\w+)+\s+RW\s/, 'its stack is not executable';

done_testing;
