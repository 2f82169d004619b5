#!/usr/bin/env perl

# The generator stops at each planted fault, and accepts the nearest thing that is sound.

use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin;
use lib "$FindBin::Bin/../../../kernels/gen";

use Test::More;

use Gen::IR::Bound qw(big ones power_of_two);
use Gen::Target::X86;
use Gen::Unit::Prime;

my $PRIME    = Gen::Prime->named('1305');
my $OVERFLOW = qr/^possible overflow/;

sub x86 ($body) {
    return Gen::Target::X86::File->new->routine( 'f', [qw(h powers data size)], $body,
        vector => 'ymm' );
}

sub in_block ( $body, %options ) {
    return x86(
        sub ($r) {
            $r->block( sub { $body->($r) }, %options );
        }
    );
}

sub in_c ($body) {
    return Gen::Target::C::File->new->routine( 'f', [qw(h powers data size)], $body );
}

# `generate` is called without the fault, and with it.
sub stops ( $name, $error, $generate ) {
    is( eval { $generate->(0);          1 } ? q{}        : $@, q{}, "without $name" );
    return like( eval { $generate->(1); 1 } ? 'accepted' : $@, $error, $name );
}

# The same for a `body` that gets a routine from `within`, and the fault.
sub stops_within ( $within, $name, $error, $body ) {
    return stops $name, $error, sub ($fault) {
        $within->( sub ($r) { $body->( $r, $fault ) } );
    };
}

sub word ( $r, $max = ones(64) ) {
    return $r->load( 'gpr', $r->at('data'), max => $max );
}

sub lane ( $r, $max = ones(64) ) {
    return $r->load( 'vec', $r->at('data'), max => $max );
}

# ---- Limbs ----

my %IN_LANES = (
    'a sum over 64 bits' => sub ( $lanes, $load, $fault ) {
        $lanes->add( $load->( ones(63) + $fault ), $load->( power_of_two(63) ) );
    },
    'a factor over 32 bits' => sub ( $lanes, $load, $fault ) {
        $lanes->multiply( $load->( ones(32) + $fault ), $load->( ones(32) ) );
    },
    'a shift out of the lane' =>
        sub ( $lanes, $load, $fault ) { $lanes->up( $load->( ones(60) ), 4 + $fault ) },
    'a product of an unreduced product' => sub ( $lanes, $load, $fault ) {
        my $f       = Gen::Field::Limbs->new( $lanes, $PRIME );
        my $x       = [ map { $load->($_) } $f->part_bounds ];
        my $product = $f->multiply( $x, $x );
        $f->multiply( $fault ? $product : $f->reduce($product), $x );
    },
);

sub stops_in_lanes ( $name, $kind, $within ) {
    my $body = sub ( $r, $fault ) {
        my $lanes = $r->lanes;
        $IN_LANES{$name}->( $lanes, sub ($max) { $lanes->load_word( $r->at('h'), $max ) }, $fault );
    };
    return stops_within( $within, "$name in $kind", $OVERFLOW, $body );
}

for my $name ( sort keys %IN_LANES ) {
    stops_in_lanes( $name, 'C',    \&in_c );
    stops_in_lanes( $name, 'Avx2', \&in_block );
}

# ---- Faults within a block: [name, error, body] ----

my @IN_BLOCKS = (
    [   'an IFMA factor over 52 bits',
        $OVERFLOW,
        sub ( $r, $w, $fault ) {
            Gen::Target::X86::Avx512->new($r)
                ->add_low_product( undef, ( lane( $r, ones(52) + $fault ) ) x 2 );
        }
    ],
    [   'a lane stored above its bound',
        $OVERFLOW,
        sub ( $r, $w, $fault ) {
            Gen::Target::X86::Avx2->new($r)
                ->store( $r->at('h'), lane( $r, ones(26) + $fault ), ones(26) );
        }
    ],
    [   'a sum of words without its carry',
        $OVERFLOW,
        sub ( $r, $w, $fault ) {
            $w->word_add( word( $r, ones(64) - 1 ), word( $r, big( 1 + $fault ) ) );
        }
    ],
    [   'a product without its high word',
        $OVERFLOW, sub ( $r, $w, $fault ) { $w->word_times( word( $r, ones(64) / 5 + $fault ), 5 ) }
    ],
    [   'a number stored above its bound',
        $OVERFLOW,
        sub ( $r, $w, $fault ) {
            $w->store( $r->at('h'), $w->load( $r->at('data'), ones(128) + $fault ), ones(128) );
        }
    ],
    [   'a tag from 2p',
        $OVERFLOW,
        sub ( $r, $w, $fault ) {
            my $x = $w->load( $r->at('data'), 2 * $PRIME->{p} - 1 + $fault );
            Gen::Field::Words->new( $r, $PRIME )->store_tag( $r->at('h'), $x, $r->at('powers') );
        }
    ],
    [   'a clamp too weak for the short product',
        $OVERFLOW,
        sub ( $r, $w, $fault ) {
            my $prime = $PRIME->clamped;
            $prime->{key_max} |= ones(64) if $fault;
            my $f = Gen::Field::Words->new( $r, $prime );
            $f->times_key( $f->load( $r->at('h'), ones(128) ) );
        }
    ],
    [   'a shift between two links of a chain',
        qr/^lost carry: shlq/,
        sub ( $r, $w, $fault ) {
            my ( $low, $above ) = $w->detach_top_bit( $w->load( $r->at('h'), ones(130) ), 1 );
            my $top = $above->{words}[0];
            $top = $fault ? $w->word_up( $top, 1 ) : $w->word_times( $top, 2 );
            $w->add( $low, $w->number( [$top] ), carry => 1 );
        }
    ],
    [   'a carry that nothing takes',
        qr/^lost carry/,
        sub ( $r, $w, $fault ) {
            my @parts = $w->detach_top_bit( $w->load( $r->at('h'), ones(128) ), 1 );
            $w->add( @parts, carry => 1 - $fault );
        }
    ],
    [   'a carry from nowhere',
        qr/^stray carry/,
        sub ( $r, $w, $fault ) {
            $w->add( ( $w->load( $r->at('h'), ones(128) ) ) x 2, carry => $fault );
        }
    ],
    [   'a load that a wider store overtakes',
        qr/^memory order.*overwritten/,
        sub ( $r, $w, $fault ) {
            my $x = $r->load( 'gpr', $r->at( 'h', 32 - $fault ) );
            $r->store( $r->at('h'),      lane($r) );
            $r->store( $r->at('powers'), $x );
        }
    ],
    [   'a secret base',
        qr/^a secret cannot steer/,
        sub ( $r, $w, $fault ) { $r->load( 'gpr', $r->at( $fault ? word($r) : 'h' ) ) }
    ],
    [   'a secret index',
        qr/^a secret cannot steer/,
        sub ( $r, $w, $fault ) { $r->load( 'gpr', $r->at( 'h', 0, $fault ? word($r) : 'size' ) ) }
    ],
);
for my $name (qw(divq idivq vdivpd vsqrtpd jz loop call vpgatherqq vpscatterqq vpmaskmovq pextq)) {
    push @IN_BLOCKS,
        [
        "$name on a secret",
        qr/must not see a secret/,
        sub ( $r, $w, $fault ) { $r->compute( $fault ? $name : 'orq', word($r), word($r) ) }
        ];
}
for my $case (@IN_BLOCKS) {
    my ( $name, $error, $body ) = @{$case};
    stops $name, $error, sub ($fault) {
        in_block( sub ($r) { $body->( $r, $r->words, $fault ) } );
    };
}

