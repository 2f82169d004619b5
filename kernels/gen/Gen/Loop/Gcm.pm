package Gen::Loop::Gcm;

# GCM on a pm_gcm_core at `core`, under the pm_gcm_tables at `tables`: counter mode, alone and
# stitched with GHASH, and the hash of a message's last bytes. The counters have their bytes
# reversed, so that the 32 bits that count are a number that the vector can add.
#
# AES-GCM-SIV's counters need no reversing. It has counter mode alone, on a pm_siv_core, and its
# round keys come apart from that.

use v5.26;
use warnings;
use experimental qw(signatures);

use List::Util qw(min);

use Gen::Field::Binary;
use Gen::IR::Layout qw(bytes struct);
use Gen::Loop::Aes;
use Gen::Loop::Ghash;

sub layout () {
    return struct(
        ( map { $_ => bytes(16) } qw(sum lead counter) ),
        keystream => bytes(64),
        held      => bytes(80),
        block     => bytes(8),
    );
}

sub tables_layout () {
    return struct(
        hash => Gen::Loop::Ghash::layout(),
        aes  => struct( round_keys => Gen::Loop::Aes::layout(), rounds => bytes(8) ),
    );
}

sub siv_layout () {
    return struct( counter => bytes(16), keystream => bytes(64) );
}

# A batch has enough vectors to keep the AES unit busy. Where carry-less products limit the
# stitched loop, it takes batches `in_pairs`. Where there are registers enough, it `holds_keys`.
sub new ( $class, $vector, $width ) {
    my $r = $vector->routine;
    return bless {
        v => $vector,
        r => $r,
        %{$width}{qw(batch in_pairs holds_keys)},
        is_gcm => 1,
        aes    => Gen::Loop::Aes->new( $vector, $r->field( 'tables', 'aes' ) ),
        hash   => Gen::Loop::Ghash->new(
            Gen::Field::Binary->new($vector),
            $r->field( 'tables', 'hash' ),
            $r->field( 'core',   'sum' )
        ),
    }, $class;
}

sub new_siv ( $class, $vector, $width ) {
    my $r = $vector->routine;
    my $aes = Gen::Loop::Aes->new( $vector, $r->declare( 'round_keys', Gen::Loop::Aes::layout() ) );
    return bless { v => $vector, r => $r, batch => $width->{batch}, aes => $aes }, $class;
}

# From a block to a counter, or back.
sub _turned ( $self, $x ) {
    return $self->{is_gcm} ? $self->{v}->reverse_bytes($x) : $x;
}

sub _start_counting ($self) {
    my ( $v, $r ) = @{$self}{qw(v r)};
    return $r->block(
        'The first counters',
        sub {
            my $x = $self->_turned( $v->load_all( $r->field( 'core', 'counter' ) ) );
            $x = $v->add_numbers( $x, $v->constant( map { ( $_, 0, 0, 0 ) } 0 .. $v->count - 1 ) )
                if $v->count > 1;
            $x = $v->add_numbers( $x, $v->spread( $v->load_word( $r->field( 'core', 'block' ) ) ) )
                if $self->{is_gcm};
            $self->{counter} = $r->variable($x);
        }
    );
}

sub _next_counters ( $self, $count ) {
    my ( $v, $r ) = @{$self}{qw(v r)};
    my $counter = $r->current( $self->{counter} );
    my @blocks;
    for ( 1 .. $count ) {
        push @blocks, $self->_turned($counter);
        $counter = $v->add_numbers( $counter, $v->constant( $v->count, 0, 0, 0 ) );
    }
    $r->assign( $self->{counter}, $counter );
    return @blocks;
}

sub _apply ( $self, $index, $keystream ) {
    my ( $v, $r ) = @{$self}{qw(v r)};
    my $at = $index * $v->size;
    return $v->store( $r->at( 'out', $at ),
        $v->sum( $keystream, $v->load( $r->at( 'in', $at ) ) ) );
}

# Makes `count` vectors of keystream, and uses them until the text is short of a vector.
sub _crypt_vectors ( $self, $count, $leave ) {
    my ( $v, $r ) = @{$self}{qw(v r)};
    my @keystream =
        $self->{aes}->encrypt( sub { $self->_next_counters($count) } );
    for my $index ( 0 .. $#keystream ) {
        my $vector = $keystream[$index];
        $r->block( 'Keeps a vector of keystream',
            sub { $v->store( $r->field( 'core', 'keystream' ), $r->current($vector) ) } );
        $leave->( [ 'size', 'lacks', $v->size ] );
        $r->block( 'out = in XOR that vector', sub { $self->_apply( $index, $r->take($vector) ) } );
    }
    return;
}

