# Reads the property query in a setting; see property(7).
package Polymac::Config::Query;

use v5.26;
use warnings;
use feature 'signatures';
no warnings 'experimental::signatures';

my $VALUE  = qr/"[^"]*"|'[^']*'|[^\s"',]+/a;
my $CLAUSE = qr/([?-]?)\s*+([a-z][\w.]*+)(?:\s*+(!?=)\s*+($VALUE))?/ai;

sub clauses ($setting) {
    my $query = $setting->{value};
    my (@clauses, %is_named);
    return if $query !~ /\S/;
    while ($query =~ /\G\s*+($CLAUSE)\s*+(,|\z)/gc) {
        my ($text, $mark, $name, $operator, $value, $comma) = @{^CAPTURE};
        last if $is_named{lc $name}++;
        $value //= 'yes';
        push @clauses,
            {
            text  => $text,
            mark  => $mark,
            name  => lc $name,
            equal => ($operator // q{=}) eq q{=},
            value => $value =~ /\A["']/ ? substr($value, 1, -1) : lc $value,
            };
        return @clauses if !$comma;
    }
    die "$setting->{place}: OpenSSL would reject the property query \"$query\"\n";
}

# Whether an algorithm with these properties meets the clause. One that it lacks counts as "no".
sub is_met ($clause, %properties) {
    return $clause->{mark} eq q{-}
        || !($clause->{equal} xor $clause->{value} eq ($properties{$clause->{name}} // 'no'));
}

1;
