package Proof::Assembly;

# Routines as objdump reads them. An architecture is a subclass with the `ending` of its files'
# names, `tool`, `argument_registers`, `decode` and `meaning`, and the `enter` and `result` of a
# target of Proof::Prover.

use v5.26;
use warnings;
use experimental qw(signatures);

use Polymac::Objdump qw(disassemble);
use Polymac::Test    qw(read_file temp_file tool_output);
use Proof::Bits      qw(constant width);
use Proof::Machine   qw(region);
use Proof::Stack;

sub signed ( $class, $digits ) {
    no warnings 'portable';
    return $digits =~ /^0x/ ? unpack 'q', pack 'Q', hex $digits : 0 + $digits;
}

# The routines of an object file, by name.
sub routines ( $class, $object ) {
    my ( $linked, $data, $constants_at ) = ( temp_file(), temp_file(), 0x1000_0000 );
    tool_output( $class->tool('ld'), qw(-e 0 -o), $linked,
        sprintf( '--section-start=.rodata=%x', $constants_at ), $object );
    tool_output( $class->tool('objcopy'), qw(-O binary -j .rodata), $linked, $data );
    my $bytes     = join q{}, map { constant( $_, 8 ) } unpack 'C*', read_file($data);
    my $sections  = tool_output( $class->tool('objdump'), '-h', $linked );
    my ($order)   = $sections =~ /^ +\d+ \.rodata .* 2\*\*(\d+)$/m;
    my $constants = region(
        'constants', width($bytes) / 8,
        holds     => { 0 => $bytes },
        alignment => 2**( $order // 0 )
    );

    my %routines;
    for my $listed ( disassemble( $linked, $class->tool('objdump') ) ) {
        my $routine = $routines{ $listed->{name} } = {
            name         => $listed->{name},
            target       => $class,
            constants    => $constants,
            constants_at => $constants_at
        };
        for my $line ( $listed->{code}->@* ) {
            push @{ $routine->{code} }, { text => $line->{text} =~ s/\s+/ /gr };
            $routine->{places}{ sprintf '%x', $line->{address} } = $#{ $routine->{code} };
            my ($to) = $line->{text} =~ /^(?:j\w+|b(?:\.\w+)?)\s+(\w+)/ or next;
            $routine->{heads}{ $routine->{places}{$to} // next } = 1;
        }
    }
    return \%routines;
}

sub pass ( $class, $machine, @arguments ) {
    my @names = $class->argument_registers;
    die "it has too many arguments\n" if @arguments > @names;
    @{ $machine->{registers} }{ @names[ keys @arguments ] } = @arguments;
    return;
}

sub decoded ( $class, $routine, $instruction ) {
    my ( $name, @operands ) = $class->decode( $routine, $instruction );
    return [ $class->meaning( $name, @operands ), @operands ];
}

sub step ( $class, $machine, $instruction ) {
    my ( $meaning, @operands ) =
        @{ $instruction->{decoded} //= $class->decoded( $machine->{routine}, $instruction ) };
    my $top = $machine->{registers}{ $machine->{stack_pointer} };
    $meaning->( $machine, @operands );
    my $now = $machine->{registers}{ $machine->{stack_pointer} };
    Proof::Stack::moved( $machine, $top ) if !ref $now || $now != $top;
    Proof::Stack::leave($machine)         if $machine->{done};
    return;
}

1;
