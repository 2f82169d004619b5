package Proof::C;

# The generated portable C for the prover, read as text. It has only the statements in the table
# below, all on uint64_t, and any other fails the proof. The compiler is trusted.

use v5.26;
use warnings;
use experimental qw(signatures);

use Proof::Bits    qw(:all);
use Proof::Machine qw(offset_by);
use Proof::Sizes   qw(in_c);

my $X      = qr/[tv]\d+|UINT64_C\(0x[[:xdigit:]]+\)/;
my $COUNT  = qr/[1-5]?\d|6[0-3]/;
my $NUMBER = qr/0|[1-9]\d*/;
my $WORD   = qr/(\w+)\[($NUMBER)\]\.words\[([0-4])\]/;
my $LOADER = 'pm_element *r, const uint8_t *key';
my $BODY   = qr/\{\n(.*?)^\}/ms;

my %SIZES = in_c( ['hash/prime.h'], element => 'sizeof(pm_element)' );

sub _get ( $m, $name ) {
    return $name =~ /\((\w+)\)/ ? constant( $1, 64 ) : $m->{registers}{$name} // die "no $name\n";
}

sub _at ( $m, $name, $offset ) {
    return offset_by( _get( $m, $name ), $offset );
}

sub _move ( $m, $name, $sign, $count ) {
    $m->{registers}{$name} = $m->combine( _get( $m, $name ), $sign, [ 0, $count ] );
    return;
}

# [pattern, meaning]: a meaning gets the machine and what the pattern captures.
my @EXPRESSIONS = (
    [ qr/($X)/ => \&_get ],
    [   qr/($X) \+ ($X)/ => sub ( $m, @xy ) {
            sum( map { _get( $m, $_ ) } @xy );
        }
    ],
    [   qr/($X) & ($X)/ => sub ( $m, @xy ) {
            and_of( map { _get( $m, $_ ) } @xy );
        }
    ],
    [ qr/($X) >> ($COUNT)/ => sub ( $m, $x, $count ) { slice( _get( $m, $x ), $count, 64 ) } ],
    [ qr/($X) << ($COUNT)/ => sub ( $m, $x, $count ) { zeros($count) . _get( $m, $x ) } ],
    [   qr/\(uint64_t\)\(uint32_t\)($X) \* \(uint32_t\)($X)/ => sub ( $m, @xy ) {
            product( map { slice( _get( $m, $_ ), 0, 32 ) } @xy );
        }
    ],
    [   $WORD => sub ( $m, $name, $i, $j ) {
            $m->fetch( _at( $m, $name, $SIZES{element} * $i + 8 * $j ), 8 );
        }
    ],
    [   qr/pm_load_le64\((\w+) \+ ($NUMBER)\)/ =>
            sub ( $m, @place ) { $m->fetch( _at( $m, @place ), 8 ) }
    ],
);

sub _assign ( $m, $name, $meaning, @parts ) {
    $m->{registers}{$name} = slice( $meaning->( $m, @parts ), 0, 64 );
    return;
}

# A `for` is read as `while`, its body, its two steps, and `repeat`.
my @STATEMENTS = (
    [ qr/(?|const uint64_t (t\d+)|(v\d+)) = (.+);/ => \&_assign ],
    [ qr/uint64_t (v\d+);/ => sub ( $m, $name ) { $m->{registers}{$name} = unknown(64) } ],
    [   qr/$WORD = ($X);/ => sub ( $m, $name, $i, $j, $x ) {
            $m->store( _at( $m, $name, $SIZES{element} * $i + 8 * $j ), _get( $m, $x ) );
        }
    ],
    [   qr/pm_store_le64\((\w+) \+ 8 \* (\d), ($X)\);/ =>
            sub ( $m, $name, $i, $x ) { $m->store( _at( $m, $name, 8 * $i ), _get( $m, $x ) ) }
    ],
    [   qr/(\w+)\[($NUMBER)\] = \(uint8_t\)\(($X) >> ($COUNT)\);/ =>
            sub ( $m, $name, $i, $x, $count ) {
            $m->store( _at( $m, $name, $i ), slice( _get( $m, $x ), $count, 8 ) );
        }
    ],
    [   qr/(data|size) ([-+])= ($NUMBER);/ =>
            sub ( $m, $name, $sign, $count ) { _move( $m, $name, "${sign}1", $count ) }
    ],
    [   qr/while size >= ($NUMBER) else (\d+)/ => sub ( $m, $count, $end ) {
            $m->{next} = $end if $m->is_below( _get( $m, 'size' ), [ 0, $count ] );
        }
    ],
    [   qr/repeat (\d+)/ => sub ( $m, $head ) {
            my $code = $m->{routine}{code};
            delete $m->{registers}{$_}
                for map { $_->{text} =~ /^(?:const )?uint64_t (\w+)/ }
                @{$code}[ $head .. $m->{pc} ];
            $m->{next} = $head;
        }
    ],
    [ qr/return(?: size)?;/ => sub ( $m, @ ) { $m->{done} = 1 } ],
);

