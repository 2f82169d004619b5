package Gen::Target;

# The targets, and what each supplies. Gen::Target::X86 is the model.
#
# Gen::Target::NAME says which kernels exist and how they are tuned: file, scalar_backend,
# vector_backends (each names its fallback, whose kernels it keeps where it has none; one may have
# the scalar backend's name), chacha20, aes, clhash_widths, binary_widths.
#
# Its file, a Gen::IR::File: target, routine_class, notes.
#
# Its routine, a Gen::IR::Routine. Registers have names of its choice, and a `_text` may be
# several lines. A spill slot is written <gpr:N> or <vec:N> until `render` places it.
#   words, lanes, blocks     the three objects below
#   registers(class), register_text(register, width), vector_size, stack_pointer
#   receive(names), send_back(name), render        the calling convention and the frame, which wipes
#   control_text(operation, target, source), branch_text(label, condition...), loop_alignment
#   address_text(address)    the `home` of a load
#   fetch_text(value, home or slot, register), spill_text(register, slot), copy_text(from, to)
#                            none of which may change the flags
#   store_form(address, class, bytes)              the name, widths and format of a store
#   can_fold(value)          whether it may be an operand in memory
#   instruction_text(instruction, results and operands), block_text(lines)
#   word_constant(number), public_value(name)
#   allocator, pipes, opcode(name)
#
# A row of its opcode table: operands, pipe, latency, and whether the instruction
#   tied          overwrites its first operand     commutes      in its first two operands
#   memory        may read its last from memory    adds          adds 64-bit numbers to its first
#   sets_flags    changes the carry flag           takes_carry   reads it
#
# Its words, a Gen::IR::Words:
#   operation(name, ...)     down, up, down_by (x, word), down_pair (low, high, bits), and
#                            (x, number), or, multiply, reverse_bytes,
#                            times (x, number; by 2 it keeps the flags), and
#                            detach_top_bit, which clears bit 63 and leaves it as the carry
#   sum(x, y or undef, takes a carry, leaves a carry), wide_product(x, y), load_half(address)
#
# Its lanes, a Gen::IR::Lanes: 64-bit numbers with bounds, side by side, as in X86::Avx2. There are
# four, which may span several registers. X86::Avx512 has eight, and methods of its own.
#   count, size, literal, operation, zero, pattern, load, store, load_word, blend, total
#   window_for, block_reader, row_reader, row_order, last_lanes, selected
#   half_blocks              for Loop::WordHorner.
#
# Its blocks: a vector of 128-bit blocks without bounds, with every public method of X86::Blocks.

use v5.26;
use warnings;
use experimental qw(signatures);

use Carp         qw(confess);
use Module::Load qw(load);

my %CLASSES = ( x86_64 => 'Gen::Target::X86', arm64 => 'Gen::Target::Arm64' );

# Undef for 'portable', which has only C.
sub named ($name) {
    return if $name eq 'portable';
    my $class = $CLASSES{$name} // confess "there is no target $name";
    load($class);
    return $class;
}

1;
