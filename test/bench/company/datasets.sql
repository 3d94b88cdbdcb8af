-- Adds the datasets numbered :first to :last to the company (see setup.sql), and the readers' grants on them.

SELECT format($$
    SELECT FROM catalog_register('estate', (
        SELECT jsonb_agg(jsonb_build_object('path', table_path(n), 'columns', columns,
                                            'comment', concat_ws(' ', random_word(), random_word(), random_word(), random_word())))
        FROM generate_series(%1$s, %1$s + 999) n JOIN column_list ON number = n %% 1000)) $$, batch)
FROM generate_series(:first, :last, 1000) batch \gexec

SELECT FROM generate_series(:first, :last, 100) n, catalog_grant(table_ref(n), 'spread', 'curate');
SELECT FROM generate_series(:first + 9900, :last, 10000) n,
            catalog_grant(mcp_space('trino', 'estate', (table_path(n))[:2]), 'grouped', 'curate');
SELECT FROM generate_series(:first + 9900, :last, 10000) n,
            catalog_set_space_owners(mcp_space('trino', 'estate', (table_path(n))[:2]), '{keeper}');
ANALYZE catalog_store.dataset;
