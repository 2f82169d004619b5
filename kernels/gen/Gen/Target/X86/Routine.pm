package Gen::Target::X86::Routine;

# A routine for x86-64, in AT&T's syntax. Its vector kind is 'none', 'sse' (no AVX encoding),
# 'xmm', 'ymm' or 'zmm'. A loaded value may name a `loader` instruction, and its register's `width`.

use v5.26;
use warnings;
use experimental qw(signatures);

use parent qw(Gen::IR::Routine);

use Gen::IR::Bound qw(big ones hex_of);
use Gen::Target::X86::Allocate;
use Gen::Target::X86::Avx2;
use Gen::Target::X86::Avx512;
use Gen::Target::X86::Blocks;
use Gen::Target::X86::Frame   qw(framed);
use Gen::Target::X86::Opcodes qw(opcode_row);
use Gen::Target::X86::Registers
    qw(register_name is_vector argument_registers scratch_registers saved_registers
    vector_registers size_of_kind);
use Gen::Target::X86::Words;

my %CONTROLS = ( set => 'mov', multiply => 'imul', down => 'shr' );
my %JUMPS    = qw(== e != ne < b <= be > a >= ae any nz none z gives ae lacks b);

sub words ($self) {
    return Gen::Target::X86::Words->new($self);
}

sub lanes ($self) {
    return ( $self->{vector} eq 'zmm' ? 'Gen::Target::X86::Avx512' : 'Gen::Target::X86::Avx2' )
        ->new($self);
}

sub blocks ($self) {
    return Gen::Target::X86::Blocks->new($self);
}

sub allocator ($self) {
    return 'Gen::Target::X86::Allocate';
}

sub opcode ( $self, $name ) {
    return opcode_row($name);
}

sub pipes ($self) {
    return { any => 4, multiply => 2, shuffle => 2 };
}

sub render ($self) {
    return framed( %{$self}{qw(name vector slots used secret body)} );
}

# ---- Registers ----

sub vector_size ($self) {
    return size_of_kind( $self->{vector} );
}

sub stack_pointer ($self) {
    return 'rsp';
}

# rbp is the frame pointer where vectors may be spilled.
sub registers ( $self, $class ) {
    return vector_registers( $self->{vector} ) if $class eq 'vec';
    return grep { $_ ne 'rbp' || $self->{vector} eq 'none' } scratch_registers(), saved_registers();
}

