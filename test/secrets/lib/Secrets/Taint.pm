package Secrets::Taint;

# A taint analysis of one assembly routine. Arguments are public. Whatever is loaded from memory,
# constants apart, is secret, and so is whatever is computed from a secret.
#
# No secret may reach a branch, a conditional move, an address or a mask register, or be left in a
# register or on the stack at the return. An instruction that is not in its architecture's table is
# refused: those that are take a time that does not depend on their operands.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter   qw(import);
use List::Util qw(any);

use Machine::Code qw(is_arm64 walk);
use Secrets::Taint::Arm64;
use Secrets::Taint::X86;

our @EXPORT_OK = qw(leak_in);

sub _rule ( $architecture, $mnemonic ) {
    for my $row ( $architecture->table ) {
        my ( $rule, @patterns ) = @{$row};
        return $rule if any { $mnemonic =~ /^$_$/ } @patterns;
    }
    die "the instruction is not known to take constant time\n";
}

# An effect has lists of the places that do the `steering` and the `addressing`, and `moves`, which
# happen at once. A move is {from => [place...], to => place}. A place is a whole register, `flags`,
# 8 bytes of the frame, or `memory`, which can only be read.
sub _effect ($instruction) {
    state $architecture = is_arm64() ? 'Secrets::Taint::Arm64' : 'Secrets::Taint::X86';
    state %rules;
    my $mnemonic = $instruction->{mnemonic};
    my $rule     = $rules{$mnemonic} //= _rule( $architecture, $mnemonic );
    my %effect = ( steering => [ $rule->{steered} ? 'flags' : () ], addressing => [], moves => [] );
    return { %effect, $rule->{idle} ? () : $architecture->effect( $instruction, $rule ) };
}

sub _step ( $instruction, $state ) {
    if ( $instruction->{mnemonic} eq 'ret' ) {
        my @remains = sort grep { !/^(?:flags|memory)$/ } keys %{$state};
        die "a secret is left in @remains\n" if @remains;
        return;
    }
    my $effect = $instruction->{effect} //= _effect($instruction);
    die "a secret steers it\n"        if any { $state->{$_} } $effect->{steering}->@*;
    die "a secret forms an address\n" if any { $state->{$_} } $effect->{addressing}->@*;

    my %is_secret;
    for my $move ( $effect->{moves}->@* ) {
        $is_secret{ $move->{to} } = any { $state->{$_} } $move->{from}->@*;
    }
    for my $place ( keys %is_secret ) {
        die "a secret reaches $place\n" if $is_secret{$place} && $place =~ /^(?:a mask|a push)/;
        $is_secret{$place} ? $state->{$place} = 1 : delete $state->{$place};
    }
    return;
}

# The first fault of a routine from Machine::Code, or the empty string.
sub leak_in ($routine) {
    return walk( $routine, { memory => 1 },
        \&_step, sub ( $one, $other ) { return { %{$one}, %{$other} } } );
}

1;
