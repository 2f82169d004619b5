#!/usr/bin/env perl
# Keys, files, folders and the command line.

use v5.26;
use warnings;
use experimental qw(signatures);

use File::Path qw(make_path);
use FindBin    qw($RealBin);
use POSIX      qw(mkfifo);
use lib $RealBin;
use Test::More;

use Polymac::Test qw(module_path openssl_mac read_file run write_file);
use Sum           qw(key names_in program refused sum sum_in_shell);

sub outcome ($result) { return "$result->{status}\n$result->{out}" }

subtest 'new keys' => sub {
    is outcome( sum_in_shell("umask $_; sum --new-key key$_") ), "0\n", "under umask $_" for 0, 777;
    is( ( stat "key$_" )[2] & oct 777, oct 600, 'the mode is 0600' ) for 0, 777;
    my $key = read_file('key0');
    is length $key, 32, 'it has 32 bytes';
    is sum( [qw(-k key0)] )->{status}, 0, 'that serve as a key';
    isnt $key, read_file('key777'), 'and random';
    refused sum_in_shell('sum --new-key key0'), qr/key0: File exists/, 'a second time';
    is read_file('key0'), $key, 'it is kept';
    refused sum_in_shell('ln -s nowhere link; sum --new-key link'), qr/File exists/, 'a link';
    like sum_in_shell('(trap "" XFSZ; ulimit -f 0; sum --new-key cut) 2>&1 | cat')->{out},
        qr/cannot write the key/, 'no room';
    ok !-e 'cut', 'leaves no file';
};

subtest 'key files' => sub {
    write_file( raw => key() );
    is sum( [qw(-k raw)] )->{out}, sum( [] )->{out}, 'bytes and hex are one key';
    write_file( short => 'secret' );
    write_file( long  => 'ab' x 33 );
    refused sum( [qw(-k short)] ),     qr/short: .* has 6 bytes$/,      'too short';
    refused sum( [qw(-k long)] ),      qr/long: .* has 66 hex digits$/, 'too long';
    refused sum( [qw(-k absent)] ),    qr/absent: .*No such file/,      'missing';
    refused sum( [qw(-k /dev/zero)] ), qr/more than 16 KiB/,            'endless';
};

subtest 'tags' => sub {
    for my $size ( ( 128 << 10 ) - 1, 128 << 10, 300_001 ) {
        my $bytes = substr 'polymac' x $size, 0, $size;
        my ($tag) = sum( [ write_file( large => $bytes ) ] )->{out} =~ /^(\w{32})  large$/m;
        like sum_in_shell('cat large | sum -k key')->{out}, qr/^$tag  -$/m, "$size bytes by pipe";
        next if !-e module_path();
        is lc openssl_mac( 'CLHASH-128', ['keyfile:key'], file => 'large' )->{out}, "$tag\n",
            'openssl mac agrees';
    }
    my $list = write_file( piped => sum( [], stdin => 'abc' )->{out} );
    is outcome( sum( [ '-c', $list ], stdin => 'abc' ) ), "0\n-: OK\n",
        'the standard input is checked';
    is outcome( sum( ['-c'], stdin => read_file($list) ) ), "1\n-: FAILED open or read\n",
        'unless it holds the list';
};

subtest 'checking' => sub {
    write_file( $_ => $_ ) for qw(a b c);
    my $made = sum( [qw(a absent b . c)] );
    is $made->{status}, 1, 'an unreadable file shows in the status';
    like $made->{err}, qr/absent: No such file.*\n.*: Is a directory/, 'and is reported';
    write_file( list => $made->{out} );
    is outcome( sum( [qw(-c list list)] ) ), "0\n" . "a: OK\nb: OK\nc: OK\n" x 2,
        'the rest are listed';

    unlink 'c';
    is outcome( sum( [qw(-c list)] ) ), "1\na: OK\nb: OK\nc: FAILED open or read\n",
        'a missing file';
    is outcome( sum( [qw(-c --ignore-missing list)] ) ), "0\na: OK\nb: OK\n", '--ignore-missing';
    write_file( a => 'A' );
    is_deeply sum( [qw(-c --quiet --ignore-missing list)] ),
        {
        status => 1,
        out    => "a: FAILED\n",
        err    => "polymac-sum: WARNING: 1 computed tag did NOT match\n"
        },
        '--quiet, and the right tag is not shown';
    is_deeply sum( [qw(-c --status --ignore-missing list)] ),
        { status => 1, out => q{}, err => q{} },
        '--status';
    unlink qw(a b);
    refused sum( [qw(-c --ignore-missing list)] ), qr/no file was verified/, 'all are missing';
    mkdir 'a';
    is outcome( sum( [qw(-c --ignore-missing list)] ) ), "1\na: FAILED open or read\n",
        'unreadable is not missing';
};

subtest 'folders' => sub {
    make_path(qw(top/b/deep top/empty));
    write_file( "top/$_" => $_ ) for qw(z b/deep/y b/x b.txt B .hidden -);
    symlink q{..}, 'top/b/up';
    symlink 'z',   'top/link';
    mkfifo( 'top/pipe', oct 600 );
    my @sorted = map { "top/$_" } qw(- .hidden B b/deep/y b/x b.txt link z);
    my $made   = sum_in_shell('sum -k key -r top/ key >top/list');
    is $made->{status}, 0, 'a walk succeeds';
    is_deeply names_in( read_file('top/list') ), [ @sorted, 'key' ], 'in order';
    is_deeply [ $made->{err} =~ /(\S+): left out/g ], [qw(top/b/up top/list top/pipe)],
        'with notes';
    is outcome( sum( [qw(-c --quiet top/list)] ) ), "0\n", 'and verifies';

    symlink 'nowhere', 'top/b/broken';
    $made = sum( [qw(-r top/b)] );
    is_deeply [ $made->{status}, names_in( $made->{out} )->@* ], [ 1, @sorted[ 3, 4 ] ],
        'a broken link';
    like outcome( sum( [qw(-r top/empty)] ) ), qr/\A1/, 'a list of nothing is a failure';
};

subtest 'a full disk' => sub {
    write_file( one => sum( ['key'] )->{out} );
    refused sum_in_shell("sum -k key $_ >/dev/full"), qr/\n?.*write error: No space left/, $_
        for 'key', '-c one', '--help', 'key absent', '$(yes key | head -n 500)';
};

subtest 'the command line' => sub {
    like outcome( sum( ['--help'] ) ),    qr/\A0\nUsage: polymac-sum/, '--help';
    like outcome( sum( ['--version'] ) ), qr/\A0\npolymac-sum \d/,     '--version';
    refused run( [ program(), 'key' ] ), qr/-k KEYFILE/, 'no key';
    my %mistakes = (
        '--frobnicate' => qr/--frobnicate: unknown/,
        '-rx'          => qr/-x: unknown/,
        '-a'           => qr/needs a value/,
        '-a CLHASH'    => qr/encrypted keying/,
        '--quiet'      => qr/only for --check/,
        '-c -r'        => qr/excludes/,
        '--new-key k'  => qr/nothing else/,
    );
    refused sum( [ split q{ } ] ), $mistakes{$_}, $_ for sort keys %mistakes;
};

done_testing;
