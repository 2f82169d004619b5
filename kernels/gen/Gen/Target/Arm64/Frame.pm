package Gen::Target::Arm64::Frame;

# Wraps a routine's body in its entry and exit: the BTI mark, saved registers, unwind information,
# the spill slots, and the wiping of every slot and register that held a value.

use v5.26;
use warnings;
use experimental qw(signatures);

use Carp     qw(confess);
use Exporter qw(import);

our @EXPORT_OK = qw(framed);

# Such a frame cannot step over a guard page, even after the 1 KiB that a caller may leave
# untouched. So it needs no probes.
my $MAX_FRAME = 3072;

# How far stp and ldp reach.
my $MAX_PAIR_OFFSET = 504;

# Only the low halves of v8 to v15 are kept for the caller. Loading one clears its high half.
my @SAVED = ( ( map { [ "x$_", "x$_" ] } 19 .. 28 ), map { [ "v$_", "d$_" ] } 8 .. 15 );

# The lines that save the registers from offset `at` up, and those that restore them.
sub _keep ( $at, @registers ) {
    my ( @save, @restore );
    while (@registers) {
        my $is_pair =
            @registers > 1 && ord $registers[0] == ord $registers[1] && $at <= $MAX_PAIR_OFFSET;
        my @some = splice @registers, 0, $is_pair ? 2 : 1;
        my $text = ( $is_pair ? 'p ' : 'r ' ) . join ', ', @some, "[sp, #$at]";
        push @save, "st$text", map { ".cfi_rel_offset $some[$_], " . ( $at + 8 * $_ ) } keys @some;
        push @restore, "ld$text", map { ".cfi_restore $_" } @some;
        $at += 8 * @some;
    }
    return \@save, \@restore;
}

# `used` is the set of registers written, and `secret` those of them that held values.
sub framed (%routine) {
    my ( $name, $slots ) = @routine{qw(name slots)};
    my %is_saved = map  { $_->[0] => 1 } @SAVED;
    my @saved    = map  { $_->[1] } grep { $routine{used}{ $_->[0] } } @SAVED;
    my @scratch  = grep { !$is_saved{$_} } sort keys %{ $routine{secret} };

    my %size  = ( vec => 16, gpr => 8 );
    my %start = ( saved => 16 * $slots->{scratch} );
    $start{vec} = $start{saved} + 8 * ( @saved + @saved % 2 );
    $start{gpr} = $start{vec} + 16 * $slots->{vec};
    my $frame = $start{gpr} + 8 * ( $slots->{gpr} + $slots->{gpr} % 2 );
    confess "the frame of $name is too large" if $frame > $MAX_FRAME;

    my ( $save, $restore ) = _keep( $start{saved}, @saved );
    my @wipe  = map { 16 * $_ } 0 .. $slots->{scratch} - 1, $start{vec} / 16 .. $frame / 16 - 1;
    my @lines = (
        '.cfi_startproc',
        'bti c',
        $frame ? ( "sub sp, sp, #$frame", ".cfi_def_cfa_offset $frame" ) : (),
        @{$save},
        (   map { s/<(\w+):(\d+)>/'[sp, #' . ( $start{$1} + $size{$1} * $2 ) . ']'/er }
                @{ $routine{body} }
        ),
        (   map { /^v/ ? "movi $_.2d, #0" : "mov $_, #0" } @scratch,
            @wipe && !$routine{secret}{v0} ? 'v0' : ()
        ),
        ( map { "str q0, [sp, #$_]" } @wipe ),
        @{$restore},
        $frame ? ( "add sp, sp, #$frame", '.cfi_def_cfa_offset 0' ) : (),
        'ret',
        '.cfi_endproc',
    );
    return join "\n", ".globl $name", ".hidden $name", ".type $name, %function", '.p2align 5',
        "$name:", ( map { m{:$|^/\*} ? $_ : "    $_" } @lines ), ".size $name, . - $name", q{};
}

1;
