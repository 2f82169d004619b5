#!/usr/bin/env perl

# Prints llvm-mca's cycles for the backends that have not been timed:
#
#   model.pl avx512 BUILD_FOLDER                        the main loop of each kernel
#   model.pl neon BUILD_FOLDER ROOT [NAME:SIZE ...]     whole messages, beside OpenSSL's
#
# For neon, BUILD_FOLDER is a cross build with the provider, and ROOT holds Debian's arm64 libc6,
# libssl3 and libssl-dev. QEMU lists every instruction that one message takes through EVP, and that
# list is what llvm-mca gets.
#
# The model has all data in the first-level cache, predicts every branch, and lets no load wait for
# a store. LLVM_MCA, LLVM_MC and CC may name the programs.

use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin;
use lib "$FindBin::Bin/../../support";

use List::Util qw(max uniq);

use Polymac::Test qw(read_file run temp_file tool_output);

my $MCA = $ENV{LLVM_MCA} // 'llvm-mca-19';

sub llvm ( $command, $input ) {
    my $result = run( $command, stdin => $input );
    die "$command->[0] failed, or is missing (on Debian it is in llvm-19)\n$result->{err}"
        if $result->{status};
    return $result->{out};
}

# The cycles for one of so many runs of the code.
sub cycles ( $code, $runs, @target ) {
    my $report =
        llvm( [ $MCA, @target, "-iterations=$runs", qw(-all-views=0 -summary-view) ], $code );
    return ( $report =~ /^Total Cycles: +(\d+)/m )[0] / $runs;
}

# ---- avx512 ----

my @X86_CORES = qw(icelake-server znver4);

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

# llvm-mca gives Ice Lake three ports for 512-bit additions and two for IFMA. This is the least time
# with two ports in all, of which one alone multiplies, shifts and rotates, and one alone shuffles.
sub port_floor ($code) {
    my @names = grep { !/^vmov|broadcast/ } map { /^ *(v\w+) .*%zmm/ } split /\n/, $code;
    return max(
        @names / 2,
        scalar( grep { /madd|mul|^vps(?:ll|rl)[dq]$|rol/ } @names ),
        scalar( grep { /shuf|perm|unpck|ldq/ } @names )
    );
}

sub print_loop ( $name, $code, $units, @counts ) {
    my @cycles = map { cycles( $code, 100, '-mtriple=x86_64', "-mcpu=$_" ) } @X86_CORES;
    return printf "%-30s %6s %13s %15.3f %8.3f %11.3f\n", $name, @counts,
        map { $_ / $units } @cycles, port_floor($code);
}

sub avx512 ($build) {
    my $source = join q{}, map { read_file($_) } glob "\Q$build\E/kernels/gen/*_x86_64.S";
    die "$build is no build for x86-64\n" if !$source;
    say 'Modelled cycles a byte, not measured';
    printf "%-30s %6s %13s %15s %8s %11s\n", qw(loop bytes instructions), @X86_CORES, 'port floor';
    while ( $source =~ /^pm_(\w+_avx512_\w*(?:absorb|xor)):\n(.*?)^\.size/msg ) {
        my ( $name, $loop ) = ( $1, main_loop("$2") );
        my ($bytes) = $loop =~ /subq \$(\d+), %\w+\n.*\n\z/ or die "$name has no stride\n";
        print_loop( $name, $loop, $bytes, $bytes, scalar( () = $loop =~ /^ /mg ) );
    }
    my $products = join q{}, map { "vpmadd52luq %zmm30, %zmm31, %zmm$_\n" } 0 .. 23;
    return print_loop( 'cycles for each vpmadd52luq', $products, 24, q{}, q{} );
}

# ---- neon ----

# What each core can start in a cycle, of all instructions, of those
# for the vector pipes, and of widening vector products.
my @ARM_CORES = (
    { name => 'n1', all => 4, vector => 2, products => 1 },
    { name => 'v1', all => 8, vector => 4, products => 2 },
    { name => 'v2', all => 8, vector => 4, products => 2 },
);

# OpenSSL's rival to each name is the name itself, this, or else its POLY1305.
my %RIVAL =
    ( 'AES-GMAC' => 'GMAC', map { $_ => $_ } qw(ChaCha20-Poly1305 AES-128-GCM AES-256-GCM) );
my @USUAL   = qw(POLY1305 4-HASH1271 CLHASH-128 AES-GMAC ChaCha20-Poly1305 AES-256-GCM);
my @TELLING = qw(POLY1305:512 POLY1305:65536 ChaCha20-Poly1305:256 ChaCha20-Poly1305:576);
my $YIELD   = 'd503203f';

