# Decides which settings a site needs for polymac to be preferred, or why it must not have them.
package Polymac::Config::Merge;

use v5.26;
use warnings;
use feature 'signatures';
no warnings 'experimental::signatures';

my $PREFERENCE = '?polymac.preferred=yes';
my %OURS       = (provider => 'polymac', 'polymac.preferred' => 'yes');
my %STOCK      = (provider => 'default');

# All that later versions take for a flag. OpenSSL 3.0 takes any value, and as true.
my $TRUE  = qr/\A(?:1|yes|YES|true|TRUE|on|ON)\z/;
my $FALSE = qr/\A(?:0|no|NO|false|FALSE|off|OFF)\z/;

sub refuse ($setting, $reason) {
    return Polymac::Config::Site::refuse($setting, $reason);
}

# The section that configures one of OpenSSL's modules, made if there is none. OpenSSL 1.1.1 stops
# without a word at `providers`, so that line must follow all of the site's, such as `ssl_conf`.
sub module_section ($self, $init, $module, $name_if_new) {
    my ($draft, $site) = $self->@{qw(draft site)};
    my ($setting, $another) =
        grep { Polymac::Config::Site::module_of($_) eq $module } $site->settings($init);
    refuse($another, "[$init] names more than one $module section") if $another;
    return Polymac::Config::Site::section_named_by($site, $setting) if $setting;
    my $section = $self->{made}{$module} //= $draft->new_section($name_if_new);
    my $add     = $module eq 'providers' ? 'add_last' : 'add_overridable';
    $draft->$add($init, $module, $section);
    return $section;
}

# Node reads nodejs_conf in place of openssl_conf. A site without that line has not configured Node.
sub init_sections ($self) {
    my ($draft, $site) = $self->@{qw(draft site)};
    my @sections = map { Polymac::Config::Site::section_named_by($site, $_) }
        grep { defined } map { $site->setting('default', $_) } qw(openssl_conf nodejs_conf);
    return @sections if $site->setting('default', 'openssl_conf');

    # An existing [openssl_init] is not in force, and naming it would put it in force.
    my $section = $draft->new_section('openssl_init');
    $draft->add('default', 'openssl_conf', $section);
    return ($section, @sections);
}

# A site can list the module under any name, and copy it to any.
sub is_polymac ($self, $provider) {
    my $path = $provider->{module} ? $provider->{module}{value} : $provider->{name};
    return 1 if $provider->{name} eq 'polymac' || $path =~ m{(?:\A|/)polymac(?:[.]so)?\z};
    return
        $self->{holds_polymac}{$path} //=
           $path =~ m{\A/}
        && -f $path
        && -r _
        && index(Polymac::Config::Reader::slurp($path), 'provider=polymac') >= 0;
}

# One flag that a later version does not take stops it before the providers that follow.
sub respell_flags ($self, $provider) {
    return if $self->{is_respelt}{$provider->{section}}++;
    for my $flag ($self->{site}->settings($provider->{section})) {
        my $name = Polymac::Config::Site::undotted($flag);
        next if $name !~ /\A(?:activate|soft_load)\z/ || $flag->{value} =~ $TRUE;
        if (Polymac::Config::Site::means_yes($flag) || $name eq 'activate' && $provider->{is_ours})
        {
            $self->{draft}->replace($flag, 1);
        }
        elsif ($flag->{value} !~ $FALSE) {
            refuse($flag,
                      "OpenSSL versions disagree on $name = \"$flag->{value}\": 3.0 takes it as "
                    . 'true, and later ones stop at it; write 1, or delete the line');
        }
    }
    return;
}

sub activate ($self, $provider, @providers) {
    my ($name, $section, $activate) = $provider->@{qw(name section activate)};
    return if $activate && Polymac::Config::Site::means_yes($activate);
    for my $other (grep { $_ != $provider && $_->{section} eq $section } @providers) {
        refuse($other->{entry},
                  "activating $name would activate $other->{name}, which shares "
                . "[$section]; give each a section of its own");
    }
    refuse($activate,
              "OpenSSL versions disagree on whether \"$activate->{value}\" activates "
            . 'the default provider, which must be active; write activate = 1')
        if $activate && !$provider->{is_ours};
    $self->{draft}->add($section, 'activate', 1) if !$activate && !$self->{is_active}{$section}++;
    return;
}

# The provider of that name in a list, listed and activated if need be.
sub provide ($self, $list, $name, @providers) {
    my ($provider, $another) =
        grep { $name eq 'polymac' ? $_->{is_ours} : $_->{name} eq $name } @providers;
    refuse($another->{entry}, "the provider $name is listed twice") if $another;
    if (!$provider) {
        my $section = $self->{made}{$name} //= $self->{draft}->new_section("${name}_sect");
        $self->{draft}->add($list, $name, $section);
        $provider = {name => $name, section => $section};
    }
    $self->activate($provider, @providers);
    return $provider;
}

