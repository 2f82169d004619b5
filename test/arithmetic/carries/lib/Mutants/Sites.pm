package Mutants::Sites;

# Mutants for the tests: one line of the emitted code changes, where the tracker cannot see it.
#
# While the generator runs, each line that carries, masks or folds gets a comment with its number.

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::IR::Bound qw(big ones hex_of);
use Gen::Target::X86;
use Gen::Unit::Prime;
use Mutants::Wrap qw(wrap callers);

my ( @sites, $is_swapped );

sub _kind ( $name, $origin ) {
    return 'adc'   if $name eq 'adcq';
    return 'mask'  if $name =~ /^(?:and|andq|vpand|btrq)$/;
    return 'carry' if $name =~ /^(?:down|vpsrlq)$/ && $origin =~ /\bdown (?:_carry|store_tag)\b/;
    return 'carry'
        if $name eq 'shrq' && $origin =~ /\bhigh (?:high_times|store_tag|_canonical|_fold)/;
    return 'fold' if $name eq 'addq' && $origin =~ /\b_fold/;
    return;
}

sub _note ( $name, $operands ) {
    my $origin = callers();
    my $kind   = _kind( $name, $origin ) // return;
    my $mask   = $operands->[1];
    push @sites, { kind => $kind, origin => $origin, index => scalar @sites };
    $sites[-1]{mask} = ref $mask ? $mask->{max} : big($mask) % ( ones(64) + 1 )
        if $kind eq 'mask';
    return $sites[-1];
}

wrap(
    'Gen::Target::C::Lanes::operation',
    sub ( $original, $lanes, $name, @operands ) {
        my $value = $lanes->$original( $name, @operands );
        my $site  = _note( $name, \@operands );
        $lanes->routine->{lines}[-1][0] .= " /*site $site->{index}*/" if $site;
        return $value;
    }
);
wrap(
    'Gen::IR::Block::instruction',
    sub ( $original, $r, %instruction ) {
        return $r->$original( %instruction, site => scalar _note( @instruction{qw(name in)} ) );
    }
);
wrap( 'Gen::IR::Allocate::_better_swapped',
    sub ( $original, @arguments ) { $is_swapped = $original->(@arguments) } );
wrap(
    'Gen::IR::Allocate::_instruction',
    sub ( $original, $allocator, $instruction, @others ) {
        $allocator->$original( $instruction, @others );
        my $site = $instruction->{site} // return;
        $site->{is_swapped} = $is_swapped;
        $allocator->{lines}[-1]{text} .= " /*site $site->{index}*/";
        return;
    }
);

# What stands in for a mask: none at all, and one that lets one more bit through.
sub _masks ($mask) {
    my $wider = ( $mask | $mask * 2 | $mask / 2 ) & ones(64);
    return removed => hex_of( ones(64) ),
        $wider == ones(64) ? () : ( widened => hex_of($wider) );
}

sub _changes_in_c ( $site, $line ) {
    return dropped => '0' if $site->{kind} eq 'carry';
    my ($operand) = $line =~ /= (\S+) &/;
    my %masks = _masks( $site->{mask} );
    return map { $_ => "$operand & UINT64_C($masks{$_})" } keys %masks;
}

sub _changes_in_assembly ( $site, $line ) {
    my ( $name, $text ) = $line =~ m{(\w+) (.*?) /\*};
    my @operands = split /, /, $text;
    my $out      = $operands[-1];
    return dropped => "clc; adcq $text"        if $name eq 'adcq';
    return dropped => 'clc'                    if $name eq 'addq';
    return dropped => "movq \$0, $out"         if $name eq 'shrq';
    return dropped => "vpxor $out, $out, $out" if $name eq 'vpsrlq';
    return removed => "btq $text"              if $name eq 'btrq';

    my $x     = $operands[ $site->{is_swapped} ? 0 : 1 ];
    my %masks = _masks( $site->{mask} );
    my $code =
        $name eq 'andq'
        ? "movq $x, $out; andq 8f(%rip), $out"
        : "vmovdqu $x, $out; vpand 8f(%rip), $out, $out";
    return map { $_ => "$code; jmp 9f; 8: .rept 4; .quad $masks{$_}; .endr; 9:" } keys %masks;
}

# The mutants of a generated file. A site is named by its kind, and its rank in its routine.
sub in_file ( $name, $text ) {
    my ( $routine, %found, @mutants );
    for my $line ( split /\n/, $text ) {
        if ( $line =~ /^(?|(pm_\w+):|static .*\b(pm_\w+)_body\()/ ) { $routine = $1 }
        my ($index) = $line =~ m{/\*site (\d+)\*/} or next;
        $found{$routine}{$index} = $line;
    }
    for my $in ( grep { !/avx512/ } sort keys %found ) {
        my %rank;
        for my $site ( @sites[ sort { $a <=> $b } keys %{ $found{$in} } ] ) {
            my $changes = $name =~ /\.c$/ ? \&_changes_in_c : \&_changes_in_assembly;
            my %code    = $changes->( $site, $found{$in}{ $site->{index} } );
            my %common  = (
                routine => $in,
                name    => $site->{kind} . ++$rank{ $site->{kind} },
                site    => $site->{index},
                origin  => $site->{origin},
            );
            push @mutants, map { +{ %common, change => $_, code => $code{$_} } } sort keys %code;
        }
    }
    return @mutants;
}

1;
