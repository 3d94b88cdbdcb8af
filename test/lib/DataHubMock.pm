package DataHubMock;

# Runs the mock DataHub of test/node/datahub-mock.mjs, whose head explains the settings.
# The mock stops when this object is destroyed.

use strict;
use warnings;

use parent 'NodeServer';

use Exporter qw(import);

our @EXPORT_OK = qw(dataset_urn entity);

sub dataset_urn {
    my ($name, $environment, $platform) = @_;
    return sprintf 'urn:li:dataset:(urn:li:dataPlatform:%s,%s,%s)', $platform // 'trino', $name, $environment // 'PROD';
}

# Builds an entity as DataHub's API returns it, with the given aspects and the key aspect that every entity has.
sub entity {
    my ($urn, %aspects) = @_;
    my ($type) = $urn =~ /^urn:li:(\w+)/;
    return { urn => $urn, "${type}Key" => { value => {} }, map { $_ => { value => $aspects{$_} } } keys %aspects };
}

# Starts the mock with $generated generated datasets.  A PEM file with a key and a certificate turns on HTTPS.
sub new {
    my ($class, $generated, @pem) = @_;
    return $class->start('datahub-mock.mjs', $generated // 0, @pem);
}

# Replaces the given settings, and returns the number of requests received since the last call.
sub configure {
    my ($self, %settings) = @_;
    return $self->ask(\%settings);
}

1;