# With nothing activated the default provider is implied. Otherwise its absence is the site's will.
sub check_default_is_wanted (@providers) {
    my @active = grep { $_->{activate} && !$_->{is_ours} } @providers;
    return if !@active || grep { $_->{name} eq 'default' } @active;
    return refuse($active[0]{entry},
              "the site activates $active[0]{name} but not the default "
            . 'provider, which polymac needs beside it; if the site may have it, activate it first'
    );
}

sub set_options ($self, $ours) {
    my ($draft, $section, $old) = ($self->{draft}, $ours->@{qw(section module)});
    return if $self->{has_options}{$section}++;
    my $module = $self->{module}
        // ($ours->{entry} ? $old && $old->{value} : $self->{found_module});
    push $self->{modules}->@*, $module;
    if (defined $module) {
        $draft->add($section, 'module', $module) if !$old;
        $draft->replace($old, $module)           if $old && $old->{value} ne $module;
    }

    return                                          if $self->{site}->setting($section, 'replace');
    return $draft->add($section, 'replace', 'auto') if !$ours->{entry};
    $draft->note("[$section] gains replace = auto, under which polymac may take AES-GCM too; "
            . 'replace = yes keeps to POLY1305 and ChaCha20-Poly1305')
        if $ours->{activate};
    return $draft->add_overridable($section, 'replace', 'auto');
}

sub load_polymac ($self, $list) {
    my @providers = Polymac::Config::Site::providers($self->{site}, $list);
    for my $provider (@providers) {
        Polymac::Config::Site::section_named_by($self->{site}, $provider->{entry});
        $provider->{is_ours} = $self->is_polymac($provider);
        $self->respell_flags($provider);
    }
    check_default_is_wanted(@providers);
    $self->provide($list, 'default', @providers);
    return $self->set_options($self->provide($list, 'polymac', @providers));
}

# OpenSSL takes the algorithm that meets every demand and the most preferences. Ours must meet more
# than the default provider's, as a tie goes to whichever a program happens to find first.
sub check_query_can_choose_us ($setting, @clauses) {
    for my $clause (@clauses) {
        my ($ours, $stock) = map { Polymac::Config::Query::is_met($clause, $_->%*) } \%OURS,
            \%STOCK;
        my $text = $clause->{text};
        if ($clause->{mark} eq q{}) {
            refuse($setting, "default_properties demands $text, which polymac lacks") if !$ours;
            refuse($setting,
                      "default_properties demands $text, which shuts the default provider out; "
                    . "change it to $PREFERENCE")
                if !$stock;
        }
        refuse($setting, "default_properties has $text, which cancels $PREFERENCE; delete it")
            if $clause->{name} eq 'polymac.preferred' ? !$ours || $stock : $stock && !$ours;
    }
    return;
}

sub prefer_polymac ($self, $section) {
    my ($draft, $site) = $self->@{qw(draft site)};
    my $setting = $site->setting($section, 'default_properties');
    if (!$setting) {
        my $add = $site->has_section($section) ? 'add_overridable' : 'add';
        return $draft->$add($section, 'default_properties', $PREFERENCE);
    }
    my @clauses = Polymac::Config::Query::clauses($setting);
    check_query_can_choose_us($setting, @clauses);
    return if grep { $_->{name} eq 'polymac.preferred' } @clauses;
    return $draft->prepend($setting, "$PREFERENCE,", '-polymac.placeholder') if @clauses;
    refuse($setting,
              "to override this empty default_properties would hide a later change to it; "
            . "set it to $PREFERENCE there")
        if !defined $setting->{line};
    return $draft->replace($setting, $PREFERENCE);
}

# `module` is a path that the operator gave, and `found_module` one for a site that does not list
# polymac yet. Returns the module's path, or undef, for each section that loads it afterwards.
sub merge ($draft, %option) {
    my $site = $draft->original;
    my $self = bless {%option, draft => $draft, site => $site}, __PACKAGE__;
    Polymac::Config::Site::check_not_fips($site);
    $draft->note($_) for Polymac::Config::Site::ignored_settings($site);

    # OpenSSL's section and Node's may be one, or share their parts.
    my %is_done;
    for my $init (grep { !$is_done{init}{$_}++ } $self->init_sections) {
        my $list       = $self->module_section($init, 'providers',   'provider_sect');
        my $algorithms = $self->module_section($init, 'alg_section', 'polymac_algorithm_sect');
        $self->load_polymac($list)         if !$is_done{list}{$list}++;
        $self->prefer_polymac($algorithms) if !$is_done{algorithms}{$algorithms}++;
        $draft->note($_) for Polymac::Config::Site::stumbling_blocks($site, $init);
    }
    $draft->verify;
    return $self->{modules}->@*;
}

1;
