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
use Sum           qw(key outcome refused sum sum_in_shell);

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

sub passes ( $list, $title, $ok = $OK ) {
    return is_deeply check($list), { status => 0, out => $ok, err => q{} }, $title;
}

sub reference ( $algorithm, $iv, $message ) {
    return tag(
        { name => $algorithm, keying => 'encrypted', key => key(), iv => $iv, message => $message }
    );
}

sub tags_in ($list) {
    return [ map { pack 'H*', $_ } $list =~ /([[:xdigit:]]{32})/g ];
}

sum_in_shell('mkdir -p top/sub; ln -s ../empty top/link; ln -s gone top/sub/x; mkfifo top/pipe');
my @ARGUMENTS = ( '--exclude', "*\\\n", qw(-r --), @NAMES, qw(top /dev/null) );
my $OK_2      = "${OK}top/link: OK\ntop/sub/x: OK\n/dev/null: OK\n";

# Lists are stored data: these files never change.
for my $name (qw(CLHASH-128 4-HASH1271 POLY1305-FAST)) {
    my @tags    = map { reference( $name, q{}, $_->[1] ) } @FILES;
    my @entries = map { "$tags[$_]$NAMES[$_]\0" } keys @tags;
    my $frozen  = read_file("$RealBin/frozen/$name.txt");
    passes( $frozen, "$name, format 1" );
    is_deeply tags_in($frozen), [ @tags, reference( $name, 'list', join q{}, @entries ) ],
        'as the reference has it';

    $frozen = read_file("$RealBin/frozen/$name-2.txt");
    passes( $frozen, "$name, format 2", $OK_2 );
    is sum( [ '-a', lc $name, @ARGUMENTS ] )->{out}, $frozen, 'is written today';
    my ( $link, $gone ) = map { reference( $name, 'link', $_ ) } qw(../empty gone);
    my $empty   = $tags[0];
    my $message = join q{}, "\x02$name\0x*\\\n\0", ( map { "f$_" } @entries ),
        map { "$_\0" } 'ttop',
        "l${link}top/link", "f${empty}top/link", 'otop/pipe', 'dtop/sub', "l${gone}top/sub/x",
        's/dev/null', "f$empty/dev/null";
    is_deeply tags_in($frozen),
        [ @tags, $link, $empty, $gone, $empty, reference( $name, 'list2', $message ) ],
        'as the reference has it';
    like sum( [ '-a', $name, @ARGUMENTS, 'absent' ] )->{out},
        qr/^# list ${\ unpack 'H*', reference( $name, 'list2', "${message}uabsent\0" ) }$/m,
        'also with a name that was not read';
}
my $list   = read_file("$RealBin/frozen/CLHASH-128.txt");
my $list_2 = read_file("$RealBin/frozen/CLHASH-128-2.txt");
my @lines  = split /^/, $list;
is sum( \@ARGUMENTS )->{out}, $list_2, 'the default is CLHASH-128';

my $COMMENTS = join q{}, map { "$_\n" } '# list of photos', '# folder of 2024', '#', ' # link x',
    '#exclude *', '# polymac-sum -k key -r photos', '# polymac-sum 2 tapes', '# polymac: tree top';

sub saved_forms ($text) {
    return (
        CRLF                 => $text =~ s/\n/\r\n/gr,
        'CRLF, twice'        => $text =~ s/\n/\r\r\n/gr,
        CR                   => $text =~ s/\n/\r/gr,
        'a byte-order mark'  => "\xef\xbb\xbf$text",
        'blank lines'        => "\n" . $text      =~ s/\n/\n\n \t\n/gr,
        comments             => $COMMENTS . $text =~ s/\n/\n$COMMENTS/gr,
        'upper-case hex'     => $text             =~ s/([[:xdigit:]]{32})/\U$1/gr,
        'no last line end'   => $text             =~ s/\n\z//r,
        'blanks after marks' => $text             =~ s/^# .*\K/ \t/gmr,
    );
}
my %same   = saved_forms($list);
my %same_2 = saved_forms($list_2);
for my $form ( sort keys %same ) {
    passes( $same{$form}, $form );
    passes( $same_2{$form}, "$form, format 2", $OK_2 );
}

