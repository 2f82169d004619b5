package Gen::Target::Arm64::Reach;

# AArch64 has short offsets, and no address with both an index and an offset. So a block names its
# places freely, as [x1 + x2, lsl 3 @ 900] or [.Lconstant @ 0], and this brings them within reach.
# It has registers of its own, which only ever hold public numbers.

use v5.26;
use warnings;
use experimental qw(signatures);

use Carp       qw(confess);
use Exporter   qw(import);
use List::Util qw(first);

our @EXPORT_OK = qw(plus_number spare_register within_reach);

my @REGISTERS = qw(x17 x16 x15 x14 x13);
my %BYTES     = ( q => 16, d => 8, x => 8, s => 4, w => 4 );

# Loops read upwards, so a new anchor lies this far above the place that needs it.
my $AHEAD = 192;

# One that is free between blocks.
sub spare_register () {
    return $REGISTERS[0];
}

# The lines for to = from + number.
sub plus_number ( $to, $from, $number ) {
    my ( $mnemonic, $size ) = ( $number < 0 ? 'sub' : 'add', abs $number );
    confess "the offset $number is too large" if $size >> 24;
    my @parts = grep { $_ } $size & 0xfff000, $size & 0xfff;
    return $to eq $from ? () : "mov $to, $from" if !@parts;
    return map { "$mnemonic $to, " . ( $_ ? $to : $from ) . ", #$parts[$_]" } keys @parts;
}

sub _fits ( $offset, $bytes ) {
    return $offset >= -256 && $offset < 256
        || $offset > 0 && $offset % $bytes == 0 && $offset < 4096 * $bytes;
}

# The lines that set an anchor to `origin` plus its `offset`.
sub _set ($anchor) {
    my ( $register, $origin, $offset ) = @{$anchor}{qw(register origin offset)};
    return "adrp $register, $origin"                  if $origin =~ /^\./;
    return plus_number( $register, $origin, $offset ) if $origin !~ /\+/;
    return "add $register, " . $origin =~ s/ \+/,/r, plus_number( $register, $register, $offset );
}

sub within_reach (@lines) {
    my @anchors = map { +{ register => $_, origin => q{} } } @REGISTERS;    # the stalest first
    my @result;
    for my $line (@lines) {
        my ( $start, $width, $origin, $offset ) = $line =~ /^(\w+ (\w)\w+), \[(.*) @ (-?\d+)\]$/;
        if ( !$start || $origin =~ /^\w+$/ && _fits( $offset, $BYTES{$width} ) ) {
            push @result, $start ? "$start, [$origin, #$offset]" : $line;
            next;
        }
        my $anchor =
            first { $_->{origin} eq $origin && _fits( $offset - $_->{offset}, $BYTES{$width} ) }
            @anchors;
        if ( !$anchor ) {
            $anchor = $anchors[0];
            @{$anchor}{qw(origin offset)} =
                ( $origin, _fits( $offset, $BYTES{$width} ) ? 0 : $offset + $AHEAD );
            push @result, _set($anchor);
        }
        @anchors = ( ( grep { $_ != $anchor } @anchors ), $anchor );
        my $rest = $origin =~ /^\./ ? ":lo12:$origin" : q{#} . ( $offset - $anchor->{offset} );
        push @result, "$start, [$anchor->{register}, $rest]";
    }
    return @result;
}

1;
