package Gen::X86::Routine;

# One x86-64 routine, in two worlds that cannot mix.
#
# Public registers hold the arguments, and pointers and counts computed from them. Only they form
# addresses and decide branches, and nothing is ever loaded into them.
#
# Values hold everything else and count as secret. They live inside a block, a straight run of
# instructions (see Gen::X86::Block), or pass between blocks in variables. So no branch and no
# address can depend on a secret.

use v5.26;
use warnings;
use experimental qw(signatures);

use parent qw(Gen::X86::Block);

use Carp       qw(confess);
use List::Util qw(first max);

use Gen::Address;
use Gen::Bound qw(larger require_at_most require_bits);
use Gen::X86::Allocate;
use Gen::X86::Check qw(check_carries check_stores not_only_added_to);
use Gen::X86::Frame qw(framed);
use Gen::X86::Registers
    qw(register_name argument_registers scratch_registers saved_registers vector_registers);
use Gen::X86::Schedule qw(scheduled merged with_waypoints);

my %SETS_FLAGS = map { $_ => 1 } qw(add sub cmp test and);

sub new ( $class, $file, $name, $arguments, $vector ) {
    my $self = bless {
        file      => $file,
        name      => $name,
        vector    => $vector,
        body      => [],
        variables => [],
        used      => {},
        secret    => {},
        slots     => { gpr => 0, vec => 0 },
    }, $class;
    my @names = map { /(\w+)$/ } @{$arguments};
    confess "$name has more than six arguments" if @names > 6;
    @{ $self->{public} }{@names} = argument_registers();
    if ( @names > 2 ) {
        $self->_claim_public( $names[2] );
        push @{ $self->{body} }, "movq %rdx, %$self->{public}{$names[2]}";
    }
    return $self;
}

sub render ($self) {
    return framed( %{$self}{qw(name vector slots used secret body)} );
}

# ---- Public registers ----

# rbp is the frame pointer where vectors may be spilled.
sub _available ( $self, $class ) {
    return vector_registers( $self->{vector} ) if $class eq 'vec';
    my %taken = map { $_ => 1 } values %{ $self->{public} };
    $taken{rbp} = 1 if $self->{vector} ne 'none';
    return grep { !$taken{$_} } scratch_registers(), saved_registers();
}

sub _unclaimed ( $self, $class ) {
    my %claimed = map { $_->{register} => 1 } @{ $self->{variables} };
    return ( first { !$claimed{$_} } $self->_available($class) )
        // confess "$self->{name} has run out of $class registers";
}

sub _claim_public ( $self, $name ) {
    my $register = $self->{public}{$name} = $self->_unclaimed('gpr');
    $self->{used}{$register} = 1;
    return;
}

# A new public register, set to a number, another public register or an address.
sub counter ( $self, $name, $start ) {
    $self->_claim_public($name);
    $self->control( ref $start ? 'lea' : 'mov', $name, $start );
    return $name;
}

# Gives public registers that are no longer needed to the values.
sub release ( $self, @names ) {
    delete @{ $self->{public} }{@names};
    return;
}

# Ends the routine, which returns this public register.
sub result ( $self, $name ) {
    push @{ $self->{body} }, 'movq ' . $self->public_text($name) . ', %rax';
    delete $self->{secret}{rax};
    return $self->{returns} = 1;
}

sub return_type ($self) {
    return $self->{returns} ? 'size_t' : 'void';
}

# Lets `at` take a name for a fixed place, which then needs no register.
sub alias ( $self, $name, $address ) {
    $self->{aliases}{$name} = $address;
    return;
}

sub at ( $self, $base, $offset = 0, @index ) {
    my $alias = $self->{aliases}{$base};
    return $alias ? $alias->plus($offset) : Gen::Address->new( $base, $offset, @index );
}

