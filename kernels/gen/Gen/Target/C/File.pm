package Gen::Target::C::File;

# Generated C. Its routines are described as those of Gen::IR::File are.

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::Target::C::Routine;

sub new ($class) {
    return bless { routines => [] }, $class;
}

# The compiler spills what it likes, so each routine is called through one that wipes the stack.
sub routine ( $self, $name, $arguments, $body ) {
    my $routine = Gen::Target::C::Routine->new($arguments);
    $body->($routine);
    my $type       = $routine->return_type;
    my $parameters = join ', ', @{$arguments};
    my $call       = "${name}_body(" . join( ', ', map { /(\w+)$/ } @{$arguments} ) . ');';
    my @wrapper =
        $type eq 'void'
        ? ( $call, 'pm_wipe_stack();' )
        : ( "$type left = $call", 'pm_wipe_stack();', 'return left;' );
    push @{ $self->{routines} }, $routine->heading($name),
        _function( "PM_NOINLINE $type ${name}_body($parameters)", $routine->lines ),
        _function( "$type $name($parameters)",                    @wrapper );
    return $name;
}

sub _function ( $head, @lines ) {
    return join "\n", "static $head", '{', ( map { "    $_" } @lines ), '}', q{};
}

sub render ($self) {
    return join "\n", @{ $self->{routines} };
}

1;
