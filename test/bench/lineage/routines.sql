-- Creates a routine for every fifth of the first :tables generated tables.  Half are functions that read two tables, and
-- half are procedures that load one table from two others.
SELECT format(CASE n % 10
    WHEN 0 THEN $f$CREATE FUNCTION %1$s.find_%2$s(wanted bigint) RETURNS TABLE (id bigint, matches bigint) LANGUAGE sql AS
        'SELECT a.id, count(*) FROM %1$s.table_%2$s a JOIN %1$s.table_%3$s b USING (id) WHERE a.id >= wanted GROUP BY a.id'$f$
    ELSE $f$CREATE PROCEDURE %1$s.load_%2$s(since bigint) LANGUAGE plpgsql AS $$
        DECLARE
            newest bigint;
        BEGIN
            SELECT max(id) INTO newest FROM %1$s.table_%3$s;
            IF newest > since THEN
                DELETE FROM %1$s.table_%4$s WHERE id > since;
                INSERT INTO %1$s.table_%4$s (id) SELECT id FROM %1$s.table_%2$s WHERE id BETWEEN since AND newest;
            END IF;
        END $$ $f$ END,
    'area_' || n / 500, n, n + 1, n + 2)
FROM generate_series(0, :tables - 1, 5) AS n \gexec
