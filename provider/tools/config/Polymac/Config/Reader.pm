# Reads a configuration as OpenSSL does (see config(5)), and remembers where each setting stands.
package Polymac::Config::Reader;

use v5.26;
use warnings;
use feature 'signatures';
no warnings 'experimental::signatures';

my $SPACE     = qr/[ \t\r\n]/;
my $ESCAPE    = qr/\\.?/s;
my $QUOTED    = join q{|}, map { qr/$_(?:$ESCAPE|[^$_\\]+)*+$_?/ } qw(" ' `);
my $STATEMENT = qr/\A((?:[^#"'`\\]+|$QUOTED|$ESCAPE)*)/;
my %CONTROL   = (r => "\r", n => "\n", b => "\b", t => "\t");

# These count a file each time that it is included, and the bytes that variables stand for.
my %BUDGET    = (bytes => 4 << 20, lines => 100_000, 'included files' => 1000);
my $MAX_DEPTH = 32;
my $MAX_LINE  = 65_534;    # one more, and Perl's patterns would stop short

# Dies with a message for the operator if OpenSSL would reject the text, or if we cannot tell what
# OpenSSL would read. The text has no byte-order mark. `scale` multiplies the limits on size.
sub new ($class, $path, $text, $scale = 1) {
    my $self = bless {
        sections => {default => {}},    # name => its settings, by name
        last_in  => {},                 # name => the main file's last line known to be in it
        current  => 'default',
        pragma   => {},
        notes    => [],
        depth    => 0,
        count    => 0,
        left     => {map { $_ => $scale * $BUDGET{$_} } keys %BUDGET},
    }, $class;
    $self->read_text($path, $text);
    return $self;
}

# Stops just past the limit on size, since the input may have no end.
sub read_handle ($file, $path) {
    binmode $file;
    defined read($file, my $text, $BUDGET{bytes} + 1) or die "cannot read $path: $!\n";
    return $text;
}

sub slurp ($path) {
    die "$path is a folder, not a configuration file\n" if -d $path;
    open my $file, '<', $path or die "cannot read $path: $!\n";
    my $text = read_handle($file, $path);
    close $file or die "cannot read $path: $!\n";
    return $text;
}

sub section_names ($self) {
    my @names = sort keys $self->{sections}->%*;
    return @names;
}

sub has_section ($self, $name) {
    return exists $self->{sections}{$name};
}

# A setting has a section, a name, a value and a place ("FILE line N"). One in the main file also
# has the line and column (from 0) at which its value starts, and that value as it was typed.
# `was_set_early` says that the name had a value before the first .include.
sub settings ($self, $section) {
    my $by_name = $self->{sections}{$section} // {};
    $self->{in_order}{$section} //= [sort { $a->{rank} <=> $b->{rank} } values $by_name->%*];
    return $self->{in_order}{$section}->@*;
}

sub all_settings ($self) {
    return map { $self->settings($_) } $self->section_names;
}

sub setting ($self, $section, $name) {
    return ($self->{sections}{$section} // {})->{$name};
}

# The main file's first .include as {line, section}, or undef.
sub first_include ($self) {
    return $self->{first_include};
}

sub last_line_in ($self, $section) {
    return $self->{last_in}{$section};
}

sub notes ($self) {
    return $self->{notes}->@*;
}

sub fail ($self, $reason) {
    die "$self->{place}: $reason\n";
}

sub spend ($self, $amount, $unit, $place = $self->{place}) {
    return if ($self->{left}{$unit} -= $amount) >= 0;
    die "$place: the configuration is too large; the limit is $BUDGET{$unit} $unit in all\n";
}

sub read_text ($self, $path, $text) {
    $self->spend(length $text,     'bytes', $path);
    $self->spend($text =~ tr/\n//, 'lines', $path);
    die "$path has NUL bytes (is it UTF-16?); OpenSSL reads only ASCII or UTF-8\n" if $text =~ /\0/;
    die "$path ends lines with a bare carriage return, which OpenSSL does not take for a line end\n"
        if $text =~ /\r[^\r\n]/;

    my @lines = split /^/m, $text;
    my $next  = 0;
    while ($next < @lines) {
        my ($first, $joined, @starts) = ($next, q{});
        while ($next < @lines) {
            push @starts, length $joined;
            $joined .= $lines[$next++] =~ tr/\r\n//dr;
            last if substr($joined, -2) !~ /(?<!\\)\\\z/;
            chop $joined;
        }
        $self->{place} = "$path line " . ($first + 1);
        $self->fail("the line is too long; the limit is $MAX_LINE bytes")
            if length $joined > $MAX_LINE;
        $self->{line} = $first if $self->{depth} == 0;
        my ($statement) = $joined =~ $STATEMENT;
        next if $statement =~ /\A$SPACE*\z/;

        my ($setting, $offset) = $self->read_statement($statement);
        next if $self->{depth} > 0;
        if ($setting) {
            my $piece = (grep { $starts[$_] <= $offset } keys @starts)[-1];
            $setting->@{qw(line column)} = ($first + $piece, $offset - $starts[$piece]);
        }

        # A line after a directive would depend on the section in which an included file ends.
        $self->{last_in}{$self->{current}} = $next - 1 if $statement !~ /\A$SPACE*[.]include\b/;
    }
    return;
}

# For an assignment, returns the setting and the offset of its value.
sub read_statement ($self, $statement) {
    state @words   = map { qr{(?:[\w!%&*+,./;?@^|~\Q$_\E-]+|$ESCAPE)*+}a } q{}, q{$};
    state @headers = map { qr/\A$SPACE*\[$SPACE*+($_(?:$SPACE++(?!\])$_)*+)$SPACE*\]/ } @words;
    state @assignments =
        map { qr/\A($SPACE*+(?:($_)::)?($_)$SPACE*+(=?)$SPACE*+)(.*[^ \t\r\n]|)/s } @words;
    my $dialect = $self->{pragma}{dollarid} ? 1 : 0;

    if ($statement =~ /\A$SPACE*\[/) {
        my ($name) = $statement =~ $headers[$dialect]
            or $self->fail('OpenSSL would reject this section header');
        $self->{current} = $self->expand('default', $name);
        $self->{sections}{$self->{current}} //= {};
        return;
    }

    my ($head, $section, $name, $equals, $typed) = $statement =~ $assignments[$dialect];
    $section //= $self->{current};
    return $self->read_pragma($typed)                           if $name eq '.pragma';
    return $self->read_include($self->expand($section, $typed)) if $name eq '.include';
    if (!$equals) {
        $self->fail('OpenSSL would reject this line, which is not NAME = VALUE'
                . ($statement =~ /[^\x00-\x7f]/ ? ' (it has bytes outside ASCII)' : q{}));
    }

    my $setting = {section => $section, name => $name, typed => $typed, place => $self->{place}};
    $setting->{value} = $self->expand($section, $typed);
    my $old = $self->setting($section, $name);
    $setting->{was_set_early}          = !$self->{first_include} || $old && $old->{was_set_early};
    $setting->{rank}                   = $self->{count}++;
    $self->{sections}{$section}{$name} = $setting;
    return ($setting, length $head);
}

sub read_pragma ($self, $text) {
    my ($name, $value) = $text =~ /\A([^:]*[^: \t])$SPACE*+:$SPACE*+(.+)\z/
        or $self->fail('OpenSSL would reject this pragma, which is not NAME:VALUE');
    if ($name eq 'dollarid' || $name eq 'abspath') {
        $self->fail("the pragma $name must be on, off, true or false")
            if $value !~ /\A(?:on|off|true|false)\z/i;
        $value = $value =~ /\A(?:on|true)\z/i;
    }
    $self->{pragma}{$name} = $value;
    return;
}

sub read_include ($self, $path) {
    my $base = $ENV{OPENSSL_CONF_INCLUDE} // $self->{pragma}{includedir};
    $path = ($base =~ s{/?\z}{/}r) . $path if defined $base && $path !~ m{\A/};
    $self->{first_include} //= {line => $self->{line}, section => $self->{current}};
    $self->spend(1, 'included files');

    if ($path !~ m{\A/}) {
        $self->fail("the pragma abspath forbids the relative path $path")
            if $self->{pragma}{abspath};
        my $why = "OpenSSL looks for $path in each program's working directory";
        $self->fail("$why, and it is not in this one; make the path absolute") if !-e $path;
        push $self->{notes}->@*, "$self->{place}: $why; it was read from this one";
    }
    if (!-e $path) {
        $self->fail("cannot read $path: $!") if !$!{ENOENT};
        push $self->{notes}->@*, "$self->{place}: $path does not exist, so OpenSSL skips it";
        return;
    }

    $self->fail(
        "the files include one another without end, or beyond the limit of $MAX_DEPTH levels")
        if $self->{depth} >= $MAX_DEPTH;
    local $self->{depth} = $self->{depth} + 1;
    if (!-d $path) {
        $self->read_included($path);
    }
    elsif (!$self->{in_folder}) {
        local $self->{in_folder} = 1;

        # OpenSSL does not sort them either.
        opendir my $folder, $path or $self->fail("cannot read $path: $!");
        my @files = grep { !-d } map { "$path/$_" } grep { /.[.](?:cnf|conf)\z/i } readdir $folder;
        closedir $folder;
        $self->spend(scalar @files, 'included files');
        $self->read_included($_) for @files;
    }
    return;
}

sub read_included ($self, $path) {
    $self->fail("$path is a pipe, so what OpenSSL would read from it cannot be known") if -p $path;
    return $self->read_text($path, slurp($path));
}

# Removes quotes and escapes, and substitutes variables.
sub expand ($self, $section, $typed) {
    return $typed if $typed !~ /["'`\\\$]/;
    my $variable =
        $self->{pragma}{dollarid}
        ? qr/\$[{(][\w\$]*(?:::[\w\$]*)?[})]?/a
        : qr/\$[{(]\w*(?:::\w*)?[})]?|\$\w*(?:::\w*)?/a;
    my $value = $typed =~ s/($QUOTED|$ESCAPE|$variable)/$self->expand_one($section, "$1")/ger;
    $self->fail('OpenSSL would reject this value, which its variables make too long')
        if length $value >= 65_536;
    return $value;
}

sub expand_one ($self, $section, $token) {
    my ($mark, $rest) = (substr($token, 0, 1), substr $token, 1);
    return $CONTROL{$rest} // $rest                    if $mark eq q{\\};
    return $rest =~ s{\\(.?)|\Q$mark\E}{$1 // q{}}gesr if $mark ne q{$};

    if ($rest =~ /\A[{(]/) {
        $rest =~ s/\A(?|[{](.*)[}]|[(](.*)[)])\z/$1/ or $self->fail("$token is not closed");
    }
    my ($from, $name) = $rest =~ /::/ ? split(/::/, $rest, 2) : ($section, $rest);
    my $setting = $self->setting($from, $name);
    return $ENV{$name} if !$setting && $from eq 'ENV' && defined $ENV{$name};
    $setting //= $self->setting('default', $name);
    $self->fail("$token has no value, so OpenSSL would reject the file") if !$setting;
    $self->spend(length $setting->{value}, 'bytes');
    return $setting->{value};
}

1;
