package Machine::Convention::Arm64;

# The procedure call standard for AArch64, for routines that call nothing.

use v5.26;
use warnings;
use experimental qw(signatures);

use List::Util qw(any);

use Machine::Arm64 qw(access destinations);
use Machine::Code  qw(register);

my @SAVED    = ( ( map { "x$_" } 19 .. 28 ), map { "v$_" } 8 .. 15 );
my %IS_SAVED = map { $_ => 1 } @SAVED;

# A caller may have left the last KiB of its frame untouched.
my $MAX_FRAME = 4096 - 1024;

sub rules () {
    return {
        mark  => 'bti c',
        saved => \@SAVED,
        entry => { sp  => 0 },
        row   => { CFA => 'sp+0', ra => 'u' },
        step  => \&_step,
    };
}

sub _move_stack ( $text, $state ) {
    my ( $operation, $bytes ) = $text =~ /^(add|sub) sp, sp, #(\w+)$/
        or die "the stack pointer is lost\n";
    $state->{sp} += hex($bytes) * ( $operation eq 'sub' ? 1 : -1 );
    die "the stack pointer is misaligned\n"   if $state->{sp} % 16;
    die "the frame could skip a guard page\n" if $state->{sp} > $MAX_FRAME;
    return;
}

sub _write ( $register, $state ) {
    die "it changes $register, which is reserved\n" if $register =~ /^x(?:18|29|30)$/;
    $state->{"changed $register"} = 1               if $IS_SAVED{$register};
    return;
}

# Only the low 8 bytes of a vector are kept for the caller.
sub _use_slot ( $part, $is_store, $state ) {
    my ( $register, $offset, $size ) = @{$part}{qw(register offset size)};
    my $distance = $state->{sp} - $offset;
    my @saved    = map { $state->{"saved $_"} // () } @SAVED;
    die "a slot is outside the frame\n" if $offset < 0 || $size > $distance;
    if ( !$is_store ) {
        return _write( $register, $state )
            if $size != 8 || ( $state->{"saved $register"} // 0 ) != $distance;
        return delete @{$state}{ "saved $register", "changed $register" };
    }
    die "it writes over a saved register\n"
        if any { $_ > $distance - $size && $_ - 8 < $distance } @saved;
    $state->{"saved $register"} //= $distance
        if $IS_SAVED{$register} && !$state->{"changed $register"} && $size == 8;
    return;
}

sub _step ( $instruction, $state ) {
    my ( $mnemonic, $text ) = @{$instruction}{qw(mnemonic text)};
    die "the stack pointer is not restored\n" if $mnemonic eq 'ret' && $state->{sp} != 0;
    die "it calls out, or changes a mode\n"   if $text =~ /^(?:bl|br|ret.|msr|svc)/;
    my $access = access($instruction);
    if ( $access && $access->{base} eq 'sp' ) {
        _use_slot( $_, $access->{is_store}, $state ) for $access->{parts}->@*;
        return;
    }
    for my $register ( map { register($_) } destinations($instruction) ) {
        $register eq 'sp' ? _move_stack( $text, $state ) : _write( $register, $state );
    }
    return;
}

1;
