#!/usr/bin/env perl

# Writes the C table of known answers that polymac-bench checks its contenders against: one short
# case for each algorithm, keying and size of iv that it times. The last such case counts.

use v5.26;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin qw($RealBin);
use lib "$RealBin/../../../test/answers/reference/lib";

use Reference::Vectors qw(read_cases);

sub bytes_and_size ($bytes) {
    return sprintf '"%s", %d', unpack('H*', $bytes) =~ s/(..)/\\x$1/gr, length $bytes;
}

die "usage: $0 OUTPUT VECTORS...\n" if @ARGV < 2;
my ($output, @inputs) = @ARGV;

my %chosen;
for my $case (map { read_cases($_) } @inputs) {
    my $iv_size = length $case->{iv};
    my $is_timed = $case->{name} =~ /^AEGIS/ || $iv_size % 12 == 0;
    next if length $case->{message} > 300 || !$is_timed || $case->{recipe} !~ /^(?:seq|hex)/;
    $chosen{"$case->{name} $case->{keying} $iv_size"} = $case;
}

my $text = qq{/* Written by embed_answers.pl. */\n#include "contender.h"\n\n};
$text .= "const answer answers[] = {\n";
for my $case (@chosen{ sort keys %chosen }) {
    my @bytes = map { bytes_and_size($_) } $case->@{qw(key iv message tag)};
    $text .= sprintf qq[    {"%s", "%s", %s},\n], $case->@{qw(name keying)}, join ', ', @bytes;
}
open my $file, '>', $output or die "cannot write $output: $!\n";
print {$file} $text, "    {0}};\n";
close $file or die "cannot write $output: $!\n";
