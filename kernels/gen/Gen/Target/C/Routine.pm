package Gen::Target::C::Routine;

# The body of a generated C function, with the blocks, variables and loop of Gen::IR::Routine.
# Its only branch tests `size`, and its only indices are constants.

use v5.26;
use warnings;
use experimental qw(signatures);

use parent qw(Gen::IR::Pointers);

use Gen::IR::Bound qw(hex_of require_at_most);
use Gen::Target::C::Lanes;

sub new ( $class, $arguments ) {
    return bless { arguments => $arguments, lines => [], indent => q{}, count => 0 }, $class;
}

sub lanes ($self) {
    return Gen::Target::C::Lanes->new($self);
}

sub statement ( $self, $text, $value = undef ) {
    push @{ $self->{lines} }, [ $self->{indent} . $text, $value ];
    return;
}

sub define ( $self, $expression, $max = undef ) {
    my $value = { name => 't' . $self->{count}++, max => $max };
    $self->statement( "const uint64_t $value->{name} = $expression;", $value );
    return $value;
}

sub block ( $self, $about, $body ) {
    $self->statement("/* $about */");
    return $body->();
}

sub variable ( $self, $value, $max ) {
    my $variable = { name => 'v' . $self->{count}++, max => $max };
    $self->statement("uint64_t $variable->{name};");
    $self->assign( $variable, $value, $max );
    return $variable;
}

sub assign ( $self, $variable, $value, $max ) {
    require_at_most( 'a variable', $value->{max}, $variable->{max} );
    return $self->statement("$variable->{name} = $value->{name};");
}

sub current ( $self, $variable ) {
    return $self->define( @{$variable}{qw(name max)} );
}

sub take ( $self, $variable ) {
    return $self->current($variable);
}

sub advance ( $self, $bytes ) {
    $self->statement("data += $bytes;");
    return $self->statement("size -= $bytes;");
}

sub for_each_run ( $self, $bytes, $body ) {
    $self->statement("for (; size >= $bytes; data += $bytes, size -= $bytes) {");
    {
        local $self->{indent} = "$self->{indent}    ";
        $body->();
    }
    return $self->statement('}');
}

sub result ( $self, $name ) {
    $self->{returns} = 1;
    return $self->statement("return $name;");
}

sub return_type ($self) {
    return $self->{returns} ? 'size_t' : 'void';
}

# Without the values that nothing reads, and with each one's bound beside it.
sub lines ($self) {
    my ( %read, @kept );
    for my $line ( reverse @{ $self->{lines} } ) {
        my ( $text, $value ) = @{$line};
        next if $value && !$read{ $value->{name} };
        $read{$_} = 1 for $text =~ /\b(t\d+)\b/g;
        unshift @kept, $value ? "$text /* <= " . hex_of( $value->{max} ) . ' */' : $text;
    }
    return @kept;
}

1;
