#!/usr/bin/env perl
# Folders: every change to one is named, and nothing else is.

use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin qw($RealBin);
use lib $RealBin;
use Test::More;

use Polymac::Test qw(read_file write_file);
use Sum           qw(names_in outcome refused sum sum_in_shell);

sub shell ($commands) { return outcome( sum_in_shell($commands) ) }

sub fresh ( $options = '-r top' ) {
    return sum_in_shell( <<~"END" );
        set -e; rm -rf top away; mkdir -p top/b/deep top/empty; cd top
        for name in z b/deep/y b/x b.txt B .hidden -; do echo same >./\$name; done
        ln -s .. b/up; ln -s z link; ln -s ../away broken; ln -s loop loop; mkfifo pipe
        cd ..; sum -k key $options >list
        END
}

sub after ( $change, $options = q{} ) {
    return shell("$change; sum -k key -c --quiet $options list");
}

sub failures (@lines) {
    return join q{}, "1\n", map { "top/$_\n" } @lines;
}

subtest 'a walk' => sub {
    my @sorted = map { "top/$_" } qw(- .hidden B b/deep/y b/x b.txt link z);
    my $made   = fresh('-r top/ key');
    is $made->{status}, 0, 'succeeds';
    is_deeply names_in( read_file('list') ),          [ @sorted, 'key' ], 'in order';
    is_deeply [ $made->{err} =~ /(\S+): left out/g ], ['top/b/up'],       'with a note';
    is_deeply [ sort( sum( [qw(-c list)] )->{out} =~ /(.*): OK/g ) ],
        [ sort 'key', @sorted, map { "top/$_" } qw(b/up broken loop) ], 'one result for each';
    like shell('sum -k key -r top/empty'), qr/\A1/, 'a list of nothing is a failure';
    for my $names ( 'top//', 'top top/b top/link', 'top/b/up', './top/b/../b top/b/up/' ) {
        is fresh("-r $names")->{status} . after(':'), "00\n", "$names verifies";
        like after('touch top/b/new'), qr{\A1\n(\S+b/new: FAILED new\n)+\z}, 'until it grows';
    }
};

subtest 'changes' => sub {
    my %changes = (
        'touch top/! top/b/xx top/b0 top/zz' => [ map { "$_: FAILED new" } qw(! b0 zz b/xx) ],
        'touch top/empty/f'                  => ['empty/f: FAILED new'],
        'mkdir top/d; touch top/d/f'         => [ 'd: FAILED new', 'd/f: FAILED new' ],
        'ln -s nowhere top/l; mkfifo top/p'  => [ 'l: FAILED new', 'p: FAILED new' ],
        'mv top/B top/C'                     => [ 'C: FAILED new', 'B: FAILED open or read' ],
        'rmdir top/empty'                    => ['empty: FAILED open or read'],
        'rm top/broken'                      => ['broken: FAILED open or read'],
        'rm top/B; mkfifo top/B'             => ['B: FAILED'],
        'ln -sf /dev/zero top/B'             => ['B: FAILED'],
        'ln -sf z top/B'                     => ['B: FAILED'],
        'rm top/z; mkfifo top/z'             => [ 'link: FAILED', 'z: FAILED' ],
        'echo other >top/z'                  => [ 'link: FAILED', 'z: FAILED' ],
        'ln -sf B top/link'                               => ['link: FAILED'],
        'rm top/link; cp top/z top/link'                  => ['link: FAILED'],
        'ln -sf elsewhere top/broken'                     => ['broken: FAILED'],
        'ln -sfn . top/b/up'                              => ['b/up: FAILED'],
        'touch away'                                      => ['broken: FAILED'],
        'rm top/pipe; touch top/pipe'                     => ['pipe: FAILED'],
        'mv top/b/deep away; ln -s ../../away top/b/deep' => ['b/deep: FAILED'],
    );
    for my $change ( sort keys %changes ) {
        fresh();
        is after($change), failures( $changes{$change}->@* ), $change;
    }
    fresh();
    is after( 'rm -r top/b; touch top/c', '--ignore-missing' ), failures('c: FAILED new'),
        '--ignore-missing';
    fresh('top/B top/b/x top/link');
    is after('ln -sf z top/B; rm top/b/x; mkfifo top/b/x; ln -sf b.txt top/link; touch top/c'),
        failures( map { "$_: FAILED" } qw(B b/x link) ), 'files that were named';
};