# Short text takes a quarter or a half of a batch.
sub crypt_text ($self) {
    my ( $v, $r, $batch ) = @{$self}{qw(v r batch)};
    my @parts = ( $batch / 4, $batch / 2 );
    my $first = $self->{is_gcm} ? '`block`' : 'the counter';
    $r->describe(
        "out = in XOR the keystream from $first on. The core keeps the vector for a ragged end.");
    $self->{aes}->prepare;
    $self->_start_counting;
    my $trip = sub ($leave) {
        for my $count (@parts) {
            $r->only_if( [ 'size', '<=', $count * $v->size ],
                sub { $self->_crypt_vectors( $count, $leave ); $leave->() } );
        }
        $self->_crypt_vectors( $batch, $leave );
        $r->control( 'add', $_, $batch * $v->size ) for qw(in out);
    };
    return $r->section(
        sub ($leave) {
            $r->repeat_while( [qw(size != 0)], sub { $trip->($leave) }, outer => 1 );
        }
    );
}

# The hash's steps are spread evenly among the first `spread` rounds, so all come before a store.
sub _stitched_batch ( $self, $rounds, $spread, $index, @steps ) {
    my ( $aes, $batch ) = @{$self}{qw(aes batch)};
    my @states = $self->_next_counters($batch);
    my $taken  = 0;
    for my $round ( 0 .. $rounds - 1 ) {
        @states = $aes->round( $round, @states );
        $steps[ $taken++ ]->() while $taken < @steps * min( 1, ( $round + 1 ) / $spread );
    }
    @states = $aes->finish( $rounds, @states );
    $self->_apply( $index * $batch + $_, $states[$_] ) for 0 .. $#states;
    return;
}

# `count` batches that share one reduction. The last rounds of a pair are left to overlap with it.
sub _stitched_trip ( $self, $rounds, $count ) {
    my ( $r, $batch ) = @{$self}{qw(r batch)};
    my $bytes  = $count * $batch * $self->{v}->size;
    my $spread = $count > 1 ? $rounds - 3 : $rounds;
    $r->block(
        "$bytes bytes of AES, with as much GHASH among its rounds",
        sub {
            my @steps = $self->{hash}->steps( $r->at('hashed'), $bytes );
            my $share = $#steps / $count;
            for my $index ( 0 .. $count - 1 ) {
                my @own = splice @steps, 0, $index < $count - 1 ? $share : scalar @steps;
                $self->_stitched_batch( $rounds, $spread, $index, @own );
            }
        }
    );
    $r->control( 'add', $_, $bytes ) for qw(in out hashed);
    return $r->control( 'sub', 'size', $bytes );
}

sub stitched ( $self, $rounds ) {
    my $r = $self->{r};
    $r->describe("out = in XOR keystream ($rounds rounds), while GHASH takes in `hashed`.");
    $self->_start_counting;
    $self->{aes}->hold_keys($rounds) if $self->{holds_keys};
    my $single = sub { $self->_stitched_trip( $rounds, 1 ) };
    my $pair   = sub { $self->_stitched_trip( $rounds, 2 ) };
    return $r->repeat_while( [qw(size != 0)], $single ) if !$self->{in_pairs};
    my $has_pair = [ 'size', '>=', 2 * $self->{batch} * $self->{v}->size ];
    $r->only_if( $has_pair, sub { $r->repeat_while( $has_pair, $pair ) } );
    return $r->only_if( [qw(size != 0)], $single );
}

# ---- The last bytes ----

sub hash_short ($self) {
    my ( $r, $hash ) = @{$self}{qw(r hash)};
    $r->describe('GHASH takes in the lead and the vectors at `data`, with one reduction.');
    $hash->start_run( $r->field( 'core', 'lead' ), 'size' );
    $hash->extend_run('load');
    return $hash->end_run;
}

# The pad waits for nothing, so it comes first.
sub finish ($self) {
    my ( $v, $r, $hash ) = @{$self}{qw(v r hash)};
    $r->describe('The same with the held blocks after those. Then sum = the tag.');
    my $aes = Gen::Loop::Aes->new( $v->first_block, $r->field( 'tables', 'aes' ) );
    $aes->prepare;
    my ($pad) = $aes->encrypt( sub { $v->load_first( $r->field( 'core', 'counter' ) ) } );
    $hash->start_run( $r->field( 'core', 'lead' ), qw(size held_size) );
    $hash->extend_run('load');
    $r->control( 'set', 'data', $r->field( 'core', 'held' ) );
    $r->control( 'set', 'size', 'held_size' );
    $hash->extend_run('load_first');
    return $hash->end_run( sub ($sum) { $v->sum( $v->reverse_bytes($sum), $r->take($pad) ) } );
}

1;
