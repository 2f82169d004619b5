# What OpenSSL makes of the settings that it has read: its modules, its providers, and FIPS.
package Polymac::Config::Site;

use v5.26;
use warnings;
use feature 'signatures';
no warnings 'experimental::signatures';

use List::Util qw(first);

# In the order in which OpenSSL tries them.
my @MODULES = qw(oid_section stbl_section engines alg_section ssl_conf providers random);

sub refuse ($setting, $reason) {
    die "$setting->{place}: $reason\n";
}

# In any spelling that some version takes, or that a person would mean as true.
sub means_yes ($setting) {
    return scalar $setting->{value} =~ /\A(?:1|y|yes|true|on)\z/i;
}

# The module that a line of an initialisation section runs, or the empty string. OpenSSL drops all
# from the last dot, and takes any prefix: "provider" and "providers.more" both run "providers".
sub module_of ($setting) {
    my $prefix = $setting->{name} =~ s/[.][^.]*\z//r;
    return first(sub { index($_, $prefix) == 0 }, @MODULES) // q{};
}

sub section_named_by ($site, $setting) {
    return $setting->{value} if $site->has_section($setting->{value});
    return refuse($setting, "there is no section [$setting->{value}], so OpenSSL stops here");
}

# OpenSSL drops all up to the first dot from the names of providers and of their settings.
sub undotted ($setting) {
    return $setting->{name} =~ s/\A[^.]*[.]//r;
}

# Each has its name, its entry in the list, its section, and the settings activate and module.
sub providers ($site, $list) {
    my (@providers, %options_in);
    for my $entry ($site->settings($list)) {
        my $section = $entry->{value};
        my $option  = $options_in{$section} //=
            {map { undotted($_) => $_ } $site->settings($section)};
        my $name = $option->{identity} ? $option->{identity}{value} : undotted($entry);
        push @providers,
            {$option->%{qw(activate module)}, name => $name, entry => $entry, section => $section};
    }
    return @providers;
}

sub refuse_fips ($setting, $sign) {
    return refuse($setting, "$sign, so this is a FIPS site; polymac is not FIPS-validated");
}

sub check_providers_not_fips ($site, $list) {
    for my $provider (providers($site, $list)) {
        my ($entry, $module) = $provider->@{qw(entry module)};
        refuse_fips($entry, 'the provider fips is listed') if undotted($entry) eq 'fips';
        refuse_fips($entry, "$entry->{name} is the provider fips")
            if $provider->{name} =~ m{(?:\A|/)fips(?:[.]\w+)?\z}
            || $module && $module->{value} =~ m{(?:\A|/)fips(?:[.]\w+)?\z};
    }
    return;
}

# Every section counts, since a program may name an initialisation section of its own.
sub check_not_fips ($site) {
    my %is_checked;
    for my $setting ($site->all_settings) {
        my $name = lc $setting->{name};
        refuse_fips($setting, 'fips_mode is on') if $name eq 'fips_mode' && means_yes($setting);
        check_providers_not_fips($site, $setting->{value})
            if $site->has_section($setting->{value})
            && module_of($setting) eq 'providers'
            && !$is_checked{$setting->{value}}++;
        next if $name ne 'default_properties';
        for my $clause (Polymac::Config::Query::clauses($setting)) {
            refuse_fips($setting, "default_properties has $clause->{text}")
                if $clause->{name} eq 'fips' && !Polymac::Config::Query::is_met($clause);
        }
    }
    return;
}

# Red Hat's OpenSSL has settings of its own there.
sub suits_alg_section ($setting) {
    return $setting->{name} eq 'fips_mode'
        ? scalar $setting->{value} =~ /\A(?:n|N|no|NO|false|FALSE)\z/
        : scalar $setting->{name}  =~ /\A(?:default_properties\z|rh-)/;
}

# Pairs of a setting and its fault, for one line of an initialisation section.
sub faults_in ($site, $setting) {
    my ($module, $section) = (module_of($setting), $setting->{value});
    return [$setting, "there is no module $setting->{name}"]             if $module eq q{};
    return [$setting, "from 4.0 on there is no module $setting->{name}"] if $module eq 'engines';
    return [$setting, "there is no section [$section]"] if !$site->has_section($section);
    if ($module eq 'alg_section') {
        return map { [$_, "$_->{name} = $_->{value} is not a setting for this section"] }
            grep { !suits_alg_section($_) } $site->settings($section);
    }
    return if $module ne 'ssl_conf';
    return map { [$_, "[$_->{value}] is empty or missing"] }
        grep { !$site->settings($_->{value}) } $setting, $site->settings($section);
}

# Lines at which OpenSSL gives up, and so skips all that follow.
sub stumbling_blocks ($site, $init) {
    my %is_seen;
    return map { "$_->[0]{place}: $_->[1], so OpenSSL stops here and may not reach polymac" }
        map    { faults_in($site, $_) }
        grep   { !$is_seen{module_of($_)}{$_->{value}}++ } $site->settings($init);
}

# Where a site seems to mean a setting that OpenSSL does not see.
sub ignored_settings ($site) {
    my %is_unset = map { $_ => !$site->setting('default', $_) } qw(openssl_conf nodejs_conf);
    return map {
              "$_->{place}: OpenSSL ignores this $_->{name}, and so does the merge; it counts "
            . 'only in lower case and before the first section'
        }
        grep { $is_unset{lc $_->{name}} } $site->all_settings;
}

1;
