package Gen::Unit::Vmac;

# VMAC's kernels, for tags of one word and of two.

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::Loop::Vmac;

sub generate ($target) {
    my $file     = $target->file;
    my @data     = ( 'pm_wide *sums', 'const uint8_t *data' );
    my %routines = (
        absorb       => [ \&Gen::Loop::Vmac::absorb,       @data, 'size_t count' ],
        absorb_short => [ \&Gen::Loop::Vmac::absorb_short, @data, 'size_t units' ],
        finish       => [
            \&Gen::Loop::Vmac::finish,
            'const pm_wide *sums',
            'uint64_t tail_bits',
            'const uint8_t *pad',
            'uint8_t *tag'
        ],
    );
    for my $lanes ( 1, 2 ) {
        for my $name ( sort keys %routines ) {
            my ( $body, @arguments ) = @{ $routines{$name} };
            $file->routine(
                "pm_vmac_${name}_" . $target->scalar_backend . "_$lanes",
                [ 'const struct pm_vmac_core *core', @arguments ],
                sub ($r) {
                    $r->declare( 'core', Gen::Loop::Vmac::layout() );
                    $r->declare( 'sums', Gen::Loop::Vmac::sums_layout() );
                    $body->( $r, 0 .. $lanes - 1 );
                }
            );
        }
    }
    return $file->files(
        'vmac',
        '#include "hash/vmac.h"',
        Gen::Loop::Vmac::layout()->c_assertions('pm_vmac_core')
    );
}

1;
