#!/usr/bin/env perl
# The jobs that Memcheck watches run every instruction of the assembly that Valgrind can run.

use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin;
use lib "$FindBin::Bin/../machine/lib";
use Test::More;

use Machine::Code qw(assembly_objects routines);
use Polymac::Test qw(build_dir read_file run temp_file);

# The addresses that ran in each function.
sub reached (@arguments) {
    my $profile = temp_file();
    my @options = qw(--tool=callgrind --dump-instr=yes --compress-pos=no --compress-strings=no);
    my $program = build_dir() . '/test/secrets/test_constant_time';
    my $result =
        run( [ 'valgrind', @options, "--callgrind-out-file=$profile", $program, @arguments ] );
    plan skip_all => 'the CPU lacks AVX2' if $result->{status} == 77;
    BAIL_OUT( $result->{err} ) if $result->{status} != 0;
    my ( $function, %addresses );
    for ( split /\n/, read_file($profile) ) {
        if (/^fn=(\w*)/) { $function = $1 }
        elsif (/^(0x\w+) /) { $addresses{$function}{$1} = 1 }
    }
    return \%addresses;
}

# The instructions that did not run, padding apart. A routine starts at its lowest address.
sub missed ( $routine, $addresses ) {
    my @ran = sort { $a <=> $b } map { hex } keys( ( $addresses->{ $routine->{name} } // {} )->%* );
    my $start = $routine->{code}[0]{address};
    my %ran   = map { $_ - $ran[0] + $start => 1 } @ran;
    return map { sprintf '%x: %s', @{$_}{qw(address text)} }
        grep { $_->{mnemonic} ne 'nop' && !$ran{ $_->{address} } } $routine->{code}->@*;
}

# It has neither AVX-512, nor AES and carry-less products on 256 bits.
sub valgrind_lacks ($routine) {
    return $routine->{name} =~ /avx512|_256$/;
}

my @routines = grep { !valgrind_lacks($_) } map { routines($_) } assembly_objects();
my ( $avx2, $mulx, $one_job ) = map { reached( 'library', @{$_} ) } ['avx2'], ['mulx'],
    [qw(avx2 branch)];
for my $name ( keys %{$mulx} ) {
    $avx2->{$name}{$_} = 1 for keys $mulx->{$name}->%*;
}
ok scalar( grep { missed( $_, $one_job ) } @routines ), 'caught: one job is not enough';
is( ( missed( $_, $avx2 ) )[0], undef, $_->{name} ) for @routines;
note scalar @routines, ' routines';

done_testing;
