package Gen::IR::Flow;

# Conditions and loops, as methods of Gen::IR::Routine.
#
# A condition is [public register, relation, number or public register]. The relations are
#   == != < <= > >=    unsigned
#   any none           of the mask's bits are set
#   gives lacks        subtracts, wrapping round, and says whether there was enough or not
# Nothing else can decide a branch. Where paths meet, a variable has the larger of their bounds.

use v5.26;
use warnings;
use experimental qw(signatures);

use Carp qw(confess);

use Gen::IR::Bound qw(larger require_at_most require_bits);

my %OPPOSITE = qw(== != < >= > <= any none gives lacks);
%OPPOSITE = ( %OPPOSITE, reverse %OPPOSITE );

sub _opposite ($condition) {
    my ( $x, $relation, $y ) = @{$condition};
    return [ $x, $OPPOSITE{$relation} // confess("there is no relation $relation"), $y ];
}

sub _new_label ($self) {
    return { name => ".L$self->{name}_" . ++$self->{labels}, arrivals => [] };
}

sub _state ($self) {
    my @variables = @{ $self->{variables} };
    return {
        variables => \@variables,
        public    => { %{ $self->{public} } },
        line      => scalar @{ $self->{body} },
        map { $_ => $_->{max} } @variables
    };
}

# A register that is public after a label must be so on every path there, or it may hold a secret.
sub _require_public ( $needed, $arriving ) {
    for my $public ( sort keys %{$needed} ) {
        confess "$public is not public on every path"
            if ( $arriving->{$public} // q{} ) ne $needed->{$public};
    }
    return;
}

# An alignment goes before all the labels of its place, so that no jump lands in the padding.
sub _place ( $self, $label, $is_aligned = 0 ) {
    my @arrivals = @{ $label->{arrivals} };
    delete $self->{open}{$label};
    _require_public( $self->{public}, $_->{public} ) for @arrivals;
    if ( delete $self->{unreachable} ) {
        my $first = shift @arrivals // confess "$self->{name} has code that nothing reaches";
        $self->{variables} = $first->{variables};
        $_->{max}          = $first->{$_} for @{ $self->{variables} };
    }
    for my $arriving (@arrivals) {
        for my $variable ( @{ $self->{variables} } ) {
            confess 'a variable is not set on every path' if !exists $arriving->{$variable};
            $variable->{max} = larger( $variable->{max}, $arriving->{$variable} );
        }
    }
    my $at = @{ $self->{body} };
    $at-- while $at && $self->{body}[ $at - 1 ] =~ /:$/;
    splice @{ $self->{body} }, $at, 0, $self->loop_alignment if $is_aligned;
    $self->emit("$label->{name}:");
    $label->{state} = $self->_state;
    return $label;
}

sub _branch ( $self, $label, $condition ) {
    confess 'a block cannot branch'                if $self->{instructions};
    $self->require_public( @{$condition}[ 0, 2 ] ) if $condition;
    $self->emit( $self->branch_text( $label->{name}, @{ $condition // [] } ) );
    $self->{unreachable} = !$condition;
    return;
}

sub _forward ( $self, $label, $condition = undef ) {
    $self->_branch( $label, $condition );
    $self->{open}{$label} = $label;
    push @{ $label->{arrivals} }, $self->_state;
    return;
}

# The first trip stands for all only if nothing else in the loop sees the growing variable.
sub _require_steady_growth ( $self, $variable, $since ) {
    confess "possible overflow: a counted loop of $self->{name} does more than add to a variable"
        if ( $variable->{used_at} // -1 ) >= $since;
    confess "possible overflow: a counted loop of $self->{name} has a second exit"
        if grep { $_->{line} > $since } map { @{ $_->{arrivals} } } values %{ $self->{open} };
    return;
}

sub _back ( $self, $label, $condition, $trips = undef ) {
    $self->_branch( $label, $condition );
    my ( $before, $now ) = ( $label->{state}, $self->_state );
    _require_public( $before->{public}, $self->{public} );
    for my $variable ( @{ $before->{variables} } ) {
        confess 'a variable is not set on every path' if !exists $now->{$variable};
        my ( $start, $what ) = ( $before->{$variable}, "a variable of $self->{name}" );
        if ($trips) {
            my $growth = larger( $variable->{max}, $start ) - $start;
            $self->_require_steady_growth( $variable, $before->{line} ) if $growth > 0;
            $variable->{max} = require_bits( $what, $start + $growth * $trips, 64 );
        }
        else {
            require_at_most( $what, $variable->{max}, $start );
        }
    }
    return;
}

# `conditions` is one condition, or a list of them that must all hold.
sub only_if ( $self, $conditions, $then, $else = undef ) {
    my ( $skip, $end ) = map { $self->_new_label } 1, 2;
    $self->_forward( $skip, _opposite($_) ) for ref $conditions->[0] ? @{$conditions} : $conditions;
    $then->();
    $self->_forward($end) if $else;
    $self->_place($skip);
    return if !$else;
    $else->();
    $self->_place($end);
    return;
}

# The body gets a function that leaves it: always, or on a condition.
sub section ( $self, $body ) {
    my $end = $self->_new_label;
    $body->( sub ( $condition = undef ) { $self->_forward( $end, $condition ) } );
    $self->_place($end);
    return;
}

# Runs the body once, and again while the condition holds. With none, a section must be left.
# A trip may not raise a variable's bound, unless it only adds to it and `trips` is given.
#   trips: the most times that the body runs, `because` of a reason that nothing here checks.
#   outer: the loop is not worth aligning.
#   lead_in: [condition, code] to run before each trip; before the first, only on the condition.
sub repeat_while ( $self, $condition, $body, %options ) {
    my ( $is_led_in, $lead_in ) = @{ $options{lead_in} // [] };
    my $middle = $self->_new_label;
    $self->_forward( $middle, _opposite($is_led_in) ) if $lead_in;
    my $top = $self->_place( $self->_new_label, !$options{outer} );
    if ($lead_in) {
        $lead_in->();
        $self->_place($middle);
    }
    $self->assume( $options{because} ) if $options{trips};
    $body->();
    return $self->_back( $top, $condition, $options{trips} );
}

# Runs the body `count` times, at least once, and advances pointers by the given bytes each time.
sub repeat ( $self, $count, $advance, $body, %options ) {
    my $trip = sub {
        $body->();
        $self->control( 'add', $_,     $advance->{$_} ) for sort keys %{$advance};
        $self->control( 'sub', $count, 1 );
    };
    return $self->repeat_while( [ $count, '!=', 0 ], $trip, %options );
}

# Takes `bytes` from a public register and runs the body, as often as it has them. The register
# ends `bytes` short of what is left.
sub count_down ( $self, $name, $bytes, $body ) {
    my $has_more = [ $name, 'gives', $bytes ];
    return $self->only_if( $has_more, sub { $self->repeat_while( $has_more, $body ) } );
}

sub advance ( $self, $bytes ) {
    $self->control( 'add', 'data', $bytes );
    return $self->control( 'sub', 'size', $bytes );
}

# Runs the body on each whole run of `bytes` at `data`. `size` ends as the count of bytes left.
sub for_each_run ( $self, $bytes, $body ) {
    $self->count_down( 'size', $bytes, sub { $body->(); $self->control( 'add', 'data', $bytes ) } );
    return $self->control( 'add', 'size', $bytes );
}

1;
