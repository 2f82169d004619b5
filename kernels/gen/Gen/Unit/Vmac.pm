package Gen::Unit::Vmac;

# VMAC's kernels, for tags of one word and of two.

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::Loop::Vmac;

sub generate ($target) {
    my $file     = $target->file;
    my $core     = 'struct pm_vmac_core *core';
    my %routines = (
        absorb       => [ \&Gen::Loop::Vmac::absorb, $core, 'const uint8_t *data', 'size_t count' ],
        absorb_short =>
            [ \&Gen::Loop::Vmac::absorb_short, $core, 'const uint8_t *data', 'size_t units' ],
        finish => [
            \&Gen::Loop::Vmac::finish,
            "const $core",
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
                \@arguments,
                sub ($r) {
                    $r->declare( 'core', Gen::Loop::Vmac::layout() );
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
