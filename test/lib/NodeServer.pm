package NodeServer;

# Runs a script of test/node as a child process; the base class of the mock servers.  The script must print one line
# when it is ready, usually its URL, and exit when its standard input closes.  It stops when this object is destroyed.

use strict;
use warnings;

use Carp       qw(croak);
use IPC::Open2 qw(open2);
use JSON::PP;

my $json = JSON::PP->new->utf8->canonical->allow_nonref;

sub start {
    my ($class, $script, @arguments) = @_;
    my $pid = open2(my $output, my $input, 'node', "test/node/$script", @arguments);
    my $address = <$output> // croak "$script did not start";
    chomp $address;
    return bless { pid => $pid, input => $input, output => $output, address => $address }, $class;
}

sub url {
    my ($self) = @_;
    return $self->{address};
}

# Sends the message as one line of JSON, and returns the decoded reply.
sub ask {
    my ($self, $message) = @_;
    print { $self->{input} } $json->encode($message), "\n";
    return $json->decode(scalar readline $self->{output});
}

sub stop {
    my ($self) = @_;
    my $pid = delete $self->{pid} or return;
    local $? = 0;
    close $self->{input};
    waitpid $pid, 0;
    return;
}

sub DESTROY {
    my ($self) = @_;
    return $self->stop;
}

1;
