package Gen::IR::Routine;

# One routine, in two worlds that cannot mix.
#
# Public registers hold the arguments, and pointers and counts computed from them. Only they form
# addresses and decide branches (see Gen::IR::Flow), and nothing is ever loaded into them.
#
# Values hold everything else and count as secret. They live inside a block, a straight run of
# instructions (see Gen::IR::Block), or pass between blocks in variables. So no branch and no
# address can depend on a secret.
#
# A target is a subclass. Gen::Target lists what it supplies.

use v5.26;
use warnings;
use experimental qw(signatures);

use parent qw(Gen::IR::Block Gen::IR::Flow Gen::IR::Pointers);

use Carp       qw(confess);
use List::Util qw(first max);
use POSIX      qw(ceil);

use Gen::IR::Bound    qw(require_at_most);
use Gen::IR::Check    qw(check_carries check_memory_order not_only_added_to);
use Gen::IR::Schedule qw(scheduled merged);

my %CONTROLS = map { $_ => 1 } qw(set add sub multiply and down min);

# `vector` is the target's name for the kind of vector that the routine uses, or 'none'.
sub new ( $class, $file, $name, $arguments, $vector ) {
    my $self = bless {
        file          => $file,
        name          => $name,
        arguments     => $arguments,
        vector        => $vector,
        body          => [],
        variables     => [],
        used          => {},
        secret        => {},
        controlled_at => -1,
        slots         => { gpr => 0, vec => 0, scratch => 0 },
    }, $class;
    my @names = map { /(\w+)$/ } @{$arguments};
    confess "$name has more than six arguments" if @names > 6;
    $self->receive(@names);
    return $self;
}

sub emit ( $self, @lines ) {
    push @{ $self->{body} }, @lines;
    return;
}

# ---- Public registers ----

sub _available ( $self, $class ) {
    my %taken = map { $_ => 1 } values %{ $self->{public} };
    return grep { !$taken{$_} } $self->registers($class);
}

sub _unclaimed ( $self, $class ) {
    my %claimed = map { $_->{register} => 1 } @{ $self->{variables} };
    return ( first { !$claimed{$_} } $self->_available($class) )
        // confess "$self->{name} has run out of $class registers";
}

sub claim_public ( $self, $name ) {
    my $register = $self->{public}{$name} = $self->_unclaimed('gpr');
    $self->{used}{$register} = 1;
    return;
}

# Each is a number, the name of a public register, or an address made of those.
sub require_public ( $self, @operands ) {
    for my $name ( map { ref eq 'Gen::IR::Address' ? $_->registers : $_ } @operands ) {
        confess 'a secret cannot steer a branch or an address' if ref $name;
        confess "$name is not a public register" if $name !~ /^-?\d+$/ && !$self->{public}{$name};
    }
    return;
}

# Changes a public register: control('add', 'data', 64). Only 'set' takes an address.
sub control ( $self, $operation, $target, $source ) {
    confess 'public registers change only between blocks' if $self->{instructions};
    confess "there is no operation $operation"            if !$CONTROLS{$operation};
    $self->require_public( $target, $source );
    $self->emit( $self->control_text( $operation, $target, $source ) );
    $self->{controlled_at} = @{ $self->{body} };
    return;
}

# A new public register, set to a number, another public register or an address.
sub counter ( $self, $name, $start ) {
    $self->claim_public($name);
    $self->control( 'set', $name, $start );
    return $name;
}

# Memory for vectors at the bottom of the routine's frame, which wipes it. Returns its address.
sub scratch ( $self, $layout ) {
    $self->{public}{scratch} = $self->stack_pointer;
    $self->{slots}{scratch}  = ceil( $layout->size / $self->vector_size );
    return $self->declare( 'scratch', $layout );
}

# Gives public registers that are no longer needed to the values.
sub release ( $self, @names ) {
    delete @{ $self->{public} }{@names};
    return;
}

# A public register as a value, which is at most `max` for a reason that nothing here checks.
sub bounded_public ( $self, $name, $max, $reason ) {
    $self->assume($reason);
    return { %{ $self->public_value($name) }, max => $max };
}

