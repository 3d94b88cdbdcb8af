-- Adds 100 readers to the company (company/setup.sql).  Reader u is granted every schema whose number ends in u, which
-- is 1% of the datasets, and 200 single tables elsewhere.

SELECT format('CREATE ROLE %s', 'user_' || u) FROM generate_series(0, 99) u WHERE to_regrole('user_' || u) IS NULL \gexec
SELECT FROM catalog_set_persona('users', ARRAY(SELECT 'user_' || u FROM generate_series(0, 99) u), '{*}');

SELECT count(*) AS datasets FROM catalog.datasets WHERE connection = 'estate' \gset
SELECT FROM generate_series(0, :datasets - 1, 100) n,
            catalog_grant(mcp_space('trino', 'estate', (table_path(n))[:2]), 'user_' || n / 100 % 100, 'read');
SELECT FROM generate_series(0, 19999) k,
            catalog_grant(table_ref((k::bigint * 7919 % :datasets)::integer), 'user_' || k % 100, 'read');

-- Scans the connection "busy" again and again for some seconds.  It first unregisters 1,000 datasets each time, so
-- that each scan has something to write.
CREATE PROCEDURE keep_scanning(seconds integer) LANGUAGE plpgsql AS $$
DECLARE
    deadline CONSTANT timestamptz := clock_timestamp() + make_interval(secs => seconds);
BEGIN
    WHILE clock_timestamp() < deadline LOOP
        PERFORM catalog_unregister(ref) FROM catalog.datasets WHERE connection = 'busy' AND NOT removed LIMIT 1000;
        PERFORM catalog_request_scan('busy');
        COMMIT;
        WHILE EXISTS (SELECT FROM catalog.jobs WHERE kind = 'scan' AND finished_at IS NULL) LOOP
            PERFORM pg_sleep(0.1);
            COMMIT;
        END LOOP;
    END LOOP;
END
$$;

VACUUM ANALYZE;
