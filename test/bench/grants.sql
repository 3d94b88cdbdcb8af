-- Makes the connection governed, and gives 1,000 group roles 50 grants each: group_n may read the tables numbered
-- 2n, 2n + 2,000, 2n + 4,000 and so on.  The two login roles are members of 20 and of all 1,000 groups.

SELECT catalog_alter_connection('estate', '{"governed": true}');
SELECT format('CREATE ROLE %s', 'group_' || n) FROM generate_series(0, 999) n \gexec
SELECT catalog_set_persona('groups', ARRAY(SELECT 'group_' || n FROM generate_series(0, 999) n), '{estate}');
SELECT count(catalog_grant(mcp_dataset('trino', 'estate', ARRAY['lake', 'area_' || n / 250, 'table_' || 2 * n]),
                           'group_' || n % 1000, 'read'))
FROM generate_series(0, 49999) n;

SELECT format('CREATE ROLE %s LOGIN IN ROLE %s', name, string_agg('group_' || n, ', '))
FROM (VALUES ('in_20_groups', 20), ('in_1000_groups', 1000)) AS r (name, groups), generate_series(0, groups - 1) n
GROUP BY name \gexec

VACUUM ANALYZE;
CHECKPOINT;
