-- Registers 1,000 tables of 20 columns.  statement(n) returns an INSERT that joins two of them into a third.
SELECT FROM catalog_register('estate', (
    SELECT jsonb_agg(jsonb_build_object('path', ARRAY['lake', 'area', 't' || n], 'columns', columns))
    FROM generate_series(0, 999) n,
         (SELECT jsonb_agg(jsonb_build_object('name', 'c' || c, 'type', 'bigint')) FROM generate_series(1, 20) c) c (columns)));

CREATE SEQUENCE event_number;
CREATE FUNCTION statement(n bigint) RETURNS text LANGUAGE sql RETURN format(
    'INSERT INTO t%s (c1, c2, c3, c4) SELECT a.c1, a.c2, sum(a.c3 * b.c3), max(b.c4) '
    'FROM t%s a JOIN t%s b ON a.c5 = b.c5 WHERE a.c6 > 0 GROUP BY 1, 2', n % 333, 333 + n % 331, 666 + n % 329);
