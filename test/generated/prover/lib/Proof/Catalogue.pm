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

# Each is {names, run}. `changes` falsify the specifications of the prime fields.
sub proofs ( $routines, %changes ) {
    my @names = sort keys %{$routines};
    return ( map { Proof::Spec::Prime::proofs( $_, $routines, %changes ) } generated('prime*.c') ),
        Proof::Spec::Polyval::proofs(@names), Proof::Spec::Clhash128::proofs(@names),
        Proof::Spec::Gcm::proofs( join( q{}, generated('binary_*.h') ), @names ),
        Proof::Spec::Clhash::proofs(@names), Proof::Spec::Vmac::proofs(@names),
        Proof::Spec::Aes::proofs(@names),    Proof::Spec::Chacha20::proofs(@names);
}

# Why a proof fails, or the empty string.
sub objection ( $proof, $routines ) {
    return apart( sub { $proof->{run}->( @{$routines}{ @{ $proof->{names} } } ) } );
}

1;
