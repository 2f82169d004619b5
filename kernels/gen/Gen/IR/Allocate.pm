package Gen::IR::Allocate;

# Turns a straight run of instructions on values into lines on registers. A line has its `text`,
# the loaded values that it `reads` from memory, and what it `stores`.
#
# When registers run out, the value whose next use is furthest away leaves. One that came from
# memory is dropped and read again; any other goes to a slot of the frame. The allocator itself
# adds only moves, so a carry flag survives whatever it inserts.

use v5.26;
use warnings;
use experimental qw(signatures);

use Carp       qw(confess);
use List::Util qw(first reduce);

my $NEVER = 1e9;

# A vector in memory is worth a free register if it is needed again within this many instructions.
my $SOON = 24;

# For each class, the registers that may be used, best first.
sub new ( $class, $routine, %registers ) {
    return bless {
        r         => $routine,
        registers => \%registers,
        lines     => [],
        map { $_ => {} } qw(holds in slot slots)
    }, $class;
}

# `entry` and `exit` map registers to the values that they hold before and after.
sub run ( $self, $instructions, $entry, $exit ) {
    $self->_find_uses( $instructions, $exit );
    $self->_assign( $_, $entry->{$_} )
        for grep { $self->_next_use( $entry->{$_} ) < $NEVER }
        sort keys %{$entry};
    for my $at ( 0 .. $#{$instructions} ) {
        $self->{at} = $at;
        $self->_instruction( $instructions->[$at], $instructions );
    }
    $self->_settle($exit);
    return $self->{lines};
}

sub used_registers ($self) {
    return keys %{ $self->{used} };
}