stops 'a chain given to the scheduler', qr/^lost carry/, sub ($fault) {
    my $body = sub ($r) {
        my $w = $r->words;
        $w->add( ( $w->load( $r->at('h'), ones(128) ) ) x 2 );
    };
    in_block( $body, window => 8, interleave => !$fault );
};

# ---- Loops and branches ----

# A loop on one variable, which starts at most 2^60. `step` gets its value and such a term.
sub counted ( $r, $step, $after = undef, %options ) {
    my ( $lanes, $sum ) = Gen::Target::X86::Avx2->new($r);
    my $term = sub { lane( $r, power_of_two(60) ) };
    my $trip = sub { $r->assign( $sum, $step->( $lanes, $r->current($sum), $term->() ) ) };
    $r->block( sub { $sum = $r->variable( $term->() ) } );
    return $r->repeat( 'size', {}, sub { $r->block($trip); $after && $after->() }, %options );
}

sub add_term ( $lanes, $sum, $term ) {
    return $lanes->add( $sum, $term );
}

sub touch ($r) {
    return $r->block( sub { $r->compute( 'addq', word($r), 1 ) } );
}

my @IN_ROUTINES = (
    [   'one trip too many',
        $OVERFLOW, sub ( $r, $fault ) { counted( $r, \&add_term, undef, trips => 14 + $fault ) }
    ],
    [   'growth in a loop without a count',
        $OVERFLOW, sub ( $r, $fault ) { counted( $r, \&add_term, undef, trips => 1 - $fault ) }
    ],
    [   'doubling in a counted loop',
        qr/does more than add/,
        sub ( $r, $fault ) {
            my $step = sub ( $lanes, $sum, $term ) { $lanes->add( $sum, $fault ? $sum : $term ) };
            counted( $r, $step, undef, trips => 5 );
        }
    ],
    [   'an early exit from a counted loop',
        qr/second exit/,
        sub ( $r, $fault ) {
            $r->section(
                sub ($leave) {
                    counted( $r, \&add_term, sub { $leave->( [qw(h == data)] ) if $fault },
                        trips => 5 );
                }
            );
        }
    ],
    [   'a branch on a secret',
        qr/^a secret cannot steer/,
        sub ( $r, $fault ) {
            $r->only_if( [ 'size', '<', $fault ? word($r) : 'h' ], sub { touch($r) } );
        }
    ],
    [   'a secret put into a public register',
        qr/^a secret cannot steer/,
        sub ( $r, $fault ) { $r->control( 'set', 'size', $fault ? word($r) : 'h' ) }
    ],
    [   'a pointer given to the secrets within its loop',
        qr/^h is not public on every path/,
        sub ( $r, $fault ) {
            $r->for_each_run( 16, sub { $r->release('h') if $fault; touch($r) } );
        }
    ],
    [   'a pointer that one path does not set',
        qr/^next is not public on every path/,
        sub ( $r, $fault ) {
            $r->counter( 'next', 'data' ) if !$fault;
            $r->for_each_run( 16, sub { $r->counter( 'next', 'data' ) if $fault } );
        }
    ],
);
stops_within( \&x86, @{$_} ) for @IN_ROUTINES;

stops 'growth in a loop in C', $OVERFLOW, sub ($fault) {
    in_c(
        sub ($r) {
            my $x = $r->variable( $r->define( '0', big(0) ), ones(26) );
            $r->for_each_run( 16,
                sub { $r->assign( $x, $r->define( '1', ones(26) + $fault ), 0 ) } );
        }
    );
};

stops 'a digest as long as p', qr/fewer bits than p/, sub ($fault) {
    Gen::Prime->new( %{$PRIME}, digest_bits => 129 + $fault );
};

done_testing;
