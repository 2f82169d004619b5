#!/usr/bin/env perl
# The stock `openssl mac` gives the frozen answers, however it gets the module and the message.
use v5.26;
use warnings;
use feature 'signatures';
no warnings 'experimental::signatures';

use Polymac::Test qw(config_file openssl_mac openssl passes_keyfile_on read_file source_dir temp_file);
use Test::More;

sub counting_bytes ($size) {
    state %made;
    return $made{$size} //= pack 'C*', map { ( 167 * $_ + 13 + ( $_ >> 8 ) ) & 255 } 0 .. $size - 1;
}

sub options_of ($case) {
    return (
        "hexkey:$case->{key}",
        $case->{iv} eq q{-}     ? () : "hexiv:$case->{iv}",
        $case->{keying} eq q{-} ? () : "keying:$case->{keying}"
    );
}

sub gives ( $result, $case, $how ) {
    return is_deeply $result, { status => 0, out => uc "$case->{tag}\n", err => q{} },
        "$case->{name}, keying $case->{keying}, $case->{size} bytes: $how";
}

# For each algorithm and keying, the longest message. For each algorithm, the empty one.
my ( %longest, %empty );
for my $line ( split /\n/, read_file( source_dir() . '/test/answers/reference/known_answers.txt' ) ) {
    my %case;
    @case{qw(name keying key iv size tag)} = $line =~ /^(\S+) (\S+) (\S+) (\S+) seq:(\d+) (\S+)$/
        or next;
    my $best = \$longest{"$case{name} $case{keying}"};
    $best->$*             = \%case if !$best->$* || $case{size} > $best->$*->{size};
    $empty{ $case{name} } = \%case if $case{size} == 0;
}

for my $case ( @longest{ sort keys %longest } ) {
    my $file = temp_file( counting_bytes( $case->{size} ) );
    gives openssl_mac( $case->{name}, [ options_of($case) ], file => $file ), $case, 'a file';
}
for my $case ( @empty{ sort keys %empty } ) {
    gives openssl_mac( lc $case->{name}, [ reverse options_of($case) ] ), $case, 'empty input';
}

for my $case ( @longest{ 'POLY1305 -', '4-HASH1271 nonce', 'CLHASH-128 encrypted', 'VMAC-64 -' } ) {
    my @options = options_of($case);
    my $bytes   = counting_bytes( $case->{size} );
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
    for my $key ( pack( 'H*', $case->{key} ), passes_keyfile_on() ? "$case->{key}\n" : () ) {
        my @from_file = map {s/\Ahexkey:.*/'keyfile:' . temp_file($key)/er} @options;
        gives openssl_mac( $case->{name}, \@from_file, stdin => $bytes ), $case, 'a key file';
    }
    gives openssl_mac( $case->{name}, [ "hextag:$case->{tag}", @options ], stdin => $bytes ), $case,
        'verified';
}

my @poly1305
    = ( qw(mac -macopt), 'hexkey:' . 'f3' x 32, '-in', temp_file( counting_bytes(300_001) ) );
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
