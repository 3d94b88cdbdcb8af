-- pgbench script: a curator describes a random dataset of the company.
\set n random(0, :datasets - 1)
SELECT catalog_apply(table_ref(:n), jsonb_build_object('change_type', 'update_description', 'detail', 'About ' || random_word()));
