# Tests that what src/planner/ adds to plans keeps results right and hidden rows hidden, however a plan is run, and that
# it leaves other people's tables alone.  test/pgtap/paging.sql compares the pages themselves.

use strict;
use warnings;

use CatalogTest;
use Test::More;

my $node = CatalogTest->launch('planner', preload => 'catalog');
$node->query(<<~'SQL');
    CREATE ROLE ann; CREATE ROLE bob;
    GRANT CREATE ON SCHEMA public TO ann;
    SELECT catalog_set_persona('readers', '{ann,bob}', '{*}');
    SELECT catalog_add_connection('c', 'registered', '{"governed": true}');
    SELECT catalog_register('c', jsonb_agg(jsonb_build_object('path', ARRAY['t' || n], 'columns', '[{"name": "id", "type": "int"}]'::jsonb)))
    FROM generate_series(1000, 2999) n;
    CREATE FUNCTION t(n integer) RETURNS mcp_ref LANGUAGE sql IMMUTABLE RETURN mcp_dataset('registered', 'c', ARRAY['t' || n]);
    SELECT catalog_grant(t(n), 'ann', 'read') FROM unnest('{1100,1500,2000,2900}'::integer[]) n;
    SELECT catalog_grant(t(n), 'bob', 'read') FROM unnest('{1200,2800}'::integer[]) n;
    ANALYZE;
    SQL

my $PAGE = 'SELECT name FROM catalog.datasets ORDER BY ref LIMIT 3';

# Runs a script in one session, and returns the names of the tables that it prints, without their "t".
sub tables {
    my ($script) = @_;
    return join ' ', $node->query($script) =~ /^t(\d+)$/mg;
}

like($node->query("SET ROLE ann; EXPLAIN $PAGE"), qr/catalog skip/, 'a page skips hidden datasets');

is(tables("SET ROLE ann; PREPARE p AS $PAGE; EXECUTE p; SET ROLE bob; EXECUTE p; RESET ROLE; EXECUTE p"),
    '1100 1500 2000 1200 2800 1000 1001 1002', 'a cached plan follows SET ROLE');

is(tables(<<~"SQL"), '1100 1500 2000 1100 2000 2900', 'and a revocation');
    BEGIN; SET ROLE ann; PREPARE p AS $PAGE; EXECUTE p;
    RESET ROLE; SELECT catalog_revoke(t(1500), 'ann'); SET ROLE ann; EXECUTE p; ROLLBACK;
    SQL

is(tables(<<~'SQL'), '1500 2000 2900 1100', 'a generic plan takes new bounds');
    SET ROLE ann; SET plan_cache_mode = force_generic_plan;
    PREPARE p (mcp_ref, text) AS SELECT name FROM catalog.datasets WHERE ref > $1 AND connection = $2 ORDER BY ref LIMIT 2;
    EXECUTE p (t(1100), 'c'); EXECUTE p (t(2000), 'c'); EXECUTE p (NULL, 'c'); EXECUTE p (t(1), 'none');
    SELECT name FROM catalog.datasets WHERE ref < (SELECT t(1500)) ORDER BY ref DESC LIMIT 2;
    SQL

is(tables("SET ROLE ann; BEGIN; DECLARE c SCROLL CURSOR FOR $PAGE; FETCH 3 c; FETCH BACKWARD 2 c; FETCH LAST c; FETCH FIRST c"),
    '1100 1500 2000 1500 1100 2000 1100', 'a cursor scrolls');

is(tables(<<~'SQL'), '1100 2000 2900', 'an open cursor outlives a change of rights');
    BEGIN; SET ROLE ann; DECLARE c NO SCROLL CURSOR FOR SELECT name FROM catalog.datasets ORDER BY ref LIMIT 9; FETCH c;
    RESET ROLE; SELECT catalog_revoke(t(1500), 'ann'); SET ROLE ann; SELECT count(*) FROM catalog.datasets; FETCH ALL c; ROLLBACK;
    SQL

