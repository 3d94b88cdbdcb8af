package SilentServer;

# Listens on a loopback port and never answers, to simulate a source that hangs.

use strict;
use warnings;

use Carp qw(croak);
use IO::Socket::INET;

sub new {
    my ($class) = @_;
    my $socket = IO::Socket::INET->new(LocalAddr => '127.0.0.1', Listen => 128) or croak "cannot listen: $!";
    return bless { socket => $socket }, $class;
}

sub port {
    my ($self) = @_;
    return $self->{socket}->sockport;
}

sub url {
    my ($self) = @_;
    return 'http://127.0.0.1:' . $self->port;
}

1;
