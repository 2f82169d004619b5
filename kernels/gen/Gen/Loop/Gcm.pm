package Gen::Loop::Gcm;

# GCM on a pm_gcm_core at `core`, under the pm_gcm_tables at `tables`: counter mode, alone or with
# GHASH, and the tag. The counters have their bytes reversed, so that the 32 bits that count are a
# number that the vector can add.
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

# So many vectors side by side keep two AES units busy.
my $BATCH = 8;

sub batch () {
    return $BATCH;
}

sub layout () {
    return struct(
        ( map { $_ => bytes(64) } qw(keystream held) ),
        ( map { $_ => bytes(16) } qw(sum lead counter) ),
        ( map { $_ => bytes(8) } qw(block aad_size text_size has_lead) ),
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

# Where two batches have no more blocks than there are powers, the stitched loop can take them
# `in_pairs`. Where there are registers enough, it `holds_keys`. A vector that `has_parts` takes a
# ragged end itself.
sub new ( $class, $vector, $width ) {
    my $r = $vector->routine;
    return bless {
        v => $vector,
        r => $r,
        %{$width}{qw(in_pairs holds_keys has_parts)},
        is_gcm => 1,
        aes    => Gen::Loop::Aes->new( $vector, $r->field( 'tables', 'aes' ) ),
        hash   => Gen::Loop::Ghash->new(
            Gen::Field::Binary->new($vector),
            $r->field( 'tables', 'hash' ),
            $r->field( 'core',   'sum' )
        ),
    }, $class;
}

sub new_siv ( $class, $vector ) {
    my $r   = $vector->routine;
    my $aes = Gen::Loop::Aes->new( $vector, $r->declare( 'round_keys', Gen::Loop::Aes::layout() ) );
    return bless { v => $vector, r => $r, aes => $aes }, $class;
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

# `hashes` is the side that has the ciphertext, 'in' or 'out', if that goes into a run of GHASH.
sub _apply ( $self, $index, $keystream, $hashes = q{} ) {
    my ( $v, $r ) = @{$self}{qw(v r)};
    my $at   = $index * $v->size;
    my %text = ( in => $v->load( $r->at( 'in', $at ) ) );
    $text{out} = $v->sum( $keystream, $text{in} );
    $self->{hash}->add_to_run( $text{$hashes}, $at ) if $hashes;
    return $v->store( $r->at( 'out', $at ), $text{out} );
}

# Makes `count` vectors of keystream, and uses them until the text is short of a vector.
sub _crypt_vectors ( $self, $count, $leave, $hashes ) {
    my ( $v, $r ) = @{$self}{qw(v r)};
    my @keystream =
        $self->{aes}->encrypt( sub { $self->_next_counters($count) } );
    for my $index ( 0 .. $#keystream ) {
        my $vector = $keystream[$index];
        $r->block( 'Keeps a vector of keystream',
            sub { $v->store( $r->field( 'core', 'keystream' ), $r->current($vector) ) } );
        $leave->( [ 'size', 'lacks', $v->size ] );
        $r->block( 'out = in XOR that vector',
            sub { $self->_apply( $index, $r->take($vector), $hashes ) } );
    }
    return;
}

# A batch, or a quarter or a half of one for the end of the text.
sub _crypt_up_to_batch ( $self, $leave, $hashes = q{} ) {
    for my $count ( $BATCH / 4, $BATCH / 2 ) {
        $self->{r}->only_if( [ 'size', '<=', $count * $self->{v}->size ],
            sub { $self->_crypt_vectors( $count, $leave, $hashes ); $leave->() } );
    }
    return $self->_crypt_vectors( $BATCH, $leave, $hashes );
}

sub _crypt_batches ( $self, $hashes = q{} ) {
    my $r    = $self->{r};
    my $trip = sub ($leave) {
        $self->_crypt_up_to_batch( $leave, $hashes );
        $r->control( 'add', $_, $BATCH * $self->{v}->size ) for qw(in out), $hashes ? 'power' : ();
    };
    return $r->section(
        sub ($leave) {
            $r->repeat_while( [qw(size != 0)], sub { $trip->($leave) }, outer => 1 );
        }
    );
}

sub crypt_text ($self) {
    $self->{r}->describe('out = in XOR the keystream. The core keeps the vector for a ragged end.');
    $self->{aes}->prepare;
    $self->_start_counting;
    return $self->_crypt_batches;
}

sub crypt_batch ($self) {
    my $r = $self->{r};
    $r->describe('out = in XOR a batch of keystream, from `block` on.');
    $self->{aes}->prepare;
    $self->_start_counting;
    my @keystream = $self->{aes}->encrypt( sub { $self->_next_counters($BATCH) } );
    return $r->block( 'out = in XOR the batch',
        sub { $self->_apply( $_, $r->take( $keystream[$_] ) ) for keys @keystream } );
}

# The bytes that follow the `whole` vectors. Their ciphertext is held, unless the message `ends`.
sub _ragged_end ( $self, $hashes, $ends ) {
    my ( $v, $r ) = @{$self}{qw(v r)};
    $r->control( 'and', 'size',  $v->size - 1 );
    $r->control( 'add', 'power', 'whole' ) if $ends;
    $r->limit_parts('size');
    my $body = sub {
        my %text = ( in => $v->load_part( $r->at( 'in', 0, 'whole' ) ) );
        $text{out} = $v->sum( $text{in}, $v->load_part( $r->field( 'core', 'keystream' ) ) );
        if ($ends) { $self->{hash}->add_to_run( $text{$hashes}, 0 ) }
        else       { $v->store( $r->field( 'core', 'held' ), $text{$hashes} ) }
        $v->store_part( $r->at( 'out', 0, 'whole' ), $text{out} );
    };
    return $r->block( 'A part of a vector', $body );
}

# A vector that has parts is so wide that a run is one batch, and the pointers stay.
sub _crypt_in_parts ( $self, $hashes, $ends ) {
    my ( $v, $r ) = @{$self}{qw(v r)};
    $r->section( sub ($leave) { $self->_crypt_up_to_batch( $leave, $hashes ) } );
    $r->release(qw(rounds half_way));
    return $r->only_if( [ 'size', 'any', $v->size - 1 ],
        sub { $self->_ragged_end( $hashes, $ends ) } );
}

sub run ( $self, $hashes ) {
    my ( $v, $r, $hash ) = @{$self}{qw(v r hash)};
    $r->describe(
        "Counter mode on a run, while GHASH takes in the lead and the vectors of `$hashes`.");
    $r->control( 'and', $r->counter( 'whole', 'size' ), -$v->size );
    $self->_start_counting;
    $hash->start_run( 'whole', lead => $r->field( 'core', 'lead' ) );
    $r->release('whole') if !$self->{has_parts};
    $self->{aes}->prepare;
    if ( $self->{has_parts} ) { $self->_crypt_in_parts( $hashes, 0 ) }
    else                      { $self->_crypt_batches($hashes) }
    return $hash->end_run;
}

# The hash's steps are spread evenly among the first `spread` rounds, so all come before a store.
sub _stitched_batch ( $self, $rounds, $spread, $index, @steps ) {
    my $aes    = $self->{aes};
    my @states = $self->_next_counters($BATCH);
    my $taken  = 0;
    for my $round ( 0 .. $rounds - 1 ) {
        @states = $aes->round( $round, @states );
        $steps[ $taken++ ]->() while $taken < @steps * min( 1, ( $round + 1 ) / $spread );
    }
    @states = $aes->finish( $rounds, @states );
    $self->_apply( $index * $BATCH + $_, $states[$_] ) for 0 .. $#states;
    return;
}

# `count` batches that share one reduction. The last rounds of a pair are left to overlap with it.
sub _stitched_trip ( $self, $rounds, $count ) {
    my $r      = $self->{r};
    my $bytes  = $count * $BATCH * $self->{v}->size;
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
    my $has_pair = [ 'size', '>=', 2 * $BATCH * $self->{v}->size ];
    $r->only_if( $has_pair, sub { $r->repeat_while( $has_pair, $pair ) } );
    return $r->only_if( [qw(size != 0)], $single );
}

# ---- The tag ----

# A variable with AES of the first counter. It waits for nothing, so it can come early.
sub _pad ($self) {
    my ( $v, $r ) = @{$self}{qw(v r)};
    my $aes = Gen::Loop::Aes->new( $v->first_block, $r->field( 'tables', 'aes' ) );
    return ( $aes->encrypt( sub { $v->load_first( $r->field( 'core', 'counter' ) ) } ) )[0];
}

# In bits. In POLYVAL's order of bytes, the text's is the low word.
sub _lengths ($self) {
    my ( $v, $r ) = @{$self}{qw(v r)};
    my @sizes = map { $v->load_word( $r->field( 'core', $_ ) ) } qw(text_size aad_size);
    return $v->words_up( $v->join_words(@sizes), 3 );
}

# On vectors of one block.
sub finish ($self) {
    my ( $v, $r, $hash ) = @{$self}{qw(v r hash)};
    $r->describe('tag = GHASH of the sum, the held blocks and the lengths, XOR AES(counter).');
    $self->{aes}->prepare;
    my $pad = $self->_pad;
    $r->release(qw(rounds half_way));
    $hash->start_run( 'size', digest => 1 );
    $r->counter( 'data', $r->field( 'core', 'held' ) );
    $hash->extend_run('load');
    my $body = sub {
        $v->store( $r->at('tag'), $v->sum( $hash->digest( $self->_lengths ), $r->take($pad) ) );
    };
    return $r->block( 'The lengths, and the tag', $body );
}

# On vectors that have parts. The zeros after a ragged end meet whatever follows the last power.
sub end ( $self, $hashes ) {
    my ( $v, $r, $hash ) = @{$self}{qw(v r hash)};
    $r->describe("Counter mode and GHASH on the last bytes of `$hashes`. Then sum = the tag.");
    $r->control( 'and', $r->counter( 'whole', $r->at( 'size', 15 ) ), -16 );
    $self->_start_counting;
    $hash->start_run(
        'whole',
        lead => $r->field( 'core', 'lead' ),
        last => sub { $self->_lengths }
    );
    $r->control( 'set', 'whole', 'size' );
    $r->control( 'and', 'whole', -$v->size );
    $self->{aes}->prepare;
    my $pad = $self->_pad;
    $self->_crypt_in_parts( $hashes, 1 );
    return $hash->end_run( sub ($digest) { $v->sum( $digest, $r->take($pad) ) } );
}

1;
