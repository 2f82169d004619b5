# A configuration file with pending edits. Every byte that is not edited is kept.
package Polymac::Config::Draft;

use v5.26;
use warnings;
use feature 'signatures';
no warnings 'experimental::signatures';

my $CONTEXT = 3;

sub new ($class, $path, $text) {
    my $bom = $text =~ s/\A(\xef\xbb\xbf)// ? $1 : q{};
    return bless {
        path     => $path,
        bom      => $bom,
        newline  => $text =~ /\A[^\n]*\r\n/ ? "\r\n" : "\n",
        original => Polymac::Config::Reader->new($path, $text),
        lines    => [split /^/m, $text],
        changed  => {},                                           # line number => its new text
        after    => {},    # line number, or -1 for the top => the lines to put after it
        ahead    => [],    # the lines to put before the first .include
        appended => [],    # [section, line...] for the end of the file
        blocks   => {},    # the same, by section
        notes    => [],
        intended => {},    # section => name => the value that it must have afterwards
    }, $class;
}

sub original ($self) {
    return $self->{original};
}

sub note ($self, $text) {
    push $self->{notes}->@*, $text;
    return;
}

sub notes ($self) {
    return ($self->{original}->notes, $self->{notes}->@*);
}

sub quote ($value) {
    return $value =~ m{\A[\w/.?=+-]+\z}a ? $value : q{"} . ($value =~ s/(["\\])/\\$1/gr) . q{"};
}

# A name for a new section, which neither exists nor is referred to.
sub new_section ($self, $wanted) {
    my $site  = $self->{original};
    my %taken = map { $_ => 1 } keys $self->{intended}->%*, $site->section_names,
        map { $_->{value} } $site->all_settings;
    my ($name, $count) = ($wanted, 1);
    $name = $wanted . '_' . ++$count while $taken{$name};
    $self->{intended}{$name} = {};
    return $name;
}

sub add ($self, $section, $name, $value) {
    $self->{intended}{$section}{$name} = $value;
    my $line = "$name = " . quote($value);

    # The top of the file is the one place that is sure to be in the default section.
    my $anchor = $section eq 'default' ? -1 : $self->{original}->last_line_in($section);
    return $self->append($section, $line) if !defined $anchor;
    push $self->{after}{$anchor}->@*, $line;
    return;
}

# The last of two settings wins. So this one goes before every included file, and cannot hide one
# that such a file gains later.
sub add_overridable ($self, $section, $name, $value) {
    my $include = $self->{original}->first_include;
    my $anchor  = $self->{original}->last_line_in($section);
    return $self->add($section, $name, $value)
        if !$include || defined $anchor && $anchor < $include->{line};
    $self->{intended}{$section}{$name} = $value;
    return $self->put_ahead($section, $name, $value);
}

# As add_overridable, but it also comes last in its section, whatever the included files gain.
sub add_last ($self, $section, $name, $value) {
    my $site = $self->{original};
    $self->{intended}{$section}{$name} = $value;
    if ($site->first_include) {
        $self->put_ahead($section, $name, $value);
        return $self->move_last($section, $name);
    }
    my $anchor = $site->last_line_in($section) // -1;
    return $self->add($section, $name, $value)
        if $section ne 'default' && !grep { $_->{line} > $anchor } $site->settings($section);
    return $self->append($section, "$name = " . quote($value));
}

# To set a name again moves it to the end of its section.
sub move_last ($self, $section, $name) {
    $self->append($section, '# For polymac. Keep this last: OpenSSL 1.1.1 skips what follows it.');
    return $self->append($section, "$name = \${$name}");
}

# Not every section's name can be written as SECTION::NAME.
sub put_ahead ($self, $section, $name, $value) {
    my $line    = "$name = " . quote($value);
    my $current = $self->{original}->first_include->{section};
    push $self->{ahead}->@*,
        $section =~ /\A[\w.-]+\z/a ? "${section}::$line" : ("[$section]", $line, "[$current]");
    return;
}

# Reopens the section at the end of the file, where a setting overrides any before it.
sub append ($self, $section, $line) {
    my $block = $self->{blocks}{$section};
    push $self->{appended}->@*, $block = $self->{blocks}{$section} = [$section] if !$block;
    push $block->@*, $line;
    return;
}

sub replace ($self, $setting, $value) {
    my ($section, $name, $line, $column, $typed) = $setting->@{qw(section name line column typed)};
    $self->{intended}{$section}{$name} = $value;
    if (!defined $line || substr($self->{lines}[$line], $column, length $typed) ne $typed) {
        return $self->append($section, "$name = " . quote($value));
    }
    $self->{changed}{$line} = $self->{lines}[$line];
    substr $self->{changed}{$line}, $column, length $typed, quote($value);
    return;
}

