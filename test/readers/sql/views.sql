-- Views with constructs that PostgreSQL's system views do not use, for sql_views.t.
CREATE TYPE pair AS (a int, b text);
CREATE TABLE t (id int, "Mixed Case" text, p pair, list int[], doc jsonb, at timestamptz, "select" int, spare int);
CREATE TABLE u (id int, t_id int, pairs pair[], note text, span interval, spare int);

CREATE VIEW fields AS SELECT (p).a, p::text AS whole, list[1:id], "Mixed Case" COLLATE "C", "select" FROM ONLY t;
CREATE VIEW joins AS SELECT * FROM (SELECT id, at FROM t) a FULL JOIN (SELECT id, note FROM u) b USING (id);
CREATE VIEW naturals AS SELECT j.note FROM (t NATURAL JOIN u) j;
CREATE VIEW renamed AS SELECT k FROM u AS x (j, k) TABLESAMPLE system (1) REPEATABLE (2);
CREATE VIEW functions AS
    SELECT e.key, q.b, n, r.y, v.c
    FROM t, u, jsonb_each(doc) e, unnest(pairs) WITH ORDINALITY q (a, b, n), current_date d, coalesce(t.id, 1) c,
        ROWS FROM (unnest(list), generate_series(1, t_id)) r (x, y), jsonb_to_record(doc) v (c int);
CREATE VIEW windows AS
    SELECT DISTINCT ON (t_id) sum(id) FILTER (WHERE note > '') OVER (w ROWS 1 PRECEDING EXCLUDE TIES)
    FROM u WINDOW w AS (PARTITION BY span ORDER BY t_id USING >) ORDER BY t_id FETCH FIRST 2 ROWS WITH TIES;
CREATE VIEW grouped AS
    SELECT grouping(id), percentile_cont(0.5) WITHIN GROUP (ORDER BY t_id), string_agg(DISTINCT note, ',' ORDER BY note)
    FROM u GROUP BY DISTINCT GROUPING SETS (ROLLUP (id), CUBE ((id, span)), ());
CREATE VIEW spelled AS
    SELECT extract(epoch FROM at AT TIME ZONE 'UTC'), substring("Mixed Case" SIMILAR 'a' ESCAPE '#'),
        position('a' IN "Mixed Case"), trim(LEADING FROM "Mixed Case"), (at, at) OVERLAPS (at, interval '1' day) AS o,
        id BETWEEN SYMMETRIC 1 AND 2 AS b, (id, 1) < (2, 3) AS c, doc #>> '{a}' IS NOT DISTINCT FROM E'\\' AS d,
        id = ALL (list) AS e, '1'::interval day to second(2) AS f, localtimestamp(2), '{1}'::bit varying(3)[] AS g
    FROM t;
CREATE VIEW subqueries AS
    SELECT ARRAY(SELECT note FROM u WHERE t_id = t.id), EXISTS (SELECT FROM u), (id, 1) IN (SELECT id, 2 FROM u) AS i
    FROM t, (VALUES (1), (2)) v;
CREATE VIEW walked AS
    WITH RECURSIVE w (id) AS NOT MATERIALIZED (SELECT id FROM t UNION ALL SELECT u.id FROM u JOIN w ON t_id = w.id)
        SEARCH BREADTH FIRST BY id SET depth CYCLE id SET again TO 1 DEFAULT 0 USING path
    (SELECT id FROM w ORDER BY depth LIMIT 1) EXCEPT ALL VALUES (1) ORDER BY 1 OFFSET 1;
CREATE VIEW locked AS SELECT tableoid::regclass, id FROM t FOR SHARE SKIP LOCKED;
