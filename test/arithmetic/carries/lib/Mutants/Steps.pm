package Mutants::Steps;

# Mutants for the bound tracker: the generator leaves out one step of a reduction, and may not
# repeat it. At each step the generator forks, and the child goes on without it.
#
#   tracker    generation stopped
#   adapted    the generator chose a shorter stride, for which the bounds hold
#   undecided  the bounds hold all the same; the routine is kept for the tests

use v5.26;
use warnings;
use experimental qw(signatures);

use File::Temp qw(tempfile);
use POSIX      qw(_exit);

use Gen::Target::X86;
use Gen::Unit::Prime;
use Mutants::Wrap qw(wrap callers);

my ( $is_wanted, $routine, $count, @pending, @mutants );
my ( $skipped, $was_refused, $report );    # in a child
my %recording;

sub _end_child ( $verdict, $text = q{} ) {
    syswrite $report, "$verdict\n$text";
    return _exit(0);
}

# Whether to leave out this step.
sub _skips () {
    $count++;
    return $count == $skipped if $skipped;
    return 0                  if !$is_wanted->( $routine, $count );
    $report = tempfile();
    my $child = fork // die "cannot fork: $!\n";
    return $skipped = $count if !$child;
    waitpid $child, 0;
    seek $report, 0, 0;
    my ( $verdict, @text ) = readline $report;
    chomp $verdict;
    die "$routine, step $count: ", @text, "\n" if $verdict eq 'broken';
    push @pending,
        {
        routine => $routine,
        name    => "step$count",
        change  => 'skipped',
        origin  => callers(),
        $verdict eq 'undecided' ? ( whole => join q{}, @text ) : ( verdict => $verdict )
        };
    return 0;
}

sub _routine ( $original, $file, $name, @arguments ) {
    ( $routine, $count, @pending ) = ( $name, 0 );
    my $before = @{ $file->{routines} };
    if ( !eval { $file->$original( $name, @arguments ) } ) {
        $was_refused = $skipped;
        die $@;
    }
    push @mutants, @pending;
    return $name          if !$skipped;
    _end_child('adapted') if $was_refused;
    splice @{ $file->{routines} }, 0, $before;
    return _end_child( 'undecided', $file->render );
}

sub _carry_limb ( $original, $field, $limbs, $i ) {
    my $is_needed = $limbs->[$i] && $limbs->[$i]{max} >> $field->width($i) > 0;
    push @{ $recording{carries} }, $i if $recording{carries};
    return if $is_needed && !$recording{carries} && _skips();
    return $field->$original( $limbs, $i );
}

# The carries that `reduce` chose are made again, all but one.
sub _reduce_limbs ( $original, $field, $x, @slack ) {
    local $recording{carries} = [];
    my $reduced = $field->$original( $x, @slack );
    my @carries = @{ $recording{carries} };
    for my $at ( keys @carries ) {
        next if !_skips();
        my @limbs = @{$x};
        splice @carries, $at, 1;
        Gen::Field::Limbs->can('_carry')->( $field, \@limbs, $_ ) for @carries;
        return \@limbs;
    }
    return $reduced;
}

# Folds of words choose their form by the bound, so `reduce` just stops before one of them.
sub _reduce_words ( $original, $field, @arguments ) {
    local $recording{folds} = [];
    my $reduced = $field->$original(@arguments);
    for my $unreduced ( @{ $recording{folds} } ) {
        return $unreduced if _skips();
    }
    return $reduced;
}

sub _fold ( $original, $field, $x, @arguments ) {
    push @{ $recording{folds} }, $x if $recording{folds};
    return $field->$original( $x, @arguments );
}

wrap( "Gen::${_}::File::routine",    \&_routine ) for qw(Target::C IR);
wrap( 'Gen::Field::Limbs::_carry',   \&_carry_limb );
wrap( 'Gen::Field::Limbs::reduce',   \&_reduce_limbs );
wrap( 'Gen::Field::Words::reduce',   \&_reduce_words );
wrap( "Gen::Field::Words::_fold_$_", \&_fold ) for qw(mersenne words bits);

# Returns the files that `generate` makes, and the mutants of the steps that `wanted` accepts.
sub during ( $generate, $wanted ) {
    ( $is_wanted, @mutants ) = ($wanted);
    my %files = eval { $generate->() };
    _end_child( $@ =~ /^possible overflow/ ? 'tracker' : 'broken', $@ ) if $skipped;
    die $@                                                              if !%files;
    return \%files, @mutants;
}

1;
