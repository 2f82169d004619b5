package Proof::Sample;

# Compares an instruction table with a CPU, on each form of instruction in the proved routines. The
# table runs on unknowns, constants and public lengths in turn. Its results are then worked out for
# edge and random inputs, with each node's bound checked, and go into a program that compares.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter   qw(import);
use List::Util qw(first pairs reduce uniq);
use Test::More;

use Proof::Bits      qw(:all);
use Proof::Catalogue qw(routines proofs);
use Proof::Machine   qw(region);

our @EXPORT_OK = qw(compare_with_cpu);

my @KINDS = (qw(unknown constant length)) x 4;

# A value's number, and a mask of the bits that are known.
sub evaluate ($x) {
    my ( $number, $unset ) = map { big($_) } Proof::Core::evaluate($x);
    return $number, ones( width($x) ) - $unset;
}

sub draw ( $width, $is_small ) {
    my @edges = map { big($_) } 0, 1, '0x8000000000000000', ones(32), ones(52), ones(63),
        ( ones(64) ) x 3;
    my $word = sub {
        return big( ( -4, 0, 1, 128, 1024, int rand 9, int rand 5000 )[ rand 7 ] ) % two_to(64)
            if $is_small;
        return rand 2 < 1
            ? $edges[ rand @edges ]
            : big( int rand 2**32 ) * two_to(32) + int rand 2**32;
    };
    return ( reduce { $a * two_to(64) + $b } map { $word->() } 0 .. ( $width - 1 ) / 64 )
        % two_to($width);
}

sub bytes ( $number, $size ) {
    return scalar reverse pack 'H*', substr '0' x 128 . $number->get_str_gmp(16), -2 * $size;
}

# What the machine holds for an input that is this number. Its n is 7.
sub input ( $number, $width, $kind ) {
    return [ 1, Proof::Machine::public( constant( $number, 64 ) )->[1] - 7 ]
        if $kind eq 'length' && $width == 64;
    return constant( $number, $width ) if $kind ne 'unknown';
    my $x = unknown($width);
    Proof::Core::set_input( $x, $number );
    return $x;
}

# Whether a jump is taken, as a byte, which is unknown if the table cannot tell.
sub is_taken ( $m, $jump ) {
    return eval {
        $m->{routine}{target}->meaning($jump)->( $m, { place => 1 } );
        constant( delete $m->{next} // 0, 8 );
    } // unknown(8);
}

# A record has 64 bytes for each of the memory, the registers, the carry and the jumps. Returns the
# inputs, the outputs and their mask, or nothing if the table refuses.
sub trial ( $cpu, $routine, $kind ) {
    my ( $m, $inputs ) = ( Proof::Machine->new( 7, 7 ), q{} );
    my $next = sub ( $width, $how = $kind ) {
        my $number = draw( $width, $how eq 'length' );
        $inputs .= bytes( $number, 64 );
        return input( $number, $width, $how );
    };
    $m->{routine} = $routine;
    $cpu->{target}->enter($m);
    my ( $registers, @places ) = ( $m->{registers}, pairs @{ $cpu->{registers} } );
    $registers->{ $cpu->{pointer} } =
        region( 'memory', 64, writable => 1, alignment => 64, holds => { 0 => $next->(512) } );
    for (@places) {
        my ( $name, $width ) = @{$_};
        my $x = $next->( $width, $name =~ /^k/ ? 'constant' : $kind );
        $registers->{$name} = ref $x ? $x : slice( $x, 0, width( $registers->{$name} ) );
    }
    $m->{flags} = { carry => $next->(1) };
    eval { $cpu->{target}->step( $m, $_ ) for @{ $routine->{code} }; 1 } or return;

    my @answers = map { [ evaluate($_) ] } $m->load( $registers->{ $cpu->{pointer} }, 64 ),
        ( map { slice( $m->bits( $registers->{ $_->[0] } ), 0, $_->[1] ) } @places ),
        $m->{flags}{carry} // q{}, join q{}, map { is_taken( $m, $_ ) } @{ $cpu->{jumps} };
    return join q{}, $inputs, "\0" x 64, ( map { bytes( $_->[0], 64 ) } @answers ),
        map { bytes( $_->[1], 64 ) } @answers;
}

sub forms ($cpu) {
    my $routines = routines();
    my @proved   = @{$routines}{ uniq map { @{ $_->{names} } } proofs($routines) };
    my @code     = map { @{ $_->{code} } } grep { $_->{target} eq $cpu->{target} } @proved;
    my @forms    = sort( uniq( map { $cpu->{form}->($_) } uniq map { $_->{text} } @code ) );
    return @forms;
}

#   name, target   of what runs the program, and of the table
#   form           (an instruction) gives it in the `registers`, with its memory at the `pointer`
#   registers      pairs of a name and a width
#   jumps          the conditional ones
#   assembled      (text) gives an object file
#   differs        (forms, a list of records for each) gives the number of the first form on which
#                  the CPU differs, from 1, or else 0
#   fault          [a mnemonic, one that must be told from it]
sub compare_with_cpu (%cpu) {
    srand 1;
    my @forms  = forms( \%cpu );
    my $object = $cpu{assembled}->( join q{}, map { "form$_: $forms[$_]\n" } keys @forms );
    my ( $models, @records ) = $cpu{target}->routines($object);
    for my $i ( keys @forms ) {
        push @records, [ map { trial( \%cpu, $models->{"form$i"}, $_ ) } @KINDS ];
    }
    is_deeply [ @forms[ grep { !@{ $records[$_] } } keys @forms ] ], [],
        'the table runs each of ' . @forms . ' forms';

    my $wrong = $cpu{differs}->( \@forms, \@records );
    is $wrong && $forms[ $wrong - 1 ], 0, "$cpu{name} agrees";

    my ( $good, $bad ) = @{ $cpu{fault} };
    my $planted = first { $forms[$_] =~ /^$good / } keys @forms;
    return isnt $cpu{differs}->( [ $forms[$planted] =~ s/$good/$bad/r ], [ $records[$planted] ] ),
        0, 'and not with a planted fault';
}

1;
