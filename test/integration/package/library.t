#!/usr/bin/env perl
# What libpolymac exports and needs.
use v5.26;
use warnings;
use experimental qw(signatures);

use Test::More;
use Polymac::Test qw(build_dir source_dir read_file temp_file run);

plan skip_all => 'sanitizers add symbols of their own' if $ENV{POLYMAC_SANITIZE};

my $STATIC = build_dir() . '/lib/libpolymac.a';
my $SHARED = build_dir() . '/lib/libpolymac.so';

sub symbols (@arguments) {
    my $listing = run([qw(nm --extern-only), @arguments])->{out};
    my @names   = sort { $a cmp $b } $listing =~ /^\w*\s+\w (\w+)/mg;
    return @names;
}

my $header   = read_file(source_dir() . '/kernels/include/polymac.h');
my @declared = sort $header =~ /^POLYMAC_API [^(]*?(\w+)[(]/mg;
cmp_ok scalar @declared, '>', 20, 'the header declares functions';
is_deeply [symbols('--dynamic', '--defined-only', $SHARED)], \@declared,
    'the shared library exports those and nothing else';

my %defined = map { $_ => 1 } symbols('--defined-only', $STATIC);
is_deeply [grep { !$defined{$_} } @declared],                [], 'the static library has them all';
is_deeply [grep { !/\A(?:polymac_|pm_|__)/ } keys %defined], [], 'and only names of our own';
is_deeply [
    grep { !$defined{$_} && !/\A(?:_.*|mem\w+|str\w+|secure_getenv|explicit_bzero)\z/ }
        symbols('--undefined-only', $STATIC)
    ],
    [], 'it calls nothing that allocates or does I/O';

SKIP: {
    my $libcrypto = $ENV{POLYMAC_LIBCRYPTO} or skip 'libcrypto was not looked for', 2;
    my @theirs = symbols($libcrypto =~ /[.]a\z/ ? () : '--dynamic', '--defined-only', $libcrypto);
    ok scalar(grep { $_ eq 'EVP_MAC_fetch' } @theirs), "libcrypto's names were read";
    is_deeply [grep { $defined{$_} } @theirs], [], 'none clashes with ours';
}

my $careless = "#include <polymac.h>\nvoid f(polymac_mac *m) { polymac_mac_verify(m, m, 16); }\n";
like run([qw(cc -xc -c -I), source_dir() . '/kernels/include', '-o', temp_file(), q{-}],
    stdin => $careless)->{err}, qr/unused.result/, 'an ignored verdict draws a warning';

done_testing;
