#!/usr/bin/env perl

# Writes the generated sources of one unit: generate.pl UNIT FOLDER
#
# UNIT is name-target or name-argument-target, such as prime-1305-x86_64. The `generate` of the
# module Gen::Unit::Name returns file names and their contents. docs/generator.md is the guide.

use v5.26;
use warnings;

use FindBin;
use lib $FindBin::Bin;

use Module::Load qw(load);

use Gen::Target;

die "usage: generate.pl UNIT FOLDER\n" if @ARGV != 2;
my ( $unit, $folder ) = @ARGV;
my ( $name, @arguments ) = split /-/, $unit;
my $target = Gen::Target::named( pop @arguments );

my $module = 'Gen::Unit::' . ucfirst $name;
load($module);
my %files = $module->can('generate')->( $target, @arguments );

for my $file ( sort keys %files ) {
    open my $out, '>', "$folder/$file" or die "cannot write $folder/$file: $!\n";
    print {$out} "/* Written by generate.pl $unit. Do not edit. */\n", $files{$file};
    close $out or die "cannot write $folder/$file: $!\n";
}
