#!/usr/bin/env perl

# Turns the CSV of polymac-bench into an SVG, with gnuplot.

use v5.26;
use warnings;
use experimental qw(signatures);

use Getopt::Long qw(GetOptions);
use List::Util   qw(max min uniq);
use POSIX        qw(ceil);

my $USAGE = <<'END';
Usage: plot.pl [OPTION]... [CSV]... > plot.svg
Plots what `polymac-bench --csv` printed: by default, speed against message size.

  --ratio        the ratio to the baseline, in place of GB/s
  --security     security in bits against speed, at one message size
  --size BYTES   that size (default: the largest in the CSV)
  --title TEXT   replaces the title
  --help         print this text
END

# Okabe and Ito's colours, which colour-blind readers can tell apart.
my @COLOURS = map {"#$_"} qw(0072b2 d55e00 009e73 cc79a7 e69f00 56b4e9 000000 999999);

sub fail ($message) {
    print {*STDERR} "plot.pl: $message\n";
    exit 1;
}

sub quoted ($text) {
    return q{'} . $text =~ s/'/''/gr =~ s/[[:cntrl:]]/ /gr . q{'};
}

# The conditions of the run, then its rows.
sub read_csv () {
    my (%conditions, @rows);
    my $number = qr/\d+(?:[.]\d+)?/;
    while (my $line = <<>>) {
        $line =~ s/\s+\z//;
        if ($line =~ /\A\# ([^:]+): (.*)/) {
            $conditions{$1} = $2;
        }
        elsif ($line =~ /\A([^,]+),(\d+),$number,($number),($number),([^,]+)(?:,$number)*\z/) {
            push @rows, { name => $1, size => $2, speed => $3, ratio => $4, baseline => $5 };
        }
        elsif ($line !~ /\A(?:contender,.*)?\z/) {
            fail("line $. is not from `polymac-bench --csv`: $line");
        }
    }
    @rows = grep { $_->{size} > 0 } @rows;
    fail('the CSV has no rows to plot') if !@rows;
    return (\%conditions, @rows);
}

# -log2 of the bound in docs/algorithms.md. Undefined where that page states none.
sub security_bits ($contender, $size) {
    my $name = $contender =~ s{.*/|[:@].*}{}gr;
    return 64 - log(2.004) / log 2 if $name eq 'CLHASH';
    return 60                      if $name eq 'VMAC-64';
    return 128 - log(2 * ceil($size / 4096) + 9) / log 2 if $name eq 'CLHASH-128';
    return 127 - log(ceil($size / 16) + 1) / log 2       if $name =~ /GMAC|GCM/;

    my %field = (    # bytes in a block, and -log2 of the bound's unit
        POLY1305 => [16, 103],
        POLY1163 => [14, 107],
        POLY1223 => [15, 117],
        POLY1503 => [18, 137],
        POLY1743 => [21, 161],
        POLY2663 => [32, 245],
        HASH1271 => [15, 124],
        HASH1305 => [16, 125],
    );
    my ($key) = $name =~ /\A(POLY\d{4})/ ? $1 : $name =~ /(HASH\d{4})\z/;
    my ($block, $unit) = ($field{ $key // q{} } // return)->@*;
    my $blocks = ceil($size / $block);
    my $degree = $name =~ /DECBRW/ ? 8 * ceil($blocks / 4) + 1 : 2 * $blocks + 1;
    return $unit - log($name =~ /\APOLY/ ? $blocks : $degree) / log 2;
}

# One `plot` command for curves of {style, points}, with their data.
sub plot (@curves) {
    my $command = 'plot ' . join(', ', map {"'-' $_->{style}"} @curves) . "\n";
    return join q{}, $command, map { join "\n", $_->{points}->@*, "e\n" } @curves;
}

sub size_name ($size) {
    return sprintf '%d MiB', $size / 2**20 if $size >= 2**20;
    return $size >= 2**10 ? sprintf('%d KiB', $size / 2**10) : $size;
}

sub is_peer ($name) {
    return $name =~ m{\A(?!direct/).*/} ? 1 : 0;
}

# Ours are solid and the peers' dashed, and each side goes through the colours by itself.
sub speed_plot ($measure, @rows) {
    my (@curves, @drawn);
    for my $name (uniq map { $_->{name} } @rows) {
        my @own  = sort { $a->{size} <=> $b->{size} } grep { $_->{name} eq $name } @rows;
        my $peer = is_peer($name);
        my $style = sprintf 'with %s lw %s dt %d pt %d ps 0.6 lc "%s" title %s',
            'linespoints', $peer ? (1.5, 2) : (2.5, 1), @own > 40 ? -1 : 5 + 2 * (@curves % 5),
            $COLOURS[$drawn[$peer]++ % @COLOURS], quoted($name);
        push @curves, { style => $style, points => [map {"$_->{size} $_->{$measure}"} @own] };
    }
    my @sizes = map { $_->{size} } @rows;
    my $tics  = join ', ', map { sprintf '%s %d', quoted(size_name(4**$_)), 4**$_ } 0 .. 15;
    my $axis  = max(@sizes) >= 100 * min(@sizes) ? "set logscale x 2\nset xtics ($tics)\n" : q{};
    $axis .= sprintf "set xrange [%f:%f]\n", 0.99 * min(@sizes), 1.01 * max(@sizes);
    return $axis . "set xlabel 'message size in bytes'\nset yrange [0:*]\n" . plot(@curves);
}

# The thirty hashes over 2^127-1 and 2^130-5 lie too close together for labels, so they share a
# legend by family.
sub family ($name) {
    my ($stem, $prime) = $name =~ /\A(?:\d-)?(\w*HASH)(1271|1305)/ or return 'others';
    my %prefix = (BRWHASH => '[t-]', '2LHASH' => 'd-', HASH => 'd-', DECBRWHASH => '4-');
    return ($prefix{$stem} // q{}) . $stem . $prime;
}

# The three Poly1305s share a height, so their labels go different ways.
sub label_place ($name) {
    return 'right offset -0.8,0' if is_peer($name);
    return $name =~ /FAST/ ? 'left offset 0.8,-0.8' : 'left offset 0.8,0';
}

sub security_plot ($measure, @rows) {
    my (%points, %labels, @unrated);
    for my $row (@rows) {
        my $bits = security_bits($row->@{qw(name size)});
        my $name = $row->{name} =~ s/:\w+//r;
        if (!defined $bits) {
            push @unrated, { %{$row}, name => $name };
            next;
        }
        my $point = sprintf '%s %.2f', $row->{$measure}, $bits;
        push $points{ family($name) }->@*, $point;
        next if family($name) ne 'others' && $name ne '4-HASH1271';
        my $place = $name eq '4-HASH1271' ? 'center offset 0,0.8' : label_place($name);
        push $labels{$place}->@*, qq{$point "$name"};
    }
    fail('no contender in the CSV has a stated bound') if !%points;

    my (@curves, %shape);
    for my $family (sort keys %points) {
        my $colour = $COLOURS[$family =~ /1271/ ? 0 : $family =~ /1305/ ? 1 : 6];
        my $unused = 4 + 2 * keys %shape;
        my $shape  = $family eq 'others' ? 7 : ($shape{ $family =~ s/\d{4}//r } //= $unused);
        my $title  = $family eq 'others' ? 'notitle' : 'title ' . quoted($family);
        my $style  = qq{with points pt $shape ps 0.8 lc "$colour" $title};
        push @curves, { style => $style, points => $points{$family} };
    }
    for my $row (@unrated) {
        my $title = quoted("$row->{name} (no bound stated)");
        my $style = qq{with lines dt 3 lc "$COLOURS[@curves % @COLOURS]" title $title};
        push @curves, { style => $style, points => [map {"$row->{$measure} $_"} 48, 256] };
    }
    push @curves, { style => qq{with labels $_ font ",10" notitle}, points => $labels{$_} }
        for sort keys %labels;
    my @speeds = map { $_->{$measure} } @rows;
    my $range  = sprintf '%f:%f', 0.8 * min(@speeds), 1.4 * max(@speeds);
    my $tics   = join ', ', map { (2**$_, 1.5 * 2**$_) } -4 .. 6;
    return "set ylabel 'security in bits'\nset yrange [48:256]\nset ytics 32\n"
        . "set logscale x\nset xrange [$range]\nset xtics ($tics)\n"
        . plot(@curves);
}

sub script ($option, $conditions, @rows) {
    my $measure = $option->{ratio} ? 'ratio' : 'speed';
    my $against = join ' or ', uniq map { $_->{baseline} } @rows;
    my $unit    = $option->{ratio} ? "times as fast as $against" : 'GB/s';

    my ($title, $body) = ('Speed by message size');
    if ($option->{security}) {
        my $size = $option->{size} // max(map { $_->{size} } @rows);
        @rows = grep { $_->{size} == $size } @rows or fail("the CSV has no rows of $size bytes");
        $title = "Security and speed for messages of $size bytes";
        $body  = 'set xlabel ' . quoted($unit) . "\n" . security_plot($measure, @rows);
    }
    else {
        $body = 'set ylabel ' . quoted($unit) . "\n" . speed_plot($measure, @rows);
    }
    my @facts = map { s/ [(].*| \d+ [A-Z][a-z]{2} \d{4}//r } grep {defined}
        $conditions->@{qw(CPU OpenSSL backend)};
    $title = $option->{title} // join ', ', $title, @facts;
    return <<~"END" . $body;
        set terminal svg size 960,560 dynamic noenhanced font 'sans-serif,13' background 'white'
        set title @{[ quoted($title) ]}
        set key outside right top Left reverse font ',11'
        set grid lc '#cccccc'
        END
}

my %option;
if (!GetOptions(\%option, qw(ratio security size=i title=s help))) {
    print {*STDERR} $USAGE;
    exit 2;
}
if ($option{help}) {
    print $USAGE;
    exit 0;
}
for my $path (grep { !-r } @ARGV) {
    fail("cannot read $path");
}
my $script = script(\%option, read_csv());
local $SIG{PIPE} = 'IGNORE';
open my $gnuplot, q{|-}, 'gnuplot' or fail("cannot run gnuplot ($!): install gnuplot-nox");
print {$gnuplot} $script;
close $gnuplot or fail('gnuplot failed');
