package Machine::Arm64;

# The operands of an AArch64 instruction from Machine::Code.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter qw(import);

use Machine::Code qw(register);

our @EXPORT_OK = qw(access destinations);

my %SIZES = ( q => 16, x => 8, d => 8, w => 4, s => 4 );

# For a load or a store: {is_store, base, parts}, with a {register, offset, size} for each register.
sub access ($instruction) {
    return if $instruction->{mnemonic} !~ /^(?:ld|st)/;
    my @operands = $instruction->{operands}->@*;
    my ( $base, $offset ) = pop(@operands) =~ /^\[(\w+)(?:, #(-?\d+))?\]$/;
    die "this form of load or store is not modelled\n"
        if !$base || $instruction->{mnemonic} !~ /^(?:ld|st)(?:u?r|p)$/;
    my $size  = $SIZES{ substr $operands[0], 0, 1 } // die "this width is not modelled\n";
    my @parts = map {
        +{  register => register( $operands[$_] ) // 'zero',
            offset   => ( $offset // 0 ) + $size * $_,
            size     => $size
        }
    } keys @operands;
    return {
        is_store => scalar $instruction->{mnemonic} =~ /^st/,
        base     => $base,
        parts    => \@parts
    };
}

# The operands that it writes.
sub destinations ($instruction) {
    my ( $mnemonic, $operands ) = @{$instruction}{qw(mnemonic operands)};
    return if defined $instruction->{target} || $mnemonic =~ /^(?:st|cmp$|cmn$|tst$|bti$)/;
    return grep { defined } @{$operands}[ $mnemonic eq 'ldp' ? ( 0, 1 ) : 0 ];
}

1;