# The old value stays where it is kept, so that a later change to it still counts. `fallback` takes
# its place if an included file drops it, as OpenSSL rejects a reference to nothing.
sub prepend ($self, $setting, $prefix, $fallback) {
    my ($section, $name, $line, $column) = $setting->@{qw(section name line column)};
    $self->{intended}{$section}{$name} = $prefix . $setting->{value};
    if (!defined $line) {
        $self->put_ahead($section, $name, $fallback) if !$setting->{was_set_early};
        return $self->append($section, "$name = $prefix\${$name}");
    }
    $column++ if substr($self->{lines}[$line], $column, 1) =~ /["']/;
    $self->{changed}{$line} = $self->{lines}[$line];
    substr $self->{changed}{$line}, $column, 0, $prefix;
    return;
}

# Pairs of an old line and the text that takes its place.
sub pieces ($self) {
    my @old        = $self->{lines}->@* ? $self->{lines}->@* : (q{});
    my @end        = map { (q{}, "[$_->[0]]", $_->@[1 .. $_->$#*]) } $self->{appended}->@*;
    my $terminated = sub (@lines) {
        return join q{}, map { $_ . $self->{newline} } @lines;
    };

    my %after = $self->{after}->%*;
    if ($self->{ahead}->@*) {
        my $before = $self->{original}->first_include->{line} - 1;
        $after{$before} = [
            ($after{$before} // [])->@*,
            '# For polymac. These come before any .include, so that an included file can override them.',
            $self->{ahead}->@*
        ];
    }

    my @pieces;
    for my $i (keys @old) {
        my $new   = $self->{changed}{$i} // $old[$i];
        my @added = (($after{$i} // [])->@*, $i == $#old ? @end : ());
        $new .= $self->{newline} if @added && $new =~ /[^\n]\z/;
        push @pieces, [$old[$i], $new . $terminated->(@added)];
    }
    $pieces[0][0] = $self->{bom} . $pieces[0][0];
    $pieces[0][1] = $self->{bom} . $terminated->(($after{-1} // [])->@*) . $pieces[0][1];
    return @pieces;
}

sub text ($self) {
    return join q{}, map { $_->[1] } $self->pieces;
}

# Reads the result afresh, and dies unless the intended settings, and no others, have changed.
sub verify ($self) {
    my $text      = substr $self->text, length $self->{bom};
    my $result    = Polymac::Config::Reader->new("the merged $self->{path}", $text, 2);
    my $values_of = sub ($reader) {
        return map { ("$_->{section}::$_->{name}" => $_->{value}) } $reader->all_settings;
    };
    my %expected = $values_of->($self->{original});
    while (my ($section, $settings) = each $self->{intended}->%*) {
        $expected{"${section}::$_"} = $settings->{$_} for keys $settings->%*;
    }
    my %actual = $values_of->($result);
    for my $key (sort keys %expected, keys %actual) {
        next
            if defined $expected{$key} && defined $actual{$key} && $expected{$key} eq $actual{$key};
        die "$self->{path}: merging would give $key a value that was not meant; edit it by hand\n";
    }
    return;
}

# Each line of either version as [mark, text], the mark being that of a unified diff.
sub marked_lines ($self) {
    my @marked;
    for my $piece ($self->pieces) {
        my ($old, @new) = ($piece->[0], split /^/m, $piece->[1]);
        my ($kept) = grep { $new[$_] eq $old } keys @new;
        push @marked, [q{-}, $old] if !defined $kept && $old ne q{};
        push @marked, map { [defined $kept && $_ == $kept ? q{ } : q{+}, $new[$_]] } keys @new;
    }
    return @marked;
}

sub diff ($self) {
    my @marked = $self->marked_lines;
    my @hunks;
    for my $i (grep { $marked[$_][0] ne q{ } } keys @marked) {
        push @hunks, [$i < $CONTEXT ? 0 : $i - $CONTEXT]
            if !@hunks || $i - $CONTEXT > $hunks[-1][1] + 1;
        $hunks[-1][1] = $i + $CONTEXT > $#marked ? $#marked : $i + $CONTEXT;
    }
    return q{} if !@hunks;

    my $diff = "--- $self->{path}\n+++ $self->{path}\n";
    my ($counted, %seen) = (0, q{+} => 0, q{-} => 0);
    for my $hunk (@hunks) {
        $seen{$marked[$counted++][0]}++ while $counted < $hunk->[0];
        my @lines = @marked[$hunk->[0] .. $hunk->[1]];
        my $range = sub ($absent) {
            my $before = $hunk->[0] - $seen{$absent};
            my $count  = grep { $_->[0] ne $absent } @lines;
            return ($count ? $before + 1 : $before) . ",$count";
        };
        $diff .= sprintf "@@ -%s +%s @@\n", $range->(q{+}), $range->(q{-});
        $diff .= join(q{}, $_->@*) =~ s/(?<!\n)\z/\n\\ No newline at end of file\n/r for @lines;
    }
    return $diff;
}

1;
