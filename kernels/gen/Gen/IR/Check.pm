package Gen::IR::Check;

# What the bounds take for granted about the instructions of a block.

use v5.26;
use warnings;
use experimental qw(signatures);

use Carp     qw(confess);
use Exporter qw(import);

our @EXPORT_OK = qw(check_carries check_memory_order not_only_added_to);

# Every kept carry is taken, and every carry that is taken was kept.
sub check_carries ( $instructions, $is_reordered ) {
    my $waits;
    for my $instruction ( grep { $_->{sets_flags} || $_->{takes_carry} } @{$instructions} ) {
        my ( $name, $takes ) = @{$instruction}{qw(name takes_carry)};
        confess "lost carry: $name changes the flags"       if $waits  && !$takes;
        confess "stray carry: $name follows no kept carry"  if !$waits && $takes;
        confess 'lost carry: a chain must not be reordered' if $takes  && $is_reordered;
        $waits = $instruction->{carries};
    }
    confess 'lost carry: the block ends before it is taken' if $waits;
    return;
}

# Whether two accesses through one pointer may meet. Under different indices they always may.
sub _overlap ( $x, $y ) {
    my ( $one, $other ) = map { $_->{address} } $x, $y;
    return 0 if $one->{base} ne $other->{base};
    return 1
        if ( $one->{index} // q{} ) ne ( $other->{index} // q{} )
        || $one->{scale} != $other->{scale};
    return $one->{offset} < $other->{offset} + $y->{bytes}
        && $other->{offset} < $one->{offset} + $x->{bytes};
}

# Loads are lazy, and the scheduler and the interleaving move instructions. In the lines as they
# finally stand, each access must follow just those stores to its place that it was asked for after.
sub check_memory_order ( $instructions, @lines ) {
    my @stores = grep { $_->{stores} } @{$instructions} or return;
    $instructions->[$_]{stores}{asked_at} = $_
        for grep { $instructions->[$_]{stores} } keys @{$instructions};
    my %is_done;
    for my $line (@lines) {
        for my $access ( @{ $line->{reads} }, $line->{stores} // () ) {
            for my $store (
                grep { $_ != $access && _overlap( $_, $access ) }
                map  { $_->{stores} } @stores
                )
            {
                my $is_earlier = $store->{asked_at} < $access->{asked_at};
                confess "memory order: '$line->{text}' comes before a store that it must follow"
                    if $is_earlier && !$is_done{$store};
                confess "memory order: '$line->{text}' comes after its place was overwritten"
                    if !$is_earlier && $is_done{$store};
            }
        }
        $is_done{ $line->{stores} } = 1 if $line->{stores};
    }
    return;
}

# The variables to which the block does anything but add terms that come from no variable.
# `started` maps the values with which the block began to their variables.
sub not_only_added_to ( $instructions, $started, @variables ) {
    my %sum_of = %{$started};
    my @others;
    for my $instruction ( @{$instructions} ) {
        my @read      = map { $sum_of{$_} // () } @{ $instruction->{in} };
        my $is_addend = $instruction->{commutes} || $sum_of{ $instruction->{in}[0] // q{} };
        if ( @read == 1 && $instruction->{adds} && $is_addend ) {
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
