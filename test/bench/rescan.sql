-- Scans the connection "estate" again, and prints how many dataset rows it rewrote and how many bytes of WAL it wrote.

-- The checkpoint makes this the worst case for WAL: afterwards, the first change to any page logs the whole page.
VACUUM ANALYZE;
CREATE TEMPORARY TABLE earlier AS SELECT id, xmin AS writer, ctid AS place FROM catalog_store.dataset;
CHECKPOINT;

SELECT pg_current_wal_insert_lsn() AS start \gset
SELECT status FROM catalog_scan('estate') \gset
SELECT pg_current_wal_insert_lsn() - :'start' AS wal_bytes \gset

SELECT count(*) FILTER (WHERE (d.xmin = e.writer AND d.ctid = e.place) IS NOT TRUE), :wal_bytes
FROM catalog_store.dataset d FULL JOIN earlier e USING (id);
