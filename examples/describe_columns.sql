-- Sets column descriptions from a spreadsheet, as one changeset.  Save the spreadsheet as descriptions.csv, with
-- a header row and the columns schema, table, column and description.

CREATE TEMP TABLE sheet (schema_name text, table_name text, column_name text, description text);
\copy sheet FROM 'descriptions.csv' WITH (FORMAT csv, HEADER)

SELECT catalog_apply(NULL, jsonb_agg(jsonb_build_object(
           'ref', mcp_dataset('postgres', 'shop', ARRAY[current_database(), schema_name, table_name]),
           'column', column_name, 'change_type', 'update_description', 'detail', description)),
       '{"note": "descriptions.csv"}')
FROM sheet
WHERE description <> '';
