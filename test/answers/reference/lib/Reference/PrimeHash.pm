package Reference::PrimeHash;

# The hashes over prime fields, as docs/algorithms.md defines them.
#
# Each construction takes {p, block, tau}, the message and its own parameter, and returns the list
# of coefficients that digest() evaluates.

use v5.26;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);
use Math::BigInt;

use Reference::Integer qw(from_le pieces);

our @EXPORT_OK = qw(horner digest poly_hash brw_hash two_level_hash d_hash decimated_brw_hash);

sub horner ($p, $x, @m) {
    my $sum = Math::BigInt->bzero;
    $sum->bmul($x)->badd($_)->bmod($p) for @m;
    return $sum;
}

# tau^(2^n)
sub squared ($field, $n) {
    return $field->{tau} if $n == 0;
    return $field->{squares}[$n] //= squared($field, $n - 1)**2 % $field->{p};
}

sub floor_log2 ($n) {
    return length(sprintf '%b', $n) - 1;
}

sub brw ($field, @m) {
    my ($p, $x) = $field->@{qw(p tau)};
    return horner($p, $x, @m)                                         if @m < 3;
    return (($x + $m[0]) * (squared($field, 1) + $m[1]) + $m[2]) % $p if @m == 3;
    my $log    = floor_log2(scalar @m);
    my @before = splice @m, 0, 2**$log - 1;
    my $pivot  = shift @m;
    return (brw($field, @before) * (squared($field, $log) + $pivot) + brw($field, @m)) % $p;
}

sub plain_blocks ($field, $message) {
    return map { from_le($_) } pieces($message, $field->{block});
}

sub poly_hash ($field, $message, @) {
    return map { from_le("$_\x01") } pieces($message, $field->{block});
}

# BRWHash is the case t = 0, which leaves no block outside the tree.
sub brw_hash ($field, $message, $t) {
    my @rest = plain_blocks($field, $message);
    my @tree = splice @rest, 0, @rest - @rest % 2**$t;
    return (brw($field, @tree), @rest, 8 * length $message);
}

sub two_level_hash ($field, $message, $d) {
    my @rest = plain_blocks($field, $message);
    my @groups;
    push @groups, brw($field, splice @rest, 0, 2**$d - 1) while @rest >= 2**$d - 1;
    return (horner($field->{p}, squared($field, $d), @groups), @rest, 8 * length $message);
}

sub d_hash ($field, $message, $d) {
    my @blocks = pieces($message, $field->{block});
    return @blocks < 2**$d ? poly_hash($field, $message) : two_level_hash($field, $message, $d);
}

sub decimated_brw_hash ($field, $message, $streams) {
    my @blocks = plain_blocks($field, $message);
    return if !@blocks;
    push @blocks, 0 while @blocks % $streams;
    my @stream;
    push $stream[$_ % $streams]->@*, $blocks[$_] for keys @blocks;
    my $gamma = squared($field, floor_log2(@blocks / $streams) + 1);
    return (horner($field->{p}, $gamma, map { brw($field, $_->@*) } @stream), 8 * length $message);
}

# Not yet truncated.
sub digest ($field, @coefficients) {
    my ($p, $tau) = $field->@{qw(p tau)};
    return $tau * horner($p, $tau, @coefficients) % $p;
}

1;
