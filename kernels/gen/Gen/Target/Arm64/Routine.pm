package Gen::Target::Arm64::Routine;

# A routine for AArch64. A loaded value is read at the width of its `bytes`, and one that is marked
# `everywhere` then fills its vector. x18, x29 and x30 are never touched.

use v5.26;
use warnings;
use experimental qw(signatures);

use parent qw(Gen::IR::Routine);

use POSIX qw(log2);

use Gen::IR::Allocate;
use Gen::IR::Bound qw(big ones hex_of);
use Gen::Target::Arm64::Blocks;
use Gen::Target::Arm64::Frame qw(framed);
use Gen::Target::Arm64::Lanes;
use Gen::Target::Arm64::Opcodes qw(opcode_row);
use Gen::Target::Arm64::Reach   qw(plus_number spare_register within_reach);
use Gen::Target::Arm64::Words;

my %CONDITIONS = qw(== eq != ne < lo <= ls > hi >= hs any ne none eq gives hs lacks lo);
my %WIDTHS     = ( vec => { 4 => 's', 8 => 'd', 16 => 'q' }, gpr => { 4 => 'w', 8 => 'x' } );

sub words ($self) {
    return Gen::Target::Arm64::Words->new($self);
}

sub lanes ($self) {
    return Gen::Target::Arm64::Lanes->new($self);
}

sub blocks ($self) {
    return Gen::Target::Arm64::Blocks->new($self);
}

sub allocator ($self) {
    return 'Gen::IR::Allocate';
}

sub opcode ( $self, $name ) {
    return opcode_row($name);
}

sub pipes ($self) {
    return { any => 4, multiply => 2, shift => 2 };
}

sub render ($self) {
    return framed( %{$self}{qw(name slots used secret body)} );
}

# ---- Registers ----

sub vector_size ($self) {
    return 16;
}

sub stack_pointer ($self) {
    return 'sp';
}

# Those that must be saved come last.
sub registers ( $self, $class ) {
    return map { "v$_" } 0 .. 7, 16 .. 31, 8 .. 15 if $class eq 'vec';
    return map { "x$_" } reverse( 0 .. 12 ), 19 .. 28;
}

sub register_text ( $self, $register, $width = undef ) {
    $width //= $register =~ /^v/ ? 'q' : 'x';
    return "{$register.16b}" if $width eq 'list';
    return length $width > 1 ? "$register.$width" : $width . substr $register, 1;
}

sub receive ( $self, @names ) {
    @{ $self->{public} }{@names} = map { "x$_" } keys @names;
    return;
}

sub send_back ( $self, $name ) {
    delete $self->{secret}{x0};
    return $self->emit( 'mov x0, ' . $self->_public_text($name) );
}

# ---- Public registers and branches ----

sub _public_text ( $self, $operand ) {
    $self->require_public($operand);
    return $self->{public}{$operand} // "#$operand";
}

# An address without its offset.
sub _origin ( $self, $address ) {
    my ( $base, $index ) = map { $self->_public_text($_) } $address->registers;
    return $index ? "$base + $index, lsl " . log2( $address->{scale} ) : $base;
}

sub address_text ( $self, $address ) {
    return '[' . $self->_origin($address) . " @ $address->{offset}]";
}

sub _set_to_address ( $self, $to, $address ) {
    my $origin = $self->_origin($address);
    return plus_number( $to, $origin, $address->{offset} ) if !defined $address->{index};
    return "add $to, " . $origin =~ s/ \+/,/r, plus_number( $to, $to, $address->{offset} );
}

sub control_text ( $self, $operation, $target, $source ) {
    my $to = $self->_public_text($target);
    return $self->_set_to_address( $to, $source ) if ref $source;
    my ( $from, $spare ) = ( $self->_public_text($source), spare_register() );
    return "mov $to, $from" if $operation eq 'set';
    return "cmp $to, $from",    "csel $to, $to, $from, ls" if $operation eq 'min';
    return "mov $spare, $from", "mul $to, $to, $spare"     if $operation eq 'multiply';
    my $sign = { add => 1, sub => -1 }->{$operation};
    return plus_number( $to, $to, $sign * $source ) if $sign && $from =~ /^#/;
    return ( $operation eq 'down' ? 'lsr' : $operation ) . " $to, $to, $from";
}

sub branch_text ( $self, $label, $x = undef, $relation = undef, $y = undef ) {
    return "b $label" if !$relation;
    my ( $register, $other ) = map { $self->_public_text($_) } $x, $y;
    my $test =
          $relation =~ /any|none/    ? 'tst'
        : $relation =~ /gives|lacks/ ? "subs $register,"
        :                              'cmp';
    return "$test $register, $other", "b.$CONDITIONS{$relation} $label";
}

