-- pgbench script: records the next statement of statements.sql as an event from Trino.
SELECT catalog_record_trino_event('estate', jsonb_build_object(
    'metadata', jsonb_build_object('queryId', 'q' || n, 'queryState', 'FINISHED', 'query', statement(n + 10000)),
    'context', jsonb_build_object('user', 'etl', 'catalog', 'lake', 'schema', 'area')))
FROM nextval('event_number') n;
