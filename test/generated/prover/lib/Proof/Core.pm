package Proof::Core;

# Loads the prover's arithmetic, which is in C for speed. The headers in core/ explain it, and
# Proof::Bits, Proof::Ring and Proof::Claim are its faces.

use v5.26;
use warnings;

use DynaLoader;
use Exporter qw(import);

use Polymac::Test qw(build_dir);

our @EXPORT_OK =
    qw(slice sum product xor_of clmul and_of or_of add_words node_count element value inverse
    redraw);

my $path = ( $ENV{POLYMAC_PROVER} // build_dir() ) . '/test/generated/prover/core/proof_core.so';
my $file = DynaLoader::dl_load_file( $path, 0 ) or die DynaLoader::dl_error(), "\n";
DynaLoader::dl_install_xsub( 'Proof::Core::boot',
    DynaLoader::dl_find_symbol( $file, 'boot_Proof__Core' ) )->();

1;
