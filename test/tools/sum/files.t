#!/usr/bin/env perl
# Named files, and the command line.

use v5.26;
use warnings;
use experimental qw(signatures);

use Fcntl       qw(SEEK_CUR SEEK_END);
use File::Temp  ();
use FindBin     qw($RealBin);
use Time::HiRes qw(sleep);
use lib $RealBin;
use Test::More;

use Polymac::Test qw(module_path openssl_mac read_file run write_file);
use Sum           qw(names_in outcome program refused sum sum_in_shell);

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
    is outcome( sum( [qw(-c --ignore-missing)], stdin => $made->{out} ) ),
        "1\na: OK\nabsent: FAILED when the list was made\nb: OK\n"
        . ".: FAILED when the list was made\nc: OK\n", 'the list records it, and has the rest';
    like outcome( sum( ['-c'], stdin => sum( [ 'a', "\n" x 100_000 ] )->{out} ) ),
        qr/\A1\na: OK\n/, 'even if its name is longer than a line';
    write_file( list => sum( [qw(-b a b c)] )->{out} );
    is outcome( sum( [qw(-c --strict list list)] ) ), "0\n" . "a: OK\nb: OK\nc: OK\n" x 2,
        'two lists';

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

subtest 'pipes and devices that are named' => sub {
    my $feed = 'echo data >fifo & sum -k key';
    is outcome( sum_in_shell("mkfifo fifo; $feed fifo /dev/null >list; $feed -c list") ),
        "0\nfifo: OK\n/dev/null: OK\n", 'are read';
    is outcome( sum_in_shell('sum -k key /dev/stdin <key >list; cat key | sum -k key -c list') ),
        "0\n/dev/stdin: OK\n", 'whatever the standard input is';
};

sub start_on ($input) {
    my $pid = open( my $from, q{-|} ) // die "cannot fork: $!\n";
    return $from if $pid;
    open STDIN,  '<&', $input   or die "cannot redirect: $!\n";
    open STDERR, '>&', \*STDOUT or die "cannot redirect: $!\n";
    exec program(), qw(-k key) or die "cannot start: $!\n";
}

# The program shares our place in a huge sparse file, so we see it start and can make it end.
sub list_while ($change) {
    my $file = File::Temp->new( DIR => q{.} );
    truncate $file, 1 << 36 or die "cannot grow a file: $!\n";
    utime 1, 1, $file;
    my ( $from, $deadline ) = ( start_on($file), time + 60 );
    sleep 0.02 while sysseek( $file, 0, SEEK_CUR ) == 0 && time < $deadline;
    $change->($file);
    sysseek $file, 0, SEEK_END;
    my $text = join q{}, readline $from;
    return close $from ? 'passed' : $text;
}

subtest 'a file that changes while it is read' => sub {
    is list_while( sub ($file) { } ), 'passed', 'not at all';
    my %changes = (
        'in size'                => sub ($file) { truncate $file, 5; utime 1, 1, $file },
        'in time'                => sub ($file) { utime 2, 2, $file },
        'with its time put back' =>
            sub ($file) { sleep 0.05; syswrite $file, 'x'; utime 1, 1, $file },
    );
    like list_while( $changes{$_} ), qr/changed while it was read\n#polymac:unread -\n/, $_
        for sort keys %changes;
};

subtest '--files-from' => sub {
    write_file( $_ => $_ ) for 'p', 'q r', "s\nt", "u\r", q{-};
    my $list = sum( [ 'p', 'q r' ] )->{out};
    is outcome( sum( [qw(--files-from -)], stdin => $_ ) ), "0\n$list", 'lines, however saved'
        for "p\nq r\n", "p\nq r", "\xef\xbb\xbfp\r\n\r\nq r \r\n \n";
    is sum( [ 'p', '--files-from', write_file( names => "q r\n" ) ] )->{out}, $list, 'and a name';
    is_deeply names_in( sum( [qw(--files-from -)], stdin => "u\r\n-\n" )->{out} ), [ 'u\r', './-' ],
        'odd names';
    is_deeply names_in( sum( [qw(-0 --files-from -)], stdin => "s\nt\0p\0" )->{out} ),
        [ 's\nt', 'p' ], '-0';
    my $cut = sum( [qw(--files-from -)], stdin => "p\nq r\0" );
    like "$cut->{status} $cut->{err}", qr/\A1 .*add -0/, '-0 was forgotten';
    is outcome( sum( ['-c'], stdin => $cut->{out} ) ),
        "1\np: OK\n-: FAILED when the list was made\n",
        'and the list is known to be partial';
    like sum( [qw(-0 --files-from /dev/zero)] )->{err}, qr/a name is empty/, 'endless names';
    refused sum( [qw(--files-from absent)] ),  qr/absent: No such file/,  'a missing file';
    refused sum( [ qw(--files-from -), $_ ] ), qr/input holds the names/, "with $_" for qw(- -c);
    unlink q{-};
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
        '--frobnicate'   => qr/--frobnicate: unknown/,
        '-rx'            => qr/-x: unknown/,
        '-a'             => qr/needs a value/,
        '-a CLHASH'      => qr/encrypted keying/,
        '--quiet'        => qr/only for --check/,
        '-c -r'          => qr/excludes/,
        '-c --exclude x' => qr/patterns from the list/,
        '--exclude='     => qr/1 to 8192 bytes/,
        '--only x'       => qr/only for --check/,
        '-0'             => qr/only for --files-from/,
        '--new-key k'    => qr/nothing else/,
    );
    refused sum( [ split q{ } ] ), $mistakes{$_}, $_ for sort keys %mistakes;
};

done_testing;
