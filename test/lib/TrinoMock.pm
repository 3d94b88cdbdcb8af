package TrinoMock;

# test/node/trino-mock.mjs, which explains the settings and the faults.  It stops when its object goes.

use strict;
use warnings;

use parent 'NodeServer';

use Exporter qw(import);

our @EXPORT_OK = qw(failure table);

# A table at a dotted path, with one column unless %more says otherwise.
sub table {
    my ($path, %more) = @_;
    return { path => [ split /[.]/, $path ], columns => [ [ 'id', 'bigint' ] ], %more };
}

# The part of a fault that makes Trino report a failed query.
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

# Returns the requests heard since the last call, and forgets them.
sub configure {
    my ($self, %settings) = @_;
    return @{ $self->ask(\%settings) };
}

sub faults {
    my ($self, @faults) = @_;
    return $self->configure(faults => \@faults);
}

# Those requests since the last call whose statement matches: method, url, headers, sql, page, at.
sub heard {
    my ($self, $pattern) = @_;
    return grep { !$pattern || $_->{sql} =~ $pattern } $self->configure;
}

# How many of the requests since the last call cancelled a query.
sub cancels {
    my ($self) = @_;
    return scalar grep { $_->{method} eq 'DELETE' } $self->heard;
}

1;