subtest 'a folder that cannot be read' => sub {
    fresh();

    # Its path is too long, which stops root too.
    my $deep = join q{/}, ( 'd' x 200 ) x 11;
    like shell("mkdir -p top/$deep away/$deep; mv away top/$deep; sum -k key -r top >list"),
        qr/\A1/, 'is an error';
    my $checked = shell('sum -k key -c list');
    like $checked, qr/\A1\n.*d: FAILED when the list was made\n.*top.z: OK/s, 'in each check too';
    shell("mv top/$deep/away .");
};

subtest 'the list in its own folder' => sub {
    fresh();
    my $in = 'cd top; rm -f pipe broken loop b/up; sum -k ../key';
    for my $names ( q{.}, './*', './* .' ) {
        is shell("touch top/sums; ln -sf sums top/last; $in -r $names >sums"), "0\n", "-r $names";
        unlike read_file('top/sums'), qr/^\w.*(?:sums|last)$/m, 'leaves it out';
        is shell("$in -c --quiet sums"), "0\n", 'and verifies';
    }
    is shell('cd top; cat sums | sum -k ../key -c --quiet'), "0\n", 'through a pipe';
    is shell("cp top/sums list; $in -c --quiet ../list"),    "0\n", 'from a copy';
    like shell("tr a b <list >top/sums; $in -c --quiet ../list"), qr{\A1.*/sums: FAILED new}s,
        'but its name is no hiding place';
};

subtest '--exclude' => sub {
    my %kept = (
        'b'       => '- .hidden B b.txt link z',
        'b*'      => '- .hidden B link z',
        'b/x'     => '- .hidden B b/deep/y b.txt link z',
        'top/*/y' => '- .hidden B b/deep/y b/x b.txt link z',
        '[bB]/'   => '- .hidden B b.txt link z',
        '.*'      => '- B b/deep/y b/x b.txt link z',
    );
    for my $pattern ( sort keys %kept ) {
        fresh("-r top --exclude '$pattern'");
        is "@{ names_in( read_file('list') ) }" =~ s{top/}{}gr, $kept{$pattern}, $pattern;
        is after(':'),                                          "0\n",           'verifies';
    }
    is fresh(q{-r top/b/. top/b.txt top/empty/ --exclude '.*' --exclude '*.txt' --exclude empty})
        ->{status}, 0, 'several';
    is_deeply names_in( read_file('list') ), [qw(top/b/./deep/y top/b/./x)], 'hold for arguments';
    is after('touch top/b/.new top/b/deep/new.txt top/empty/f'), "0\n", 'and for the check';
    is after('touch top/b/new'), failures('b/./new: FAILED new'),       'which sees the rest';
};

subtest '--only' => sub {
    fresh('-r ./top');
    shell('echo other >top/b.txt; touch top/new');
    is shell('sum -k key -c list --only top/z --only ./top/b/deep/ --only top/z'),
        "0\n./top/b/deep/y: OK\n./top/z: OK\n", 'a file and a folder';
    is shell('echo top/link | sum -k key -c list --files-from -'), "0\n./top/link: OK\n",
        '--files-from';
    is after( 'touch top/b/deep/new', '--only top/b' ), "1\n./top/b/deep/new: FAILED new\n",
        'a new file in a chosen folder';
    is after( ':',                     '--only .' ),           after(':'), 'all';
    is after( 'sum -k key key >other', '--only top/z other' ), "0\n",      'in one of two lists';
    refused sum( [qw(-c --quiet list --only top/z --only top/b.)] ), qr/top.b.: no list .* has/,
        'a name that is not there';
    refused sum( [qw(-c list --files-from /dev/null)] ), qr/no file was verified/, 'no name';
    refused sum( [qw(-c --only top/z)], stdin => read_file('list') =~ s/.*hidden\n//r ),
        qr/own tag is wrong/, 'the whole list must be genuine';
};

done_testing;