is(tables(<<~"SQL"), '1100 1500 2000', 'parallel workers change nothing');
    SELECT set_config(name, '0', false) FROM pg_settings WHERE name ~ '^(min_parallel_.*_size|parallel_.*_cost)\$';
    SELECT set_config(name, 'on', false) FROM pg_settings WHERE name IN ('force_parallel_mode', 'debug_parallel_query');
    SET ROLE ann; $PAGE;
    SQL

subtest 'an update that waits for another reads the view again' => sub {
    $node->query(q{SET ROLE ann; CREATE TABLE mark AS SELECT t(1100) AS ref, NULL::text AS next});
    my $gate = $node->hold('SELECT pg_advisory_xact_lock(1)');
    my ($first) = $node->start_query('UPDATE mark SET ref = t(2000); SELECT pg_advisory_xact_lock(1)');
    $node->await('SELECT count(*) = 1 FROM pg_locks WHERE NOT granted');
    my ($waiting) = $node->start_query(
        'SET ROLE ann; UPDATE mark SET next = (SELECT name FROM catalog.datasets d WHERE d.ref > mark.ref ORDER BY d.ref LIMIT 1)');
    $node->await('SELECT count(*) = 2 FROM pg_locks WHERE NOT granted');
    $gate->();
    $_->finish for $first, $waiting;
    is($node->query('SELECT next FROM mark'), 't2900', 'for the new row');
};

subtest 'a function that reports its arguments' => sub {
    $node->query(<<~'SQL');
        SET ROLE ann;
        CREATE FUNCTION tell(value text) RETURNS text LANGUAGE plpgsql IMMUTABLE COST 0.0001 AS $$
        BEGIN RAISE NOTICE 'told %', value; RETURN value; END $$;
        SQL
    for my $query (
        'datasets WHERE tell(name) IS NULL ORDER BY ref',
        'datasets ORDER BY ref, tell(name)',
        'datasets WHERE connection = left(tell(name), 0) ORDER BY ref',
        q{datasets WHERE connection = 'c' AND catalog.implied(connection, tell(name) IS NULL) ORDER BY ref},
        'columns WHERE ref = mcp_column(dataset, tell(dataset::text)) ORDER BY dataset'
      )
    {
        my (undef, undef, $notices) = $node->psql('postgres', "SET ROLE ann; SELECT FROM catalog.$query LIMIT 9");
        is(join(' ', sort $notices =~ /told .*t(\d{4})/g), '1100 1500 2000 2900', "sees only visible rows: $query");
    }
};

is($node->query(<<~'SQL'), '3', 'a CHECK constraint takes no order');
    SET ROLE ann; SET constraint_exclusion = on;
    CREATE TABLE checked (n integer CHECK (catalog.takes_order()));
    INSERT INTO checked VALUES (1), (3), (2);
    CREATE VIEW fenced WITH (security_barrier) AS SELECT n FROM checked WHERE n > 0;
    SELECT n FROM fenced ORDER BY n DESC LIMIT 1;
    SQL

is($node->query('SET enable_seqscan = off; SELECT count(*) FROM (SELECT FROM catalog_store.dataset '
      . "WHERE catalog.caller_sees(ref) AND xmin::text <> '0' ORDER BY ref LIMIT 3) page"), '3', 'a filter may name a system column');

$node->query('CREATE DATABASE other OWNER ann');
is($node->safe_psql('other', <<~'SQL'), '3', 'a table and a function that have our names, in a database without the extension');
    SET ROLE ann;
    CREATE SCHEMA catalog; CREATE SCHEMA catalog_store;
    CREATE FUNCTION catalog.caller_sees(integer) RETURNS boolean LANGUAGE plpgsql STABLE AS 'BEGIN RETURN true; END';
    CREATE TABLE catalog_store.dataset (ref integer PRIMARY KEY);
    INSERT INTO catalog_store.dataset VALUES (1), (2), (3);
    SELECT ref FROM catalog_store.dataset WHERE catalog.caller_sees(ref) ORDER BY ref DESC LIMIT 1;
    SQL

$node->verify_and_stop;
done_testing();
