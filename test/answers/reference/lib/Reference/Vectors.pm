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

our @EXPORT_OK = qw(boringssl_files expand_recipe format_case read_boringssl_cases read_cases);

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
    return pack 'C*', map { (167 * $_ + 13 + int $_ / 256) % 256 } 0 .. $value - 1;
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

# Lines of `Key = `, `Input = ` and `MAC = `, each with hex or a quoted string.
sub read_poly1305 ($path) {
    my (@cases, %value);
    for my $line (split /\n/x, read_file($path)) {
        my ($field, $text) = $line =~ /\A(\w+)[ ]=[ ]?(.*)/x or next;
        $value{$field} = $text =~ /\A"(.*)"\z/x ? $1 : from_hex($text);
        next if keys %value < 3;
        my %case = (name => 'POLY1305', keying => q{-}, iv => q{});
        @case{qw(key message tag)} = delete @value{qw(Key Input MAC)};
        push @cases, { %case, where => "$path, case " . (@cases + 1) };
    }
    return @cases;
}

# Those of GCM's cases that have no text, a 12-byte iv and a whole tag are GMAC's.
sub read_gmac ($path) {
    my @cases;
    for my $paragraph (split /\n\n/x, read_file($path)) {
        my %field = $paragraph =~ /^(\w+):[ ]?([[:xdigit:]]*)$/gmx;
        next if ($field{IN} // 'none') ne q{} || length $field{NONCE} != 24;
        my %case = (name => 'AES-GMAC', keying => q{-}, where => "$path, tag $field{TAG}");
        @case{qw(key iv message tag)} = map { from_hex($_) } @field{qw(KEY NONCE AD TAG)};
        push @cases, \%case if length $case{tag} == 16;
    }
    croak "$path has no case without text" if !@cases;
    return @cases;
}

sub boringssl_files ($folder) {
    return map { "$folder/${_}_tests.txt" } qw(poly1305 aes_128_gcm aes_192_gcm aes_256_gcm);
}

# BoringSSL's cases for the standard MACs, from the folder that has them.
sub read_boringssl_cases ($folder) {
    my ($poly1305, @gcm) = boringssl_files($folder);
    return read_poly1305($poly1305), map { read_gmac($_) } @gcm;
}

1;
