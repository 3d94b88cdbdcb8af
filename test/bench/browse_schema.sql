SELECT * FROM catalog_browse('estate', '{lake,area_0}');
