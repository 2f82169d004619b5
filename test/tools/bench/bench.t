#!/usr/bin/env perl

# The output and the errors of polymac-bench and plot.pl. Nothing here depends on a speed.

use v5.26;
use warnings;
use experimental qw(signatures);

use File::Copy qw(cp);
use File::Temp ();
use FindBin    qw($RealBin);
use List::Util qw(uniq);
use Test::More;

use Polymac::Test qw(build_dir find_program module_path run temp_file);

my $BENCH = build_dir() . '/polymac-bench';

sub bench ($arguments, %env) {
    my $program = delete $env{program} // $BENCH;
    return run([$program, qw(--time 0.001 --sizes 64), split q{ }, $arguments],
        env => { POLYMAC_BACKEND => undef, OPENSSL_ia32cap => undef, %env });
}

sub rows ($arguments, %env) {
    my $result = bench("--csv --quiet $arguments", %env);
    is("$result->{status}$result->{err}", '0', substr($arguments, 0, 70) . ': succeeds silently');
    return map { [split /,/] } grep { !/\A(?:\#|contender,)/ } split /\n/, $result->{out};
}

sub column ($index, @rows) {
    return join q{ }, uniq map { $_->[$index] } @rows;
}

sub refuses ($status, $arguments, $reason, %env) {
    my $result = bench($arguments, %env);
    is("$result->{status}$result->{out}", $status, "$arguments: exits with $status, no results");
    return like($result->{err}, qr/\Q$reason\E/, "$arguments: says why");
}

subtest 'the table' => sub {
    my $result = bench(q{}, POLYMAC_BACKEND => 'portable', OPENSSL_ia32cap => ':~0xc0230000');
    is($result->{status}, 0, 'the default contenders run');
    like($result->{out}, $_, "has $_") for qr/^\# CPU: \S/m, qr/^\# OpenSSL: OpenSSL \d/m,
        qr/^\# OPENSSL_(?:ia32cap: :~0xc0230000|armcap: not set)$/m, qr/^\# backend: portable$/m,
        qr{^ +bytes +contender +ns +median +GB/s +ratio$}m, qr/^ +64 +4-HASH1271:nonce( +[\d.]+){4}$/m,
        qr{^ +64 +openssl/POLY1305 .* 1[.]00  baseline$}m;
    like($result->{out}, qr{ $_ }, "has $_")
        for qw(POLY1305 direct/POLY1305 openssl/GMAC openssl/SIPHASH openssl/HMAC-SHA256);
    like($result->{err},          qr/^checking 100%.*^timing 100%/ms, 'progress goes to stderr');
    like(bench('--help')->{out}, qr/\AUsage: polymac-bench/,         '--help');
};

subtest 'the CSV' => sub {
    my @rows = rows('--sizes 0,1K,10-31:10,1-2 poly1305');
    is(column(1, @rows), '0 1024 10 20 30 1 2',       'lists, ranges and steps');
    is(column(0, @rows), 'POLY1305 openssl/POLY1305', 'the baseline joins');
    my ($ours, $theirs) = @rows[2, 3];
    cmp_ok(abs($ours->[3] - 1024 / $ours->[2]),         '<', 0.01, 'GB/s follows from ns');
    cmp_ok(abs($ours->[4] - $theirs->[2] / $ours->[2]), '<', 0.01, 'so does the ratio');
    cmp_ok($ours->[6], '>=', $ours->[2], 'the median is no faster than the fastest');
    cmp_ok(abs($ours->[7] - $theirs->[6] / $ours->[6]), '<', 0.01, 'and has its own ratio');

    is(
        column(0, rows('-k raw 4-hash1271 4-HASH1271:raw CLHASH:fixed@portable direct/VMAC-64')),
        '4-HASH1271:raw CLHASH:fixed@portable direct/VMAC-64 openssl/POLY1305',
        'keying and backend, and no contender twice'
    );
    is(column(5, rows('--baseline openssl/GMAC POLY1305')), 'openssl/GMAC', '--baseline');
    is(
        column(5, rows('XChaCha20-Poly1305 AES-256-GCM:open TLS1.3')),
        'openssl/ChaCha20-Poly1305:seal openssl/AES-256-GCM:open openssl/TLS1.3',
        'a cipher is compared with its like'
    );
    is(column(5, rows('AES-GMAC')), 'openssl/GMAC openssl/POLY1305', 'and so is AES-GMAC');
    like(bench('--ivs counted CLHASH')->{out}, qr/^\# calls: .* counted ivs/m, 'the kind of iv');
    like(bench('TLS1.3')->{out}, qr/^\# TLS1.3: TLS_AES_256_GCM_SHA384$/m, 'TLS names its cipher');
};

subtest 'every contender passes its checks in every mode' => sub {
    my @names = split /\n/, bench('--list')->{out};
    is(scalar(grep { !m{/|ChaCha|GCM|TLS} } @names), 42, '--list has every MAC');
    is(scalar rows("@names"), scalar @names, 'each listed name runs');
    my @ciphers = map { ($_, "$_:open") } grep {/GCM|ChaCha/} @names;
    my @direct  = map { ("direct/$_", /SIV/ ? () : "stream/$_") } 'CLHASH', 'POLY1305@portable',
        grep { !m{/} } @ciphers;
    for my $mode ('-k raw --offset 3 --chunk 7 TLS1.3', '-k fixed --new-context',
        '--iv-size 24 --ivs counted --threads 2 TLS1.3', '-k encrypted --iv-size 0 direct/CLHASH-128')
    {
        my @able = grep { $mode !~ /chunk/ || !/boringssl|ipsec|SIV/ } @direct, @ciphers;
        cmp_ok(scalar rows("$mode --sizes 0,1,1500 all peers @able"),
            '>=', 3 * 75, 'and has every row');
    }
};

subtest 'a wrong tag stops the run' => sub {
    my %faulty = (program => $ENV{BENCH_WITH_FAULT});
    my $module = '--module ' . module_path();
    refuses(1, "$module $_", "$_ gives a wrong tag", %faulty, FAULT_FROM_SIZE => 1)
        for qw(POLY1305 openssl/GMAC);
    refuses(
        1,
        "$module --sizes 64,5000 POLY1305",
        'POLY1305 disagrees with the portable backend on 5000 bytes',
        %faulty, FAULT_FROM_SIZE => 5000
    );
};

subtest 'finding the module' => sub {
    my $empty  = File::Temp->newdir;
    my $folder = File::Temp->newdir('bench "$\\ XXXXXX', TMPDIR => 1);
    cp($BENCH, "$empty/bench") or die "cannot copy $BENCH: $!";
    cp($BENCH, "$folder/bench") or die "cannot copy $BENCH: $!";
    cp(module_path(), "$folder/polymac.so") or die "cannot copy the module: $!";
    my %moved = (program => "$empty/bench", OPENSSL_MODULES => "$empty");
    rows('POLY1305', %moved, program => "$folder/bench");
    rows('POLY1305', %moved, OPENSSL_MODULES => build_dir());
    rows('--module ' . module_path() . ' POLY1305', %moved);
    refuses(1, 'POLY1305', 'name its file with --module', %moved);
    refuses(1, "--module $empty/none.so",                'cannot find the module');
    refuses(1, '--module ' . temp_file('not a library'), 'cannot load the polymac provider');
};

subtest 'the report' => sub {
    my ($best) = bench('POLY1305')->{out} =~ /^\# backend: (\w+)/m;
    my $result = bench('--report --quiet', POLYMAC_BACKEND => 'portable');
    is("$result->{status}$result->{err}", '0', 'succeeds silently');
    like($result->{out}, $_, "has $_") for qr/^\# features:/m, qr/^portable +passed: \d\d /m,
        qr/^$best +passed/m, qr/OpenSSL, ns .* $best$/m, qr/^AES-256-GCM +64 +\d+ +\d+[.]\d\d /m,
        qr/^Every backend passed/m;

    $result = bench('--report', program => $ENV{BENCH_WITH_FAULT}, FAULT_FROM_SIZE => 9000,
        OPENSSL_MODULES => build_dir());
    is($result->{status}, 1, 'fails for a fault at a size that is not timed');
    like($result->{out}, qr/^$best .*disagrees.* 9001 bytes\n+A backend FAILED/m, 'and shows it');
};

subtest 'mistakes' => sub {
    refuses(2, "--sizes $_", '--sizes takes')
        for qw(x -1 5-1 1-9:0 1G 1025M 0-1M 99999999999999999999), '1,';
    refuses(2, $_->@*)
        for (
        ['--frobnicate',            '--help'],
        ['--report POLY1305',       '--report takes no contender'],
        ['--report --csv',          '--report takes no contender'],
        ['--threads 0',             'from 1 to 64'],
        ['--chunk 0',               '--chunk takes'],
        ['--offset 4096',           'from 0 to 4095'],
        ['--time nan',              '--time takes'],
        ['--iv-size 16',            '12 or 24'],
        ['--ivs odd',               'unpredictable or counted'],
        ['--keying once',           'nonce, fixed, raw or encrypted'],
        ['--new-context TLS1.3',    'excludes --new-context'],
        ['--new-context --chunk 8', 'excludes --chunk'],
        ['POLY1305@sse2',           q{unknown backend 'sse2'}],
        ['POLY1306',                q{unknown contender 'POLY1306'}],
        ['openssl/CLHASH',          q{unknown contender 'openssl/CLHASH'}],
        ['CLHASH:nonce',            q{CLHASH has no keying 'nonce'}],
        ['openssl/GMAC@avx2',       'no choice of keying or backend'],
        ['ChaCha20-Poly1305:raw',   ':seal or :open'],
        );
};

sub plot ($csv, @options) {
    return run([$^X, "$RealBin/plot.pl", @options], stdin => $csv);
}

subtest 'plots' => sub {
    plan skip_all => 'gnuplot is not installed' if !find_program('gnuplot');
    my $csv = bench('--csv --sizes 64,16K all')->{out};
    for my $case (
        [[],                           'openssl/POLY1305', 'GB/s', '16 KiB'],
        [[qw(--ratio --title), q{It's}], 'times as fast as openssl/POLY1305', q{It's}],
        [['--security'], 'security in bits', '16384 bytes', 'POLY2663', 'd-2LHASH1271', 'VMAC-128'],
        [[qw(--security --size 64)], '64 bytes'],
        )
    {
        my ($options, @texts) = $case->@*;
        my $result = plot($csv, $options->@*);
        is("$result->{status}$result->{err}", '0', "plot.pl $options->@*");
        like($result->{out}, qr{<svg.*\Q$_\E.*</svg>}s, "shows $_") for @texts;
    }
    like(plot($csv, qw(--security --size 65))->{err}, qr/no rows of 65 bytes/, 'an absent size');
    like(plot(bench('POLY1305')->{out})->{err},       qr/line \d+ is not from/, 'not CSV');
    like(plot(q{})->{err},                            qr/no rows/,              'no input');
};

done_testing();
