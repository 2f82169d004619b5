# Decides which settings a site needs for polymac to be preferred, or why it must not have them.
package Polymac::Config::Merge;

use v5.26;
use warnings;
use feature 'signatures';
no warnings 'experimental::signatures';

my $PREFERENCE = '?provider=polymac';
my $VALUE      = qr/"[^"]*"|'[^']*'|[^\s"']+/a;
my $YES        = qr/\A(?:1|y|yes|true|on)\z/i;

sub refuse ($setting, $reason) {
    die "$setting->{place}: $reason\n";
}

# The clauses of a property query; see property(7).
sub clauses ($setting) {
    my @clauses;
    return if $setting->{value} !~ /\S/;
    for my $text (split /,/, $setting->{value}, -1) {
        my ($mark, $name, $operator, $value) =
            $text =~ /\A\s*([?-]?)\s*([a-z][\w.]*)\s*(?:(!?=)\s*($VALUE))?\s*\z/ai
            or refuse($setting, "cannot read the property query \"$setting->{value}\"");
        push @clauses,
            {
            text  => $text =~ s/\A\s+|\s+\z//gr,
            mark  => $mark,
            name  => lc $name,
            equal => ($operator // q{=}) eq q{=},
            value => lc($value  // 'yes') =~ tr/"'//dr,
            };
    }
    return @clauses;
}

# Whether the clause turns away an algorithm that lacks the property, which then counts as "no".
sub needs_property ($clause) {
    return $clause->{mark} ne q{-} && ($clause->{equal} xor $clause->{value} eq 'no');
}

sub refuse_fips ($setting, $sign) {
    return refuse($setting, "$sign, so this is a FIPS site; polymac is not FIPS-validated");
}

# Every section counts, since a program may name an initialisation section of its own.
sub check_not_fips ($site) {
    for my $setting (map { $site->settings($_) } $site->section_names) {
        refuse_fips($setting, 'fips_mode is on')
            if lc $setting->{name} eq 'fips_mode' && $setting->{value} =~ $YES;
        next if lc $setting->{name} ne 'default_properties';
        for my $clause (grep { $_->{name} eq 'fips' && needs_property($_) } clauses($setting)) {
            refuse_fips($setting, "default_properties has $clause->{text}");
        }
    }
    return;
}

sub section_named_by ($site, $setting) {
    return $setting->{value} if $site->has_section($setting->{value});
    return refuse($setting, "there is no section [$setting->{value}], so OpenSSL stops here");
}

# The section that configures one of OpenSSL's modules, made if there is none. OpenSSL takes
# "providers.more" for "providers" too.
sub module_section ($draft, $init, $module, $name_if_new) {
    my ($setting, $another) =
        grep { $_->{name} =~ /\A$module(?:[.][^.]*)?\z/ } $draft->original->settings($init);
    refuse($another, "[$init] names more than one $module section") if $another;
    return section_named_by($draft->original, $setting)             if $setting;
    my $section = $draft->new_section($name_if_new);
    $draft->add($init, $module, $section);
    return $section;
}

sub init_section ($draft) {
    my $setting = $draft->original->setting('default', 'openssl_conf');
    return section_named_by($draft->original, $setting) if $setting;

    # An existing [openssl_init] is not in force, and naming it would put it in force.
    my $section = $draft->new_section('openssl_init');
    $draft->add('default', 'openssl_conf', $section);
    return $section;
}

# OpenSSL drops all up to the first dot from the names of providers and of their settings.
sub undotted ($setting) {
    return $setting->{name} =~ s/\A[^.]*[.]//r;
}

sub providers ($site, $list) {
    my @providers;
    for my $entry ($site->settings($list)) {
        my $name = undotted($entry);
        refuse_fips($entry, 'the provider fips is listed') if $name eq 'fips';
        my $section = section_named_by($site, $entry);
        my %option  = map { undotted($_) => $_ } $site->settings($section);
        $name = $option{identity}{value} if $option{identity};
        refuse_fips($entry, "$entry->{name} is the provider fips")
            if $name eq 'fips'
            || $option{module} && $option{module}{value} =~ m{(?:\A|/)fips[.]\w+\z};
        push @providers,
            {%option{qw(activate module)}, name => $name, entry => $entry, section => $section};
    }
    return @providers;
}

# Returns the provider's section.
sub activate ($draft, $list, $name, @providers) {
    my ($provider, $another) = grep { $_->{name} eq $name } @providers;
    refuse($another->{entry}, "the provider $name is listed twice") if $another;
    if (!$provider) {
        my $section = $draft->new_section("${name}_sect");
        $draft->add($list,    $name,      $section);
        $draft->add($section, 'activate', 1);
        return $section;
    }

    my ($section, $activate) = $provider->@{qw(section activate)};
    return $section if $activate && $activate->{value} =~ $YES;
    for my $other (grep { $_ != $provider && $_->{section} eq $section } @providers) {
        refuse($other->{entry},
                  "activating $name would activate $other->{name}, which shares "
                . "[$section]; give each a section of its own");
    }
    if (!$activate) {
        $draft->add($section, 'activate', 1);
    }
    elsif ($name eq 'polymac') {
        $draft->replace($activate, 1);
    }
    else {
        refuse($activate,
                  "OpenSSL versions disagree on whether \"$activate->{value}\" activates "
                . 'the default provider, which must be active; write activate = 1');
    }
    return $section;
}

# With nothing activated the default provider is implied. Otherwise its absence is the site's will.
sub check_default_is_wanted (@providers) {
    my @active = grep { $_->{activate} && $_->{name} ne 'polymac' } @providers;
    return if !@active || grep { $_->{name} eq 'default' } @active;
    return refuse($active[0]{entry},
              "the site activates $active[0]{name} but not the default "
            . 'provider, which polymac needs beside it; if the site may have it, activate it first'
    );
}

sub prefer_polymac ($draft, $section) {
    my $setting = $draft->original->setting($section, 'default_properties')
        or return $draft->add($section, 'default_properties', $PREFERENCE);
    my @clauses   = clauses($setting);
    my $preferred = 0;
    for my $clause (@clauses) {
        if ($clause->{name} ne 'provider') {
            refuse($setting, "default_properties demands $clause->{text}, which polymac lacks")
                if $clause->{mark} eq q{} && needs_property($clause);
            next;
        }
        refuse($setting,
                  "default_properties has $clause->{text}, and a query can mention only one "
                . "provider; to prefer polymac, change it to $PREFERENCE")
            if $clause->{mark} ne q{?} || !$clause->{equal} || $clause->{value} ne 'polymac';
        $preferred = 1;
    }
    return                                           if $preferred;
    return $draft->prepend($setting, "$PREFERENCE,") if @clauses;
    refuse($setting,
              "to override this empty default_properties would hide a later change to it; "
            . "set it to $PREFERENCE there")
        if !defined $setting->{line};
    return $draft->replace($setting, $PREFERENCE);
}

# Where a site seems to mean a setting that OpenSSL does not see.
sub notes ($site) {
    return if $site->setting('default', 'openssl_conf');
    return map {
              "$_->{place}: OpenSSL ignores this $_->{name}, and so does the merge; it counts "
            . 'only in lower case and before the first section'
        }
        grep { lc $_->{name} eq 'openssl_conf' } map { $site->settings($_) } $site->section_names;
}

# `module` is a path that the operator gave, and `found_module` one for a site that does not list
# polymac yet. Returns the module's path as configured afterwards, if there is one.
sub merge ($draft, %option) {
    my $site = $draft->original;
    check_not_fips($site);
    my $init      = init_section($draft);
    my $list      = module_section($draft, $init, 'providers',   'provider_sect');
    my $algorithm = module_section($draft, $init, 'alg_section', 'algorithm_sect');
    my @providers = providers($site, $list);
    check_default_is_wanted(@providers);

    activate($draft, $list, 'default', @providers);
    my $section  = activate($draft, $list, 'polymac', @providers);
    my ($listed) = grep { $_->{name} eq 'polymac' } @providers;
    my $old      = $listed && $listed->{module};
    my $module   = $option{module} // ($listed ? $old && $old->{value} : $option{found_module});
    if (defined $module) {
        $draft->add($section, 'module', $module) if !$old;
        $draft->replace($old, $module)           if $old && $old->{value} ne $module;
    }
    prefer_polymac($draft, $algorithm);
    $draft->verify;
    return $module;
}

1;
