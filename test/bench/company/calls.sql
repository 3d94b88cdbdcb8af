-- Records a call for each of the datasets numbered :first to :last of the company (see setup.sql).  It loads table n from
-- tables n - 1 and n - 100, which gives two edges.  No edge leaves a block of 10,000 tables, so that a walk covers
-- the same tables whatever the size of the company.

SELECT format($$
    SELECT FROM generate_series(%1$s, %1$s + 999) n, catalog_record_call('estate',
        CASE WHEN n %% 10000 < 100 THEN 'SELECT 1 FROM ' || table_name(n)
             ELSE 'INSERT INTO ' || table_name(n) || ' SELECT 1 FROM ' || table_name(n - 1) || ', ' || table_name(n - 100) END) $$, batch)
FROM generate_series(:first, :last, 1000) batch \gexec
