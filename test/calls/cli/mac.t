#!/usr/bin/env perl
# The stock `openssl mac` gives the frozen answers, however it gets the module and the message.
use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin qw($RealBin);
use lib "$RealBin/../../answers/reference/lib";

use Polymac::Test      qw(config_file openssl_mac openssl passes_keyfile_on temp_file);
use Reference::Vectors qw(expand_recipe read_cases to_hex);
use Test::More;

sub options_of ($case) {
    return (
        'hexkey:' . to_hex( $case->{key} ),
        $case->{iv} eq q{}      ? () : 'hexiv:' . to_hex( $case->{iv} ),
        $case->{keying} eq q{-} ? () : "keying:$case->{keying}"
    );
}

sub gives ( $result, $case, $how ) {
    return is_deeply $result, { status => 0, out => uc to_hex( $case->{tag} ) . "\n", err => q{} },
        "$case->{name}, keying $case->{keying}, $case->{recipe}: $how";
}

# For each algorithm and keying, the longest message. For each algorithm, the empty one.
my ( %longest, %empty );
for my $case ( read_cases("$RealBin/../../answers/reference/known_answers.txt") ) {
    my $best = \$longest{"$case->{name} $case->{keying}"};
    $best->$* = $case if !$best->$* || length $case->{message} > length $best->$*->{message};
    $empty{ $case->{name} } = $case if $case->{message} eq q{};
}

for my $case ( @longest{ sort keys %longest } ) {
    my $file = temp_file( $case->{message} );
    gives openssl_mac( $case->{name}, [ options_of($case) ], file => $file ), $case, 'a file';
}
for my $case ( @empty{ sort keys %empty } ) {
    gives openssl_mac( lc $case->{name}, [ reverse options_of($case) ] ), $case, 'empty input';
}

for my $case ( @longest{ 'POLY1305 -', '4-HASH1271 nonce', 'CLHASH-128 encrypted', 'VMAC-64 -' } ) {
    my @options = options_of($case);
    my $bytes   = $case->{message};
    gives openssl_mac( $case->{name}, \@options, stdin => $bytes ), $case, 'standard input';
    gives openssl(
        [   qw(mac -propquery provider=polymac),
            ( map { ( '-macopt', $_ ) } @options ),
            $case->{name}
        ],
        stdin  => $bytes,
        config => config_file()
        ),
        $case, 'a configuration file';
    next if $case->{name} eq 'POLY1305';
    for my $key ( $case->{key}, passes_keyfile_on() ? to_hex( $case->{key} ) . "\n" : () ) {
        my @from_file = map {s/\Ahexkey:.*/'keyfile:' . temp_file($key)/er} @options;
        gives openssl_mac( $case->{name}, \@from_file, stdin => $bytes ), $case, 'a key file';
    }
    unshift @options, 'hextag:' . to_hex( $case->{tag} );
    gives openssl_mac( $case->{name}, \@options, stdin => $bytes ), $case, 'verified';
}

my @poly1305
    = ( qw(mac -macopt), 'hexkey:' . 'f3' x 32, '-in', temp_file( expand_recipe('seq:300001') ) );
my $theirs = openssl( [ @poly1305, 'POLY1305' ] );
like $theirs->{out}, qr/\A[[:xdigit:]]{32}\n\z/, 'the default provider gives a tag';
is_deeply openssl( [ @poly1305, qw(-propquery provider=polymac POLY1305) ],
    config => config_file() ),
    $theirs, 'ours is the same over many updates';

my @gmac = ( qw(mac -macopt), 'hexiv:' . '3c' x 12, @poly1305[ 1 .. $#poly1305 ] );
my $gmac = openssl( [ @gmac, qw(-cipher AES-256-GCM GMAC) ] );
like $gmac->{out}, qr/\A[[:xdigit:]]{32}\n\z/, 'and one of GMAC';
is_deeply openssl( [ @gmac, 'AES-GMAC' ], config => config_file() ), $gmac, 'AES-GMAC is the same';

done_testing;
