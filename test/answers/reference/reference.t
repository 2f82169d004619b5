#!/usr/bin/env perl

# Checks the reference against published vectors, and the frozen answers against it. If
# POLYMAC_TEST_OUTSIDE names a folder, it checks the reference against the vectors there instead.
# It takes a seeded sample of the shorter cases. POLYMAC_TEST_FULL=1 takes all, in a few minutes.

use v5.26;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Digest::SHA qw(sha256);
use FindBin     qw($RealBin);
use lib "$RealBin/lib";
use List::Util qw(uniq);
use Test::More;

use Polymac::Test           qw(read_file tool_output);
use Reference               qw(algorithms tag);
use Reference::KnownAnswers qw(known_answer_inputs);
use Reference::Vectors      qw(format_case read_boringssl_macs read_cases);

# A few cases of each algorithm and keying.
sub sample ($count, @cases) {
    return @cases if $ENV{POLYMAC_TEST_FULL};
    my @ranked = map { [sha256(format_case($_)), $_] } grep { length $_->{message} <= 2100 } @cases;
    my %taken;
    return grep { $taken{"$_->{name} $_->{keying}"}++ < $count }
        map { $_->[1] } sort { $a->[0] cmp $b->[0] } @ranked;
}

sub agrees ($what, @cases) {
    my @wrong = grep { tag($_) ne $_->{tag} } @cases;
    diag("$_->{where}: $_->{name} gives another tag") for @wrong;
    return ok(@cases && !@wrong, "$what: " . @cases . ' cases');
}

if (my $outside = $ENV{POLYMAC_TEST_OUTSIDE}) {
    my @files = map { "$outside/$_.txt" } qw(carries macs authors encrypted);
    agrees($files[0],   read_cases($files[0]));
    agrees($_,          sample(1, read_cases($_))) for @files[1 .. $#files];
    agrees('BoringSSL', sample(4, read_boringssl_macs("$outside/boringssl")));
    done_testing();
    exit;
}

agrees('published vectors', read_cases("$RealBin/published.txt"));

my @frozen = read_cases("$RealBin/known_answers.txt");
is_deeply(
    [map { format_case({ $_->%*, tag => q{} }) } @frozen],
    [map { format_case({ $_->%*, tag => q{} }) } known_answer_inputs()],
    'the frozen inputs are those that the script chooses'
);
is_deeply(
    [sort(uniq(map { "$_->{name} $_->{keying}" } @frozen))],
    [sort map { names_with_keyings($_) } algorithms()],
    'they cover every algorithm and keying'
);
agrees('frozen answers', sample(1, @frozen));
isnt(tag({ $frozen[1]->%*, message => 'altered' }), $frozen[1]{tag}, 'a wrong answer is noticed');

my $ciphers = "$RealBin/../ciphers";
is(
    tool_output($^X, "$ciphers/write_known_answers.pl"),
    read_file("$ciphers/known_answers.txt"),
    "the ciphers' reference gives their frozen answers"
);

sub names_with_keyings ($mac) {
    return map { "$mac->{name} $_" } $mac->{keyings}->@*;
}

done_testing();
