package Gen::X86::Check;

# What the bounds take for granted about the instructions of a block.

use v5.26;
use warnings;
use experimental qw(signatures);

use Carp     qw(confess);
use Exporter qw(import);

use Gen::X86::Registers qw(vector_size);

our @EXPORT_OK = qw(check_carries check_stores not_only_added_to);

sub _keeps_flags ($instruction) {
    return $instruction->{name} !~ /test|comis|str[im]/ if $instruction->{class} eq 'vec';
    return $instruction->{name} =~ /^(?:mov|lea|mulx|bswap)/;
}

# Every kept carry reaches an adc, and every adc takes a kept carry.
sub check_carries ( $instructions, $is_reordered ) {
    my $waits;
    for my $instruction ( grep { !_keeps_flags($_) } @{$instructions} ) {
        my $takes = $instruction->{name} =~ /^adc/;
        confess "lost carry: $instruction->{name} changes the flags" if $waits  && !$takes;
        confess 'stray carry: an adc follows no kept carry'          if !$waits && $takes;
        confess 'lost carry: a chain must not be reordered'          if $takes  && $is_reordered;
        $waits = $instruction->{carries};
    }
    confess 'lost carry: the block ends before it is taken' if $waits;
    return;
}

# A name for each byte of a value in memory.
sub _bytes ( $address, $value, $vector ) {
    my $is_word = $value->{class} eq 'gpr' || ( $value->{loader} // q{} ) eq 'vpbroadcastq';
    my $pointer = join q{ }, map { $_ // q{} } @{$address}{qw(base index scale)};
    return
        map { "$pointer " . ( $address->{offset} + $_ ) }
        0 .. ( $is_word ? 8 : vector_size($vector) ) - 1;
}

# Loads are lazy, so one that is used after a store to its place would see the new contents.
sub check_stores ( $instructions, $vector, @surviving ) {
    my @all = ( @{$instructions}, { in => \@surviving } );
    my %stored_at;
    for my $at ( 0 .. $#all ) {
        for my $value ( grep { %stored_at && ref && $_->{address} } @{ $all[$at]{in} } ) {
            confess "$value->{home} is read after it was overwritten"
                if grep { ( $stored_at{$_} // -1 ) >= $value->{asked_at} }
                _bytes( $value->{address}, $value, $vector );
        }
        next if !$all[$at]{stores};
        $stored_at{$_} = $at for _bytes( $all[$at]{stores}, $all[$at]{in}[1], $vector );
    }
    return;
}

# The variables to which the block does anything but add terms that come from no variable.
# `started` maps the values with which the block began to their variables.
sub not_only_added_to ( $instructions, $started, @variables ) {
    my %sum_of = %{$started};
    my @others;
    for my $instruction ( @{$instructions} ) {
        my @read = map { $sum_of{$_} // () } @{ $instruction->{in} };
        if ( @read == 1 && $instruction->{name} =~ /^(?:vp)?addq$/ ) {
            $sum_of{ $instruction->{out}[0] } = $read[0];
            next;
        }
        push @others, @read;
    }
    for my $variable (@variables) {
        my $source = $sum_of{ $variable->{value} };
        push @others, $variable, $source // () if !$source || $source != $variable;
    }
    return @others;
}

1;
