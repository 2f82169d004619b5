package Proof::Prover;

# Runs a routine on all its paths. It knows no instruction, and Proof::Loop adds induction.
#
# A routine is {name, code, heads, target}. `heads` has the places that a jump goes back to. The
# target has `enter(machine)`, `pass(machine, arguments)`, `step(machine, instruction)` and
# `result(machine)`. A step sets the machine's `next` to jump, and `done` to return. Whatever cannot
# be proved dies.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter qw(import);
use POSIX    ();

use Polymac::Test qw(read_file temp_file write_file);
use Proof::Bits   qw(constant);
use Proof::Machine;

our @EXPORT_OK = qw(apart as_arguments start run finish call prove_paths);

# Why a part of a proof fails, or the empty string. It has a process of its own, so that its nodes
# are freed.
sub apart ($part) {
    my $report = temp_file("the prover stopped\n");
    my $child  = fork // die "cannot fork: $!\n";
    if ( !$child ) {
        local $SIG{__WARN__} = sub ($warning) { die $warning };
        write_file( $report, eval { $part->(); 1 } ? q{} : $@ || "it failed\n" );
        POSIX::_exit(0);
    }
    waitpid $child, 0;
    return read_file($report);
}

sub as_arguments (@arguments) {
    return map { ref || /[^-\d]/ ? $_ : constant( $_, 64 ) } @arguments;
}

sub start ( $routine, $arguments, $least, $most ) {
    my $machine = Proof::Machine->new( $least, $most );
    $machine->{regions} = {};
    $machine->{routine} = $routine;
    $routine->{target}->enter($machine);
    $routine->{target}->pass( $machine, as_arguments( @{$arguments} ) );
    return $machine;
}

# Runs to the end, or with `to_head` to the next head of a loop, where the flags are forgotten. A
# region's guard can end a path early, by setting `is_paused`.
sub run ( $routine, $machine, $to_head = 0 ) {
    my ( $code, $target ) = @{$routine}{qw(code target)};
    my $ok = eval {
        until ( $machine->{done} ) {
            die "it does not end\n" if ++$machine->{steps} > 200_000;
            $target->step( $machine, $code->[ $machine->{pc} ] // die "it runs past its end\n" );
            $machine->{pc} = delete $machine->{next} // $machine->{pc} + 1;
            $machine->{done} ||= $machine->{is_paused};
            next if !$to_head || !$routine->{heads}{ $machine->{pc} };
            delete $machine->{flags};
            last;
        }
        1;
    };
    return $machine if $ok;
    die 'at `', ( $code->[ $machine->{pc} ] // {} )->{text} // 'the end', "`: $@";
}

# Ends each path of a list, and those that they split into.
sub finish ( $routine, $paths, $check ) {
    while ( my $machine = pop @{$paths} ) {
        $machine->{forks} = $paths;
        $check->( run( $routine, $machine ) );
    }
    return;
}

# A call with one path. Its writes last, and the machine that it returns can read them.
sub call ( $routine, @arguments ) {
    my $machine = run( $routine, start( $routine, \@arguments, 0, 0 ) );
    for my $id ( keys %{ $machine->{written} } ) {
        my $written = $machine->{written}{$id};
        @{ $machine->{regions}{$id}{words} }{ keys %{$written} } = values %{$written};
    }
    return $machine;
}

# A call with no loop over n, which is at most `most`, and which the routine may compute with.
sub prove_paths ( $routine, $arguments, $most, $check ) {
    my $machine = start( $routine, $arguments, 0, $most );
    $machine->{computes_with_n} = 1;
    return finish( $routine, [$machine], $check );
}

1;
