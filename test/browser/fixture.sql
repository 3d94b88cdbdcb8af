-- Test data that is loaded after the example shop. Tests that write register their own datasets in the connection
-- "lab", or in "vault" if they need a governed one.
SELECT catalog_add_connection('lab', 'registered'), catalog_add_connection('vault', 'registered', '{"governed": true}');

CREATE ROLE stranger;
GRANT analyst TO keeper;
