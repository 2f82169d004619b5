package Proof::Loop::Stream;

# Induction for a loop that writes a block of output for each block of input, and may count blocks.
#
# The proof takes each pointer to be separate memory, and checks the order of the accesses:
#
# - Each word of `out` is written once, and the same word of `in` or of `hashed` is not read after
#   that. So either of those may be `out` itself, and is then read as it was before the call.
# - `hashed` is read at most `lead` bytes beyond what has been written of `out`. So it may start
#   that far before `out`, or farther, and is then read as it is after the call.

use v5.26;
use warnings;
use experimental qw(signatures);

use List::Util qw(min);
use POSIX      qw(ceil);

use Proof::Bits    qw(:all);
use Proof::Claim   qw(expect_same);
use Proof::Loop    qw(longest period find_cycle general_trip);
use Proof::Machine qw(offset_by region);
use Proof::Prover  qw(start finish);

# Makes the regions `out` and `in`, and `hashed` if there is a `lead`. Each has `size` bytes.
#
#   unit     that size is n times this
#   block    in bytes
#   output   (a block of input, its number) gives the block of output. The number has 32 bits, and
#            wraps round.
#   ends     (machine, the number of the next block, bytes done) may check more at the end
sub new ( $class, %spec ) {
    my $self   = bless { %spec, size => [ $spec{unit}, 0 ] }, $class;
    my $before = sub ( $m, @access ) { $self->_comes_before_output( $m, @access ) };
    my $behind = sub (@access) { $before->(@access); $self->_stays_behind(@access) };
    $self->{out}    = region( 'out',    $self->{size}, guard => $before, writable => 1 );
    $self->{in}     = region( 'in',     $self->{size}, guard => $before );
    $self->{hashed} = region( 'hashed', $self->{size}, guard => $behind ) if $spec{lead};
    return $self;
}

# ---- The order of the accesses ----

# The first word that this part of a path may write, and the words that it has written.
sub _written ( $self, $m ) {
    return ( $m->{frozen} // 0 ) / 8, $m->{written}{ $self->{out}[2]{id} } // {};
}

sub _comes_before_output ( $self, $m, $region, $offset, $size ) {
    my ( $first, $words ) = $self->_written($m);
    die "`$region->{name}` is used after the same place of `out` is written\n"
        if grep { $_ < $first || $words->{$_} } $offset >> 3 .. $offset + $size - 1 >> 3;
    return;
}

sub _stays_behind ( $self, $m, $region, $offset, $size ) {
    my ( $next, $words ) = $self->_written($m);
    $next++ while $words->{$next};
    die "the hash overtakes the cipher\n" if $offset + $size > 8 * $next + $self->{lead};
    return;
}

# ---- The output ----

# The number of the block at this offset, on a path that may have skipped any number of trips.
sub _number ( $self, $m, $offset ) {
    return add_words( $m->{skipped} // zeros(32), constant( $offset / $self->{block}, 32 ) );
}

# This part of a path has written the right output up to byte `to`, and no other. Only the end of
# the text may be within a word.
sub check ( $self, $m, $to ) {
    my ( $first, $words ) = $self->_written($m);
    my $block = $self->{block};
    die "it writes too much or too little\n"
        if keys %{$words} != ceil( $to / 8 ) - $first
        || $to % $block && $to != $m->quotient( $self->{size} );
    for my $at ( map { $block * $_ } 8 * $first / $block .. ceil( $to / $block ) - 1 ) {
        my $size = min( $block, $to - $at );
        my ( $got, $input ) = map { $m->load( offset_by( $_, $at ), $size ) } @{$self}{qw(out in)};
        my $number = $self->_number( $m, $at );
        my $wanted = $self->{known}{ $input . $number } //=
            slice( $self->{output}->( slice( $input, 0, 8 * $block ), $number ), 0, 8 * $size );
        $self->{is_right}{ $got . $wanted } //=
            expect_same( "the output at byte $at", $got, $wanted ) // 1;
    }
    return;
}

sub check_end ( $self, $m, $to ) {
    $self->check( $m, $to );
    return $self->{ends} && $self->{ends}->( $m, $self->_number( $m, $to ), $to );
}

# Proof::Loop's general_trip, for a loop that has done `at` bytes at `first`. It checks both.
sub trip ( $self, $routine, $first, $later, $at ) {
    my $bytes = period( $first, $later ) * $self->{unit};
    $self->check( $first, $at );
    my $loop = general_trip( $routine, $first, $later, $at, $bytes / $self->{block} );
    $self->check( $loop->{end}, $at + $bytes );
    return $loop;
}

# Proves the output for every n from `least` on. `done` gives the bytes that a finished machine
# must have written, if that is not all.
sub prove ( $self, $routine, %how ) {
    my $entry = start( $routine, $how{arguments}, $how{least}, longest( $self->{in} ) );
    my ( $first, $later ) = find_cycle( $routine, $entry );
    my ( undef, $words ) = $self->_written($first);
    my $loop  = $self->trip( $routine, $first, $later, 8 * keys %{$words} );
    my $done  = $how{done} // sub ($m) { $m->quotient( $self->{size} ) };
    my $check = sub ($m) { $self->check_end( $m, $done->($m) ) };
    return finish( $routine, [ @{ $first->{forks} }, @{ $loop->{exits} } ], $check );
}

1;
