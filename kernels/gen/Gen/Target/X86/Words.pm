package Gen::Target::X86::Words;

# The operations of Gen::IR::Words, with mulx.

use v5.26;
use warnings;
use experimental qw(signatures);

use parent qw(Gen::IR::Words);

use Gen::IR::Bound qw(ones power_of_two);

my %MNEMONICS = (
    down          => 'shrq',
    down_by       => 'shrxq',
    up            => 'shlq',
    down_pair     => 'shrdq',
    or            => 'orq',
    multiply      => 'imulq',
    reverse_bytes => 'bswapq'
);

# An immediate if it fits the signed 32 bits of one, else a constant in memory.
sub _literal ( $self, $number ) {
    return "$number"                            if $number <= ones(31);
    return ( $number - power_of_two(64) )->bstr if $number > ones(64) - power_of_two(31);
    return $self->{r}->word_constant($number);
}

# lea leaves the flags alone, and does not reach memory.
sub _times ( $self, $x, $factor ) {
    my ( $r, $scale ) = ( $self->{r}, $factor - 1 );
    return $r->compute( 'imulq', $x, $r->word_constant($factor) ) if "$factor" !~ /^[2359]$/;
    return $r->instruction(
        name   => 'leaq',
        in     => [ $x, $x ],
        out    => [ $r->value('gpr') ],
        format => sub ( $result, $base, $index ) { "leaq ($base,$index,$scale), $result" },
    );
}

sub operation ( $self, $name, $x, @others ) {
    my $r = $self->{r};
    return $self->_times( $x, @others ) if $name eq 'times';
    return $r->compute( 'andq', $x, $self->_literal(@others) ) if $name eq 'and';
    return $r->compute( 'btrq', $x, 63 )                       if $name eq 'detach_top_bit';
    return $r->compute( $MNEMONICS{$name}, $x, @others );
}

sub sum ( $self, $x, $y, $takes_carry, $ ) {
    my $addend = !$y ? 0 : $y->{number} && $y->{number} <= ones(31) ? "$y->{number}" : $y;
    return $self->{r}->compute( $takes_carry ? 'adcq' : 'addq', $x, $addend );
}

sub wide_product ( $self, $x, $y ) {
    my @out = map { $self->{r}->value('gpr') } 1 .. 2;
    $self->{r}->instruction( name => 'mulxq', in => [ $x, $y ], out => \@out, folds => 0 );
    return reverse @out;
}

sub load_half ( $self, $address ) {
    return $self->{r}->load( 'gpr', $address, bytes => 4, loader => 'movl', width => 32 );
}

1;