sub public_text ( $self, $name ) {
    confess 'a secret cannot steer a branch or an address' if ref $name;
    return q{%} . ( $self->{public}{$name} // confess "$name is not a public register" );
}

sub address_text ( $self, $address ) {
    my $index = $address->{index};
    return
          ( $address->{offset} || q{} ) . '('
        . $self->public_text( $address->{base} )
        . ( defined $index ? q{,} . $self->public_text($index) . ",$address->{scale}" : q{} ) . ')';
}

# An instruction on public registers, destination first: control('add', 'data', 64).
sub control ( $self, $mnemonic, $target, $source ) {
    confess 'public registers change only between blocks' if $self->{instructions};
    my $text =
          $mnemonic eq 'lea'   ? $self->address_text($source)
        : $source =~ /^-?\d+$/ ? "\$$source"
        :                        $self->public_text($source);
    push @{ $self->{body} }, "${mnemonic}q $text, " . $self->public_text($target);
    confess 'a secret cannot steer a move: the flags come from a block'
        if $mnemonic =~ /^(?:cmov|adc|sbb)/ && !$self->{flags_are_public};
    $self->{flags_are_public} = 1 if $SETS_FLAGS{$mnemonic};
    return;
}

# Mask registers are public too.
sub set_mask ( $self, $mask, $name ) {
    $self->public_text($name);
    push @{ $self->{body} }, 'kmovw ' . register_name( $self->{public}{$name}, 32 ) . ", %$mask";
    return;
}

# ---- Branches ----

sub _bounds ($self) {
    my @variables = @{ $self->{variables} };
    return {
        variables => \@variables,
        public    => { %{ $self->{public} } },
        line      => scalar @{ $self->{body} },
        map { $_ => $_->{max} } @variables
    };
}

# A register that is public after a label must be so on every path there, or it may hold a secret.
sub _require_public ( $name, $needed, $arriving ) {
    for my $public ( sort keys %{$needed} ) {
        confess "$public is not public on every path to $name"
            if ( $arriving->{$public} // q{} ) ne $needed->{$public};
    }
    return;
}

# Where paths meet, a variable has the larger of their bounds.
sub label ( $self, $name, %options ) {
    my @arrivals = @{ delete $self->{forward}{$name} // [] };
    _require_public( $name, $self->{public}, $_->{public} ) for @arrivals;
    if ( delete $self->{unreachable} ) {
        my $first = shift @arrivals // confess "nothing reaches $name";
        $self->{variables} = $first->{variables};
        $_->{max}          = $first->{$_} for @{ $self->{variables} };
    }
    for my $arriving (@arrivals) {
        for my $variable ( @{ $self->{variables} } ) {
            confess "a variable is not set on every path to $name"
                if !exists $arriving->{$variable};
            $variable->{max} = larger( $variable->{max}, $arriving->{$variable} );
        }
    }
    $self->{labels}{$name} = $self->_bounds;
    $self->{flags_are_public} = 0;
    push @{ $self->{body} }, $options{align} ? '.p2align 5' : (), ".L$self->{name}_$name:";
    return;
}

# The first trip stands for all only if nothing else in the loop sees the growing variable.
sub _require_steady_growth ( $self, $variable, $since ) {
    confess "possible overflow: a counted loop of $self->{name} does more than add to a variable"
        if ( $variable->{used_at} // -1 ) >= $since;
    confess "possible overflow: a counted loop of $self->{name} has a second exit"
        if grep { $_->{line} > $since } map { @{$_} } values %{ $self->{forward} };
    return;
}

# jump('nz', LABEL), or 'mp' for always. A jump back must find no variable's bound grown, unless
# `trips` gives the most times that the loop runs. That is for loops that only add to their
# variables, where every trip adds at most what the first one does.
sub jump ( $self, $condition, $name, %options ) {
    confess 'a secret cannot steer a branch: the flags come from a block'
        if $condition ne 'mp' && !$self->{flags_are_public};
    push @{ $self->{body} }, "j$condition .L$self->{name}_$name";
    $self->{unreachable} = $condition eq 'mp';
    my $before = $self->{labels}{$name};
    return push @{ $self->{forward}{$name} }, $self->_bounds if !$before;

    _require_public( $name, $before->{public}, $self->{public} );
    my $now = $self->_bounds;
    for my $variable ( @{ $before->{variables} } ) {
        confess "a variable is not set on every path to $name" if !exists $now->{$variable};
        my ( $start, $what ) = ( $before->{$variable}, "a variable of $self->{name}" );
        if ( $options{trips} ) {
            my $growth = larger( $variable->{max}, $start ) - $start;
            $self->_require_steady_growth( $variable, $before->{line} ) if $growth > 0;
            $variable->{max} = require_bits( $what, $start + $growth * $options{trips}, 64 );
        }
        else {
            require_at_most( $what, $variable->{max}, $start );
        }
    }
    return;
}

# Runs the body `count` times, at least once, and advances pointers by the given bytes each time.
sub repeat ( $self, $count, $advance, $body, %options ) {
    my $label = 'loop' . ++$self->{loops};
    $self->label( $label, align => 1 );
    $body->();
    $self->control( 'add', $_,     $advance->{$_} ) for sort keys %{$advance};
    $self->control( 'sub', $count, 1 );
    return $self->jump( 'nz', $label, %options );
}

sub advance ( $self, $bytes ) {
    $self->control( 'add', 'data', $bytes );
    return $self->control( 'sub', 'size', $bytes );
}

# Runs the body on each whole run of `bytes` at `data`. `size` ends as the count of bytes left.
sub for_each_run ( $self, $bytes, $body ) {
    my $label = 'loop' . ++$self->{loops};
    $self->control( 'sub', 'size', $bytes );
    $self->jump( 'b', "${label}_end" );
    $self->label( $label, align => 1 );
    $body->();
    $self->advance($bytes);
    $self->jump( 'ae', $label );
    $self->label("${label}_end");
    $self->control( 'add', 'size', $bytes );
    return;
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
    return { map { $_->{register} => $_->{value} }
            grep { $_->{class} eq $class } @{ $self->{variables} } };
}

sub _allocate ( $self, $instructions, $entry, $exit ) {
    my $allocator = Gen::X86::Allocate->new(
        vector    => $self->{vector},
        registers => { map { $_ => [ $self->_available($_) ] } qw(gpr vec) },
    );
    my $lines = $allocator->run( $instructions, $entry, $exit );
    $self->{used}{$_}  = $self->{secret}{$_} = 1 for $allocator->used_registers;
    $self->{slots}{$_} = max( $self->{slots}{$_}, $allocator->slot_count($_) ) for qw(gpr vec);
    return $lines;
}

# Emits the instructions that `body` asks for, in its order.
#   interleave: the scalar and the vector instructions are independent. Mix them evenly.
#   window: with interleave, or with no scalar code, let vector instructions move this far.
sub block ( $self, $body, %options ) {
    confess 'blocks do not nest' if $self->{instructions};
    $_->{value} = { class => $_->{class}, max => $_->{max} } for @{ $self->{variables} };
    my %entry        = map { $_ => $self->_in_registers($_) } qw(gpr vec);
    my %started      = map { $_->{value} => $_ } @{ $self->{variables} };
    my $instructions = do {
        local $self->{instructions} = [];
        $body->();
        $self->{instructions};
    };
    check_carries( $instructions, $options{window} && !$options{interleave} );
    check_stores( $instructions, $self->{vector}, map { $_->{value} } @{ $self->{variables} } );
    $_->{used_at} = @{ $self->{body} }
        for not_only_added_to( $instructions, \%started, @{ $self->{variables} } );
    my %exit = map { $_ => $self->_in_registers($_) } qw(gpr vec);

    my @streams;
    for my $classes ( $options{interleave} ? ( ['vec'], ['gpr'] ) : [qw(vec gpr)] ) {
        my %wanted = map  { $_ => 1 } @{$classes};
        my @stream = grep { $wanted{ $_->{class} } } @{$instructions};
        @stream = scheduled( \@stream, $options{window} )
            if $options{window} && $wanted{vec};
        push @streams,
            $self->_allocate(
            \@stream,
            { map { %{$_} } @entry{ @{$classes} } },
            { map { %{$_} } @exit{ @{$classes} } }
            );
    }
    push @{ $self->{body} }, with_waypoints( merged(@streams) );
    $self->{flags_are_public} = 0;
    return;
}

1;
