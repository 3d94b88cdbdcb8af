-- pgbench script: browses the list of connections.
SELECT * FROM catalog_browse();
