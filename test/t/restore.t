# Tests that stored data survives pg_dump and a parallel pg_restore into another cluster, and that neither rights nor
# background work are active there until catalog_resume().

use strict;
use warnings;

use CatalogServer;
use CatalogTest;
use PostgreSQL::Test::Utils qw(command_fails command_like system_or_bail);
use Test::More;

my $old = CatalogTest->launch('old');
my $new = CatalogServer->launch('new');
my $dump = $old->basedir . '/dump';

$old->query(<<~'SQL');
    CREATE ROLE analyst; CREATE ROLE leaver; CREATE ROLE scanner;
    CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE u (id int); GRANT SELECT ON t, u TO scanner;
    SELECT catalog_set_persona('all', '{analyst,leaver}', '{*}');
    SELECT catalog_add_connection('here', 'postgres', '{"role": "scanner"}');
    SELECT catalog_add_connection('uploads', 'registered');
    SELECT catalog_add_connection('locked', 'trino', '{"url": "https://127.0.0.1:1", "paused": true}', '{"token": "t0ken"}');
    SELECT catalog_add_connection('pets', 'api', jsonb_build_object('document', '{"openapi": "3.0.0", "paths": {"/a": {"get": {}}}}'));
    SELECT catalog_update_settings('{"scan_interval": "90m", "exclusions": {"here": "postgres.tmp"}}');
    SELECT catalog_register('uploads', '{"path": ["a.b", "c"], "columns": [{"name": "x", "type": "int"}], "source": "mcp:resource:42"}');
    SELECT catalog_alter_connection('uploads', '{"governed": true}');
    SELECT catalog_grant('mcp:dataset:(registered,uploads,"a.b".c)', role, 'read') FROM unnest('{analyst,leaver}'::text[]) AS role;
    DROP ROLE leaver;
    SELECT count(*) FROM catalog_scan();
    SELECT catalog_define('glossary_term', '{"name": "Key"}');
    SELECT catalog_apply('mcp:column:(postgres,here,postgres.public.t,id)', '{"change_type": "add_glossary_term", "detail": "Key"}', '{"note": "old"}');
    ALTER TABLE t ADD note text; ALTER TABLE u RENAME TO v;
    SELECT count(*) FROM catalog_scan();
    SELECT catalog_request_scan('here');
    SQL

# Returns the rows of every dumped table but "principal", whose role OIDs are meant to change in a restore.
sub contents {
    my ($node) = @_;
    my $tables = $node->json(<<~'SQL');
        SELECT to_jsonb(ARRAY(SELECT c.oid::regclass FROM pg_extension e JOIN pg_class c ON c.oid = ANY (e.extconfig)
                              WHERE e.extname = 'catalog' AND c.relkind = 'r' AND c.relname <> 'principal'))
        SQL
    return { map { $_ => $node->query("SELECT t::text FROM $_ t ORDER BY 1") } @$tables };
}

# Returns how many datasets are visible to a role in the restored cluster.
sub visible_datasets {
    my ($role) = @_;
    return $new->query("SET ROLE $role; SELECT count(*) FROM catalog.datasets");
}

my $before = contents($old);
system_or_bail('pg_dump', '-Fc', '-f', $dump, $old->connstr('postgres'));

$old->query('CREATE ROLE backup LOGIN IN ROLE pg_read_all_data; CREATE ROLE shop LOGIN; GRANT SELECT ON t, v TO shop');
for ([ backup => '--exclude-table-data=catalog_store.secret', qr/COPY catalog_store.dataset / ],
    [ shop => '--exclude-schema=catalog_store', qr/COPY public.t / ])
{
    my ($role, $option, $holds) = @$_;
    my @command = ('pg_dump', '-U', $role, '-d', $old->connstr('postgres'));
    command_fails(\@command, "$role gets no dump that silently lacks a part");
    command_like([ @command, $option ], qr/\A(?!.*t0ken).*$holds/s, "with $option it gets one, without secrets");
}

# The roles are created in another order, so that their OIDs differ from those in the dumped cluster.
$new->query('DROP EXTENSION catalog; CREATE ROLE leaver; CREATE ROLE scanner; CREATE ROLE analyst');
system_or_bail('pg_restore', '-j4', '--exit-on-error', '-d', $new->connstr('postgres'), $dump);

$new->restart;
$new->await(q{SELECT catalog_health() ->> 'worker' = 'running'});
$new->query('CALL catalog_run_due()');
is_deeply(contents($new), $before, 'every table is as it was, though a scan is due');
like($before->{'catalog_store.secret'}, qr/t0ken/, "secrets are in a superuser's dump");
like($new->json('SELECT catalog_health()')->{note}, qr/catalog_resume/, 'health says what to do');
like(PostgreSQL::Test::Utils::slurp_file($new->logfile), qr/catalog_resume/, 'the log says what to do');
is(visible_datasets('analyst'), 0, 'no role has rights yet');
$new->await_status('/healthz', 200);
like($new->request(undef, GET => '/readyz')->{content}, qr/"status": 503.*catalog_resume/, '/readyz reports that the server is not ready');

is_deeply($new->json('SELECT catalog_resume()')->{roles_bound}, [qw(analyst postgres scanner)], 'catalog_resume() binds the roles');
is(visible_datasets('analyst'), 5, 'a bound role has its rights back');
is(visible_datasets('leaver'), 0, 'a new role with the name of a dropped one gets no rights');
is($new->request(undef, GET => '/readyz')->{status}, 200, 'and the server is ready');

$new->await(q{SELECT count(*) = 2 FROM catalog.scan_history WHERE connection = 'here'});
is($new->query(q{SELECT status, changed, removed FROM catalog.scans WHERE connection = 'here'}), 'ok|0|0',
    'the scan that was due runs, and finds nothing changed');
$new->query(q{SELECT catalog_add_connection('more', 'registered'); SELECT catalog_register('more', '{"path": ["t"]}');
              SELECT catalog_set_persona('more', '{leaver}', '{more,uploads}')});
is(visible_datasets('leaver'), 1, 'new rows get new ids, and no old grant');

my $cursor = $old->query('SELECT max(cursor) FROM catalog_changes_since()');
$new->query(q{SELECT catalog_rollback(id) FROM catalog.changesets WHERE note = 'old'});
is($new->query("SELECT aspect, version, value IS NULL FROM catalog_changes_since($cursor)"), 'glossary_terms|2|t',
    'an old changeset rolls back, and the feed goes on from where it was');

$new->query('DROP EXTENSION catalog; DROP TABLE t, v');
system_or_bail('pg_restore', '--exit-on-error', '-d', $new->connstr('postgres'), $dump);
$new->query(q{SELECT catalog_update_settings('{"scan_interval": "80m"}')});
like($new->request(undef, GET => '/readyz')->{content}, qr/"status": 503.*catalog_resume/, 'a write does not make a restored catalog ready');
is($new->query(q{SELECT h -> 'ready', h -> 'activated', h ->> 'note' ~ 'catalog_resume' FROM catalog_health() h}),
    'false|true|t', 'though it lets background work start');
$new->query('SELECT catalog_resume()');
is($new->request(undef, GET => '/readyz')->{status}, 200, 'catalog_resume() does');

$_->verify_and_stop for $old, $new;
done_testing();
