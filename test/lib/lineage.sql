-- Set-up for the lineage tests: the connection "lake", and helpers that name the tables of its schema hive.x briefly.

SELECT catalog_add_connection('lake', 'trino', '{"url": "http://127.0.0.1:9", "catalog": "hive", "schema": "x", "paused": true}') AS a \gset

-- Registers the tables in a space-separated list, each with the columns id, k, n, p and v.
CREATE FUNCTION public.tables(names text) RETURNS jsonb LANGUAGE sql RETURN catalog_register('lake', (
    SELECT jsonb_agg(jsonb_build_object('path', ARRAY['hive', 'x', name], 'columns', (
        SELECT jsonb_agg(jsonb_build_object('name', c, 'type', 'bigint')) FROM unnest('{id,k,n,p,v}'::text[]) AS c)))
    FROM string_to_table(names, ' ') AS name));

-- Records a call that copies from one table into another, which adds their edges.
CREATE FUNCTION public.feed(source text, target text) RETURNS mcp_ref LANGUAGE sql
RETURN catalog_record_call('lake', format('INSERT INTO %s (id) SELECT id FROM %s', target, source));

-- at() converts "table" or "table.column" to a reference, and short() converts it back.
CREATE FUNCTION public.at(name text) RETURNS mcp_ref LANGUAGE sql
RETURN format('mcp:%s:(trino,lake,hive.x.%s)', CASE WHEN name ~ '\.' THEN 'column' ELSE 'dataset' END, replace(name, '.', ','));
CREATE FUNCTION public.short(ref mcp_ref) RETURNS text LANGUAGE sql
RETURN coalesce((mcp_ref_path(ref))[cardinality(mcp_ref_path(ref))] || coalesce('.' || mcp_ref_column(ref), ''), mcp_ref_name(ref));

-- edges() lists every edge as "from>to", and walk() lists those of a walk as "hops:from>to".
CREATE FUNCTION public.edges() RETURNS text[] LANGUAGE sql
RETURN ARRAY(SELECT short(from_ref) || '>' || short(to_ref) COLLATE "C" FROM catalog.lineage ORDER BY 1);
CREATE FUNCTION public.walk(name text, direction text DEFAULT 'both', max_hops integer DEFAULT 3) RETURNS text[] LANGUAGE sql
RETURN ARRAY(SELECT format('%s:%s>%s', hops, short(from_ref), short(to_ref)) FROM catalog_lineage(at(name), direction, max_hops));
