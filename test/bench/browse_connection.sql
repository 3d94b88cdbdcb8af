-- pgbench script: browses the top level of one connection.
SELECT * FROM catalog_browse('estate');