sub loop_alignment ($self) {
    return '.p2align 5';
}

# ---- Values ----

sub spill_text ( $self, $register, $to ) {
    return 'str ' . $self->register_text($register) . ", $to";
}

sub copy_text ( $self, $from, $to ) {
    return $to =~ /^v/ ? "mov $to.16b, $from.16b" : "mov $to, $from";
}

sub fetch_text ( $self, $value, $from, $register ) {
    return $register =~ /^v/ ? "movi $register.2d, $from" : "mov $register, $from"
        if $from !~ /^[[<]/;
    my $width = $value->{bytes} && $WIDTHS{ $value->{class} }{ $value->{bytes} };
    return 'ldr ' . $self->register_text( $register, $width ) . ", $from",
        $value->{everywhere} ? "dup $register.4s, $register.s[0]" : ();
}

sub can_fold ( $self, $value ) {
    return 0;
}

sub store_form ( $self, $address, $class, $bytes ) {
    my $to = $self->address_text($address);
    return name => 'str',
        widths  => [ $WIDTHS{$class}{$bytes} ],
        format  => sub ($from) { "str $from, $to" };
}

# Cores run an aese and the aesmc straight after it as one.
sub instruction_text ( $self, $instruction, @operands ) {
    my $name = $instruction->{name};
    s/^(?=\d+$)/$name eq 'add.lsl' ? 'lsl #' : '#'/e for @operands;
    return $name =~ s/\..*//r . q{ } . join( ', ', @operands ),
        $name eq 'aese.mc' ? "aesmc $operands[0], $operands[0]" : ();
}

sub block_text ( $self, @lines ) {
    return within_reach(@lines);
}

sub public_value ( $self, $name ) {
    return $self->value( 'gpr', home => $self->_public_text($name) );
}

# The number as an immediate, if it is one run of ones, which may go round the end of the word.
sub mask_text ( $self, $number ) {
    my $bits = substr '0' x 64 . substr( $number->as_bin, 2 ), -64;
    return $bits =~ /^(?:0+1+0*|1+0+1*)$/ ? "$number" : undef;
}

sub word_constant ( $self, $number ) {
    my $max = big($number);
    return $self->value( 'gpr', max => $max, home => 'xzr', stays => 1 ) if $max == 0;
    my $is_immediate = $max <= ones(16) || $self->mask_text($max);
    return $self->value(
        'gpr',
        max  => $max,
        home => $is_immediate
        ? q{#} . hex_of($max)
        : '[' . $self->{file}->constant( 8, '.quad', hex_of($max) ) . ' @ 0]'
    );
}

# A vector of the given '.byte', '.long' or '.quad' numbers, repeated to fill it.
sub vector_constant ( $self, $directive, @numbers ) {
    my $repeats = { '.byte' => 16, '.long' => 4, '.quad' => 2 }->{$directive} / @numbers;
    my $label   = $self->{file}->constant( 16, $directive, (@numbers) x $repeats );
    return $self->{constants}{$label} //= $self->value( 'vec', home => "[$label @ 0]" );
}

sub vector_zero ($self) {
    return $self->value( 'vec', home => '#0' );
}

# ---- Variables ----

# Lanes take two variables, or one if they are given a bound that fits 32 bits.
sub variable ( $self, $value, @max ) {
    return $self->SUPER::variable( $value, @max ) if $value->{class} ne 'lanes';
    my $form = @max && $max[0] <= ones(32) ? 'narrow' : 'wide';
    return {
        form  => $form,
        parts => [ map { $self->SUPER::variable( $_, @max ) } $self->lanes->parts( $value, $form ) ]
    };
}

sub assign ( $self, $variable, $value, @max ) {
    return $self->SUPER::assign( $variable, $value, @max ) if !$variable->{parts};
    my @parts = $self->lanes->parts( $value, $variable->{form} );
    $self->SUPER::assign( $variable->{parts}[$_], $parts[$_], @max ) for keys @parts;
    return;
}

sub current ( $self, $variable ) {
    return $self->SUPER::current($variable) if !$variable->{parts};
    return $self->lanes->from_parts( map { $self->SUPER::current($_) } @{ $variable->{parts} } );
}

sub take ( $self, $variable ) {
    return $self->SUPER::take($variable) if !$variable->{parts};
    return $self->lanes->from_parts( map { $self->SUPER::take($_) } @{ $variable->{parts} } );
}

1;
