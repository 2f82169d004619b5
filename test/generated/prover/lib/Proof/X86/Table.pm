package Proof::X86::Table;

# What x86-64 instructions mean, with operands in Intel's order. Any other instruction fails the
# proof. A result that no proof needs is unknown, and so is a flag that is not set here.
# instructions.t compares all this with a CPU.

use v5.26;
use warnings;
use experimental qw(signatures bitwise);

use List::Util qw(min);

use Proof::Bits       qw(:all);
use Proof::Machine    qw(offset_by public);
use Proof::Operations qw(:all);

# ---- Operands ----

sub _address ( $m, $operand ) {
    return $operand->{pointer} if $operand->{pointer};
    my ( $base, @terms ) = @{ $operand->{address} };
    my $sum = $m->{registers}{ $base->[0] };
    $sum = $m->combine( [ 0, 0 ], $base->[1], $sum ) if $base->[1] != 1;
    $sum = $m->combine( $sum,     $_->[1],    ref $_->[0] ? $_->[0] : $m->{registers}{ $_->[0] } )
        for @terms;
    return $sum;
}

# A value or a public number.
sub _get ( $m, $operand ) {
    my $x = $m->{registers}{ $operand->{register} // q{} };
    return $operand->{width} == 64 ? $x : substr ref $x ? $m->bits($x) : $x, 0,
        4 * $operand->{width}
        if $x;
    return constant( $operand->{immediate}, 64 ) if exists $operand->{immediate};
    return $m->fetch( _address( $m, $operand ), $operand->{width} / 8, $operand->{alignment} // 1 );
}

sub _bits ( $m, @operands ) {
    return map { ref ? $m->bits($_) : $_ } map { _get( $m, $_ ) } @operands;
}

# The rest of a register is cleared, unless `keep` says otherwise.
sub _set ( $m, $operand, $x, $keep = 0 ) {
    my ( $name, $width, $size ) = @{$operand}{qw(register width size)};
    if ( !ref $x || !$name || $width != 64 ) {
        $x = slice( ref $x ? $m->bits($x) : $x, 0, $width );
        return $m->store( _address( $m, $operand ), $x, $operand->{alignment} // 1 ) if !$name;
        $x = $keep ? $x . substr $m->{registers}{$name}, 4 * $width : slice( $x, 0, $size );
    }
    $m->{registers}{$name} = $x;
    return;
}

# ---- General registers ----

my %CONDITIONS = (
    e  => \&is_zero,
    b  => \&is_below,
    be => sub ($m) { is_below($m) || is_zero($m) },
);
my %OPPOSITES = ( ne => 'e', ae => 'b', a => 'be' );
for my $name ( keys %OPPOSITES ) {
    $CONDITIONS{$name} = sub ($m) { !$CONDITIONS{ $OPPOSITES{$name} }->($m) };
}

sub _clear_bit ( $m, $x, $index ) {
    my ( $bits, $at ) = ( $m->bits($x), known( slice( $m->bits($index), 0, 6 ) ) );
    my $old = substr $bits, 4 * $at, 4, zeros(1);
    return $bits, carry => $old;
}

sub _count ($x) { return known( slice( $x, 0, 6 ) ) || die "a shift by 0 keeps the flags\n" }

# From the operands' 64-bit contents to the result and the flags.
my %ARITHMETIC = (
    add => \&add,
    adc => sub ( $m, $x, $y ) { add( $m, $x, $y, flag( $m, 'carry' ) ) },
    sub => \&subtract,
    and => \&mask,
    or  => sub ( $m, @xy ) {
        or_of( map { $m->bits($_) } @xy );
    },
    xor => sub ( $m, @xy ) {
        xor_of( map { $m->bits($_) } @xy );
    },
    imul => sub ( $m, @factors ) { multiply( $m, @factors[ -2, -1 ] ) },
    shl  => sub ( $m, $x, $count ) {
        ref $x ? $m->combine( [ 0, 0 ], 1 << _count($count), $x ) : up( $x, _count($count) );
    },
    shr  => sub ( $m, $x, $count ) { shift_down( $m, $x, _count($count) ) },
    shrd => sub ( $m, $x, $y, $count ) { down( $m->bits($x) . $m->bits($y), _count($count) ) },
    btr  => \&_clear_bit,
);
my %ONLY_FLAGS = ( cmp => 'sub', test => 'and', bt => 'btr' );
my %SETS_ZERO  = map { $_ => 1 } qw(add adc sub and or xor shl shr);

sub _arithmetic ( $name, $keeps_result ) {
    return sub ( $m, @operands ) {
        my ( $x, %flags ) = $ARITHMETIC{$name}->( $m, map { _get( $m, $_ ) } @operands );
        $x = slice( $x, 0, 64 ) if !ref $x;
        _set( $m, $operands[0], $x ) if $keeps_result;
        $m->{flags} = { %flags, $SETS_ZERO{$name} ? ( result => $x ) : () };
    };
}

# On secrets, lea adds registers, each times a power of two.
sub _lea ( $m, $to, $from ) {
    my @terms = map { [ ref $_->[0] ? $_->[0] : $m->{registers}{ $_->[0] }, $_->[1] ] }
        @{ $from->{address} // [] };
    return _set( $m, $to, _address( $m, $from ) ) if !grep { !public( $_->[0] ) } @terms;
    my @values = map {
        ref $_->[0]
            ? $m->bits( $m->combine( [ 0, 0 ], $_->[1], $_->[0] ) )
            : zeros( { 1 => 0, 2 => 1, 4 => 2, 8 => 3 }->{ 0 + $_->[1] } )
            . $_->[0]
    } @terms;
    return _set( $m, $to, sum(@values) );
}

# 32-bit arithmetic is known only as a way to clear a register. Any other still reads its operands.
sub _narrow ( $name, $m, $to, @sources ) {
    $m->{flags} = {};
    return _set( $m, $to, q{} )
        if $name eq 'xor' && $to->{register} && $to->{register} eq ( $sources[0]{register} // q{} );
    _bits( $m, $to, @sources );
    return _set( $m, $to, unknown(32) );
}

my %GENERAL = (
    (   map {
            $_ => sub (@) { }
        } qw(nop endbr64)
    ),
    (   map {
            $_ => sub ( $m, $to, $from ) { _set( $m, $to, _get( $m, $from ) ) }
        } qw(mov movabs kmovq)
    ),
    lea   => \&_lea,
    bswap => sub ( $m, $x ) { _set( $m, $x, reversed( _bits( $m, $x ) ) ) },
    mulx  => sub ( $m, $high, $low, $y ) {
        my $product = product( _bits( $m, { register => 'rdx', width => 64 }, $y ) );
        _set( $m, $low,  $product );
        _set( $m, $high, slice( $product, 64, 64 ) );
    },
    push => sub ( $m, $x ) {
        my ($word) = _bits( $m, $x );
        die "unknown form\n" if width($word) != 64;
        $m->store( $m->{registers}{rsp} = offset_by( $m->{registers}{rsp}, -8 ), $word );
    },
    pop => sub ( $m, $x ) {
        my $word = $m->fetch( $m->{registers}{rsp}, 8 );
        $m->{registers}{rsp} = offset_by( $m->{registers}{rsp}, 8 );
        _set( $m, $x, $word );
    },
    jmp  => sub ( $m, $to ) { $m->{next} = $to->{place} },
    ret  => sub ($m) { $m->{done} = 1 },
    shrx => sub ( $m, $to, @sources ) {
        my ( $x, $count ) = _bits( $m, @sources );
        _set( $m, $to, down( $x, known( slice( $count, 0, 6 ) ) ) );
    },
    bzhi => sub ( $m, $to, @sources ) {
        my ( $x, $count ) = _bits( $m, @sources );
        $m->{flags} = {};
        _set( $m, $to, slice( $x, 0, min( 64, known( slice( $count, 0, 8 ) ) ) ) );
    },
    vzeroupper =>
        sub ($m) { substr $m->{registers}{"v$_"}, 4 * 128, 4 * 384, zeros(384) for 0 .. 15 },
);
for my $name ( keys %CONDITIONS ) {
    my $holds = $CONDITIONS{$name};
    $GENERAL{"j$name"} = sub ( $m, $to ) { $m->{next} = $to->{place} if $holds->($m) };

    # It reads its source whatever the condition is.
    $GENERAL{"cmov$name"} = sub ( $m, @operands ) {
        my $is_taken = $holds->($m) ? 1 : 0;
        _set( $m, $operands[0], ( map { _get( $m, $_ ) } @operands )[$is_taken] );
    };
}

# ---- Vectors ----

# The pieces of x that the fields of an immediate select.
sub _pick ( $x, $size, $selector, @fields ) {
    return join q{}, map { slice( $x, $size * ( $selector >> 2 * $_ & 3 ), $size ) } @fields;
}

sub _unpack ( $size, $half ) {
    return lanes(
        128,
        sub ( $x, $y ) {
            join q{}, map { slice( $x, $_, $size ) . slice( $y, $_, $size ) }
                map { 64 * $half + $size * $_ } 0 .. 64 / $size - 1;
        }
    );
}

sub _multiply_add ($from) {
    return lanes(
        64,
        sub ( $sum, @xy ) {
            sum( $sum, slice( product( map { slice( $_, 0, 52 ) } @xy ), $from, 52 ) );
        }
    );
}

sub _clmul ( $i, $j ) {
    return lanes( 128,
        sub ( $x, $y ) { clmul( slice( $x, 64 * $i, 64 ), slice( $y, 64 * $j, 64 ) ) } );
}

sub _broadcast ($size) {
    return sub ( $width, $x ) { slice( $x, 0, $size ) x ( $width / $size ) };
}

sub _insert ( $width, $x, $y, $index ) {
    substr $x, length($y) * ( ${$index} % ( $width / width($y) ) ), length $y, $y;
    return $x;
}

sub _extract ( $width, $x, $index ) {
    return slice( $x, $width * ( ${$index} % ( width($x) / $width ) ), $width );
}

sub _ternary ( $x, $y, $z, $table ) {
    return $table == 0x96 ? xor_words( xor_words( $x, $y ), $z ) : unknown(64);
}

sub _is_greater (@xy) {
    my ( $x, $y ) = map { public($_) // return unknown(64) } @xy;
    return constant( $x->[1] > $y->[1] ? -1 : 0, 64 );
}

sub _shuffle_bytes ( $x, $order ) {
    return join q{}, map { $_ & 128 ? zeros(8) : slice( $x, 8 * ( $_ & 15 ), 8 ) }
        map { known($_) } pieces( $order, 8 );
}

sub _permute ($size) {
    return sub ( $width, $indices, @sources ) {
        my @pieces = pieces( join( q{}, @sources ), $size );
        join q{}, map { $pieces[ known( slice( $_, 0, 8 ) ) % @pieces ] } pieces( $indices, $size );
    };
}

# From the destination's width and the sources to the result. A name here may stand for several.
my %VECTOR = (
    'movdq[au](32|64)?'       => sub ( $width, $x ) { $x },
    movq                      => sub ( $width, $x ) { slice( $x, 0, 64 ) },
    pbroadcastd               => _broadcast(32),
    pbroadcastq               => _broadcast(64),
    'broadcasti(128|32x4)'    => _broadcast(128),
    'inserti(32x4|64x4)'      => \&_insert,
    'extracti(128|32x4|64x4)' => \&_extract,

    paddq   => lanes( 64, \&sum ),
    pmuludq => sub ( $width, $x, $y ) {
        state $low_halves = constant( ones(32), 64 ) x 8;
        Proof::Core::lanes( 64, \&product, $width, $x &. $low_halves, $y &. $low_halves );
    },
    pmadd52luq     => _multiply_add(0),
    pmadd52huq     => _multiply_add(52),
    pcmpgtq        => lanes( 64, \&_is_greater ),
    'pand[dq]?'    => lanes( 64, \&and_of ),
    'por[dq]?'     => lanes( 64, \&or_of ),
    'pxor[dq]?'    => lanes( 32, \&xor_of ),
    'pternlog[dq]' => lanes( 64, \&_ternary ),
    pclmullqlqdq   => _clmul( 0, 0 ),
    pclmulhqlqdq   => _clmul( 1, 0 ),
    pclmullqhqdq   => _clmul( 0, 1 ),
    pclmulhqhqdq   => _clmul( 1, 1 ),

    aesenc => lanes(
        128, sub ( $x, $key ) { xor_words( mix_columns( sub_bytes( shift_rows($x) ) ), $key ) }
    ),
    aesenclast => lanes( 128, sub ( $x, $key ) { xor_words( sub_bytes( shift_rows($x) ), $key ) } ),

    paddd  => lanes( 32,  \&add_words ),
    prold  => lanes( 32,  sub ( $x, $count ) { down( $x x 2, 32 - $count % 32 ) } ),
    pslld  => lanes( 32,  \&up ),
    psrld  => lanes( 32,  \&down ),
    psllq  => lanes( 64,  \&up ),
    psrlq  => lanes( 64,  \&down ),
    pshrdq => lanes( 64,  sub ( $low, $high, $count ) { slice( $low . $high, $count % 64, 64 ) } ),
    pslldq => lanes( 128, sub ( $x,   $count ) { up( $x, 8 * $count ) } ),
    psrldq => lanes( 128, sub ( $x,   $count ) { down( $x, 8 * $count ) } ),

    punpckldq  => _unpack( 32, 0 ),
    punpckhdq  => _unpack( 32, 1 ),
    punpcklqdq => _unpack( 64, 0 ),
    punpckhqdq => _unpack( 64, 1 ),
    pshufb     => lanes( 128, \&_shuffle_bytes ),
    pshufd     => lanes( 128, sub ( $x, $order ) { _pick( $x, 32, $order, 0 .. 3 ) } ),
    shufps     => lanes(
        128,
        sub ( $x, $y, $order ) { _pick( $x, 32, $order, 0, 1 ) . _pick( $y, 32, $order, 2, 3 ) }
    ),
    shufi32x4 => sub ( $width, $x, $y, $order ) {
        $width == 512 or die "unknown form\n";
        _pick( $x, 128, ${$order}, 0, 1 ) . _pick( $y, 128, ${$order}, 2, 3 );
    },
    perm2i128 => sub ( $width, $x, $y, $order ) {
        join q{}, map { $_ & 8 ? zeros(128) : _pick( $x . $y, 128, $_, 0 ) } ${$order},
            ${$order} >> 4;
    },
    pblendd => sub ( $width, $x, $y, $mask ) {
        join q{}, map { slice( ${$mask} >> $_ & 1 ? $y : $x, 32 * $_, 32 ) } 0 .. $width / 32 - 1;
    },
    permi2b => _permute(8),
    permi2q => _permute(64),
);
my $NEEDS_ALIGNMENT   = qr/^vmovdqa|^(?!v|movdqu)/;
my $READS_DESTINATION = qr/^v(?:pmadd52|permi2|pternlog)|^(?!v|mov|pshufd)/;

# The only masks known choose the bytes that a load or a store touches. A load clears the others.
sub _masked_move ( $m, $to, $from ) {
    my $mask = reverse sprintf '%064b', known( $m->{registers}{ $to->{mask} } );
    my ( $address, $x ) =
        $to->{register}
        ? ( _address( $m, $from ), zeros(512) )
        : ( _address( $m, $to ), _bits( $m, $from ) );
    while ( $mask =~ /1+/g ) {
        my ( $at, $size ) = ( $-[0], $+[0] - $-[0] );
        my $place = offset_by( $address, $at );
        if ( $to->{register} ) { substr $x, 32 * $at, 32 * $size, $m->fetch( $place, $size ) }
        else                   { $m->store( $place, slice( $x, 8 * $at, 8 * $size ) ) }
    }
    return $to->{register} && _set( $m, $to, $x );
}

sub _masked ( $name, $to, $from, @ ) {
    my $is_known = !$to->{register} || $to->{zeroing} && !$from->{register};
    return \&_masked_move if $name eq 'vmovdqu8' && $to->{width} == 512 && $is_known;
    die "unknown use of a mask\n";
}

sub _vector ( $name, $operation ) {
    my ( $first, $keep ) = ( $name =~ $READS_DESTINATION ? 0 : 1, $name !~ /^v/ );
    return sub ( $m, @operands ) {
        my @sources =
            map { ref eq 'ARRAY'         ? $m->bits($_)               : $_ }
            map { exists $_->{immediate} ? \( $_->{immediate} & 255 ) : _get( $m, $_ ) }
            @operands[ $first .. $#operands ];
        my $to = $operands[0];
        _set( $m, $to, $operation->( $to->{width}, @sources ), $keep && $to->{width} == 128 );
    };
}

sub _note_alignment (@operands) {
    $_->{alignment} = $_->{width} / 8
        for grep { !$_->{register} && ( $_->{width} // 0 ) >= 128 } @operands;
    return;
}

# A function of a machine and the operands that carries out an instruction.
sub meaning ( $name, @operands ) {
    my $to = $operands[0] // {};
    _note_alignment(@operands)         if $name =~ $NEEDS_ALIGNMENT;
    return _masked( $name, @operands ) if grep { $_->{mask} } @operands;
    if ( $ARITHMETIC{$name} || $ONLY_FLAGS{$name} ) {
        die "unknown form\n" if @operands < 2 || $name =~ /^bt/ && !$to->{register};
        return _arithmetic( $ONLY_FLAGS{$name} // $name, !$ONLY_FLAGS{$name} )
            if $to->{width} == 64;
        return sub (@arguments) { _narrow( $name, @arguments ) }
            if $ARITHMETIC{$name};
    }
    die "unknown form\n"   if $name =~ /^(?:mulx|shrx)$/ && $to->{width} != 64;
    die "unknown form\n"   if $name =~ /^v?ps[lr][la]/   && !exists $operands[-1]{immediate};
    return $GENERAL{$name} if $GENERAL{$name};
    state %known;
    return $known{$name} //= do {
        my ($row) = grep { $name =~ /^v?(?:$_)$/ } keys %VECTOR or die "unknown instruction\n";
        _vector( $name, $VECTOR{$row} );
    };
}

1;
