-- Adds a call for each of the datasets numbered :first to :last of the company (see setup.sql).  It loads table n from
-- tables n - 1 and n - 100, which gives two edges.  No edge leaves a block of 10,000 tables, so that a walk covers
-- the same tables whatever the size of the company.
--
-- The rows are what catalog_record_call would write.  They are written directly, which is ten times as fast.

CREATE TEMP TABLE load AS
SELECT nextval(pg_get_serial_sequence('catalog_store.call', 'id')) AS id, clock_timestamp() AS called_at,
       CASE WHEN n % 10000 < 100 THEN 'SELECT 1 FROM ' || table_name(n)
            ELSE 'INSERT INTO ' || table_name(n) || ' SELECT 1 FROM ' || table_name(n - 1) || ', ' || table_name(n - 100) END AS sql,
       CASE WHEN n % 10000 < 100 THEN ARRAY[table_ref(n)] ELSE ARRAY[table_ref(n - 1), table_ref(n - 100)] END AS sources,
       CASE WHEN n % 10000 >= 100 THEN table_ref(n) END AS target
FROM generate_series(:first, :last) n;

INSERT INTO catalog_store.call (id, called_at, connection_id, principal_id, succeeded, author, via, reads, writes, sql)
OVERRIDING SYSTEM VALUE
SELECT l.id, l.called_at, c.id, 0, true, current_user, 'record', l.sources::text[], l.target::text, l.sql
FROM load l, catalog_store.connection c WHERE c.name = 'estate';

INSERT INTO catalog_store.lineage_node (id, dataset_id, was_cataloged, ref)
SELECT id, id, true, ref FROM generate_series(:first, :last) n, table_ref(n) ref, catalog_store.node_id(ref) id;

INSERT INTO catalog_store.lineage_edge (
    from_id, to_id, target_id, first_seen_at, last_seen_at, unresolved_by, script_id, defines, kind, origin, recorded_by)
SELECT catalog_store.node_id(source), to_id, to_id, called_at, called_at, 0, 0, false, 'table', 'sql', ('mcp:call:' || id)::mcp_ref
FROM load, unnest(sources) source, catalog_store.node_id(target) to_id WHERE target IS NOT NULL;

INSERT INTO catalog_store.dataset_use (calls, last_read_at, day, ref, reader)
SELECT count(*), max(called_at), (now() AT TIME ZONE 'UTC')::date - '2000-01-01'::date, source, current_user
FROM load, unnest(sources) source GROUP BY source;
