#!/usr/bin/env perl

# The generator stops at each fault in a bound, a carry or a loop, and accepts the nearest thing that
# is sound.

use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin;
use lib $FindBin::Bin, "$FindBin::Bin/../../../kernels/gen";

use Test::More;

use Gen::Field::Choose;
use Gen::IR::Bound  qw(big ones power_of_two);
use Gen::IR::Layout qw(rows);
use Planted qw(x86 in_block in_c stops stops_within stops_in_block words_at number_at word lane);

my $PRIME    = Gen::Prime->named('1305');
my $OVERFLOW = qr/^possible overflow/;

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
        $IN_LANES{$name}
            ->( $lanes, sub ($max) { $lanes->load_word( words_at( $r, $max ), $max ) }, $fault );
    };
    return stops_within( $within, "$name in $kind", $OVERFLOW, $body );
}

for my $name ( sort keys %IN_LANES ) {
    stops_in_lanes( $name, 'C',    \&in_c );
    stops_in_lanes( $name, 'Avx2', \&in_block );
}

# ---- Within a block ----

stops_in_block 'an IFMA factor over 52 bits', $OVERFLOW, sub ( $r, $w, $fault ) {
    Gen::Target::X86::Avx512->new($r)
        ->add_low_product( undef, ( lane( $r, ones(52) + $fault ) ) x 2 );
};

stops_in_block 'a lane stored above its bound', $OVERFLOW, sub ( $r, $w, $fault ) {
    Gen::Target::X86::Avx2->new($r)
        ->store( $r->declare( 'h', rows( 1, 32, ones(26) ) ), lane( $r, ones(26) + $fault ) );
};

stops_in_block 'a sum of words without its carry', $OVERFLOW, sub ( $r, $w, $fault ) {
    $w->word_add( word( $r, ones(64) - 1 ), word( $r, big( 1 + $fault ) ) );
};

stops_in_block 'a product without its high word',
    $OVERFLOW, sub ( $r, $w, $fault ) { $w->word_times( word( $r, ones(64) / 5 + $fault ), 5 ) };

stops_in_block 'a number stored above its bound', $OVERFLOW, sub ( $r, $w, $fault ) {
    $w->store( number_at( $r, ones(128), 'h' ), $w->load( number_at( $r, ones(128) + $fault ) ) );
};

stops_in_block 'a tag from 2p', $OVERFLOW, sub ( $r, $w, $fault ) {
    my $x = $w->load( number_at( $r, 2 * $PRIME->{p} - 1 + $fault ) );
    Gen::Field::Words->new( $r, $PRIME )->store_tag( $r->at('h'), $x, $r->at('powers') );
};

stops_in_block 'a clamp too weak for the short product', $OVERFLOW, sub ( $r, $w, $fault ) {
    my $prime = $PRIME->clamped;
    $prime->{key_max} |= ones(64) if $fault;
    my $f = Gen::Field::Words->new( $r, $prime );
    $r->declare( 'powers', $prime->powers_layout );
    $f->times_key( $f->load( number_at( $r, ones(128) ) ) );
};

stops_in_block 'a shift between two links of a chain',
    qr/^lost carry: shlq/, sub ( $r, $w, $fault ) {
    my ( $low, $above ) = $w->detach_top_bit( $w->load( number_at( $r, ones(130) ) ), 1 );
    my $top = $above->{words}[0];
    $top = $fault ? $w->word_up( $top, 1 ) : $w->word_times( $top, 2 );
    $w->add( $low, $w->number( [$top] ), carry => 1 );
    };

stops_in_block 'a carry that nothing takes', qr/^lost carry/, sub ( $r, $w, $fault ) {
    my @parts = $w->detach_top_bit( $w->load( number_at( $r, ones(128) ) ), 1 );
    $w->add( @parts, carry => 1 - $fault );
};

stops_in_block 'a carry from nowhere', qr/^stray carry/, sub ( $r, $w, $fault ) {
    $w->add( ( $w->load( number_at( $r, ones(128) ) ) ) x 2, carry => $fault );
};

stops_in_block 'a false cap', qr/^false bound/, sub ( $r, $w, $fault ) {
    $w->add( ( $w->load( number_at( $r, ones(128) ) ) ) x 2, $fault ? ( cap => ones(128) ) : () );
};

stops_in_block 'a false bound on a number',
    qr/^Too many arguments/,
    sub ( $r, $w, $fault ) { $w->number( [ word($r) ], $fault ? ones(8) : () ) };

stops 'a chain given to the scheduler', qr/^lost carry/, sub ($fault) {
    my $body = sub ($r) {
        my $w = $r->words;
        $w->add( ( $w->load( number_at( $r, ones(128) ) ) ) x 2 );
    };
    in_block( $body, window => 8, interleave => !$fault );
};

# ---- Loops and branches ----

# A loop on one variable, which starts at most 2^60. `step` gets its value and such a term.
sub counted ( $r, $step, $after = undef, %options ) {
    my ( $lanes, $sum ) = Gen::Target::X86::Avx2->new($r);
    my $term = sub { lane( $r, power_of_two(60) ) };
    my $trip = sub { $r->assign( $sum, $step->( $lanes, $r->current($sum), $term->() ) ) };
    $r->block( 'A block', sub { $sum = $r->variable( $term->() ) } );
    return $r->repeat(
        'size', {}, sub { $r->block( 'A trip', $trip ); $after && $after->() },
        because => 'the test says so',
        %options
    );
}

sub add_term ( $lanes, $sum, $term ) {
    return $lanes->add( $sum, $term );
}

sub touch ($r) {
    return $r->block( 'A block', sub { $r->compute( 'addq', word($r), 1 ) } );
}

my @IN_ROUTINES = (
    [   'one trip too many',
        $OVERFLOW, sub ( $r, $fault ) { counted( $r, \&add_term, undef, trips => 14 + $fault ) }
    ],
    [   'growth in a loop without a count',
        $OVERFLOW, sub ( $r, $fault ) { counted( $r, \&add_term, undef, trips => 1 - $fault ) }
    ],
    [   'a count of trips without its reason',
        qr/needs its reason/,
        sub ( $r, $fault ) {
            counted( $r, \&add_term, undef, trips => 5, $fault ? ( because => undef ) : () );
        }
    ],
    [   'a routine that does not say what it computes',
        qr/does not say/,
        sub ( $r, $fault ) { $r->describe( $fault ? undef : 'Nothing.' ) }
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
