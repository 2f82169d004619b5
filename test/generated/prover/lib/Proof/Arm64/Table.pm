package Proof::Arm64::Table;

# What AArch64 instructions mean. Any other instruction or form fails the proof. A result that no
# proof needs is unknown, and so is a flag that is not set here.

use v5.26;
use warnings;
use experimental qw(signatures);

use Proof::Bits       qw(:all);
use Proof::Operations qw(:all);

# ---- Operands ----

# A value or a public number. One element of a vector stands for all.
sub _get ( $m, $operand ) {
    return $operand->{pointer}                   if $operand->{pointer};
    return constant( $operand->{immediate}, 64 ) if exists $operand->{immediate};
    my ( $x, $width, $lane ) =
        ( $m->{registers}{ $operand->{register} }, @{$operand}{qw(width lane)} );
    return slice( $x, $lane * $operand->{element}, $lane ) x ( 128 / $lane )
        if defined $operand->{element};
    return !ref $x ? slice( $x, 0, $width ) : $width == 64 ? $x : slice( $m->bits($x), 0, $width );
}

# The rest of a register is cleared.
sub _set ( $m, $operand, $x ) {
    my ( $name, $width ) = @{$operand}{qw(register width)};
    die "unknown form\n" if !$name || defined $operand->{element};
    $m->{registers}{$name} =
        ref $x && $width == 64 && $name !~ /^v/
        ? $x
        : slice( slice( ref $x ? $m->bits($x) : $x, 0, $width ), 0, $name =~ /^v/ ? 128 : 64 );
    return;
}

