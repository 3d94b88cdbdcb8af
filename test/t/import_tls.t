# Imports from DataHub over HTTPS, and as an administrator who is not a superuser.

use strict;
use warnings;

use CatalogTest;
use DataHubMock qw(entity);
use PostgreSQL::Test::Utils qw(run_command);
use Test::More;

my $node = CatalogTest->launch('import_tls');
$node->query(q{CREATE ROLE importer; SELECT catalog_set_persona('admins', '{importer}', '{*}', '{}', '{admin}')});

sub certificate_for {
    my ($name) = @_;
    my $file = $node->basedir . '/' . ($name =~ s/\W/_/gr) . '.pem';
    run_command([ qw(openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=datahub),
            '-addext', "subjectAltName=$name", '-keyout', $file, '-out', $file ]);
    return $file;
}

my ($own,    $other)    = map { certificate_for($_) } qw(IP:127.0.0.1 DNS:datahub.example);
my ($secure, $misnamed) = map { DataHubMock->new(0, $_) } $own, $other;
my $plain = DataHubMock->new;
$_->configure(entities => [ entity('urn:li:tag:gold') ]) for $secure, $plain;

my $CALL      = 'SELECT catalog_import_datahub($1, $2, $3)';
my $AS_IMPORTER = 'SET SESSION AUTHORIZATION importer';
sub error_of { my ($mock, $file) = @_; return $node->error($CALL, $mock->url, 'secret', { ca_file => $file }) }

like(error_of($secure,   undef),       qr/^08001: .*certificate/,   'an unknown certificate is refused');
like(error_of($secure,   $other),      qr/^08001: .*certificate/,   'also with another ca_file');
like(error_of($misnamed, $other),      qr/^08001: .*subject name/,  'a certificate for another host is refused');
like(error_of($secure,   "$own.lost"), qr/^08001: .*[.]pem[.]lost/, 'the error names a missing ca_file');
like($node->error("$AS_IMPORTER; $CALL", $secure->url, 'secret', { ca_file => $own }), qr/^42501: only a superuser/, 'ca_file is for superusers');
# configure returns the number of requests that the mock has received since it was last called.
is($secure->configure + $misnamed->configure, 0, 'none of these sent the token');

is($node->json($CALL, $secure->url, 'secret', { ca_file => $own, dry_run => \1 })->{definitions}, 1, 'with its ca_file the server is read');

my $report = $node->json("$AS_IMPORTER; $CALL", $plain->url, "Bearer secret\n", {});
is($node->query('SELECT name FROM catalog.definitions'), 'gold', 'an administrator imports, with a token that has "Bearer" and a newline around it');
$node->query("$AS_IMPORTER; SELECT catalog_rollback_import(\$1)", $report->{import_id});
is($node->query('SELECT name FROM catalog.definitions'), '', 'and rolls back');

$node->verify_and_stop;
done_testing();
