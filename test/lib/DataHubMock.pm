package DataHubMock;

# test/node/datahub-mock.mjs, which explains the settings.  It stops when its object goes.

use strict;
use warnings;

use parent 'NodeServer';

use Exporter qw(import);

our @EXPORT_OK = qw(dataset_urn entity);

sub dataset_urn {
    my ($name, $environment, $platform) = @_;
    return sprintf 'urn:li:dataset:(urn:li:dataPlatform:%s,%s,%s)', $platform // 'trino', $name, $environment // 'PROD';
}

# An entity with its key aspect and these.
sub entity {
    my ($urn, %aspects) = @_;
    my ($type) = $urn =~ /^urn:li:(\w+)/;
    return { urn => $urn, "${type}Key" => { value => {} }, map { $_ => { value => $aspects{$_} } } keys %aspects };
}

sub new {
    my ($class, $generated, @pem) = @_;
    return $class->start('datahub-mock.mjs', $generated // 0, @pem);
}

# Returns the number of requests heard since the last call.
sub configure {
    my ($self, %settings) = @_;
    return $self->ask(\%settings);
}

1;