# Visits each register of a load or a store, with its address and its size.
sub _transfer ($visit) {
    return sub ( $m, @registers ) {
        my ( $base, $offset ) = @{ pop @registers }{qw(base offset)};
        my $start = $m->{registers}{ $base // die "unknown form\n" };
        for my $register (@registers) {
            my $size = $register->{width} / 8;
            $visit->( $m, $register, $m->combine( $start, 1, [ 0, $offset ] ), $size );
            $offset += $size;
        }
    };
}

# ---- General registers ----

# Only a comparison says which is lower: after a sum the carry flag means the opposite of x86's.
sub _is_lower ($m) {
    return $m->is_below( @{ flag( $m, 'compared' ) } );
}

my %CONDITIONS =
    ( eq => \&is_zero, cc => \&_is_lower, ls => sub ($m) { _is_lower($m) || is_zero($m) } );
my %OPPOSITES = ( ne => 'eq', cs => 'cc', hi => 'ls' );
for my $name ( keys %OPPOSITES ) {
    $CONDITIONS{$name} = sub ($m) { !$CONDITIONS{ $OPPOSITES{$name} }->($m) };
}

sub _shift_up ( $m, $x, $count ) {
    return ref $x ? $m->combine( [ 0, 0 ], 1 << $count, $x ) : zeros($count) . $x;
}

sub _count ($x) { return known( slice( $x, 0, 6 ) ) }

# From the sources' 64-bit contents to the result and the flags.
my %ARITHMETIC = (
    add => \&add,
    adc => sub ( $m, $x, $y ) { add( $m, $x, $y, flag( $m, 'carry' ) ) },
    sub => \&subtract,
    and => \&mask,
    orr => sub ( $m, @xy ) {
        or_of( map { $m->bits($_) } @xy );
    },
    mul   => \&multiply,
    umulh => sub ( $m, @xy ) {
        slice( product( map { $m->bits($_) } @xy ), 64, 64 );
    },
    lsl  => sub ( $m, $x, $count ) { _shift_up( $m, $x, _count($count) ) },
    lsr  => sub ( $m, $x, $count ) { shift_down( $m, $x, _count( $m->bits($count) ) ) },
    extr =>
        sub ( $m, $high, $low, $count ) { down( $m->bits($low) . $m->bits($high), _count($count) ) }
    ,
    cmn => sub ( $m, $x, $y ) {
        !ref $x && $x eq $y ? ( up( $x, 1 ), carry => slice( $x, 63, 1 ) ) : add( $m, $x, $y );
    },
    rev => sub ( $m, $x ) { reversed( $m->bits($x) ) },
);
my %SETS_FLAGS = qw(adds add adcs adc subs sub cmn cmn cmp sub tst and);
my %ONLY_FLAGS = map { $_ => 1 } qw(cmn cmp tst);

sub _arithmetic ($name) {
    my $operation = $ARITHMETIC{ $SETS_FLAGS{$name} // $name };
    return sub ( $m, @operands ) {
        my $to      = $ONLY_FLAGS{$name} ? undef : shift @operands;
        my $shift   = $operands[-1]{shift} && pop(@operands)->{shift};
        my @sources = map { _get( $m, $_ ) } @operands;
        $sources[-1] = _shift_up( $m, $sources[-1], $shift ) if $shift;
        my ( $x, %flags ) = $operation->( $m, map { ref ? $_ : slice( $_, 0, 64 ) } @sources );
        $x = slice( $x, 0, 64 ) if !ref $x;
        _set( $m, $to, $x )                    if $to;
        $m->{flags} = { %flags, result => $x } if $SETS_FLAGS{$name};
    };
}

my $LOAD =
    _transfer( sub ( $m, $to, $address, $size ) { _set( $m, $to, $m->fetch( $address, $size ) ) } );
my $STORE = _transfer(
    sub ( $m, $from, $address, $size ) { $m->store( $address, $m->bits( _get( $m, $from ) ) ) } );

my %GENERAL = (
    ( map { $_ => $LOAD } qw(ldr ldur ldp) ),
    ( map { $_ => $STORE } qw(str stur stp) ),
    (   map {
            $_ => sub ( $m, $to, $from ) { _set( $m, $to, _get( $m, $from ) ) }
        } qw(mov fmov)
    ),
    nop  => sub ($m) { },
    ret  => sub ($m) { $m->{done} = 1 },
    b    => sub ( $m, $to ) { $m->{next} = $to->{place} },
    csel => sub ( $m, $to, $x, $y, $if ) {
        my $holds = $CONDITIONS{ $if->{condition} } // die "unknown condition\n";
        _set( $m, $to, _get( $m, $holds->($m) ? $x : $y ) );
    },
);
for my $name ( keys %CONDITIONS ) {
    $GENERAL{"b.$name"} = sub ( $m, $to ) { $m->{next} = $to->{place} if $CONDITIONS{$name}->($m) };
}

# ---- Vectors ----

# Each of these gets the size of the result's lanes, and then the sources.

sub _each ($operation) {
    return sub ( $lane, @sources ) { Proof::Core::lanes( $lane, $operation, 128, @sources ) };
}

# The last `count` sources give the lanes of their low or high half, at twice the size.
sub _widening ( $half, $count, $operation ) {
    return sub ( $lane, @sources ) {
        $_ = join zeros( $lane / 2 ), pieces( slice( $_, 64 * $half, 64 ), $lane / 2 )
            for @sources[ -$count .. -1 ];
        return Proof::Core::lanes( $lane, $operation, 128, @sources );
    };
}

sub _unzip ($start) {
    return sub ( $lane, $x, $y ) {
        join q{}, map { slice( $x . $y, $lane * ( 2 * $_ + $start ), $lane ) } 0 .. 128 / $lane - 1;
    };
}

sub _zip ($half) {
    return sub ( $lane, $x, $y ) {
        join q{}, map { slice( $x, $_, $lane ) . slice( $y, $_, $lane ) }
            map { 64 * $half + $lane * $_ } 0 .. 64 / $lane - 1;
    };
}

sub _is_higher (@xy) {
    my ( $x, $y ) = map { number($_) // return unknown( width($_) ) } @xy;
    return constant( $x > $y ? -1 : 0, 64 );
}

sub _clmul ( $lane, $x, $y ) {
    die "unknown form\n" if $lane != 128;
    return clmul( $x, $y );
}

my %VECTOR = (
    add  => sub ( $lane, @xy ) { _each( $lane == 32 ? \&add_words : \&sum )->( $lane, @xy ) },
    cmhi => _each( \&_is_higher ),
    shl  => _each( \&up ),
    ushr => _each( \&down ),
    usra => _each( sub ( $sum,  $x, $count ) { sum( $sum, down( $x, $count ) ) } ),
    sli  => _each( sub ( $kept, $x, $count ) { slice( $kept, 0, $count ) . $x } ),
    and  => sub ( $lane, @xy ) { Proof::Core::lanes( 64, \&and_of, 128, @xy ) },
    eor  => sub ( $lane, @xy ) { xor_words(@xy) },
    uzp1 => _unzip(0),
    uzp2 => _unzip(1),
    zip1 => _zip(0),
    zip2 => _zip(1),
    dup  => sub ( $lane, $x ) { slice( $x, 0, $lane ) x ( 128 / $lane ) },
    movi => sub ( $lane, $number ) { constant( ${$number}, $lane ) x ( 128 / $lane ) },
    ext  => sub ( $lane, $x, $y, $bytes ) { slice( $x . $y, 8 * ${$bytes}, 128 ) },
    tbl  => sub ( $lane, $x, $order ) {
        join q{}, map { slice( $x, 8 * known($_), 8 ) } pieces( $order, 8 );
    },
    rev32 => sub ( $lane, $x ) {
        join q{}, map { reverse pieces( $_, $lane ) } pieces( $x, 32 );
    },
    pmull => sub ( $lane, @xy ) {
        _clmul( $lane, map { slice( $_, 0, 64 ) } @xy );
    },
    pmull2 => sub ( $lane, @xy ) {
        _clmul( $lane, map { slice( $_, 64, 64 ) } @xy );
    },
    aese  => sub ( $lane, @xy ) { sub_bytes( shift_rows( xor_words(@xy) ) ) },
    aesmc => sub ( $lane, $x ) { mix_columns($x) },
);
for my $half ( 0, 1 ) {
    my $suffix = $half ? 2 : q{};
    $VECTOR{"uaddw$suffix"} = _widening( $half, 1, \&sum );
    $VECTOR{"umull$suffix"} = _widening( $half, 2, \&product );
    $VECTOR{"umlal$suffix"} =
        _widening( $half, 2, sub ( $sum, @xy ) { sum( $sum, product(@xy) ) } );
}

sub _vector ($name) {
    my $first = $name =~ /^(?:umlal2?|usra|sli|aese)$/ ? 0 : 1;
    return sub ( $m, @operands ) {
        my @sources = map { ref eq 'ARRAY' ? $m->bits($_) : $_ }
            map { exists $_->{immediate} ? \$_->{immediate} : _get( $m, $_ ) }
            @operands[ $first .. $#operands ];
        _set( $m, $operands[0], $VECTOR{$name}->( $operands[0]{lane}, @sources ) );
    };
}

# A function of a machine and the operands that carries out an instruction.
sub meaning ( $name, @operands ) {
    return $GENERAL{$name} if $GENERAL{$name};
    my $first = $operands[0];
    if ( $first->{lane} ) {
        die "unknown form\n" if $first->{width} != 128;
        return $VECTOR{$name} ? _vector($name) : die "unknown instruction\n";
    }
    die "unknown form\n" if $first->{width} != 64 || ( $first->{register} // q{} ) =~ /^v/;
    return _arithmetic($name) if $ARITHMETIC{ $SETS_FLAGS{$name} // $name };
    die "unknown instruction\n";
}

1;
