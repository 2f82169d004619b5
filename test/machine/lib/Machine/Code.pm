package Machine::Code;

# The routines of x86-64 or AArch64 objects as binutils reads them, and a walk along their paths.
# Nothing here or in the checks built on it comes from the generator.

use v5.26;
use warnings;
use experimental qw(signatures);

use Carp     qw(croak);
use Exporter qw(import);

use Polymac::Objdump qw(disassemble);
use Polymac::Test    qw(find_program read_file temp_file tool_output);

our @EXPORT_OK = qw(is_arm64 binutil has_binutils assembly_objects assemble routines register walk);

sub _archive () {
    return $ENV{POLYMAC_TEST_ARCHIVE} // croak 'POLYMAC_TEST_ARCHIVE is not set';
}

# By the library's first ELF header.
sub is_arm64 () {
    state $machine = ( read_file( _archive() ) =~ /\x7fELF.{14}(.)/s )[0];
    return $machine eq "\xb7";
}

sub binutil ($name) {
    return is_arm64() && find_program("aarch64-linux-gnu-$name") || $name;
}

sub has_binutils () {
    return !grep { binutil($_) eq $_ && !find_program($_) } qw(ar as objdump readelf);
}

# The library's members that came from assembly, as files.
sub assembly_objects () {
    my $archive = _archive();
    my @members = grep { /\.S\.o$/ } split /\n/, tool_output( qw(ar t), $archive );
    croak "$archive has no assembly" if !@members;
    return map { temp_file( tool_output( qw(ar p), $archive, $_ ) ) } @members;
}

# An object file with one routine, from statements between semicolons.
sub assemble ($body) {
    my $object = temp_file();
    tool_output( binutil('as'), '-o', $object,
        temp_file("planted: .cfi_startproc; $body; .cfi_endproc\n") );
    return $object;
}

sub _arm64_register ($operand) {
    return 'sp' if $operand eq 'sp';
    my ( $kind, $number ) = $operand =~ /^[{]?([xwvqdshb])(\d+)(?:[.].*)?$/ or return;
    return ( $kind =~ /[xw]/ ? 'x' : 'v' ) . $number;
}

# The whole register that an operand names, such as rax, x7, v3 or k1; else nothing.
sub register ($operand) {
    return _arm64_register($operand) if is_arm64();
    my ($name) = $operand =~ /^%(\w+)/ or return;
    return $name =~ s/^[xyz]mm/v/r if $name =~ /^[xyz]mm/;
    return $name =~ s/[dwb]$//r    if $name =~ /^r\d/;
    return $name =~ s/^[re]?([a-d])[xlh]$/r$1x/r =~ s/^[re]?(si|di|bp|sp)l?$/r$1/r;
}

sub _instruction ($line) {
    my $text = $line->{text} =~ s{\s*(?:<|//|\# ).*}{}r;
    $text = 'nop' if $text =~ /^(?:(?:data16|cs) )*nop|^xchg +%ax,%ax/;
    my ( $mnemonic, $rest ) = split q{ }, $text, 2;
    my @operands = ( $rest // q{} ) =~ / ?((?:[(\[{].*?[)\]}]|[^,])+)/g;
    my $branches = $mnemonic        =~ ( is_arm64() ? qr/^(?:b|b[.]\w+|[ct]bn?z)$/ : qr/^j/ );
    return {
        %{$line},
        text     => $text =~ s/\s+/ /r,
        mnemonic => $mnemonic,
        operands => \@operands,
        $branches ? ( target => $operands[-1] ) : (),
    };
}

# Each is {name, code}. An instruction is {address, text, mnemonic, operands}, with the destination
# last on x86-64 and first on AArch64. A branch has a `target`, and what the linker will complete a
# `relocation`.
sub routines ($object) {
    my @routines = disassemble( $object, binutil('objdump') );
    for my $routine (@routines) {
        $_ = _instruction($_) for $routine->{code}->@*;
    }
    return @routines;
}

sub _same ( $one, $other ) {
    return keys %{$one} == keys %{$other}
        && !grep { ( $other->{$_} // "\0" ) ne $one->{$_} } keys %{$one};
}

# Follows every path until no state changes. A state is a flat hash. `step` updates it for one
# instruction, and `merge` makes one of two where paths meet. Either dies to report a fault.
# Returns the first fault with its place, or the empty string.
sub walk ( $routine, $entry, $step, $merge ) {
    my @code     = $routine->{code}->@*;
    my %index    = map { sprintf( '%x', $code[$_]{address} ) => $_ } 0 .. $#code;
    my %is_joint = map { $index{ $_->{target} } // -1 => 1 } grep { defined $_->{target} } @code;
    my ( %known, $here );
    my @work   = ( [ 0, { %{$entry} } ] );
    my $follow = sub ( $at, $state ) {
        for ( ;; $at++ ) {
            $here = $code[$at] // die "it runs past its end\n";
            if ( $is_joint{$at} ) {
                $state = $merge->( $known{$at}, $state ) if $known{$at};
                return if $known{$at} && _same( $known{$at}, $state );
                $known{$at} = { %{$state} };
            }
            $step->( $here, $state );
            return if $here->{mnemonic} eq 'ret';
            next   if !defined $here->{target};
            my $target = $index{ $here->{target} } // die "it jumps out of the routine\n";
            push @work, [ $target, { %{$state} } ];
            return if $here->{mnemonic} =~ /^(?:jmp|b)$/;
        }
    };
    return q{} if eval { $follow->( @{ pop @work } ) while @work; 1 };
    return sprintf '%s at %x (%s): %s', $routine->{name}, @{$here}{qw(address text)}, $@;
}

1;
