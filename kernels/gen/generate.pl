#!/usr/bin/env perl

# Writes the generated sources of one unit: generate.pl UNIT FOLDER
#
# The unit `name` is the module Gen::Unit::Name, and `name-argument` passes it an argument. Its
# `generate` returns file names and their contents. docs/architecture.md describes the library.

use v5.26;
use warnings;

use FindBin;
use lib $FindBin::Bin;

use Module::Load qw(load);

die "usage: generate.pl UNIT FOLDER\n" if @ARGV != 2;
my ( $unit, $folder ) = @ARGV;
my ( $name, @arguments ) = split /-/, $unit;

my $module = 'Gen::Unit::' . ucfirst $name;
load($module);
my %files = $module->can('generate')->(@arguments);

for my $file ( sort keys %files ) {
    open my $out, '>', "$folder/$file" or die "cannot write $folder/$file: $!\n";
    print {$out} "/* Written by generate.pl $unit. Do not edit. */\n", $files{$file};
    close $out or die "cannot write $folder/$file: $!\n";
}
