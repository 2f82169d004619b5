package Reference::Vectors;

# Reads and writes test vectors. vectors.h describes the line format.
#
# A case is {name, keying, key, iv, message, tag, where}, with bytes as bytes. It may have a
# `recipe`, the short form of its message.

use v5.26;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp     qw(croak);
use Exporter qw(import);
use lib __FILE__ =~ s{[^/]*\z}{../../../../support}r;
use Polymac::Test qw(read_file);

our @EXPORT_OK = qw(expand_recipe format_case read_boringssl_ciphers read_boringssl_macs read_cases
    to_hex);

sub from_hex ($hex) {
    return q{}              if $hex eq q{-};
    croak "not hex: '$hex'" if $hex =~ /[^[:xdigit:]]/x || length($hex) % 2;
    return pack 'H*', $hex;
}

sub to_hex ($bytes) {
    return length $bytes ? unpack 'H*', $bytes : q{-};
}

sub expand_recipe ($recipe) {
    my ($kind, $value) = split /:/x, $recipe, 2;
    return from_hex($value)         if $kind eq 'hex';
    return from_hex($kind) x $value if $kind eq 'ff' || $kind eq '00';
    croak "not a message: '$recipe'" if $kind ne 'seq';
    state $sequence = q{};
    $sequence .= pack 'C*', map { (167 * $_ + 13 + int $_ / 256) % 256 } length($sequence) .. $value - 1;
    return substr $sequence, 0, $value;
}

sub format_case ($case) {
    my @fields = ($case->@{qw(name keying)}, map { to_hex($_) } $case->@{qw(key iv)});
    push @fields, $case->{recipe} // 'hex:' . unpack 'H*', $case->{message};
    return join(q{ }, @fields, to_hex($case->{tag})) . "\n";
}

sub read_cases ($path) {
    my @lines = split /\n/x, read_file($path);
    my @cases;
    for my $index (grep { $lines[$_] =~ /\A[^#]/x } keys @lines) {
        my %case = (where => "$path:" . ($index + 1));
        @case{qw(name keying key iv recipe tag)} = split q{ }, $lines[$index];
        croak "$case{where}: a field is missing" if !defined $case{tag};
        $_ = from_hex($_) for @case{qw(key iv tag)};
        push @cases, { %case, message => expand_recipe($case{recipe}) };
    }
    return @cases;
}

# BoringSSL's files have paragraphs of `Name = value` or `NAME: value`, in hex or quoted.
sub read_boringssl ($path, @names) {
    my (@cases, %value);
    for my $line (split /\n/x, read_file($path)) {
        my ($field, $text) = $line =~ /\A(\w+)(?:[ ]=|:)[ ]*(.*)/x or next;
        croak "$path: $field is repeated" if exists $value{$field};
        $value{$field} = $text =~ /\A"(.*)"\z/x ? $1 : from_hex($text);
        push @cases, [delete @value{@names}] if keys %value == @names;
    }
    croak "$path has no case, or ends within one" if !@cases || %value;
    return @cases;
}

# Each is the fields of a cipher's line.
sub read_boringssl_ciphers ($folder) {
    my @cases;
    for my $name (qw(ChaCha20-Poly1305 XChaCha20-Poly1305 AES-128-GCM AES-192-GCM AES-256-GCM)) {
        my $path = "$folder/" . lc($name =~ tr/-/_/r) . '_tests.txt';
        push @cases, map { [$name, $_->@*] } read_boringssl($path, qw(AD KEY NONCE IN TAG CT));
    }
    return @cases;
}

# Those of GCM's cases that have no text, a 12-byte iv and a whole tag are GMAC's.
sub read_boringssl_macs ($folder) {
    my @poly1305 = read_boringssl("$folder/poly1305_tests.txt", qw(Key Input MAC));
    my @gmac     = grep { $_->[0] =~ /GCM/x && join(q{ }, map { length } $_->@[3 .. 5]) eq '12 0 16' }
        read_boringssl_ciphers($folder);
    croak "$folder has no case of GCM without text" if !@gmac;
    my @cases;
    for ((map { ['POLY1305', q{}, $_->@*] } @poly1305), map { ['AES-GMAC', $_->@[3, 2, 1, 5]] } @gmac) {
        my %case = (keying => q{-}, where => "$folder, tag " . to_hex($_->[-1]));
        @case{qw(name iv key message tag)} = $_->@*;
        push @cases, \%case;
    }
    return @cases;
}

1;
