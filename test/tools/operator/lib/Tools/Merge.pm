package Tools::Merge;

# Runs polymac-config, and asks OpenSSL what it then loads.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter qw(import);
use Test::More;

use Polymac::Test qw(build_dir find_program read_file temp_file run openssl);

our @EXPORT_OK = qw(merged merges polymac_answers_under providers_under);

my $TOOL = build_dir() . '/polymac-config';

sub merged ($text) { return run([$TOOL, q{-}], stdin => $text)->{out} }

sub providers_under ($file) {
    my $list  = openssl([qw(list -providers)], config => $file)->{out};
    my @names = sort $list =~ /^  (\w+)$/mg;
    return "@names";
}

# An error names the provider that raised it. The variable makes the answer the same on every CPU.
sub polymac_answers_under ($file, @options) {
    my @command = ('mac', @options, qw(-macopt hexkey:01 POLY1305));
    my $result  = openssl(\@command, config => $file, env => {POLYMAC_REPLACE => 'yes'});
    return $result->{err} =~ /:(?:polymac|fastmac):/ ? 1 : 0;
}

sub is_subsequence ($short, $long) {
    my $at = 0;
    for my $byte (split //, $short) {
        $at = 1 + index $long, $byte, $at or return 0;
    }
    return 1;
}

sub check_diff ($file, $merged) {
SKIP: {
        skip 'patch is not installed', 1 if !find_program('patch');
        my $patched = temp_file(read_file($file));
        run([qw(patch --binary --fuzz=0), $patched], stdin => run([$TOOL, '--diff', $file])->{out});
        is read_file($patched), $merged, 'the diff gives the same file';
    }
    return;
}

sub merges ($title, $text, %expect) {
    return subtest $title => sub {
        my $file   = temp_file($text);
        my $result = run([$TOOL, $file]);
        is $result->{status}, 0, 'merges' or return diag $result->{err};
        like $result->{err}, $expect{warning} // qr/\A\z/, 'warnings';
        is read_file($file), $text, 'the input is untouched';
        like $result->{out}, $expect{has}, 'has the expected lines' if $expect{has};
        ok is_subsequence($text, $result->{out}), 'only adds' if !$expect{replaces};

        my $merged = temp_file($result->{out});
        is providers_under($merged), $expect{providers} // 'default polymac', 'providers loaded';
        ok polymac_answers_under($merged, qw(-propquery provider!=fips)),
            'polymac answers POLY1305, even to a program with a query of its own';
        if ($expect{node}) {
            my $as_node = temp_file("$result->{out}\n[default]\nopenssl_conf = \$nodejs_conf\n");
            is providers_under($as_node), $expect{node}, "providers loaded by Node's section";
            ok polymac_answers_under($as_node), 'where polymac answers too';
        }
        is run([$TOOL, $merged])->{out}, $result->{out}, 'a second run changes nothing';
        is_deeply [run([$TOOL, '--diff', $merged])->@{qw(status out)}], [0, q{}], 'nor has a diff';
        check_diff($file, $result->{out});
    };
}

1;
