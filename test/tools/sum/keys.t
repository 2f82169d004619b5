#!/usr/bin/env perl
# Key files.

use v5.26;
use warnings;
use experimental qw(signatures);

use Encode       qw(encode);
use FindBin      qw($RealBin);
use MIME::Base64 qw(encode_base64);
use lib $RealBin;
use Test::More;

use Polymac::Test qw(read_file write_file);
use Sum           qw(key outcome refused sum sum_in_shell);

subtest 'new keys' => sub {
    is outcome( sum_in_shell("umask $_; sum --new-key key$_") ), "0\n", "under umask $_" for 0, 777;
    is( ( stat "key$_" )[2] & oct 777, oct 600, 'the mode is 0600' ) for 0, 777;
    my $key = read_file('key0');
    is length $key,                    32,                  'it has 32 bytes';
    is sum( [qw(-k key0)] )->{status}, 0,                   'that serve as a key';
    isnt $key,                         read_file('key777'), 'and random';
    refused sum_in_shell('sum --new-key key0'), qr/key0: File exists/, 'a second time';
    is read_file('key0'), $key, 'it is kept';
    refused sum_in_shell('ln -s nowhere link; sum --new-key link'), qr/File exists/, 'a link';
    like sum_in_shell('(trap "" XFSZ; ulimit -f 0; sum --new-key cut) 2>&1 | cat')->{out},
        qr/cannot write the key/, 'no room';
    ok !-e 'cut', 'leaves no file';
};

my $hex = unpack 'H*', key();

sub with_key ( $bytes, @arguments ) {
    return sum( [ '-k', write_file( k => $bytes ), @arguments ] );
}

subtest 'forms' => sub {
    is_deeply with_key( key() ), sum( [] ), 'bytes and hex are one key';
    my $text     = qr/text, but not hex digits alone/;
    my %mistakes = (
        'too short'   => [ "\x80" x 6,                         qr/has 6 bytes$/ ],
        'too long'    => [ 'ab' x 33,                          qr/has 66 hex digits$/ ],
        'with LF'     => [ key() . "\n",                       qr/33 bytes; a line end follows/ ],
        'with CRLF'   => [ key() . "\r\n",                     qr/34 bytes; a line end follows/ ],
        'base64'      => [ encode_base64( key() ),             $text ],
        'after 0x'    => [ "0x$hex\n",                         $text ],
        'with colons' => [ join( q{:}, unpack '(A2)*', $hex ), $text ],
        map { $_ => [ encode( $_, "$hex\r\n" ), qr/in UTF-16/ ] } qw(UTF-16 UTF-16LE UTF-16BE),
    );
    refused with_key( $mistakes{$_}[0] ), $mistakes{$_}[1],           $_ for sort keys %mistakes;
    refused sum( [qw(-k absent)] ),       qr/absent: .*No such file/, 'missing';
    refused sum( [qw(-k /dev/zero)] ),    qr/more than 16 KiB/,       'endless';
};

subtest 'keys that can be guessed' => sub {
    my $phrase = 'correct horse battery staple 123';
    my %weak   = (
        'a phrase'          => $phrase,
        'with its line end' => $phrase =~ s/3/\n/r,
        'with an accent'    => $phrase =~ s/23/\xc3\xa9/r,
        'in UTF-16'         => encode( 'UTF-16', substr $phrase, 0, 15 ),
        'one byte'          => "\xa5" x 32,
        'one byte, in hex'  => '0' x 64,
    );
    refused with_key( $weak{$_} ), qr/guessed: make one with --new-key/, $_ for sort keys %weak;
    is with_key( $phrase =~ s/horse/h\x80r\xffe/r )->{status}, 0, 'other bytes are not text';
    is outcome( with_key( $phrase, '-c', "$RealBin/frozen/phrase.txt" ) ), "0\n/dev/null: OK\n",
        'an old list still checks';
};

subtest 'a key from the standard input' => sub {
    my $sum = 'cat key | sum -k /dev/stdin';
    refused sum_in_shell("$sum $_"), qr/input holds the key/, "and '$_'"
        for q{}, 'key -', '-c', '--files-from -';
    refused sum_in_shell('sum -k /dev/stdin <key'), qr/input holds the key/, 'redirected';
    like outcome( sum_in_shell("$sum /dev/stdin") ), qr/\A1.*unread/s, 'under another name';
    is outcome( sum_in_shell("$sum key >list && $sum -c list") ), "0\nkey: OK\n", 'with a file';
    is outcome( sum_in_shell("sum -k key </dev/null >list; $sum -c list") ),
        "1\n-: FAILED open or read\n", 'a list of the standard input';
};

for my $mode (qw(640 604)) {
    chmod oct $mode, 'key';
    my $made = sum( [] );
    like "$made->{status} $made->{err}", qr/\A0 .*key: WARNING: others may read/, "mode $mode";
}

done_testing;
