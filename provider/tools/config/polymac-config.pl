#!/usr/bin/env perl
# The command line of polymac-config. The build puts the modules of this folder in front of it.
package main;

use v5.26;
use warnings;
use feature 'signatures';
no warnings 'experimental::signatures';

use Cwd          qw(abs_path);
use File::Spec   ();
use FindBin      qw($RealBin);
use Getopt::Long qw(GetOptions);
use List::Util   qw(uniq);

my $USAGE = <<'END';
Usage: polymac-config [--diff] [--module PATH] [FILE]

Prints an OpenSSL configuration with polymac merged in. It changes no file.
FILE defaults to $OPENSSL_CONF, then to OpenSSL's own openssl.cnf; - is standard input.

  --diff         print only the changes, as a unified diff
  --module PATH  load this polymac.so (default: the one that came with this program)
  --help         print this text
  --version      print the version

Exit status: 0 if merged or already in place; 1 if it cannot merge safely, in which case it
says why and prints nothing; 2 for a wrong command line.

  polymac-config > new.cnf && OPENSSL_CONF=new.cnf polymac-check
END

sub default_file () {
    return $ENV{OPENSSL_CONF} if length $ENV{OPENSSL_CONF};
    no warnings 'exec';    ## no critic (ProhibitNoWarnings)
    if (open my $openssl, q{-|}, qw(openssl version -d)) {
        my ($folder) = (<$openssl> // q{}) =~ /"(.+)"/;
        return "$folder/openssl.cnf" if close($openssl) && defined $folder;
    }
    die "cannot ask `openssl version -d` where openssl.cnf is; name the file\n";
}

# In a build tree, under this program's prefix, or where OpenSSL looks.
sub find_module () {
    my @folders = (
        $RealBin, map { File::Spec->rel2abs($_, $RealBin) } grep { length } '@modules_from_tools@',
        $ENV{OPENSSL_MODULES}, '@POLYMAC_HOST_MODULESDIR@'
    );
    my ($folder) = grep { -f "$_/polymac.so" } @folders;
    return defined $folder ? abs_path($folder) . '/polymac.so' : undef;
}

sub check_system_not_fips () {
    my $flag = '/proc/sys/crypto/fips_enabled';
    my $sign =
          -r $flag && Polymac::Config::Reader::slurp($flag) =~ /\A1/ ? "$flag is 1"
        : $ENV{OPENSSL_FORCE_FIPS_MODE} ? 'OPENSSL_FORCE_FIPS_MODE is set'
        :                                 return;
    die "$sign, so this is a FIPS site; polymac is not FIPS-validated\n";
}

sub read_input ($path) {
    return Polymac::Config::Reader::read_handle(*STDIN, 'standard input') if $path eq q{-};
    die "the output is redirected to $path itself, which > empties before it can be read; "
        . "restore the file if need be, and write to another\n"
        if -f $path && -f STDOUT && "@{[(stat $path)[0, 1]]}" eq "@{[(stat STDOUT)[0, 1]]}";
    return Polymac::Config::Reader::slurp($path);
}

sub merged ($path, %option) {
    check_system_not_fips();
    if (defined $option{module}) {
        die "--module: $option{module} is not a file\n" if !-f $option{module};
        $option{module} = File::Spec->rel2abs($option{module});
    }
    my $draft   = Polymac::Config::Draft->new($path, read_input($path));
    my $found   = find_module();
    my @modules = Polymac::Config::Merge::merge($draft, %option{module}, found_module => $found);

    for my $module (grep { defined ? m{\A/} && !-f : !defined $found } @modules) {
        $draft->note(($module // 'polymac.so')
            . ' was not found, and OpenSSL skips a missing module silently; '
                . 'install it, or give --module');
    }
    warn "polymac-config: warning: $_\n" for uniq $draft->notes;
    return $option{diff} ? $draft->diff : $draft->text;
}

sub main () {
    my %option;
    if (!GetOptions(\%option, qw(diff module=s help|h version)) || @ARGV > 1) {
        print {*STDERR} $USAGE;
        return 2;
    }
    my $output =
          $option{help}    ? $USAGE
        : $option{version} ? 'polymac-config @PROJECT_VERSION@' . "\n"
        :                    eval { merged($ARGV[0] // default_file(), %option) };
    if (!defined $output) {
        print {*STDERR} "polymac-config: $@";
        return 1;
    }
    binmode STDOUT;
    return 0 if print($output) && close STDOUT;
    print {*STDERR} "polymac-config: cannot write the output: $!\n";
    return 1;
}

exit main();
