package Receiver;

# A server that receives notifiers' messages, at any number of paths.  test/node/receiver.mjs describes its replies.

use strict;
use warnings;
use parent 'NodeServer';

use Carp qw(croak);
use CatalogTest;
use JSON::PP;
use MIME::Base64 qw(encode_base64);

# The key with which it checks signatures.  It has a NUL and bytes that are not ASCII.
our $KEY = 'whsec_' . encode_base64(pack('C*', map { $_ * 8 } 0 .. 31), '');

sub new {
    my ($class) = @_;
    return $class->start('receiver.mjs', $KEY);
}

# Adds a notifier that signs its messages and posts them to the path of its own name.
sub subscribe {
    my ($self, $node, $name, %options) = @_;
    return $node->json('SELECT catalog_add_notifier($1, $2, $3, $4)', $name, $self->url . "/$name", \%options, { signing_key => $KEY });
}

sub reply {
    my ($self, $name, @replies) = @_;
    return $self->ask({ path => "/$name", replies => \@replies });
}

# Returns the requests that have come, each with its decoded body under "json".
sub requests {
    my ($self, $name) = @_;
    return map { +{ %$_, json => JSON::PP->new->decode($_->{body}) } } @{ $self->ask({ path => "/$name" }) };
}

# Waits until this many requests have come, and returns them all.
sub await_requests {
    my ($self, $name, $count) = @_;
    CatalogTest::comes_true(sub { @{ $self->ask({ path => "/$name" }) } >= $count }) or croak "$name did not get $count requests";
    return $self->requests($name);
}

# Returns the events of the requests that it accepted, in the order in which they came.
sub events {
    my ($self, $name) = @_;
    return map { @{ $_->{json}{events} } } grep { $_->{status} >= 200 && $_->{status} < 300 } $self->requests($name);
}

1;
