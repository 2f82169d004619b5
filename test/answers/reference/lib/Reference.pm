package Reference;

# Every MAC, written for clarity from their definitions. It shares no code and no table with the
# library, is slow, and is not constant-time: use it for tests only.

use v5.26;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp       qw(croak);
use Exporter   qw(import);
use List::Util qw(any);

use Reference::AES       qw(aes_encryptor);
use Reference::ChaCha20  qw(chacha20_block);
use Reference::CLHash    qw(clhash clhash128);
use Reference::GMAC      qw(gmac);
use Reference::Integer   qw(two_to from_le to_le);
use Reference::PrimeHash qw(digest poly_hash brw_hash two_level_hash d_hash decimated_brw_hash);
use Reference::VMAC      qw(vmac);

our @EXPORT_OK = qw(algorithms tag);

# An algorithm has a name, a family, an id, the sizes of a block, the hash key and the tag, its
# keyings (the default first; '-' where there is no choice), and `seal`, from hash key, pad and
# message to the tag.

my %CONSTRUCTION = (
    poly      => \&poly_hash,
    brw       => \&brw_hash,
    two_level => \&two_level_hash,
    d_hash    => \&d_hash,
    decimated => \&decimated_brw_hash,
);

sub prime_mac (%given) {
    my %mac = (family => 'poly', parameter => 0, %given);
    $mac{keyings} //= [qw(nonce fixed raw), $mac{tag_size} == 16 ? 'encrypted' : ()];
    $mac{hash_key_size} = $mac{tag_size};
    $mac{mask}        //= "\xff" x $mac{tag_size};
    $mac{digest_bits} //= 8 * $mac{tag_size};
    $mac{seal} = sub ($hash_key, $pad, $message) {
        my $field = { %mac{qw(p block)}, tau => from_le($hash_key & $mac{mask}) };
        my @list  = $CONSTRUCTION{ $mac{family} }->($field, $message, $mac{parameter});
        my $hash  = digest($field, @list) % two_to($mac{digest_bits});
        return to_le($hash + from_le($pad), $mac{tag_size});
    };
    return \%mac;
}

sub fifteen_macs ($suffix, $first_id, %field) {
    my @rows = (
        ['POLYHASH', 0, 'poly', 0],
        ['BRWHASH',  1, 'brw',  0],
        (map { ["$_-BRWHASH", $_,     'brw',       $_] } 2 .. 5),
        (map { ["$_-2LHASH",  4 + $_, 'two_level', $_] } 2 .. 5),
        (map { ["$_-HASH",    8 + $_, 'd_hash',    $_] } 2 .. 5),
        ['4-DECBRWHASH', 14, 'decimated', 4],
    );
    my @macs;
    for my $row (@rows) {
        my ($stem, $id, $family, $parameter) = $row->@*;
        my %member = (id => $first_id + $id, family => $family, parameter => $parameter);
        push @macs, prime_mac(%field, %member, name => $stem . $suffix);
    }
    return @macs;
}

sub pseudo_mersenne_mac ($bits, $size, $id) {
    my %field = (p => two_to($bits) - 3, block => $size, tag_size => $size);
    return prime_mac(%field, name => "POLY${bits}3", id => $id);
}

sub vmac_row ($lanes) {
    my %row = (family => 'vmac', parameter => $lanes, block => 16, keyings => [q{-}]);
    return { %row, name => sprintf('VMAC-%d', 64 * $lanes), tag_size => 8 * $lanes };
}

my %P1305 = (p => two_to(130) - 5, block => 16, tag_size => 16);
my %P1271 = (p => two_to(127) - 1, block => 15, tag_size => 16, digest_bits => 126);
my $CLAMP = reverse pack 'H*', '0ffffffc0ffffffc0ffffffc0fffffff';

