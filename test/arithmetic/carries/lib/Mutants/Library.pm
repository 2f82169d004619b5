package Mutants::Library;

# Builds one shared object with a unit's code and all its mutants, which toggle.c switches.
#
# A mutant has `code` for one `site`, or a `whole` routine. In C it hangs on a condition. In
# assembly a five-byte nop stands before the line, and can be swapped for a jump to the mutant.

use v5.26;
use warnings;
use experimental qw(signatures);

use Polymac::Test qw(source_dir write_file);

my $NOP = '.byte 0x0f, 0x1f, 0x44, 0, 0';

sub _is_in_c ($mutant) {
    return $mutant->{routine} =~ /_portable_/;
}

sub _in_c ( $text, @mutants ) {
    my ( %choices, %detours, %copies );
    for my $mutant ( grep { _is_in_c($_) } @mutants ) {
        my ( $routine, $id ) = @{$mutant}{qw(routine id)};
        if ( !$mutant->{whole} ) {
            $choices{ $mutant->{site} } .= "mutant_active == $id ? $mutant->{code} : ";
            next;
        }
        my ($call) = $mutant->{whole} =~ /${routine}_body(\([\w, ]*\));/;
        $copies{$routine} .= $mutant->{whole} =~ s/\b$routine/mutant$id/gr;
        $detours{$routine} .= "if (mutant_active == $id) return mutant${id}_body$call;\n";
    }
    $text =~ s{= ([^=\n]*/\*site (\d+)\*/)}{'= ' . ( $choices{$2} // q{} ) . $1}ge;
    my $with_copies =
        sub ( $head, $name ) { join q{}, $copies{$name} // (), $head, $detours{$name} // () };
    $text =~ s/^(static .* (\w+)_body\(.*\n\{\n)/$with_copies->( $1, $2 )/gme;
    return "extern long mutant_active;\n$text";
}

sub _stub ($mutant) {
    my ( $routine, $id, $text ) = @{$mutant}{qw(routine id whole)};
    return ".text\nmutant$id: $mutant->{code}; jmp .Lafter$mutant->{site}\n" if !$text;
    $text        =~ s/\.section \.note.*//s;
    $text        =~ s/$routine/mutant$id/g;
    return $text =~ s/\.Lconstant/.Lconstant${id}_/gr;
}

sub _patch ($mutant) {
    return ".quad 0, 0\n" if _is_in_c($mutant);
    my $from = $mutant->{whole} ? ".Lenter_$mutant->{routine}" : ".Lsite$mutant->{site}";
    return ".quad $from; .byte 0xe9; .long mutant$mutant->{id} - $from - 5; .byte 0, 0, 0\n";
}

sub _in_assembly ( $text, @mutants ) {
    $text =~ s{^(.*)/\*site (\d+)\*/$}{.Lsite$2: $NOP; $1; .Lafter$2:}gm;
    $text =~ s/^(pm_\w+):$/$1: .Lenter_$1: $NOP/gm;
    $text =~ s/^\.hidden .*//gm;
    return join q{}, $text, ( map { _stub($_) } grep { !_is_in_c($_) } @mutants ),
        ".data\n.balign 8\n.globl mutant_patches\nmutant_patches: .quad 0, 0\n",
        map { _patch($_) } @mutants;
}

# Returns the path of the library. The `id`s of the mutants count up from 1.
sub build ( $folder, $files, @mutants ) {
    my @sources;
    for my $name ( grep { !/\.h$/ } sort keys %{$files} ) {
        my $add_mutants = $name =~ /\.c$/ ? \&_in_c : \&_in_assembly;
        push @sources, "$folder/$name";
        write_file( $sources[-1], $add_mutants->( $files->{$name}, @mutants ) );
    }
    my $top = source_dir();
    system( $ENV{CC} // 'cc', qw(-w -shared -fPIC -Xlinker -Bsymbolic -o),
        "$folder/mutants.so",         "-I$top/kernels",
        "-I$top/kernels/include",     @sources,
        "$top/kernels/util/secret.c", "$top/test/arithmetic/carries/toggle.c"
        ) == 0
        or die "the mutants do not compile\n";
    return "$folder/mutants.so";
}

1;
