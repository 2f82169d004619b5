package Gen::Loop::ShortBlock;

# A prime hash's last block, read in general registers with neither a copy nor a byte too many.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter qw(import);

use Gen::IR::Bound qw(power_of_two);

our @EXPORT_OK = qw(short_block);

# Loads the `size` bytes at `data`, 1 to 15, and returns a function that gives them as a number
# within the next block. Those that fill no word come from a load that ends with the message, and a
# shift drops what lies before them.
sub short_block ( $r, $is_marked ) {
    my ( $words, @block ) = $r->words;
    $r->assume('the message has at least 8 bytes');
    $r->counter( 'shift', 'size' );
    $r->control( @{$_} ) for [qw(multiply shift -8)], [qw(add shift 120)];
    my $last_word = sub {
        my $end = $words->load_bytes( $r->at( 'data', -8, 'size' ), 8 );
        $end   = $words->add( $end, $words->constant( power_of_two(64) ) ) if $is_marked;
        @block = map { $r->variable($_) }
            $words->word_down_by( $words->high( $end, 8 )->{words}[0], 'shift' ),
            $r->word_constant(0);
    };
    $r->block( 'The last word of the short block', $last_word );
    $r->release('shift');
    my $both_words = sub ( $word, $ ) { ( $words->load_word( $r->at('data') ), $word ) };
    $r->only_if( [qw(size >= 8)], sub { $r->update( 'It is the second', \@block, $both_words ) } );
    return sub {
        $words->number( [ map { $r->take($_) } @block ] );
    };
}

1;