my @ALGORITHMS = (
    prime_mac(%P1305, name => 'POLY1305',      mask => $CLAMP, keyings => [q{-}]),
    prime_mac(%P1305, name => 'POLY1305-FAST', mask => $CLAMP, id      => 0),
    fifteen_macs('1271', 0x10, %P1271, mask => "\xff" x 15 . "\x3f"),
    fifteen_macs('1305', 0x20, %P1305),
    pseudo_mersenne_mac(116, 14, 0x30),
    pseudo_mersenne_mac(122, 15, 0x31),
    pseudo_mersenne_mac(150, 18, 0x32),
    pseudo_mersenne_mac(174, 21, 0x33),
    pseudo_mersenne_mac(266, 32, 0x34),
    {
        name          => 'CLHASH',
        family        => 'clhash',
        id            => 0x40,
        block         => 16,
        hash_key_size => 1064,
        tag_size      => 8,
        keyings       => [qw(fixed raw)],
        seal          => sub ($hash_key, $pad, $message) { clhash($hash_key, $message) ^ $pad },
    },
    vmac_row(1),
    vmac_row(2),
    {
        name          => 'CLHASH-128',
        family        => 'clhash128',
        id            => 0x41,
        block         => 128,
        hash_key_size => 4240,
        tag_size      => 16,
        keyings       => [qw(encrypted fixed raw)],
        seal          => sub ($hash_key, $pad, $message) { clhash128($hash_key, $message) ^ $pad },
    },
    { name => 'AES-GMAC', family => 'gmac', block => 16, tag_size => 16, keyings => [q{-}] },
);
my %BY_NAME = map { $_->{name} => $_ } @ALGORITHMS;

sub algorithms () {
    return @ALGORITHMS;
}

sub block ($mac, $key, $purpose, $iv, $j = 0) {
    if (length $iv == 24) {
        $key = substr block($mac, $key, 3, substr $iv, 0, 12), 0, 32;
        $iv  = substr $iv, 12;
    }
    return chacha20_block($key, 0, $iv) if $mac->{name} eq 'POLY1305-FAST' && $purpose == 0;
    return chacha20_block($key, 0xff00_0000 + $purpose * 2**16 + $mac->{id} * 2**8 + $j, $iv);
}

sub kept_hash_key ($mac, $key, $purpose) {
    my $size = $mac->{hash_key_size};
    return substr join(q{}, map { block($mac, $key, $purpose, "\0" x 12, $_) } 0 .. $size / 64), 0,
        $size;
}

# The two AES functions of `encrypted`: for the pad, and for the tag.
sub encryptors ($mac, $key) {
    return map { aes_encryptor($_) } unpack 'a32 a32', block($mac, $key, 5, "\0" x 12);
}

sub hash_key_and_pad ($mac, $keying, $key, $iv) {
    my ($hash_key_size, $tag_size) = $mac->@{qw(hash_key_size tag_size)};
    my $layout = "a$hash_key_size a$tag_size";
    if ($keying eq 'raw' || $keying eq q{-}) {
        croak 'bad-key' if length $key != $hash_key_size + $tag_size;
        croak 'bad-iv'  if length $iv;
        return unpack $layout, $key;
    }
    croak 'bad-key' if length $key != 32;
    if ($keying eq 'encrypted') {
        croak 'bad-iv' if length $iv > 15;
        return (kept_hash_key($mac, $key, 4), (encryptors($mac, $key))[0]->(pack 'a16', "$iv\1"));
    }
    croak 'bad-iv' if length $iv != 12 && length $iv != 24;
    return unpack $layout, block($mac, $key, 0, $iv) if $keying eq 'nonce';
    return (kept_hash_key($mac, $key, 2), substr block($mac, $key, 1, $iv), 0, $tag_size);
}

# The tag of {name, keying, key, iv, message}. Dies with "bad-key" or "bad-iv" where the MAC must
# refuse them.
sub tag ($case) {
    my ($name, $keying, $key, $iv, $message) = $case->@{qw(name keying key iv message)};
    my $mac = $BY_NAME{ uc $name } or croak "no algorithm is named $name";
    croak "$name has no keying $keying" if !any { $_ eq $keying } $mac->{keyings}->@*;
    return vmac($mac->{parameter}, $key, $iv, $message) if $mac->{family} eq 'vmac';
    return gmac($key, $iv, $message)                    if $mac->{family} eq 'gmac';
    my $sum = $mac->{seal}->(hash_key_and_pad($mac, $keying, $key, $iv), $message);
    return $keying eq 'encrypted' ? (encryptors($mac, $key))[1]->($sum) : $sum;
}

1;
