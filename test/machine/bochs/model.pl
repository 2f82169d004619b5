#!/usr/bin/env perl

# Prints llvm-mca's cycles a byte for the main loop of each avx512 kernel: model.pl BUILD_FOLDER
#
# These come from a model of the core, with all data in the first-level cache. LLVM_MCA may name
# the program.

use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin;
use lib "$FindBin::Bin/../../support";

use List::Util qw(max);

use Polymac::Test qw(read_file run);

my @CPUS       = qw(icelake-server znver4);
my $ITERATIONS = 100;
my $MCA        = $ENV{LLVM_MCA} // 'llvm-mca-19';

# The body of a routine's first loop, with ChaCha20's inner loop written out.
sub main_loop ($routine) {
    my ( undef, $body ) = $routine =~ /^(\.L\w+):\n(.*?^ +j\w+ \1\n)/ms
        or die "a kernel has no loop\n";
    if ( $body =~ /^\.L\w+:$/m ) {
        my ($rounds) = $body =~ /mov[lq] \$(\d+),/ or die "an inner loop has no count\n";
        $body =~ s/^(\.L\w+):\n(.*?^ +j\w+ \1\n)/$2 x $rounds/mse;
    }
    return $body =~ s/^ +\.p2align.*\n//mgr;
}

sub cycles ( $cpu, $code ) {
    my $result = run( [ $MCA, '-mtriple=x86_64', "-mcpu=$cpu", "-iterations=$ITERATIONS" ],
        stdin => $code );
    my ($total) = $result->{out} =~ /^Total Cycles: +(\d+)/m
        or die "$MCA failed, or is missing (on Debian it is in llvm-19)\n$result->{err}";
    return $total / $ITERATIONS;
}

# llvm-mca gives Ice Lake three ports for 512-bit additions and two for IFMA. This is the least time
# with two ports in all, of which one alone multiplies, shifts and rotates, and one alone shuffles.
sub port_floor ($code) {
    my @names = grep { !/^vmov|broadcast/ } map { /^ *(v\w+) .*%zmm/ } split /\n/, $code;
    return max(
        @names / 2,
        scalar( grep {/madd|mul|^vps(?:ll|rl)[dq]$|rol/} @names ),
        scalar( grep {/shuf|perm|unpck|ldq/} @names )
    );
}

sub figures ( $code, $units ) {
    return map { sprintf '%.3f', $_ / $units } ( map { cycles( $_, $code ) } @CPUS ),
        port_floor($code);
}

sub print_row (@cells) {
    return printf "%-30s %6s %13s %15s %8s %11s\n", @cells;
}

my @files = @ARGV == 1 ? glob "\Q$ARGV[0]\E/kernels/gen/*_x86_64.S" : ();
die "usage: model.pl BUILD_FOLDER, after a build for x86-64\n" if !@files;

say 'Modelled cycles a byte, not measured';
print_row( 'loop', 'bytes', 'instructions', @CPUS, 'port floor' );
my $source = join q{}, map { read_file($_) } @files;
while ( $source =~ /^pm_(\w+_avx512_\w*(?:absorb|xor)):\n(.*?)^\.size/msg ) {
    my ( $name, $loop ) = ( $1, main_loop("$2") );
    my ($bytes) = $loop =~ /subq \$(\d+), %\w+\n.*\n\z/ or die "$name has no stride\n";
    my $count = () = $loop =~ /^ /mg;
    print_row( $name, $bytes, $count, figures( $loop, $bytes ) );
}

my $products = join q{}, map {"vpmadd52luq %zmm30, %zmm31, %zmm$_\n"} 0 .. 23;
print_row( 'cycles for each vpmadd52luq', q{}, q{}, figures( $products, 24 ) );
