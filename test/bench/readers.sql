-- Set-up for the fetch benchmarks.  It stores each dataset's fetch result in the table "prebuilt", which is the
-- baseline, and creates the role "analyst", which gets two of ten personas through its groups.

-- The extension's tables use lz4 too.  The default compression would make the baseline unfairly slow.
CREATE TABLE prebuilt (ref text COLLATE "C" PRIMARY KEY, document jsonb COMPRESSION lz4 NOT NULL);
INSERT INTO prebuilt SELECT ref::text, catalog_fetch(ref) FROM catalog.datasets;

SELECT format('CREATE ROLE %s', 'team_' || n) FROM generate_series(1, 10) n WHERE to_regrole('team_' || n) IS NULL \gexec
SELECT count(catalog_set_persona('team_' || n, ARRAY['team_' || n], '{estate, team_*}', '{*_restricted}', '{curate}'))
FROM generate_series(1, 10) n;

SELECT 'CREATE ROLE analyst LOGIN IN ROLE team_3, team_7' WHERE to_regrole('analyst') IS NULL \gexec
GRANT SELECT ON prebuilt TO analyst;

VACUUM ANALYZE;
CHECKPOINT;