$_->[0] = qr/^$_->[0]\z/ for @EXPRESSIONS, @STATEMENTS;

sub _match ( $table, $text ) {
    for my $row ( @{$table} ) {
        my @parts = $text =~ $row->[0] or next;
        return $row->[1], @parts;
    }
    die "unknown C\n";
}

sub _code ( $routine, $body ) {
    my ( @code, $head, $count );
    for my $line ( grep( { length } split /\n/, $body =~ s{/\*.*?\*/}{}sgr =~ s/^ +| +$//mgr ),
        'return;' )
    {
        if ( $line =~ /^for \(; size >= (\d+); data \+= \1, size -= \1\) \{$/ && !defined $head ) {
            ( $head, $count ) = ( scalar @code, $1 );
            push @code, "while size >= $count";
        }
        elsif ( $line eq '}' && defined $head ) {
            push @code, "data += $count;", "size -= $count;", "repeat $head";
            $code[$head] .= ' else ' . @code;
            $routine->{heads}{ $head + 1 } = 1;
            undef $head;
        }
        else { push @code, $line }
    }
    return [ map { { text => $_ } } @code ];
}

# A key loader has nested expressions. They are spelt out as statements of the table.
sub _flattened ($body) {
    my ( $text, $count ) = ( q{}, 0 );
    my $word = qr/pm_load_le64\(key \+ $NUMBER\)|$WORD/;
    for my $line ( split /\n/, $body ) {
        $line =~ s/->/[0]./g;
        $line =~ s/key \+ \K8 \* (\d)\b/8 * $1/e;
        $line =~ s/= \K0;/UINT64_C(0x0);/;
        my ( $to, $value ) = $line =~ /^(.*) = (.*);$/ or return $body;
        for my $part ( $word, qr/\(t\d+(?: >> $COUNT)?\)/, qr/^.+/ ) {
            while ( $value !~ /^t\d+$/ && $value =~ s/($part)/'t' . ++$count/e ) {
                $text .= "const uint64_t t$count = " . $1 =~ s/^\(([^()]*)\)$/$1/r . ";\n";
            }
        }
        $text .= "$to = $value;\n";
    }
    return $text;
}

# The routines of a source file, by name. Each is a key loader, or a body that a wrapper calls and
# wipes after.
sub routines ( $class, $source ) {
    my %routines;
    while ( $source =~ /^static void (\w+_load_key)\(\Q$LOADER\E\)\n$BODY/mg ) {
        my ( $name, $body ) = ( $1, $2 );
        $routines{$name} = { name => $name, target => $class, parameters => [qw(r key)] };
        $routines{$name}{code} = _code( $routines{$name}, _flattened($body) );
    }
    while ( $source =~ /^static PM_NOINLINE \w+ (\w+)_body\((.*)\)\n$BODY/mg ) {
        my ( $name, $parameters, $body ) = ( $1, $2, $3 );
        my $routine = $routines{$name} =
            { name => $name, target => $class, parameters => [ $parameters =~ /(\w+)(?:,|$)/g ] };
        $routine->{code} = _code( $routine, $body );
        my $call =
              "${name}_body("
            . join( ', ', @{ $routine->{parameters} } )
            . ");\n    pm_wipe_stack();\n";
        die "$name is not just its body\n"
            if !grep { index( $source, " $name($parameters)\n{\n    $_}\n" ) >= 0 } $call,
            "size_t left = $call    return left;\n";
    }
    return \%routines;
}

sub enter ( $class, $machine ) {
    $machine->{registers} = {};
    return;
}

sub pass ( $class, $machine, @arguments ) {
    my @names = @{ $machine->{routine}{parameters} };
    @{ $machine->{registers} }{@names} = @arguments[ keys @names ];
    return;
}

sub decoded ( $class, $routine, $statement ) {
    my @decoded = _match( \@STATEMENTS, $statement->{text} );
    push @decoded, _match( \@EXPRESSIONS, pop @decoded ) if $decoded[0] == \&_assign;
    return \@decoded;
}

sub step ( $class, $machine, $statement ) {
    my ( $meaning, @parts ) =
        @{ $statement->{decoded} //= $class->decoded( $machine->{routine}, $statement ) };
    return $meaning->( $machine, @parts );
}

sub result ( $class, $machine ) {
    die "it returns nothing\n" if $machine->{routine}{code}[ $machine->{pc} - 1 ]{text} !~ /size/;
    return $machine->{registers}{size};
}

1;
