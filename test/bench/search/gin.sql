-- The GIN baseline for search: the datasets' words in a narrow table with a GIN index, and a function that searches
-- it.  The view "flat" is also Lucene's input.  Its column "prior" stands for a ranking boost such as popularity.
CREATE VIEW flat AS
SELECT d.id, d.ref::text, d.path[2] AS schema, d.type, coalesce(shown.tags[1], '') AS tag, (d.id % 100) / 100.0::real AS prior,
       translate(d.path[3], '_', ' ') AS name, coalesce(d.comment, '') AS description,
       translate(concat_ws(' ', d.path[1], d.path[2], d.comment, array_to_string(d.column_names || d.column_comments, ' '), shown.tags[1]), '_', ' ') AS body
FROM catalog_store.dataset d JOIN catalog.datasets shown USING (ref);

CREATE TABLE plain_search (id bigint PRIMARY KEY, ref text, schema text, type text, prior real, name text, description text, words tsvector);
ALTER TABLE plain_search ALTER words SET STORAGE MAIN, ALTER words SET COMPRESSION lz4;
INSERT INTO plain_search
SELECT id, ref, schema, type, prior, name, description, setweight(to_tsvector('english', name), 'A') || to_tsvector('english', body) FROM flat;
SET maintenance_work_mem = '512MB';
CREATE INDEX ON plain_search USING gin (words) WITH (fastupdate = off);

-- Computes the top 20, the total and two facets from one index scan.
CREATE FUNCTION gin_search(query text) RETURNS jsonb LANGUAGE plpgsql STABLE SET work_mem = '64MB' SET jit = off AS $$
DECLARE
    wanted CONSTANT tsquery := plainto_tsquery('english', query);
BEGIN
    RETURN (
        WITH hit AS MATERIALIZED (SELECT id, schema, type, 0.4 * ts_rank(words, wanted) + 0.6 * prior AS score FROM plain_search WHERE words @@ wanted)
        SELECT jsonb_build_object(
            'total', (SELECT count(*) FROM hit),
            'results', (SELECT jsonb_agg(jsonb_build_array(ref, name, description, score))
                        FROM (SELECT * FROM hit ORDER BY score DESC, id LIMIT 20) best JOIN plain_search USING (id)),
            'schema', (SELECT jsonb_agg(f) FROM (SELECT schema, count(*) FROM hit GROUP BY 1 ORDER BY 2 DESC LIMIT 100) f),
            'type', (SELECT jsonb_agg(f) FROM (SELECT type, count(*) FROM hit GROUP BY 1 ORDER BY 2 DESC) f)));
END
$$;
