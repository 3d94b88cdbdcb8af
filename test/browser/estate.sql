-- Added to the shop.  Tests that write make their own datasets in "lab", or in "vault", which is governed.
SELECT catalog_add_connection('lab', 'registered'), catalog_add_connection('vault', 'registered', '{"governed": true}');

CREATE ROLE stranger;
GRANT analyst TO keeper;