# For each NAME:SIZE, the opcodes that its message runs.
sub traces ( $qemu, $provider, @messages ) {
    my ( %blocks, $block, @traces, $is_inside );
    my $take = sub ($line) {
        if ( $line =~ m{^Trace \S+ \S+ \[\w+/0*(\w+)/} ) {
            for my $opcode ( @{ $blocks{$1} } ) {
                if ( $opcode eq $YIELD ) { push @traces, [] if $is_inside = !$is_inside }
                elsif ($is_inside) { push @{ $traces[-1] }, $opcode }
            }
            undef $block;
        }
        elsif ( $line =~ /^0x0*(\w+): +(\w{8}) / ) {
            push @{ $block //= $blocks{$1} = [] }, $2;
        }
    };
    open my $log, q{-|}, @{$qemu}, $provider, map { split /:/ } @messages
        or die "cannot run $qemu->[0]: $!\n";
    while ( my $line = <$log> ) { $take->($line) }
    die "the $provider provider gave no trace\n" if !close $log || @traces != @messages;
    return map { $messages[$_] => $traces[$_] } 0 .. $#messages;
}

# llvm-mca charges 100 cycles for a call, so calls become plain branches.
sub disassembled ($opcodes) {
    my @distinct = uniq @{$opcodes};
    my $bytes    = join q{}, map {
        join( q{ }, map { "0x$_" } reverse /(..)/g ) . "\n"
    } @distinct;
    my @lines = grep { !/^\s*\./ } split /^/,
        llvm( [ $ENV{LLVM_MC} // 'llvm-mc-19', qw(-disassemble -triple=aarch64 -mcpu=neoverse-n1) ],
        $bytes );
    die "an instruction is unknown to LLVM\n" if @lines != @distinct;
    my %text = map { $distinct[$_] => $lines[$_] =~ s/^\s*bl(r?)\s/b$1 /r } 0 .. $#lines;
    return join q{}, @text{ @{$opcodes} };
}

# For each core, the model's cycles, and the fewest that the counts of instructions allow.
sub figures ($opcodes) {
    my $code  = disassembled($opcodes);
    my %count = (
        all      => scalar @{$opcodes},
        vector   => scalar( () = $code =~ /^\s*(?!ld|st|aesmc)\w+\s+v\d/mg ),
        products => scalar( () = $code =~ /^\s*um(?:ull|lal)2?\s+v\d/mg ),
    );
    my @figures;
    for my $core (@ARM_CORES) {
        my @target = ( qw(-mtriple=aarch64 -mattr=+aes), "-mcpu=neoverse-$core->{name}" );
        my $floor  = max map { $count{$_} / $core->{$_} } keys %count;
        push @figures, { model => cycles( $code, 2, @target ), floor => $floor };
    }
    return { count => $count{all}, cores => \@figures };
}

sub neon ( $build, $root, @messages ) {
    @messages = ( ( map { ( "$_:64", "$_:1500", "$_:16384" ) } @USUAL ), @TELLING ) if !@messages;
    my $program = temp_file(q{});
    tool_output(
        $ENV{CC} // 'aarch64-linux-gnu-gcc',                           '-O2',
        ( map { "-I$root/usr/include/$_" } q{}, 'aarch64-linux-gnu' ), "$FindBin::Bin/messages.c",
        "$root/usr/lib/aarch64-linux-gnu/libcrypto.so.3",              '-o',
        $program
    );
    local @ENV{qw(OPENSSL_CONF OPENSSL_MODULES POLYMAC_BACKEND POLYMAC_REPLACE)} =
        ( '/dev/null', $build, 'neon', 'all' );
    my @qemu = (
        qw(qemu-aarch64 -cpu neoverse-n1 -D /dev/stdout -L),
        $root, '-d', 'in_asm,exec,nochain', $program
    );
    my %rival  = map { $_ => s{^([^:]+)}{$RIVAL{$1} // 'POLY1305'}er } @messages;
    my %ours   = traces( \@qemu, 'polymac', @messages );
    my %theirs = traces( \@qemu, 'default', uniq values %rival );
    $_ = figures($_) for values %ours, values %theirs;

    say 'Modelled, not measured. For each core: our cycles a byte (the floor that the counts of';
    say "instructions set), the same for OpenSSL's rival, and our lead in the model.";
    printf "%-24s %13s%s\n", 'message', 'instructions', join q{},
        map { sprintf '%35s', "Neoverse \U$_->{name}" } @ARM_CORES;
    for my $message (@messages) {
        my ( $size, @sides ) =
            ( $message =~ s/.*://r, $ours{$message}, $theirs{ $rival{$message} } );
        printf '%-24s %6d %6d', $message, map { $_->{count} } @sides;
        for my $core ( 0 .. $#ARM_CORES ) {
            my @cycles = map { $_->{cores}[$core] } @sides;
            printf '   %5.2f (%5.2f) %5.2f (%5.2f) %4.2f',
                ( map { $_ / $size } map { @{$_}{qw(model floor)} } @cycles ),
                $cycles[1]{model} / $cycles[0]{model};
        }
        print "\n";
    }
    return;
}

my ( $backend, @arguments ) = @ARGV;
if    ( @arguments == 1 && $backend eq 'avx512' ) { avx512(@arguments) }
elsif ( @arguments >= 2 && $backend eq 'neon' )   { neon(@arguments) }
else {
    die "usage: model.pl avx512 BUILD_FOLDER, or model.pl neon BUILD_FOLDER ROOT [NAME:SIZE ...]\n";
}
