-- pgbench script: browses the tables of one schema.
SELECT * FROM catalog_browse('estate', '{lake,area_0}');
