package Proof::Stack;

# The stack of a routine in assembly. A signal may overwrite whatever is below the stack pointer,
# so no routine may use that, or take back what it has given up. Not even x86's red zone is allowed.

use v5.26;
use warnings;
use experimental qw(signatures);

use List::Util qw(min);

use Proof::Machine qw(region);

my %MEMORY = ( start => -2**16, writable => 1, guard => \&_guard );

# `skew` is the stack pointer on entry, modulo 16, and `unit` divides each of its moves.
sub enter ( $m, $register, $skew, $unit ) {
    $m->{stack_pointer} = $register;
    $m->{registers}{$register} =
        region( 'the stack', 0, %MEMORY, alignment => 16, skew => $skew, unit => $unit );
    return;
}

# A pointer into the stack AND a mask. That is some way down, so it starts a region of its own,
# which reaches up to the lowest word that has been written.
sub aligned ( $m, $pointer, $mask ) {
    my ( undef, $offset, $stack ) = @{$pointer};
    die "the value of a pointer is used\n"
        if !$stack->{unit} || $pointer->[0] || $mask > -$stack->{unit} || -$mask & -$mask - 1;
    my $ceiling = 8 * min 0, keys %{ $m->{written}{ $stack->{id} } // {} };
    return $stack->{frames}{"$offset $mask $ceiling"} //= region(
        'the frame', $ceiling - $offset, %MEMORY,
        alignment => -$mask,
        unit      => $stack->{unit},
        parent    => $stack,
        ceiling   => $ceiling
    );
}

sub _guard ( $m, $region, $offset, @ ) {
    my ( undef, $floor, $current ) = @{ $m->{registers}{ $m->{stack_pointer} } };
    if ( $current != $region ) {
        die "it uses a frame that is not in place\n" if ( $current->{parent} // 0 ) != $region;
        $floor = $current->{ceiling};
    }
    die "it uses memory below the stack pointer\n" if $offset < $floor;
    return;
}

# After an instruction that has changed the stack pointer.
sub moved ( $m, $before ) {
    my $after = $m->{registers}{ $m->{stack_pointer} };
    my $unit  = ref $after && !$after->[0] && $after->[2]{unit};
    die "the stack pointer is lost, or not aligned\n" if !$unit || $after->[1] % $unit;
    if ( $after->[2] == $before->[2] ? $after->[1] >= $before->[1] : !$after->[2]{parent} ) {
        $m->{is_leaving} = 1;
    }
    elsif ( $m->{is_leaving} ) { die "it takes back stack that it has given up\n" }
    return;
}

sub leave ($m) {
    my ( undef, $offset, $region ) = @{ $m->{registers}{ $m->{stack_pointer} } };
    die "the stack pointer is not restored\n" if $offset || $region->{parent};
    return;
}

1;
