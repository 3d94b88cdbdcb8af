# Of 500 connections, 20 hang.  The others are scanned long before any of those would time out.

use strict;
use warnings;

use CatalogTest;
use DocumentServer;
use SilentServer;
use Test::More;

my ($ALL, $HUNG) = (500, 20);

my $node    = CatalogTest->launch('many', preload => 'catalog');
my $silent  = SilentServer->new;
my $healthy = DocumentServer->files;
my $url     = $healthy->serve('spec.json', '{"openapi": "3.0.0", "paths": {"/a": {"get": {}}}}');

# The hung connections are due first, and so take every worker.
$node->query(<<~'SQL', $silent->url, $url, $HUNG, $ALL);
    SELECT count(catalog_add_connection(CASE WHEN n <= $3 THEN 'hung' ELSE 'healthy' END || n, 'api',
                                        jsonb_build_object('url', CASE WHEN n <= $3 THEN $1 ELSE $2 END, 'read_timeout', '1h')))
    FROM generate_series(1, $4::int) n
    SQL

# Wait for a quarter at a time, each with its own deadline, so that a stall fails the test and a slow machine does not.
$node->await(q{SELECT count(*) >= $1 FROM catalog.scans WHERE status = 'ok'}, ($ALL - $HUNG) * $_ / 4) for 1 .. 4;
is($node->query('SELECT count(*) FROM catalog.datasets'), $ALL - $HUNG, 'the healthy connections are scanned');
is($node->query(q{SELECT count(*) FROM catalog.scans WHERE connection LIKE 'hung%'}), 0, 'before any hung scan has ended');

$node->verify_and_stop;
done_testing();
