package Gen::IR::Address;

# A place in memory: a pointer, an offset, and perhaps a scaled index. The pointer and the index
# are names of a routine's public registers, so an address cannot hold a secret.

use v5.26;
use warnings;
use experimental qw(signatures);

sub new ( $class, $base, $offset = 0, $index = undef, $scale = 1 ) {
    return bless { base => $base, offset => $offset, index => $index, scale => $scale }, $class;
}

sub registers ($self) {
    return $self->{base}, $self->{index} // ();
}

sub plus ( $self, $bytes ) {
    return bless { %{$self}, offset => $self->{offset} + $bytes }, ref $self;
}

1;
