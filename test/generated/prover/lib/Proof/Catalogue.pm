package Proof::Catalogue;

# The generated routines of a build, and their proofs.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter qw(import);

use Polymac::Test qw(build_dir read_file temp_file tool_output);
use Proof::Arm64;
use Proof::C;
use Proof::Prover qw(apart);
use Proof::Spec::Aes;
use Proof::Spec::Chacha20;
use Proof::Spec::Clhash;
use Proof::Spec::Clhash128;
use Proof::Spec::Gcm;
use Proof::Spec::Polyval;
use Proof::Spec::Prime;
use Proof::Spec::Vmac;
use Proof::X86;

our @EXPORT_OK = qw(generated routines proofs objection);

# The text of each generated file that matches.
sub generated ($pattern) {
    return map { read_file($_) } glob '"' . build_dir() . "/kernels/gen/$pattern\"";
}

# All routines by name: the assembly from the library's archive, and the C from its text.
sub routines () {
    my $archive  = build_dir() . '/kernels/libpolymac_core.a';
    my @members  = split /\n/, tool_output( qw(ar t), $archive );
    my %routines = map { %{ Proof::C->routines($_) } } generated('prime*.c');
    for my $target (qw(Proof::X86 Proof::Arm64)) {
        my $ending  = $target->ending;
        my @objects = map { temp_file( tool_output( qw(ar p), $archive, $_ ) ) }
            grep { /_$ending\.S\.o$/ } @members;
        %routines = ( %routines, map { %{ $target->routines($_) } } @objects );
    }
    return \%routines;
}

# A rule is [pattern, function, case...]. If the pattern is a routine's name after `pm_`, the function
# proves it. It gets the routine, what the pattern captures, and each case in turn if there are any.
sub _by_rule ( $name, $pattern, $prove, @cases ) {
    $name =~ /^pm_$pattern\z/ or return;
    my @parts = @{^CAPTURE};
    my $run   = sub ($routine) {
        $prove->( $routine, @parts, @{$_} ) for @cases ? map { [$_] } @cases : [];
    };
    return { names => [$name], run => $run };
}

# Each is {names, run}. `changes` falsify the specifications of the prime fields.
sub proofs ( $routines, %changes ) {
    my @proofs =
        map { Proof::Spec::Prime::proofs( $_, $routines, %changes ) } generated('prime*.c');
    for my $rule (
        Proof::Spec::Gcm::rules( join( q{}, generated('binary_*.h') ), $routines ),
        map { "Proof::Spec::$_"->can('rules')->() } qw(Aes Chacha20 Clhash Clhash128 Polyval Vmac)
        )
    {
        push @proofs, map { _by_rule( $_, @{$rule} ) } sort keys %{$routines};
    }
    return @proofs;
}

# Why a proof fails, or the empty string.
sub objection ( $proof, $routines ) {
    return apart( sub { $proof->{run}->( @{$routines}{ @{ $proof->{names} } } ) } );
}

1;
