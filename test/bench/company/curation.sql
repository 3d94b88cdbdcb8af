-- Curates the datasets numbered :first to :last of the company (see setup.sql).  A third of them get seven aspects.
-- There is a term, an insight and a confidential column for every ten, a page for every hundred, and a data product for
-- every thousand.

SELECT format($$
    SELECT FROM generate_series(%1$s, %1$s + 999, 10) n,
                catalog_define('glossary_term', jsonb_build_object('name', 'Term ' || n / 10, 'parent', 'Finance'));

    SELECT count(catalog_apply(NULL, changes)) FROM (
        SELECT jsonb_agg(jsonb_strip_nulls(jsonb_build_object(
                   'ref', table_ref(n), 'change_type', change_type, 'column', column_name, 'detail', detail))) AS changes
        FROM generate_series(%1$s, %1$s + 999) n, LATERAL (VALUES
            ('update_description', NULL, 'One row for each ' || random_word()),
            ('add_tag', NULL, 'common'),
            ('add_owner', NULL, 'owner_' || n %% 50),
            ('add_glossary_term', NULL, 'Term ' || n / 10),
            ('set_domain', NULL, 'Domain ' || n / 100 %% 10),
            ('update_description', 'id', 'The key'),
            ('add_tag', 'id', 'key')) AS change (change_type, column_name, detail)
        WHERE n %% 3 = 0 GROUP BY n / 10 ORDER BY n / 10) changeset;

    SELECT FROM catalog_apply(NULL, (
        SELECT jsonb_agg(jsonb_build_object('ref', table_ref(n), 'column', 'id', 'change_type', 'set_classification', 'detail', 'CONFIDENTIAL'))
        FROM generate_series(%1$s, %1$s + 999, 10) n));

    SELECT count(CASE WHEN n %% 30 = 10 THEN catalog_review(insight, 'approve') END)
    FROM generate_series(%1$s, %1$s + 999, 10) n,
         catalog_capture(jsonb_build_object('text', 'Amounts are in cents', 'refs', ARRAY[table_ref(n)])) insight;

    SELECT FROM generate_series(%1$s, %1$s + 999, 100) n, catalog_write_page(jsonb_build_object(
        'slug', 'guide-' || n, 'title', 'Guide ' || n, 'body', 'See `' || table_ref(n) || '`.'));

    SELECT FROM catalog_define('data_product', jsonb_build_object('name', 'Product %1$s', 'assets', ARRAY[table_ref(%1$s + 900)]))
    $$, batch)
FROM generate_series(:first, :last, 1000) batch \gexec
