package Gen::IR::Block;

# The instructions of a block, as methods of Gen::IR::Routine. They are for a target's words, lanes
# and blocks: a loop calls those, and never names an instruction.
#
# A value is { class => 'gpr' or 'vec', max => its bound }, and is assigned once. Results get the
# bound 2^64-1, which says nothing; Gen::IR::Words and Gen::IR::Lanes compute true ones. A value
# with a `home`, which only its target understands, is fetched from there when it is needed.

use v5.26;
use warnings;
use experimental qw(signatures);

use Carp qw(confess);

use Gen::IR::Bound qw(ones);

sub value ( $self, $class, %fields ) {
    return { class => $class, max => ones(64), %fields };
}

# The general form. It takes on its row of the target's opcode table.
#   in, out: values, and in `in` also integers. Memory comes in only as a value from `load`.
#   folds:   the index of an operand that may stay in memory
#   widths:  the target's names for the widths of each result, and then of each operand
#   format:  makes the lines from the texts of those, in place of the target's `instruction_text`
sub instruction ( $self, %instruction ) {
    my ( $name, $in ) = @instruction{qw(name in)};
    confess 'an instruction must be inside a block' if !$self->{instructions};
    my $row = $self->opcode($name)
        // confess "$name is not in the opcode table, so it must not see a secret";
    confess "an operand of $name is text, which no check can see"
        if grep { ref ne 'HASH' && !/^-?\d+$/ } @{$in};
    confess "$name takes $row->{operands} operands" if @{$in} && @{$in} != $row->{operands};
    my ($first) = grep { ref eq 'HASH' } @{ $instruction{out} }, @{$in};
    push @{ $self->{instructions} }, { %{$row}, class => $first->{class}, %instruction };
    return $instruction{out}[0];
}

# result = name(operands). Its last value may stay in memory if the table says so.
sub compute ( $self, $name, @operands ) {
    my @values = grep { ref $operands[$_] eq 'HASH' } 0 .. $#operands;
    return $self->instruction(
        name  => $name,
        in    => \@operands,
        out   => [ $self->value( $operands[0]{class} ) ],
        folds => ( $self->opcode($name) // {} )->{memory} ? $values[-1] : undef
    );
}

sub _size_of ( $self, $class ) {
    return $class eq 'gpr' ? 8 : $self->vector_size;
}

# A value that is read from memory when, and as often as, it is needed.
#   bytes: how many are read, if not a whole register's
#   max:   a bound, if it is to be higher than the layout's
#   stays: it never enters a register, because its instruction reads it
# Other fields are for the target's `fetch_text`.
sub load ( $self, $class, $address, %fields ) {
    $self->require_public($address);
    $fields{bytes} //= $self->_size_of($class);
    return $self->value(
        $class,
        %fields,
        max      => $address->readable( @fields{qw(bytes max)} ),
        home     => $self->address_text($address),
        address  => $address,
        asked_at => scalar @{ $self->{instructions} // [] },
    );
}

# Writes the low bytes of a value. `form` overrides the target's usual instruction.
sub store ( $self, $address, $value, $bytes = $self->_size_of( $value->{class} ), %form ) {
    $self->require_public($address);
    $address->require_writable( $bytes, $value->{max} );
    $self->instruction(
        $self->store_form( $address, $value->{class}, $bytes ),
        %form,
        in     => [$value],
        out    => [],
        stores => { address => $address, bytes => $bytes },
    );
    return;
}

# The last instruction leaves a carry, which one must take before anything changes the flags.
sub keep_carry ($self) {
    $self->{instructions}[-1]{carries} = 1;
    return;
}

1;
