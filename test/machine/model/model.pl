#!/usr/bin/env perl

# Prints llvm-mca's cycles for whole messages under the neon backend, beside OpenSSL's:
#
#   model.pl BUILD_FOLDER ROOT [NAME:SIZE ...]
#
# BUILD_FOLDER is a cross build with the provider, and ROOT holds Debian's arm64 libc6,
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

use Polymac::Test qw(run temp_file tool_output);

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

die "usage: model.pl BUILD_FOLDER ROOT [NAME:SIZE ...]\n" if @ARGV < 2;
neon(@ARGV);
