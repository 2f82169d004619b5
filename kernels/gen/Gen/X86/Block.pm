package Gen::X86::Block;

# The instructions of a block, as methods of Gen::X86::Routine.
#
# A value is { class => 'gpr' or 'vec', max => its bound }, and is assigned once. Operands come in
# Intel's order, and a plain number is an immediate. Results get the bound 2^64-1, which says
# nothing; Gen::Words and Gen::Lanes compute true ones.

use v5.26;
use warnings;
use experimental qw(signatures);

use Carp qw(confess);

use Gen::Bound          qw(big ones hex_of);
use Gen::X86::Registers qw(vector_size);

my $COMMUTES = join q{|}, qw(^add ^adc ^and ^or ^xor ^imul ^v?padd ^v?pmulu ^v?pand[dq]?$ ^v?px?or);

# The time of these depends on their operands, or they make addresses or branches of them.
my $FORBIDDEN = join q{|},
    qw(^j ^loop ^call ^ret ^rep ^xlat ^pdep ^pextq?$ div sqrt gather scatter maskmov);

sub _value ( $class, %fields ) {
    return { class => $class, max => ones(64), %fields };
}

sub _operands (@operands) {
    return [ map { ref eq 'HASH' ? $_ : q{$} . $_ } @operands ];
}

sub _last_value ($operands) {
    return ( grep { ref $operands->[$_] } 0 .. $#{$operands} )[-1];
}

# The general form. name: the mnemonic. in, out: values (`in` may hold literal operands too).
# tied: the first result overwrites the first operand. folds: the index of an operand that may be
# memory. widths: of each result, then each operand. format: makes the text from those operands.
sub instruction ( $self, %instruction ) {
    confess 'an instruction must be inside a block'    if !$self->{instructions};
    confess "$instruction{name} must not see a secret" if $instruction{name} =~ $FORBIDDEN;
    my ($first) = grep { ref } @{ $instruction{out} }, @{ $instruction{in} };
    push @{ $self->{instructions} },
        {
        class    => $first->{class},
        commutes => scalar $instruction{name} =~ $COMMUTES,
        %instruction
        };
    return $instruction{out}[0];
}

# A value that is read from memory when, and as often as, it is needed.
# loader: the instruction, if not a whole move, such as 'vpbroadcastq'; width: of its register.
sub load ( $self, $class, $address, %fields ) {
    return _value(
        $class,
        home     => $self->address_text($address),
        address  => $address,
        asked_at => scalar @{ $self->{instructions} // [] },
        %fields
    );
}

# name and width, for a narrower store: name => 'movl', width => 32.
sub store ( $self, $address, $value, %options ) {
    my $whole = { sse => 'movdqu', zmm => 'vmovdqu64' }->{ $self->{vector} } // 'vmovdqu';
    $self->instruction(
        name     => $options{name} // ( $value->{class} eq 'gpr' ? 'movq' : $whole ),
        in       => [ $self->address_text($address), $value ],
        out      => [],
        widths   => [ undef, $options{width} ],
        stores   => $address,
        commutes => 0,
    );
    return;
}

# The last instruction leaves a carry, which an adc must take before anything changes the flags.
sub keep_carry ($self) {
    $self->{instructions}[-1]{carries} = 1;
    return;
}

sub word_constant ( $self, $number ) {
    my $max = big($number);
    return _value( 'gpr', max => $max, loader => 'movl', home => "\$$max", width => 32 )
        if $max <= ones(31);
    return _value( 'gpr', max => $max,
        home => $self->{file}->constant( 8, '.quad', hex_of($max) ) );
}

# A vector of the given '.byte', '.long' or '.quad' numbers, repeated to fill it.
sub vector_constant ( $self, $directive, @numbers ) {
    my $size    = vector_size( $self->{vector} );
    my %bytes   = ( '.byte' => 1, '.long' => 4, '.quad' => 8 );
    my $repeats = $size / $bytes{$directive} / @numbers;
    my $home    = $self->{file}->constant( $size, $directive, (@numbers) x $repeats );
    return $self->{constants}{$home} //= _value( 'vec', home => $home, aligned => 1 );
}

sub vector_zero ($self) {
    my $name = { sse => 'pxor', zmm => 'vpxord' }->{ $self->{vector} } // 'vpxor';
    return $self->instruction(
        name   => $name,
        in     => [],
        out    => [ _value( 'vec', max => big(0) ) ],
        widths => ['xmm'],
        format => sub ($x) { "$name " . join ', ', ($x) x ( $name eq 'pxor' ? 2 : 3 ) },
    );
}

# result = name(operands), with a destination of its own, as in AVX.
sub compute ( $self, $name, @operands ) {
    my $in = _operands(@operands);

    # These take memory only as a shift count.
    my $folds = $name =~ /^vps(?:ll|rl|ra)d?[wdq]$/ ? undef : _last_value($in);
    return $self->instruction(
        name  => $name,
        in    => $in,
        out   => [ _value( $operands[0]{class} ) ],
        folds => $folds
    );
}

# The same for an instruction that overwrites its first operand, which is copied if still needed.
sub update ( $self, $name, @operands ) {
    my $in = _operands(@operands);
    return $self->instruction(
        name  => $name,
        in    => $in,
        out   => [ _value( $operands[0]{class} ) ],
        tied  => 1,
        folds => $name =~ /^sh[lr]d/ ? undef : _last_value($in),
    );
}

# The low and the high word of a product. It leaves the flags alone.
sub mulx ( $self, $x, $y ) {
    my @out = map { _value('gpr') } 1 .. 2;
    $self->instruction(
        name     => 'mulxq',
        in       => [ $x, $y ],
        out      => \@out,
        implicit => 1,
        folds    => 0
    );
    return reverse @out;
}

# x + y * scale, without touching the flags. The instruction does not reach memory.
sub scaled_sum ( $self, $x, $y, $scale ) {
    return $self->instruction(
        name   => 'leaq',
        in     => [ $x, $y ],
        out    => [ _value('gpr') ],
        format => sub ( $result, $base, $index ) { "leaq ($base,$index,$scale), $result" },
    );
}

1;
