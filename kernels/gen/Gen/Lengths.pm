package Gen::Lengths;

# Every length at which one loop takes over from another, for each backend. Those of mulx and avx2
# were measured on AMD Zen 3, but for GCM's. Those, and the column of avx512, are from Zen 5.
# Only whole_below/two_level is from Intel Ice Lake. The column of neon comes from llvm-mca's models.
#
# C reads a row in capitals from gen/lengths.h: as PM_ROW if it has one value, and else as
# PM_ROW_BACKEND. The other rows depend on the prime, and become members of its pm_kernels, which
# hash/prime.h explains. There `row/kind` comes before `row` where the kind applies: a
# `light` prime's elements fit two words, and `after_lanes` is for the second of two loops.

use v5.26;
use warnings;
use experimental qw(signatures);

use Carp       qw(confess);
use Exporter   qw(import);
use List::Util qw(first pairkeys uniq);

our @EXPORT_OK = qw(length_for);

my @BACKENDS = qw(portable mulx avx2 avx512 neon);

# In bytes, unless the name says otherwise. A dash: the backend has no such loop.
my $TABLE = <<~'END';
    #                             portable   mulx   avx2 avx512   neon

    # Below this, Horner's rule takes one block at a time.
    HORNER_SHORT                       128    128    128    128    128
    # Below this, a whole message of Poly1305 or 4-HASH1271 stays in general registers.
    whole_below                          -      -    448    208    448
    whole_below/two_level                -      -   2700   1800   2700
    # Four blocks at a time.
    wide_from_blocks                    12     12      -      -     12

    # Horner's rule in vectors. On AArch64, the Neoverse N1 would have lower ones than V1 and V2.
    lanes.least_size                     -      -    192      -    192
    lanes.repaid_from                    -      -    448      -    448
    words.least_size                     -      -    384      -    384
    words.repaid_from                    -      -   1100      -   1536
    words.least_size/after_lanes         -      -    768      -   1024
    words.repaid_from/after_lanes        -      -   1800      -   6144
    registers.least_size                 -      -      -    192      -
    registers.repaid_from                -      -      -    208      -
    registers.repaid_from/light          -      -      -    330      -
    # From here, that last loop makes r^24 and r^32, and carries once in four steps.
    HORNER_FOUR_STEPS                    -      -      -   2048      -

    # The two-level hash in vectors. Below two of its strides, avx512 takes the loop of avx2 wherever
    # that covers more of an update.
    two_level.repaid_from                -      -    900    900   2600
    two_level.repaid_from/light          -      -   2600    700   2600

    # GCM's stitched loop. Shorter text is hashed as it leaves the cipher, a run at a time.
    gcm.seal_from                        -    512    768   1024    256
    gcm.open_from                        -    256    768   1024    256

    # ChaCha20 and Poly1305 in one loop. The tail is a last batch that is cut short, in sealing.
    STITCH_SEAL_FROM                     -      -   1473      -   1473
    STITCH_OPEN_FROM                     -      -   1024      -   1024
    STITCH_TAIL_FROM                     -      -    320      -    320
    END

my @ROWS;
for my $line ( grep { /^\w/ } split /\n/, $TABLE ) {
    my ( $name, @cells ) = split q{ }, $line;
    confess "$name needs a length or a dash for each backend"
        if @cells != @BACKENDS || grep { !/^(?:\d+|-)$/ } @cells;
    my %row = map { ( $BACKENDS[$_], $cells[$_] ) } grep { $cells[$_] ne q{-} } keys @cells;
    push @ROWS, $name => \%row;
}
my %ROWS = @ROWS;

sub length_for ( $backend, $name, @kinds ) {
    my @names = ( ( map { "$name/$_" } @kinds ), $name );
    my $row   = first { defined } @ROWS{@names};
    return $row->{$backend} // confess "$backend has no length for $name";
}

# The text of gen/lengths.h.
sub header () {
    my @constants;
    for my $name ( grep { /^[A-Z]/ } pairkeys @ROWS ) {
        my $row = $ROWS{$name};
        my ( $length, @others ) = uniq values %{$row};
        my @by_backend = map { "PM_${name}_\U$_\E = $row->{$_}" } sort keys %{$row};
        push @constants, @others ? @by_backend : "PM_$name = $length";
    }
    return join "\n", '#ifndef PM_GEN_LENGTHS_H', '#define PM_GEN_LENGTHS_H', 'enum {',
        join( ",\n", map { "    $_" } @constants ), '};', '#endif', q{};
}

1;
