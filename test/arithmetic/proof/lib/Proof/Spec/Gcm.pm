package Proof::Spec::Gcm;

# The hash in the stitched kernels of cipher/gcm_kernel.h. The cipher's text is left unknown.

use v5.26;
use warnings;
use experimental qw(signatures);

use Proof::Bits          qw(:all);
use Proof::Loop::Fold    qw(prove_fold);
use Proof::Machine       qw(offset_by region);
use Proof::Sizes         qw(in_c fields);
use Proof::Spec::Polyval qw(blocks_in_vector with_table ghash_layout polyval_fold);

my %C = (
    ghash_layout(),
    in_c( ['cipher/gcm_kernel.h'], fields( 'pm_gcm_core', qw(hash.powers hash.halves sum) ) )
);

sub _stitched ( $batch, $routine ) {
    my $size   = [ $batch, 0 ];
    my $hashed = region( 'hashed', $size );
    my $c      = with_table( \%C, writable => [ [ $C{sum}, $C{sum} + 16 ] ] );
    my @text   = ( region( 'out', $size, writable => 1 ), region( 'in', $size ), $size );
    return prove_fold(
        $routine,
        arguments => [ $c->{core}, @text, unknown(64), $hashed ],
        polyval_fold( $c, offset_by( $c->{core}, $C{sum} ), $hashed, 1 )
    );
}

# `header` has the vectors in a batch.
sub proofs ( $header, @names ) {
    my @proofs;
    for my $name (@names) {
        my ($suffix)  = $name   =~ /^pm_gcm_stitched\d+_(\w+)$/ or next;
        my ($vectors) = $header =~ /PM_GCM_BATCH_$suffix (\d+)/;
        my $batch     = 16 * blocks_in_vector($suffix) * $vectors;
        push @proofs, { names => [$name], run => sub ($routine) { _stitched( $batch, $routine ) } };
    }
    return @proofs;
}

1;