sub every_change_is_refused (@all) {
    my $any = qr/./;
    for my $at ( keys @all ) {
        my ( $before, $line, $after ) =
            map { join q{}, @all[ $_->@* ] } [ 0 .. $at - 1 ], [$at], [ $at + 1 .. $#all ];
        refused check("$before$after"),           $any,                "line $at dropped";
        refused check("$before$line$line$after"), $any,                "line $at twice";
        refused check($before),                   qr/empty|cut short/, "cut before line $at";
        refused check( $before . $after =~ s/\n/\n$line/r ), $any,     "line $at moved" if $after;
        refused check( $before . $line =~ s/(.)$/chr(ord($1) ^ 1)/er . $after ), $any,
            "line $at changed";
    }
    return;
}
subtest 'any change to a line' => \&every_change_is_refused, @lines;
subtest 'and in format 2' => \&every_change_is_refused, split /^/, $list_2;

subtest 'joined lists' => sub {
    my $joined = check( $list . $same_2{'a byte-order mark'} );
    is outcome($joined), "0\n$OK$OK_2", 'are all checked';
    like $joined->{err}, qr/joins 2 lists, and the loss of a whole one would not show/,
        'with a note';
    $joined = check( $list_2 =~ s/top/tip/r . $list );
    is outcome($joined), "1\n$OK", 'an altered part fails';
    like $joined->{err}, qr/from line 1 on, the list's own tag is wrong/, 'and is named';
    is outcome(
        sum_in_shell(
                  'printf "%s\n" empty key parts | xargs -n 2 "$SUM" -k key >parts;'
                . 'sum -k key -c parts'
        )
        ),
        "0\nempty: OK\nkey: OK\n", 'from xargs';
};

my $wrong_tag    = qr/own tag is wrong/;
my ($second_tag) = $lines[2] =~ /(\w{32})/;
my %refusals     = (
    'two names swapped'   => [ $list   =~ s/empty\n(.*)a b \n/a b \n$1empty\n/r, $wrong_tag ],
    'a tag changed'       => [ $list   =~ s/^\w{32}/$second_tag/mr,              $wrong_tag ],
    'another algorithm'   => [ $list   =~ s/CLHASH-128/4-HASH1271/r,             $wrong_tag ],
    'one with no keying'  => [ $list   =~ s/CLHASH-128/POLY1305/r, qr/line 1 .*algorithm/ ],
    'a later version'     => [ $list   =~ s/sum 1/sum 3/r,         qr/line 1 .*version/ ],
    'the other version'   => [ $list   =~ s/sum 1/sum 2/r,         $wrong_tag ],
    'an older version'    => [ $list_2 =~ s/sum 2/sum 1/r,         qr/line 2 is of a kind/ ],
    'an unknown kind'     => [ $list_2 =~ s/:other/:odder/r,       qr/line 11 is of a kind/ ],
    'another kind'        => [ $list_2 =~ s/:tree/:folder/r,       $wrong_tag ],
    'spaces at the ends'  => [ $list_2 =~ s/\n/ \n/gr,     qr/spaces were added .*see line 2/ ],
    'spaces at the start' => [ $list   =~ s/^(?=\w)/ /gmr, qr/line 2 starts with a space/ ],
    'a list of hashes'    => [ '0' x 64 . "  empty\n", qr/line 1 .*start/ ],
    'a line too many'     => [ $list . $lines[1],      qr/line 8 .*after/ ],
    'a part is cut'       => [ $lines[0] . $list,      qr/line 2 .*cut short/ ],
    'CRLF counts once'    => [ $same{CRLF} =~ s/  a b/ a b/r,  qr/line 3 .*two spaces/ ],
    'a needless mark'     => [ $list       =~ s/^(?=\w)/\\/mr, qr/line 2 .*backslash/ ],
    'an unknown escape'   => [ $list       =~ s/\\r/\\t/r,     qr/line 5 .*backslash/ ],
    'an endless line'     => [ $lines[0] . 'a' x 70_000, qr/line 2 is too long/ ],
    'no file'             => [ $lines[0] . $lines[-1],   qr/has no file/ ],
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

like outcome( sum_in_shell("rm empty; $_ empty; sum -k key -c '$RealBin/frozen/CLHASH-128.txt'") ),
    qr/\A1\nempty: FAILED\n/, "format 1, after $_"
    for 'mkfifo', 'ln -s /dev/zero';

write_file( key => 'k' x 32 );
like check($list)->{err}, qr/\A[^\n]*another key[^\n]*\n\z/, 'a wrong key, and no file is opened';

done_testing;
