package Polymac::Test;

# Runs the stock `openssl` and other programs against the built module. The environment gives
# POLYMAC_BUILD_DIR, POLYMAC_SOURCE_DIR and, to try another version, POLYMAC_OPENSSL.

use v5.26;
use warnings;
use feature 'signatures';
no warnings 'experimental::signatures';

use Carp       qw(croak);
use Exporter   qw(import);
use File::Spec ();
use File::Temp ();
use POSIX      ();

our @EXPORT_OK = qw(build_dir source_dir module_path openssl_program find_program preload_env
    read_file write_file temp_file config_file run tool_output openssl openssl_mac
    passes_keyfile_on);

my $scratch = File::Temp->newdir( 'polymac-XXXXXX', TMPDIR => 1 );

sub build_dir ()       { return $ENV{POLYMAC_BUILD_DIR}  // croak 'POLYMAC_BUILD_DIR is not set' }
sub source_dir ()      { return $ENV{POLYMAC_SOURCE_DIR} // croak 'POLYMAC_SOURCE_DIR is not set' }
sub module_path ()     { return build_dir() . '/polymac.so' }
sub openssl_program () { return $ENV{POLYMAC_OPENSSL} || 'openssl' }

# The path of a program, or undef. Servers live in sbin, which a user's PATH may lack.
sub find_program ($name) {
    my ($path) = grep { -f && -x } map {"$_/$name"} File::Spec->path, '/usr/sbin', '/sbin';
    return $path;
}

# The variables that let a program built without sanitizers load a module built with them. They are
# for that program alone, whose own leaks are not ours to report. Empty in a plain build.
sub preload_env () {
    my $runtime = $ENV{POLYMAC_PRELOAD} or return;
    return ( LD_PRELOAD => $runtime, ASAN_OPTIONS => 'detect_leaks=0:abort_on_error=1' );
}

sub read_file ($path) {
    open my $file, '<:raw', $path or croak "cannot read $path: $!";
    my $bytes = do { local $/ = undef; <$file> };
    close $file or croak "cannot read $path: $!";
    return $bytes;
}

sub write_file ( $path, $bytes ) {
    open my $file, '>:raw', $path or croak "cannot write $path: $!";
    print {$file} $bytes or croak "cannot write $path: $!";
    close $file          or croak "cannot write $path: $!";
    return $path;
}

# The path of a new file that lasts until the test ends.
sub temp_file ( $bytes = q{} ) {
    state $count = 0;
    return write_file( "$scratch/" . ++$count, $bytes );
}

# A configuration that prefers polymac to the default provider, with options for its section.
sub config_file (%options) {
    my $module = module_path();
    return temp_file( <<~"END" . join q{}, map {"$_ = $options{$_}\n"} sort keys %options );
        openssl_conf = init
        [init]
        providers = providers
        alg_section = algorithms
        [algorithms]
        default_properties = ?polymac.preferred=yes
        [providers]
        default = default_provider
        polymac = polymac_provider
        [default_provider]
        activate = 1
        [polymac_provider]
        module = "$module"
        activate = 1
        END
}

# run([program, argument...], stdin => bytes, env => {name => value}) gives {status, out, err}. No
# shell is involved. An undefined value unsets a variable. A signal gives 128 plus its number.
sub run ( $command, %how ) {
    my ( $in, $out, $err ) = map { temp_file($_) } $how{stdin} // q{}, q{}, q{};
    my $pid = fork // croak "cannot fork: $!";
    if ( $pid == 0 ) {
        my %env = ( %ENV, ( $how{env} // {} )->%* );
        local %ENV = map { $_ => $env{$_} } grep { defined $env{$_} } keys %env;
        if ( open( STDIN, '<', $in ) && open( STDOUT, '>', $out ) && open STDERR, '>', $err ) {
            exec { $command->[0] } $command->@*;
        }
        POSIX::_exit(127);
    }
    waitpid $pid, 0;
    my $status = $? & 127 ? 128 + ( $? & 127 ) : $? >> 8;
    return { status => $status, out => read_file($out), err => read_file($err) };
}

# What a program prints. Dies if it fails.
sub tool_output (@command) {
    my $result = run( \@command, env => { LC_ALL => 'C' } );
    croak "@command failed: $result->{err}" if $result->{status} != 0;
    return $result->{out};
}

# run() for `openssl`, which reads no configuration unless `config` names a file.
sub openssl ( $arguments, %how ) {
    my %env = (
        preload_env(),
        OPENSSL_CONF    => $how{config} // File::Spec->devnull,
        POLYMAC_BACKEND => undef,
        POLYMAC_REPLACE => undef,
        ( $how{env} // {} )->%*
    );
    return run( [ openssl_program(), $arguments->@* ], %how, env => \%env );
}

# `openssl mac` with only our provider, and these values of -macopt. It reads `file`, else `stdin`.
sub openssl_mac ( $name, $options, %how ) {
    my @load  = ( '-provider-path', build_dir(), '-provider', 'polymac' );
    my @input = defined $how{file} ? ( '-in', $how{file} ) : ();
    return openssl( [ 'mac', @load, ( map { ( '-macopt', $_ ) } $options->@* ), @input, $name ],
        %how );
}

# From 4.0 on, `openssl mac` reads a `keyfile` itself, as bytes.
sub passes_keyfile_on () {
    state $passes = openssl( ['version'] )->{out} =~ /\AOpenSSL 3\./;
    return $passes;
}

1;
