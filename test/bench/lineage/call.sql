-- pgbench script: records the next statement of statements.sql as a call.
SELECT catalog_record_call('estate', statement(nextval('event_number')));