sub slot_count ( $self, $class ) {
    return scalar @{ $self->{slots}{$class} // [] };
}

sub _values (@operands) {
    return grep { ref eq 'HASH' } @operands;
}

sub _find_uses ( $self, $instructions, $exit ) {
    for my $at ( 0 .. $#{$instructions} ) {
        push @{ $self->{uses}{$_} }, $at for _values( @{ $instructions->[$at]{in} } );
    }
    for my $register ( sort keys %{$exit} ) {
        push @{ $self->{uses}{ $exit->{$register} } }, scalar @{$instructions};
        $self->{hint}{ $exit->{$register} } = $register;
    }

    # A value that ends in a given register should be computed there from the start.
    for my $instruction ( reverse @{$instructions} ) {
        my ( $result, $source ) = ( $instruction->{out}[0], $instruction->{in}[0] );
        next if !$result || !$self->{hint}{$result} || !$instruction->{tied};
        $self->{hint}{$source} //= $self->{hint}{$result};
    }
    return;
}

sub _next_use ( $self, $value ) {
    return $self->{uses}{$value}[0] // $NEVER;
}

sub _assign ( $self, $register, $value ) {
    $self->{holds}{$register} = $value;
    $self->{in}{$value}       = $register;
    $self->{used}{$register}  = 1;
    return $register;
}

sub vacate ( $self, $value ) {
    my $register = delete $self->{in}{$value} or return;
    delete $self->{holds}{$register};
    return;
}

sub _release_if_dead ( $self, $value ) {
    return if $self->_next_use($value) < $NEVER;
    $self->vacate($value);
    my $slot = delete $self->{slot}{$value};
    $self->{slots}{ $value->{class} }[$slot] = 0 if defined $slot;
    return;
}

sub _memory ( $self, $value ) {
    return $value->{home}                                    if $value->{home};
    confess 'a value is used outside the block that made it' if !defined $self->{slot}{$value};
    return "<$value->{class}:$self->{slot}{$value}>";
}

sub _can_fold ( $self, $value ) {
    return $self->{r}->can_fold($value);
}

sub _add_lines ( $self, $texts, $reads = [], $stores = undef ) {
    my @loads = grep { $_->{address} } @{$reads};
    push @{ $self->{lines} },
        map { +{ text => $_, reads => \@loads, stores => $stores } } @{$texts};
    return;
}

sub copy_into ( $self, $register, $value ) {
    my $source = $self->{in}{$value};
    $self->{used}{$register} = 1;
    return $self->_add_lines( [ $self->{r}->copy_text( $source, $register ) ] ) if $source;
    return $self->_add_lines(
        [ $self->{r}->fetch_text( $value, $self->_memory($value), $register ) ], [$value] );
}

sub _evict ( $self, $value ) {
    if ( !$value->{home} && !defined $self->{slot}{$value} ) {
        my $slots = $self->{slots}{ $value->{class} } //= [];
        my $slot  = first { !$slots->[$_] } 0 .. @{$slots};
        $slots->[$slot] = 1;
        $self->{slot}{$value} = $slot;
        $self->_add_lines(
            [ $self->{r}->spill_text( $self->{in}{$value}, $self->_memory($value) ) ] );
    }
    return $self->vacate($value);
}

sub _free_register ( $self, $class, @preferred ) {
    return first { defined && !$self->{holds}{$_} } @preferred, @{ $self->{registers}{$class} };
}

# How little it costs to lose a value: one that needs no store counts as further away.
sub _distance ( $self, $value ) {
    my $stored = $value->{home} || defined $self->{slot}{$value};
    return ( $self->_next_use($value) - $self->{at} ) * ( $stored ? 3 : 1 );
}

sub _take_register ( $self, $class, $locked, @preferred ) {
    my $register = $self->_free_register( $class, @preferred );
    return $register if $register;
    my $victim = reduce { $self->_distance($b) > $self->_distance($a) ? $b : $a }
        grep { !$locked->{$_} } map { $self->{holds}{$_} } @{ $self->{registers}{$class} };
    confess "an instruction needs more $class registers than there are" if !$victim;
    $register = $self->{in}{$victim};
    $self->_evict($victim);
    return $register;
}

sub _bring ( $self, $value, $locked ) {
    return $self->{in}{$value} if $self->{in}{$value};
    my $register = $self->_take_register( $value->{class}, $locked, $self->{hint}{$value} );
    $self->copy_into( $register, $value );
    return $self->_assign( $register, $value );
}

sub _operand ( $self, $operand, $may_fold, $locked, $width ) {
    return $operand         if ref $operand ne 'HASH';
    return $operand->{home} if $operand->{stays};
    if ( $may_fold && !$self->{in}{$operand} && $self->_can_fold($operand) ) {
        my $worth_loading =
               $operand->{class} eq 'vec'
            && $self->_next_use($operand) - $self->{at} < $SOON
            && 2 < grep { !$self->{holds}{$_} } @{ $self->{registers}{ $operand->{class} } };
        return $self->_memory($operand) if !$worth_loading;
    }
    return $self->{r}->register_text( $self->_bring( $operand, $locked ), $width );
}

# Whether to swap the first two operands of an instruction that commutes.
sub _better_swapped ( $self, $instruction, $x, $y ) {
    return 0 if !$instruction->{commutes} || ref $y ne 'HASH';
    if ( $instruction->{tied} ) {
        my ( $x_spare, $y_spare ) = map { $self->{in}{$_} && $self->_next_use($_) == $NEVER } $x,
            $y;
        my $wanted = $self->{hint}{ $instruction->{out}[0] } // q{};
        return $y_spare && ( !$x_spare || $self->{in}{$y} eq $wanted );
    }
    return !$self->{in}{$x} && $self->_can_fold($x) && ( $self->{in}{$y} || !$self->_can_fold($y) );
}

# The operands that the instruction names, in order. A target may place some in fixed registers.
sub arrange ( $self, $instruction, $instructions ) {
    my @in = @{ $instruction->{in} };
    @in[ 0, 1 ] = @in[ 1, 0 ] if @in > 1 && $self->_better_swapped( $instruction, @in[ 0, 1 ] );
    return @in;
}

# The register of a result that overwrites its first operand.
sub _overwritable ( $self, $source, $result, $locked ) {
    my $register = $self->{in}{$source};
    if ( $register && $self->_next_use($source) == $NEVER ) {
        $self->vacate($source);
        return $register;
    }
    $register = $self->_take_register( $source->{class}, $locked, $self->{hint}{$result} );
    $self->copy_into( $register, $source );
    return $register;
}

sub _instruction ( $self, $instruction, $instructions ) {
    my @out   = @{ $instruction->{out} };
    my @read  = _values( @{ $instruction->{in} } );
    my $width = $instruction->{widths} // [];
    shift @{ $self->{uses}{$_} } for @read;

    my @in     = $self->arrange( $instruction, $instructions );
    my %locked = map { $_ => 1 } _values(@in), @out;
    my $fold   = $instruction->{folds} // -1;
    my @text   = map { $self->_operand( $in[$_], $_ == $fold, \%locked, $width->[ @out + $_ ] ) }
        ( $instruction->{tied} ? 1 : 0 ) .. $#in;

    my @folded =
        grep { !$self->{in}{$_} } _values( @in[ ( $instruction->{tied} ? 1 : 0 ) .. $#in ] );
    my %vacated;
    push @{ $vacated{ $_->{class} } }, $self->{in}{$_}
        for grep { $self->_next_use($_) == $NEVER } @read;
    $self->_assign( $self->_overwritable( $in[0], $out[0], \%locked ), $out[0] )
        if $instruction->{tied};

    # A result may take a dead operand's register. Its slot must last until it has been read.
    $self->vacate($_) for grep { $self->_next_use($_) == $NEVER } @read;
    for my $result ( grep { !$self->{in}{$_} } @out ) {
        my $register = $self->_take_register(
            $result->{class}, \%locked,
            $self->{hint}{$result},
            @{ $vacated{ $result->{class} } // [] }
        );
        $self->_assign( $register, $result );
    }

    unshift @text,
        map { $self->{r}->register_text( $self->{in}{ $out[$_] }, $width->[$_] ) } 0 .. $#out;
    my @lines =
          $instruction->{format}
        ? $instruction->{format}->(@text)
        : $self->{r}->instruction_text( $instruction, @text );
    $self->_add_lines( \@lines, \@folded, $instruction->{stores} );
    $self->_release_if_dead($_) for @read, @out;
    return;
}

# Breaks a cycle of moves: through a spare register if there is one, else through the frame.
sub _set_aside ( $self, $value, $exit ) {
    my $spare =
        first { !$self->{holds}{$_} && !$exit->{$_} } @{ $self->{registers}{ $value->{class} } };
    return $self->_evict($value) if !$spare;
    $self->copy_into( $spare, $value );
    $self->vacate($value);
    return $self->_assign( $spare, $value );
}

# Moves the values that outlive the block into their registers.
sub _settle ( $self, $exit ) {
    my %pending = map { $_ => $exit->{$_} }
        grep { ( $self->{holds}{$_} // 0 ) != $exit->{$_} } keys %{$exit};
    while (%pending) {
        my %needed = map { $self->{in}{$_} ? ( $self->{in}{$_} => 1 ) : () } values %pending;
        my ($register) = grep { !$needed{$_} } sort keys %pending;
        if ( !$register ) {
            $self->_set_aside( $self->{holds}{ ( sort keys %pending )[0] }, $exit );
            next;
        }
        $self->copy_into( $register, delete $pending{$register} );
    }
    return;
}

1;
