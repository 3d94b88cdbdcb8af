package TrinoMock;

# Runs the mock Trino of test/node/trino-mock.mjs, whose head explains the settings and the faults.
# The mock stops when this object is destroyed.

use strict;
use warnings;

use parent 'NodeServer';

use Exporter qw(import);

our @EXPORT_OK = qw(failure table);

# Builds an entry for the setting "tables" from a dotted path.  It has one column unless %more gives others.
sub table {
    my ($path, %more) = @_;
    return { path => [ split /[.]/, $path ], columns => [ [ 'id', 'bigint' ] ], %more };
}

# Returns the keys to put in a fault so that the mock reports a failed query.
sub failure {
    my ($name, $message) = @_;
    return (members =>
          { error => { errorName => $name, message => $message }, nextUri => undef, stats => { state => 'FAILED' } });
}

sub new {
    my ($class, %settings) = @_;
    my $self = $class->start('trino-mock.mjs');
    $self->configure(%settings);
    return $self;
}

# Replaces the given settings, and returns the requests received since the last call.
sub configure {
    my ($self, %settings) = @_;
    return @{ $self->ask(\%settings) };
}

sub faults {
    my ($self, @faults) = @_;
    return $self->configure(faults => \@faults);
}

# Returns the requests received since the last call, or only those whose statement matches $pattern.
# Each is a hash of method, url, headers, sql, page and at (the time in milliseconds).
sub heard {
    my ($self, $pattern) = @_;
    return grep { !$pattern || $_->{sql} =~ $pattern } $self->configure;
}

# Returns how many of the requests since the last call cancelled a query.
sub cancels {
    my ($self) = @_;
    return scalar grep { $_->{method} eq 'DELETE' } $self->heard;
}

1;
