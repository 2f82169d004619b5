package Polymac::Objdump;

# The one reader of objdump's listings.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter qw(import);

use Polymac::Test qw(tool_output);

our @EXPORT_OK = qw(disassemble);

# disassemble(file, objdump, option...) gives the routines of an object, an archive or a linked file.
# Each is {name, code}, and an instruction is {address, text}. What the linker will complete has a
# `relocation`. With the option -F, an instruction also has its `offset` in the file.
sub disassemble ( $file, @objdump ) {
    my ( @routines, $shift );
    for ( split /\n/, tool_output( @objdump, qw(-dr --no-show-raw-insn), $file ) ) {
        if (/^([[:xdigit:]]+) <(.+)>(?: [(]File Offset: (\w+)[)])?:$/) {
            push @routines, { name => $2, code => [] };
            $shift = defined $3 ? hex($3) - hex $1 : undef;
        }
        elsif (/^ *([[:xdigit:]]+):\t(.+?) *$/) {
            push $routines[-1]{code}->@*,
                { address => hex $1, text => $2, defined $shift ? ( offset => $shift + hex $1 ) : () };
        }
        elsif (/^\t+[[:xdigit:]]+: (R_.+)/) {
            $routines[-1]{code}[-1]{relocation} = $1;
        }
    }
    return @routines;
}

1;