# Ends the routine, which returns this public register.
sub result ( $self, $name ) {
    $self->require_public($name);
    $self->send_back($name);
    return $self->{returns} = 1;
}

sub return_type ($self) {
    return $self->{returns} ? 'size_t' : 'void';
}

# ---- Blocks and variables ----

# Keeps a value in a register after its block, with a bound that may be raised to `max`.
sub variable ( $self, $value, $max = $value->{max} ) {
    my $variable = { class => $value->{class}, register => $self->_unclaimed( $value->{class} ) };
    push @{ $self->{variables} }, $variable;
    $self->assign( $variable, $value, $max );
    return $variable;
}

sub assign ( $self, $variable, $value, $max = $value->{max} ) {
    require_at_most( "a variable of $self->{name}", $value->{max}, $max );
    @{$variable}{qw(value max)} = ( $value, $max );
    return;
}

sub current ( $self, $variable ) {
    return $variable->{value};
}

# The variable's last value. Its register is free again.
sub take ( $self, $variable ) {
    $self->{variables} = [ grep { $_ != $variable } @{ $self->{variables} } ];
    return $variable->{value};
}

sub _in_registers ( $self, $class ) {
    return {
        map  { $_->{register} => $_->{value} }
        grep { $_->{class} eq $class } @{ $self->{variables} }
    };
}

sub _allocate ( $self, $instructions, $entry, $exit ) {
    my $allocator =
        $self->allocator->new( $self, map { $_ => [ $self->_available($_) ] } qw(gpr vec) );
    my $lines = $allocator->run( $instructions, $entry, $exit );
    $self->{used}{$_}  = $self->{secret}{$_} = 1 for $allocator->used_registers;
    $self->{slots}{$_} = max( $self->{slots}{$_}, $allocator->slot_count($_) ) for qw(gpr vec);
    return $lines;
}

# A block that gives the variables what `change` makes of their values.
sub update ( $self, $about, $variables, $change ) {
    return $self->block(
        $about,
        sub {
            my @values = $change->( map { $self->current($_) } @{$variables} );
            $self->assign( $variables->[$_], $values[$_] ) for keys @{$variables};
        }
    );
}

# Emits the instructions that `body` asks for, in its order, under a comment `about` them.
#   interleave: the scalar and the vector instructions are independent. Mix them evenly.
#   window: with interleave, or with no scalar code, let vector instructions move this far.
sub block ( $self, $about, $body, %options ) {
    confess 'blocks do not nest' if $self->{instructions};
    $_->{value} = { class => $_->{class}, max => $_->{max} } for @{ $self->{variables} };
    my %entry        = map { $_          => $self->_in_registers($_) } qw(gpr vec);
    my %started      = map { $_->{value} => $_ } @{ $self->{variables} };
    my $instructions = do {
        local $self->{instructions} = [];
        $body->();
        $self->{instructions};
    };
    check_carries( $instructions, $options{window} && !$options{interleave} );
    $_->{used_at} = @{ $self->{body} }
        for not_only_added_to( $instructions, \%started, @{ $self->{variables} } );
    my %exit = map { $_ => $self->_in_registers($_) } qw(gpr vec);

    my @streams;
    for my $classes ( $options{interleave} ? ( ['vec'], ['gpr'] ) : [qw(vec gpr)] ) {
        my %wanted = map  { $_ => 1 } @{$classes};
        my @stream = grep { $wanted{ $_->{class} } } @{$instructions};
        @stream = scheduled( \@stream, $options{window}, $self->pipes )
            if $options{window} && $wanted{vec};
        push @streams,
            $self->_allocate(
            \@stream,
            { map { %{$_} } @entry{ @{$classes} } },
            { map { %{$_} } @exit{ @{$classes} } }
            );
    }

    my @lines = merged(@streams);
    check_memory_order( $instructions, @lines );
    return $self->emit( "/* $about */", $self->block_text( map { $_->{text} } @lines ) );
}

1;
