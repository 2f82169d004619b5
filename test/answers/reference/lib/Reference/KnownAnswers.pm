package Reference::KnownAnswers;

# Chooses the inputs of known_answers.txt.

use v5.26;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Digest::SHA qw(sha512);
use Exporter    qw(import);
use List::Util  qw(uniq);

use Reference          qw(algorithms);
use Reference::Vectors qw(expand_recipe);

our @EXPORT_OK = qw(known_answer_inputs);

sub arbitrary_bytes ($label, $size) {
    return substr join(q{}, map { sha512("$label $_") } 0 .. $size / 64), 0, $size;
}

# The block counts at which a construction changes shape.
sub turning_points ($mac) {
    my $n      = 2**($mac->{parameter} // 0);
    my %points = (
        poly      => [2, 3, 4, 8,  16, 32, 64],
        brw       => [2, 3, 4, 7,  31, 32, 64, $n == 1 ? 15 : ($n - 1, $n, 3 * $n - 1)],
        two_level => [2, $n - 2, map { $_ * ($n - 1) } 1, 2, 3, 4, 8],
        d_hash    => [2, $n - 2, $n, map { $_ * ($n - 1) } 1, 2, 4, 8],
        decimated => [2, 4, 8, 12, 16, 28, 60, 64],
        clhash    => [2, 3, 63, 64, 128, 192],
        clhash128 => [2, 3, 4, 8, 16, 31, 32, 33, 64, 95],
        gmac      => [2, 3, 4, 8, 16, 31, 32, 35, 64],
        vmac      => [2, 7, 8,  16, 24,  64],
    );
    return $points{ $mac->{family} }->@*;
}

# Each turning point exactly, and with one byte of the next block. Then some long messages.
sub lengths ($mac) {
    my $block = $mac->{block};
    my @edges = map { ($_ * $block, $_ * $block + 1) } 1, turning_points($mac);
    return uniq 0, 1, $block - 1, (sort { $a <=> $b } @edges), 1500, 4096, 16_384, 41_003, 100_001;
}

# Every [keying, key size, iv size]. For a hash over a prime, `encrypted` has cases of its own.
sub setups ($mac) {
    return map { [q{-}, 16 + 8 * ($_ % 3), $_] } 1 .. 16 if $mac->{family} eq 'vmac';
    return map { [q{-}, $_, 12] } 16, 24, 32 if $mac->{family} eq 'gmac';
    my $one_time = $mac->{hash_key_size} + $mac->{tag_size};
    my %iv_sizes = (nonce => [12, 24], fixed => [12, 24], encrypted => $mac->{p} ? [] : [0 .. 15]);
    my @setups;
    for my $keying ($mac->{keyings}->@*) {
        my $sizes = $iv_sizes{$keying};
        push @setups, $sizes ? map { [$keying, 32, $_] } $sizes->@* : [$keying, $one_time, 0];
    }
    return @setups;
}

sub input ($mac, $keying, $key, $iv, $recipe) {
    my %case = (name => $mac->{name}, keying => $keying, key => $key, iv => $iv);
    return { %case, recipe => $recipe, message => expand_recipe($recipe) };
}

# The lengths take the setups in turn.
sub inputs_for ($mac, $setups, @lengths) {
    my @inputs;
    for my $index (keys @lengths) {
        my ($keying, $key_size, $iv_size) = $setups->[$index % $setups->@*]->@*;
        my $label = "$mac->{name} $lengths[$index]";
        my $key   = arbitrary_bytes("key $label", $key_size);
        my $iv    = arbitrary_bytes("iv $label",  $iv_size);
        $iv &= "\x7f" . "\xff" x 15 if $iv_size == 16;
        push @inputs, input($mac, $keying, $key, $iv, "seq:$lengths[$index]");
    }
    return @inputs;
}

# The last setup is the one whose key reaches the hash most directly.
sub extreme_inputs ($mac) {
    my ($keying, $key_size, $iv_size) = (setups($mac))[-1]->@*;
    my $iv   = $iv_size ? "\x7f" . "\xff" x ($iv_size - 1) : q{};
    my $ones = "\xff" x $key_size;
    my @rows = (
        (map { [$ones, $_] } "ff:$mac->{block}", 'ff:912', 'ff:3840', 'ff:40000', '00:977'),
        ["\0" x $key_size,                'ff:500'],
        ["\1" . "\0" x ($key_size - 1), 'ff:2000'],
    );
    return map { input($mac, $keying, $_->[0], $iv, $_->[1]) } @rows;
}

sub encrypted_inputs ($mac) {
    return if !$mac->{p} || !grep { $_ eq 'encrypted' } $mac->{keyings}->@*;
    my @setups = map { ['encrypted', 32, $_] } 12, $mac->{id} % 16, 0, 15;
    return inputs_for($mac, \@setups, 100, 0, 1501, 9000);
}

# The benchmark wants a short case for each keying, with a 12-byte iv or none.
sub short_inputs ($mac) {
    return if $mac->{family} ne 'clhash128';
    my @setups = grep { $_->[2] == 12 || $_->[0] eq 'raw' } setups($mac);
    return inputs_for($mac, \@setups, 200 .. 200 + $#setups);
}

# New cases go at the end.
sub known_answer_inputs () {
    return (map { (inputs_for($_, [setups($_)], lengths($_)), extreme_inputs($_)) } algorithms()),
        map { (encrypted_inputs($_), short_inputs($_)) } algorithms();
}

1;
