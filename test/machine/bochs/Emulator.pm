package Emulator;

# The guest's image, which can be patched, and its run under Bochs.

use v5.26;
use warnings;
use experimental qw(signatures);

use Carp       qw(croak);
use File::Temp ();
use List::Util qw(first);

use Polymac::Test qw(find_program read_file write_file temp_file run tool_output);

my $CYLINDER = 16 * 63 * 512;
my $ENDBR64  = "\xf3\x0f\x1e\xfa";
my %FIRMWARE = (
    romimage    => '/usr/share/bochs/BIOS-bochs-latest',
    vgaromimage => '/usr/share/vgabios/vgabios.bin',
);

# The Debian package that is needed and absent, if any.
sub missing_package () {
    return 'bochs'      if !find_program('bochs');
    return 'bochsbios'  if !-f $FIRMWARE{romimage};
    return 'vgabios'    if !-f $FIRMWARE{vgaromimage};
    return 'bochs-term' if !first { -e } glob '/usr/lib/{,*/}bochs/plugins/libbx_term_gui.so';
    return;
}

sub new ( $class, $program ) {
    my $flat = temp_file();
    tool_output( $ENV{POLYMAC_OBJCOPY}, qw(-O binary), $program, $flat );
    my %symbols;
    for ( split /\n/, tool_output( $ENV{POLYMAC_NM}, qw(-P -t d), $program ) ) {
        my ( $name, $type, $address, $size ) = split;
        $symbols{$name} = { address => $address, size => $size || 0, is_code => lc $type eq 't' };
    }
    my @routines = sort grep { /^pm_.*avx512/ && $symbols{$_}{is_code} } keys %symbols;
    croak 'too many routines to number in a byte' if @routines > 256;
    return bless { image => read_file($flat), symbols => \%symbols, routines => \@routines },
        $class;
}

# The avx512 routines, in the order of their numbers.
sub routines ($self) {
    return @{ $self->{routines} };
}

sub _offset ( $self, $name ) {
    my $symbol = $self->{symbols}{$name} // croak "the guest has no $name";
    return $symbol->{address} - $self->{symbols}{boot}{address};
}

# A copy in which `change` has edited the routine's bytes, as $_.
sub patched ( $self, $name, $change ) {
    my $copy = bless { %{$self} }, ref $self;
    my ( $at, $size ) = ( $self->_offset($name), $self->{symbols}{$name}{size} );
    local $_ = substr $copy->{image}, $at, $size;
    croak "the patch does not fit $name" if !$change->() || length != $size;
    substr $copy->{image}, $at, $size, $_;
    return $copy;
}

sub routine_at ( $self, $address ) {
    my $symbols = $self->{symbols};
    return first {
        my $into = $address - $symbols->{$_}{address};
        $into >= 0 && $into < $symbols->{$_}{size}
    } sort keys %{$symbols};
}

# The boot sector reads 256 sectors at a time, and Bochs wants whole cylinders.
sub _disk ( $self, $plan ) {
    my ( $disk, @routines ) = ( $self->{image}, $self->routines );
    croak 'the plan would be misplaced' if length $disk != $self->_offset('guest_plan');
    for my $number ( 0 .. $#routines ) {
        my $was = substr $disk, $self->_offset( $routines[$number] ), 2, pack 'CC', 0xcc, $number;
        croak "$routines[$number] does not start with endbr64" if index( $ENDBR64, $was ) != 0;
    }
    $disk .= $plan;
    substr $disk, $self->_offset('boot_sector_count'), 4, pack 'V', 1 + length($disk) / 512;
    return $disk . "\0" x ( 2 * $CYLINDER - length($disk) % $CYLINDER );
}

# Returns the guest's reports as text => [number...], and the end of Bochs's log. The machine has no
# network card, and its screen is a terminal that nobody reads.
sub boot ( $self, $plan, $seconds ) {
    my $folder = File::Temp->newdir( 'polymac-XXXXXX', TMPDIR => 1 );
    write_file( "$folder/disk",     $self->_disk($plan) );
    write_file( "$folder/commands", "continue\nquit\n" );
    write_file( "$folder/bochsrc",  <<~"END" );
        cpu: model=corei7_icelake_u, ips=1000000, reset_on_triple_fault=0
        memory: guest=128, host=128
        romimage: file=$FIRMWARE{romimage}, options=fastboot
        vgaromimage: file=$FIRMWARE{vgaromimage}
        ata0-master: type=disk, mode=flat, path="$folder/disk"
        boot: disk
        display_library: term
        vga: update_freq=1, realtime=0
        sound: driver=dummy
        speaker: enabled=0
        clock: sync=none
        port_e9_hack: enabled=1
        log: "$folder/log"
        panic: action=fatal
        info: action=ignore
        END
    my @bochs = ( qw(bochs -q -f), "$folder/bochsrc", '-rc', "$folder/commands" );
    my $result =
        run( [ qw(timeout --foreground -s KILL), $seconds, @bochs ], env => { TERM => 'dumb' } );
    my %reports;
    while ( $result->{out} =~ /^guest: (.*) (\d+)\r?$/mg ) {
        push @{ $reports{$1} }, $2;
    }
    my $log = ( -f "$folder/log" ? read_file("$folder/log") : q{} ) . $result->{err};
    return \%reports, "Bochs ended with status $result->{status}\n" . substr $log, -1500;
}

1;
