# Tests that cached plans are replaced when tables grow under them, both in the transaction that adds the rows and in
# another session.  It counts the rows that scans read, which does not depend on the speed of the machine.

use strict;
use warnings;

use CatalogTest;
use Test::More;

my $node = CatalogTest->launch('plans', conf => 'autovacuum = off');
$node->query(<<'SQL');
CREATE ROLE reader;
SELECT catalog_set_persona('readers', '{reader}', '{*}', '{}', '{}');
SELECT catalog_add_connection('lake', 'registered');
CREATE FUNCTION d(n integer) RETURNS mcp_ref LANGUAGE sql RETURN mcp_dataset('registered', 'lake', ARRAY['c', 's', 't' || n::text]);

CREATE FUNCTION write(what text, n integer) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    CASE what
    WHEN 'registrations' THEN
        RETURN catalog_register('lake', jsonb_build_object('path', mcp_ref_path(d(n)), 'columns', '[{"name": "x", "type": "int"}]'::jsonb));
    WHEN 'calls' THEN
        RETURN catalog_record_call('lake', format('INSERT INTO c.s.t%s SELECT x FROM c.s.t%s', n + 1, n), jsonb_build_object('query_id', n::text));
    WHEN 'grants' THEN RETURN catalog_grant(d(n), 'reader', 'read');
    WHEN 'applies' THEN RETURN catalog_apply(d(n), '{"change_type": "add_tag", "detail": "common"}');
    WHEN 'definitions' THEN RETURN catalog_define('glossary_term', jsonb_build_object('name', 'Term ' || n));
    WHEN 'insights' THEN
        RETURN catalog_review(catalog_capture(jsonb_build_object('text', 'Cents', 'refs', ARRAY[d(n)])), 'approve');
    WHEN 'tokens' THEN RETURN catalog_create_token('reader', 'token ' || n);
    WHEN 'scans' THEN RETURN (SELECT status FROM catalog_scan('pets'));
    END CASE;
END
$$;
SELECT catalog_add_connection('pets', 'api', jsonb_build_object('document', '{"openapi": "3.0.0", "paths": {"/a": {"get": {}}}}'));

-- The rows that this transaction has read from our tables, and the entries that it has read from their indexes.
CREATE FUNCTION entries_scanned() RETURNS numeric LANGUAGE sql
RETURN (SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class WHERE relnamespace = 'catalog_store'::regnamespace);

CREATE FUNCTION cost_of(what text, first integer, last integer) RETURNS numeric LANGUAGE plpgsql AS $$
DECLARE
    before numeric := entries_scanned();
BEGIN
    PERFORM write(what, n) FROM generate_series(first, last) AS n;
    RETURN entries_scanned() - before;
END
$$;
SQL

my @writes = qw(registrations calls grants applies definitions insights tokens scans);
$node->query('SELECT cost_of($1, 1, 2)', $_) for @writes;
$node->query('ANALYZE');

# The database "postgres" stays nearly empty, and each test begins with a copy of it.
sub in_copy {
    my ($name, $sql) = @_;
    $node->safe_psql('template1', "CREATE DATABASE $name TEMPLATE postgres");
    return $node->safe_psql($name, $sql);
}

my $costs = in_copy('one_transaction', join '', 'BEGIN;',
    (map { "SELECT '$_', cost_of('$_', 3, 1200), cost_of('$_', 1201, 1300);" } @writes), 'COMMIT');
for (split /\n/, $costs) {
    my ($what, undef, $rows) = split /[|]/;
    cmp_ok($rows / 100, '<', 60, "after 1,200 $what in one transaction, one more reads few rows");
}

my @refilled = qw(registrations calls grants applies);
my $emptied  = join '', 'BEGIN;', (map { "SELECT FROM cost_of('$_', 3, 1200);" } @refilled), 'ROLLBACK; ANALYZE;';
$costs = in_copy('emptied', join '', $emptied, 'BEGIN;',
    (map { "SELECT '$_', cost_of('$_', 3, 1000), cost_of('$_', 1001, 1100);" } @refilled), 'COMMIT');
my %refill_cost = $costs =~ /^(\w+)[|]\d+[|](\d+)$/mg;
cmp_ok($refill_cost{$_} // 'Inf', '<', 6000, "100 $_ read few rows of tables that were analyzed with empty pages") for @refilled;

# A session that only reads, as an HTTP worker does, plans its statements while the tables are small.  Another session
# then fills them.
my $reads  = q{catalog_fetch(d(1)), catalog_fetch('mcp:insight:1') AS insight, catalog_grants(d(1)), catalog_history(d(1)), catalog_resolve('c.s.t1')};
my $fill   = join ', ', map { "cost_of('$_', 3, 1200)" } qw(registrations grants applies insights);
my $source = $node->connstr('two_sessions');
my $rows   = in_copy('two_sessions', <<"SQL");
DO \$\$ BEGIN FOR i IN 1..10 LOOP PERFORM FROM $reads; END LOOP; END \$\$;
\\! psql -Xq -o /dev/null -c "SELECT $fill" "$source"
BEGIN;
SELECT entries_scanned() AS before \\gset
DO \$\$ BEGIN PERFORM FROM $reads; END \$\$;
SELECT entries_scanned() - :before, (SELECT count(*) FROM catalog_store.capture);
SQL
like($rows, qr/^\d{1,2}[|]1200$/, 'a session that only reads plans again after another has filled the tables');

$node->verify_and_stop;
done_testing();
