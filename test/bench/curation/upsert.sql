-- pgbench script, the baseline for apply.sql: upserts a description into a plain table and adds a history row.
\set table random(0, :datasets - 1)
\set schema :table / 500
\set edition random(1, 1000000000)
WITH written AS (
    INSERT INTO plain_aspect AS a
    VALUES ('mcp:' || 'dataset:(trino,estate,lake.area_' || :schema || '.table_' || :table || ')', 'description',
            to_jsonb('Edition ' || :edition), 1, current_user, now())
    ON CONFLICT (ref, aspect) DO UPDATE
    SET value = excluded.value, version = a.version + 1, written_by = excluded.written_by, written_at = excluded.written_at
    RETURNING *)
INSERT INTO plain_history (ref, aspect, value, version, written_by, written_at) TABLE written;