sub register_text ( $self, $register, $width = undef ) {
    return register_name( $register, $width // ( is_vector($register) ? $self->{vector} : 64 ) );
}

# The third argument leaves rdx, which is kept for mulx.
sub receive ( $self, @names ) {
    @{ $self->{public} }{@names} = argument_registers();
    return if @names < 3;
    $self->claim_public( $names[2] );
    return $self->emit( 'movq %rdx, ' . $self->public_text( $names[2] ) );
}

sub send_back ( $self, $name ) {
    delete $self->{secret}{rax};
    return $self->emit( 'movq ' . $self->public_text($name) . ', %rax' );
}

# ---- Public registers and branches ----

sub public_text ( $self, $operand, $width = 64 ) {
    $self->require_public($operand);
    return $operand =~ /^-?\d+$/
        ? "\$$operand"
        : register_name( $self->{public}{$operand}, $width );
}

sub address_text ( $self, $address ) {
    my $index = $address->{index};
    return
          ( $address->{offset} || q{} ) . '('
        . $self->public_text( $address->{base} )
        . ( defined $index ? q{,} . $self->public_text($index) . ",$address->{scale}" : q{} ) . ')';
}

sub public_line ( $self, $mnemonic, $target, $source ) {
    my $text = ref $source ? $self->address_text($source) : $self->public_text($source);
    return "${mnemonic}q $text, " . $self->public_text($target);
}

sub control_text ( $self, $operation, @operands ) {
    return map { $self->public_line( $_, @operands ) } qw(cmp cmova) if $operation eq 'min';
    return $self->public_line( ref $operands[1] ? 'lea' : $CONTROLS{$operation} // $operation,
        @operands );
}

# Whether the line before has left the zero flag of this public register.
sub _has_just_set ( $self, $name ) {
    my $register = $self->public_text($name);
    return ( $self->{body}[-1] // q{} ) =~ /^(?:add|sub|and)q .*, $register$/
        && $self->{controlled_at} == @{ $self->{body} };
}

sub branch_text ( $self, $label, $x = undef, $relation = undef, $y = undef ) {
    return "jmp $label" if !$relation;
    my $jump = "j$JUMPS{$relation} $label";
    return $self->_has_just_set($x) ? () : $self->public_line( 'test', $x, $x ), $jump
        if $relation =~ /^[=!]=$/ && $y eq '0';
    my $mnemonic = { any => 'test', none => 'test', gives => 'sub', lacks => 'sub' }->{$relation};
    return $self->public_line( $mnemonic // 'cmp', $x, $y ), $jump;
}

# Lets loads and stores of a part of a vector reach so many bytes: a public count below 256.
sub limit_parts ( $self, $count ) {
    my $mask = $self->public_text( $self->counter( 'mask', -1 ) );
    $self->emit( 'bzhiq ' . $self->public_text($count) . ", $mask, $mask", "kmovq $mask, %k1" );
    return $self->release('mask');
}

sub loop_alignment ($self) {
    return '.p2align 5';
}

# ---- Values ----

sub _move ( $self, $is_vector ) {
    return $is_vector
        ? { sse => 'movdqu', zmm => 'vmovdqu64' }->{ $self->{vector} } // 'vmovdqu'
        : 'movq';
}

sub spill_text ( $self, $register, $to ) {
    return $self->_move( is_vector($register) ) . q{ } . $self->register_text($register) . ", $to";
}

sub copy_text ( $self, $from, $to ) {
    return $self->spill_text( $from, $self->register_text($to) );
}

sub fetch_text ( $self, $value, $from, $register ) {
    my $mnemonic = $value->{loader} // $self->_move( is_vector($register) );
    my $mask     = $value->{is_part} ? '{%k1}{z}' : q{};
    return "$mnemonic $from, " . $self->register_text( $register, $value->{width} ) . $mask;
}

# SSE takes only aligned operands from memory.
sub can_fold ( $self, $value ) {
    return 0 if $value->{loader};
    return 1 if $value->{class} eq 'gpr' || $self->{vector} ne 'sse';
    return !$value->{address};
}

sub store_form ( $self, $address, $class, $bytes ) {
    my ( $name, $width ) = $self->_move( $class eq 'vec' );
    $width = 'xmm'                                       if $class eq 'vec' && $bytes <= 16;
    $name  = $self->{vector} eq 'sse' ? 'movq' : 'vmovq' if $class eq 'vec' && $bytes == 8;
    ( $name, $width ) = ( 'movl', 32 ) if $bytes == 4;
    my $to = $self->address_text($address);
    return name => $name, widths => [$width], format => sub ($from) { "$name $from, $to" };
}

sub instruction_text ( $self, $instruction, @operands ) {
    return "$instruction->{name} " . join ', ', map { /^-?\d+$/ ? "\$$_" : $_ } reverse @operands;
}

# After one miss in its cache of decoded code, AMD Zen stays with its slower decoder until a taken
# branch. So a long block has a jump to the next instruction now and then.
sub block_text ( $self, @lines ) {
    my $run = 128;
    return @lines if @lines < 3 * $run;
    return map { ( $_ && $_ % $run == 0 ? ( 'jmp 1f', '1:' ) : (), $lines[$_] ) } 0 .. $#lines;
}

# A public register as a value.
sub public_value ( $self, $name ) {
    return $self->value( 'gpr', loader => 'leaq', home => '(' . $self->public_text($name) . ')' );
}

sub word_constant ( $self, $number ) {
    my $max = big($number);
    return $self->value( 'gpr', max => $max, loader => 'movl', home => "\$$max", width => 32 )
        if $max <= ones(31);
    return $self->value(
        'gpr',
        max  => $max,
        home => $self->{file}->constant( 8, '.quad', hex_of($max) ) . '(%rip)'
    );
}

# A vector of the given '.byte', '.long' or '.quad' numbers, repeated to fill it.
sub vector_constant ( $self, $directive, @numbers ) {
    my $size    = $self->vector_size;
    my %bytes   = ( '.byte' => 1, '.long' => 4, '.quad' => 8 );
    my $repeats = $size / $bytes{$directive} / @numbers;
    my $home    = $self->{file}->constant( $size, $directive, (@numbers) x $repeats ) . '(%rip)';
    return $self->{constants}{$home} //= $self->value( 'vec', home => $home );
}

sub vector_zero ($self) {
    my $name = { sse => 'pxor', zmm => 'vpxord' }->{ $self->{vector} } // 'vpxor';
    return $self->instruction(
        name   => $name,
        in     => [],
        tied   => 0,
        out    => [ $self->value( 'vec', max => big(0) ) ],
        widths => ['xmm'],
        format => sub ($x) { "$name " . join ', ', ($x) x ( $name eq 'pxor' ? 2 : 3 ) },
    );
}

1;
