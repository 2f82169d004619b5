#!/usr/bin/env perl
# The text of a list: what is written, what still verifies, and what does not.

use v5.26;
use warnings;
use experimental qw(signatures);

use Encode  qw(encode);
use FindBin qw($RealBin);
use lib $RealBin, "$RealBin/../../answers/reference/lib";
use Test::More;

use Polymac::Test qw(read_file write_file);
use Reference     qw(tag);
use Sum           qw(key sum refused);

my @FILES = (
    [ empty                    => q{} ],
    [ 'a b '                   => 'abc' ],
    [ ' *#'                    => "\0" x 129 ],
    [ "back\\slash\nline\rend" => 'x' x 4097 ],
    [ "caf\xc3\xa9"            => pack 'C*', map { $_ % 251 } 1 .. 9000 ],
);
write_file( $_->@* ) for @FILES;
my @NAMES = map { $_->[0] } @FILES;
my $OK    = "empty: OK\na b : OK\n *#: OK\n\\back\\\\slash\\nline\\rend: OK\ncaf\xc3\xa9: OK\n";

sub check ($list) { return sum( ['-c'], stdin => $list ) }

sub passes ( $list, $title ) {
    return is_deeply check($list), { status => 0, out => $OK, err => q{} }, $title;
}

sub reference_tags ($name) {
    my %case = ( name => $name, keying => 'encrypted', key => key() );
    my @tags = map { tag( { %case, iv => q{}, message => $_->[1] } ) } @FILES;
    my $all  = join q{}, map { "$tags[$_]$NAMES[$_]\0" } keys @tags;
    return [ map { unpack 'H*', $_ } @tags, tag( { %case, iv => 'list', message => $all } ) ];
}

# Lists are stored data: these files never change.
for my $name (qw(CLHASH-128 4-HASH1271 POLY1305-FAST)) {
    my $frozen = read_file("$RealBin/frozen/$name.txt");
    is sum( [ '-a', lc $name, q{--}, @NAMES ] )->{out}, $frozen, "$name writes the frozen list";
    passes( $frozen, 'and verifies it' );
    is_deeply [ $frozen =~ /([[:xdigit:]]{32})/g ], reference_tags($name),
        'as the reference has it';
}
my $list  = read_file("$RealBin/frozen/CLHASH-128.txt");
my @lines = split /^/, $list;
is sum( \@NAMES )->{out}, $list, 'the default is CLHASH-128';

my %same = (
    CRLF                 => $list =~ s/\n/\r\n/gr,
    'CRLF, twice'        => $list =~ s/\n/\r\r\n/gr,
    CR                   => $list =~ s/\n/\r/gr,
    'a byte-order mark'  => "\xef\xbb\xbf$list",
    'blank lines'        => "\n" . $list =~ s/\n/\n\n \t\n/gr,
    'upper-case hex'     => $list        =~ s/([[:xdigit:]]{32})/\U$1/gr,
    'no last line end'   => $list        =~ s/\n\z//r,
    'blanks after marks' => $list        =~ s/^#.*\K/ \t/gmr,
);
passes( $same{$_}, $_ ) for sort keys %same;

subtest 'any change to a line' => sub {
    my $any = qr/./;
    for my $at ( keys @lines ) {
        my ( $before, $line, $after ) =
            map { join q{}, @lines[ $_->@* ] } [ 0 .. $at - 1 ], [$at], [ $at + 1 .. $#lines ];
        refused check("$before$after"),           $any,                "line $at dropped";
        refused check("$before$line$line$after"), $any,                "line $at twice";
        refused check($before),                   qr/empty|cut short/, "cut before line $at";
        refused check( $before . $after =~ s/\n/\n$line/r ), $any,     "line $at moved" if $after;
        refused check( $before . $line =~ s/(.)$/chr(ord($1) ^ 1)/er . $after ), $any,
            "line $at changed";
    }
};

my $wrong_tag    = qr/own tag is wrong/;
my ($second_tag) = $lines[2] =~ /(\w{32})/;
my %refusals     = (
    'two names swapped'  => [ $list =~ s/empty\n(.*)a b \n/a b \n$1empty\n/r, $wrong_tag ],
    'a tag changed'      => [ $list =~ s/^\w{32}/$second_tag/mr,              $wrong_tag ],
    'another algorithm'  => [ $list =~ s/CLHASH-128/4-HASH1271/r,             $wrong_tag ],
    'one with no keying' => [ $list =~ s/CLHASH-128/POLY1305/r, qr/line 1 .*algorithm/ ],
    'a later version'    => [ $list =~ s/sum 1/sum 2/r,         qr/line 1 .*version/ ],
    'a list of hashes'   => [ '0' x 64 . "  empty\n", qr/line 1 .*start/ ],
    'two lists joined'   => [ $list x 2,              qr/line 8 .*after/ ],
    'CRLF counts once'   => [ $same{CRLF} =~ s/  a b/ a b/r,  qr/line 3 .*two spaces/ ],
    'a needless mark'    => [ $list       =~ s/^(?=\w)/\\/mr, qr/line 2 .*backslash/ ],
    'an unknown escape'  => [ $list       =~ s/\\r/\\t/r,     qr/line 5 .*backslash/ ],
    'an endless line'    => [ $lines[0] . 'a' x 70_000, qr/line 2 is too long/ ],
    'no file'            => [ sum( ['absent'] )->{out}, qr/has no file/ ],
    map {
        (   "in $_"     => [ encode( $_, $list ),           qr/UTF-16/ ],
            "marked $_" => [ encode( $_, "\x{feff}$list" ), qr/UTF-16/ ]
        )
    } qw(UTF-16LE UTF-16BE),
);
refused check( $refusals{$_}[0] ), $refusals{$_}[1], $_ for sort keys %refusals;

# Each would give the list's tag the same message, with one line fewer.
my $joint = "\0" . pack 'H*', $second_tag;
refused check( $list =~ s/\n$second_tag  /$joint/r ), qr/zero byte/, 'two lines joined';
$joint =~ s/(.)/sprintf '\\x%02x', ord $1/gse;
refused check( $list =~ s/^(.*)\n$second_tag  /\\$1$joint/mr ), qr/backslash/, 'and with escapes';

refused sum( [qw(-c /dev/zero)] ),                     qr/zero byte/,            'an endless list';
refused sum( [qw(-c absent)] ),                        qr/absent: No such file/, 'a missing list';
refused sum( [qw(-c .)] ),                             qr/Is a directory/,       'a folder';
refused sum( [qw(-c -a 4-HASH1271)], stdin => $list ), qr/is for CLHASH-128/,    '-a insists';

write_file( key => 'k' x 32 );
unlink 'empty' or die "cannot remove a file: $!\n";
like check($list)->{err}, qr/\A[^\n]*another key[^\n]*\n\z/, 'a wrong key, and no file is opened';

done_testing;
