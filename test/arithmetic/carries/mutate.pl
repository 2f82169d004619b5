#!/usr/bin/env perl

# Removes or weakens each carry, mask and reduction step of the generated code in turn.
#
#   mutate.pl BUILD [--all] [--steps N] [--only PATTERN] [--search N] [--list]
#
# BUILD has the target carries_judge. It fails if a mutant of POLY1305 or 4-HASH1271 survives that
# equivalent.txt does not explain, or if an entry there is stale.
#
#   --all       the other kernels too, which are only counted
#   --steps     give the tracker only every Nth reduction step
#   --only      the routines whose names match
#   --search    try this many inputs on each survivor, and print lines for witnesses.inc
#   --list      print the survivors

use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin;
use lib map { "$FindBin::Bin/$_" } qw(lib ../../support ../../../kernels/gen);

use File::Temp   qw(tempdir);
use Getopt::Long qw(GetOptions);
use List::Util   qw(first sum0 uniq);

use Gen::Unit::Chacha20;
use Gen::Unit::Vmac;
use Mutants::Library;
use Mutants::Sites;
use Mutants::Steps;
use Polymac::Test qw(read_file write_file);

my %options = ( steps => 1, only => q{.}, search => 0 );
die "usage: mutate.pl BUILD [--all] [--steps N] [--only PATTERN] [--search N] [--list]\n"
    if !GetOptions( \%options, qw(all steps=i only=s search=i list) ) || @ARGV != 1;
my $judge = "$ARGV[0]/test/arithmetic/carries/carries_judge";
local $ENV{POLYMAC_SOURCE_DIR} = "$FindBin::Bin/../../..";

my $TARGET = 'Gen::Target::X86';
my $HORNER = qr/(?:wide_)?marked|first_powers|finish|finish_block/;
my $BRW    = qr/(?:wide_)?plain|multiply|groups4|two_level4_\w+/;
my @GROUPS = (
    [ q{},                   qr/_whole$/ ],    # the judge has no model of it
    [ 'POLY1305',            qr/^pm_1305_(?:portable|clamped_mulx)_(?:$HORNER)$/ ],
    [ 'POLY1305',            qr/^pm_1305_mulx_(?:finish|wide_marked)$/ ],
    [ 'POLY1305',            qr/^pm_1305_avx\d+_(?:lanes|words)_/ ],
    [ '4-HASH1271',          qr/^pm_1271_[^_]+_(?:$HORNER|$BRW)$/ ],
    [ 'trees',               qr/_(?:tree_\w+|node|add)$/ ],
    [ 'other 1271 and 1305', qr/^pm_(?:1271|1305)_/ ],
    [ 'other primes',        qr/^pm_\d/ ],
    [ 'VMAC',                qr/^pm_vmac/ ],
    [ 'stitched cipher',     qr/_stitched$/ ],
    [ q{},                   qr/^/ ],
);
my @VERDICTS = qw(tracker caught proved equivalent survived);

sub group_of ($routine) {
    return ( first { $routine =~ $_->[1] } @GROUPS )->[0];
}

sub is_strict ($routine) {
    return group_of($routine) =~ /^(?:POLY1305|4-HASH1271)$/;
}

sub is_selected ($routine) {
    return $routine =~ $options{only}
        && ( $options{all} ? group_of($routine) : is_strict($routine) );
}

# The field, the backend and the kernel that run a routine, as the judge names them.
sub trial_of ($routine) {
    return qw(1305_clamped avx2 stitched) if $routine =~ /stitched/;
    return qw(1271 mulx), $routine =~ s/^pm_|_mulx//gr if $routine =~ /vmac/;
    my ( $field, $backend, $kernel ) = $routine =~ /^pm_(\d+(?:_clamped)?)_([^_]+)_(\w+)$/;
    $kernel =~ s/^two_level(\d)_leave/leave$1/;
    $kernel =~ s/^(two_level\d)_.*/$1/;
    $kernel =~ s/^tree_prepare/side_by_side/;
    $kernel =~ s/^tree_//;
    $kernel =~ s/^words_.*/horner1/ if $field eq '1305';
    $kernel =~ s/^(?:lanes|words)_.*/horner0/;
    return $field, $backend, $kernel;
}

sub title ($mutant) {
    return join q{ }, @{$mutant}{qw(routine name change)};
}

