-- Catalogs the shop of shop.sql.  Run it with psql from the top of the repository.

CREATE EXTENSION catalog;

\set shipping `cat examples/shipping.yaml`
\set storefront `cat examples/storefront.graphql`

-- With no options, a postgres connection is this database.
SELECT catalog_add_connection('shop', 'postgres');

-- These two connections hold their schema document inline.  The option "url" would download it instead.
SELECT catalog_add_connection('shipping', 'api', jsonb_build_object('document', :'shipping'::text));
SELECT catalog_add_connection('storefront', 'graphql', jsonb_build_object('document', :'storefront'::text));

-- Register a table that no scan can find, together with the file that it was loaded from.
SELECT catalog_add_connection('uploads', 'registered');
SELECT catalog_register('uploads', '{
    "path": ["scratch", "marketing", "vouchers"],
    "comment": "The voucher codes of the spring campaign",
    "columns": [{"name": "code", "type": "text", "nullable": false}, {"name": "percent", "type": "integer"}],
    "source": "mcp:resource:vouchers"
}');

-- On a governed connection, a role needs a grant to see a dataset.
SELECT catalog_add_connection('ledger', 'registered', '{"governed": true}');
SELECT catalog_register('ledger', '{
    "path": ["books", "payments", "refunds"],
    "comment": "Money paid back to customers",
    "columns": [{"name": "order_id", "type": "bigint", "nullable": false}, {"name": "amount", "type": "numeric(10,2)"}]
}');

-- A superuser cannot have a token, so the portal's administrator is a separate role.
CREATE ROLE keeper LOGIN;
SELECT catalog_set_persona('administrators', roles => '{keeper}', allow => '{*}', capabilities => '{admin}');

-- The steward curates everything.
CREATE ROLE steward LOGIN;
SELECT catalog_set_persona('stewards', roles => '{steward}', allow => '{*}', capabilities => '{curate,profile}');

-- The analyst can see every connection except "uploads".
CREATE ROLE analyst LOGIN;
SELECT catalog_set_persona('analysts', roles => '{analyst}', allow => '{*}', deny => '{uploads}');
