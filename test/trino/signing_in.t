# TLS, passwords and tokens against a real Trino.

use strict;
use warnings;

use CatalogTest;
use PostgreSQL::Test::Utils qw(slurp_file);
use Test::More;
use TrinoServer;

my $trino    = TrinoServer->with_extras;
my $node     = CatalogTest->launch('trino_signing_in');
my $others   = $trino->all_but('tpch.tiny');
my $password = $trino->extra('password');
my $token    = $trino->extra('token');
my %tls      = (url => $trino->extra('https_url'), ca_file => $trino->file('extras/ca.pem'));
my $count    = 0;

sub scan_as {
    my ($options, $secrets) = @_;
    my $name = 'c' . ++$count;
    $node->add($name, 'trino', $options, $secrets);
    $node->exclude($name, $others);
    my $scan = $node->scan($name);
    return $scan->{error} // "$scan->{status} $scan->{written}";
}

is(scan_as({ %tls, user => 'scanner' }, { password => $password }), 'ok 8', 'a password');
is(scan_as({ %tls, user => 'scanner', password_file => $trino->file('extras/password') }), 'ok 8', 'a password_file');
is(scan_as(\%tls, { token => $token }), 'ok 8', 'a token, which names its user');

my $refused = qr/HTTP 401: it wants other credentials/;
like(scan_as({ %tls, user => 'scanner' }, { password => "not-$password" }), $refused, 'a wrong password');
like(scan_as(\%tls, { token => $token =~ s/[.][^.]*$/.AAAA/r }), $refused, 'a wrong token');
like(scan_as({ %tls, user => 'scanner' }), $refused, 'neither');
like(scan_as({ url => $trino->url, user => 'scanner' }, { password => $password }),
    qr/HTTP 401: .*https/, 'a password without TLS');
like(scan_as({ url => $tls{url} }, { token => $token }), qr/could not connect to .*certificate/, 'a certificate that is not trusted');

my $records = $node->query('SELECT s FROM catalog.scans s; SELECT c FROM catalog.connections c; SELECT a FROM catalog.audit a');
unlike($records . slurp_file($node->logfile), qr/\Q$password\E|\Q$token\E/, 'no view or log shows a secret');

$node->verify_and_stop;
done_testing;