# Each paragraph has comment lines with the reason, then "ROUTINE CHANGE SITE...".
sub read_equivalents () {
    my %listed;
    for my $paragraph ( split /\n\n/, read_file("$FindBin::Bin/equivalent.txt") ) {
        die "equivalent.txt: no reason for $paragraph\n" if $paragraph !~ /^#/;
        for my $line ( grep { !/^#/ } split /\n/, $paragraph ) {
            my ( $routine, $change, @names ) = split q{ }, $line;
            $listed{"$routine $_ $change"} = $routine for @names;
        }
    }
    return %listed;
}

sub run_judge ( $folder, $library, $search, @mutants ) {
    @mutants = sort { $a->{routine} cmp $b->{routine} } @mutants;
    write_file( "$folder/list",
        join q{}, map { "$_->{id} @{[ trial_of( $_->{routine} ) ]}\n" } @mutants );
    open STDIN, '<', "$folder/list" or die "cannot read $folder/list: $!\n";
    open my $answers, q{-|}, $judge, $library, $search or die "cannot run $judge: $!\n";
    my @lines = readline $answers;
    die "the judge failed\n" if !close $answers || @lines != @mutants;
    my %by_id = map { $_->{id} => $_ } @mutants;
    for my $line (@lines) {
        my ( $id, @answer ) = split q{ }, $line;
        @{ $by_id{$id} }{qw(verdict serial)} = @answer;
    }
    return;
}

# The planted fault of this checker: a mutant that changes nothing must be seen to survive.
sub control_for (@mutants) {
    my $model = first { ( $_->{code} // q{} ) =~ /^clc; adc/ } @mutants;
    return $model ? { %{$model}, code => $model->{code} =~ s/^clc; //r } : ();
}

sub mutants_of ( $generate, $listed ) {
    my ( $files, @mutants ) = Mutants::Steps::during( $generate,
        sub ( $routine, $step ) { is_selected($routine) && $step % $options{steps} == 0 } );
    push @mutants, grep { is_selected( $_->{routine} ) }
        map { Mutants::Sites::in_file( $_, $files->{$_} ) } sort keys %{$files};
    $_->{verdict} //= 'proved' for grep { $_->{routine} =~ /avx512/ } @mutants;

    my @controls = control_for(@mutants);
    my @open     = ( @controls, grep { !$_->{verdict} } @mutants ) or return @mutants;
    $open[$_]{id} = $_ + 1 for keys @open;
    my $folder  = tempdir( CLEANUP => 1 );
    my $library = Mutants::Library::build( $folder, $files, @open );
    run_judge( $folder, $library, 0, @open );
    die "the judge caught a mutant that changes nothing\n"
        if grep { $_->{verdict} ne 'survived' } @controls;

    my @survivors = grep { $_->{verdict} eq 'survived' && !$_->{whole} } @mutants;
    run_judge( $folder, $library, $options{search}, grep { !$listed->{ title($_) } } @survivors )
        if $options{search};
    $_->{verdict} = 'equivalent' for grep { $listed->{ title($_) } } @survivors;
    $_->{verdict} = 'proved'
        for grep { $_->{verdict} eq 'adapted' || $_->{whole} && $_->{verdict} eq 'survived' }
        @mutants;
    return @mutants;
}

sub print_counts (@mutants) {
    my %counts;
    for my $mutant (@mutants) {
        my $row = group_of( $mutant->{routine} );
        $row .= ', AVX-512' if $mutant->{routine} =~ /avx512/;
        $counts{$row}{ $mutant->{verdict} =~ s/found/survived/r }++;
    }
    my $format = '%-29s' . '%11s' x ( 1 + @VERDICTS ) . "\n";
    printf $format, q{}, 'mutants', @VERDICTS;
    for my $row ( sort keys %counts ) {
        my @cells = map { $_ // 0 } @{ $counts{$row} }{@VERDICTS};
        printf $format, $row, sum0(@cells), @cells;
    }
    return;
}

sub problems ( $listed, @mutants ) {
    my %explained = map { title($_) => 1 } grep { $_->{verdict} eq 'equivalent' } @mutants;
    return (
        map  { "not a survivor, but in equivalent.txt: $_" }
        grep { !$explained{$_} && is_selected( $listed->{$_} ) } sort keys %{$listed}
        ),
        (
        map      { 'wrong, yet the tracker passed it: ' . title($_) }
            grep { $_->{whole} && $_->{verdict} eq 'caught' } @mutants
        ),
        map { "$_->{verdict}: " . title($_) . " (from $_->{origin})" }
        grep { $_->{verdict} =~ /survived|found/ && is_strict( $_->{routine} ) } @mutants;
}

my %listed = read_equivalents();
my @units;
for my $prime ( $options{all} ? Gen::Prime::names() : qw(1271 1305) ) {
    push @units, sub { Gen::Unit::Prime::generate( $TARGET, $prime ) };
}
push @units, sub { Gen::Unit::Chacha20::generate($TARGET) },
    sub { Gen::Unit::Vmac::generate($TARGET) }
    if $options{all};
my @mutants = map { mutants_of( $_, \%listed ) } @units;
die "there are no mutants\n" if !@mutants;

print_counts(@mutants);
say 'left: ', title($_) for grep { $options{list} && $_->{verdict} eq 'survived' } @mutants;
say
    for uniq
    map { sprintf '{"%s", "%s", %s},', ( trial_of( $_->{routine} ) )[ 0, 2 ], $_->{serial} }
    grep { $_->{verdict} eq 'found' } @mutants;
my @problems = problems( \%listed, @mutants );
say for @problems;
exit( @problems ? 1 : 0 );
