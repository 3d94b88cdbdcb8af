SELECT * FROM catalog_browse('estate');
