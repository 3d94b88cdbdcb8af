SELECT * FROM catalog_browse();
