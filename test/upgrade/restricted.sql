-- A view that copies a RESTRICTED column.  Release 0.1.0 stores its values in the profile.

CREATE TABLE patients AS SELECT 'secret words' AS illness;
CREATE VIEW copied AS SELECT illness AS reason, upper(illness) AS loud FROM patients;
SELECT catalog_add_connection('here', 'postgres');
SELECT catalog_scan('here');
SELECT catalog_apply(catalog_resolve('public.patients'), '{"change_type": "set_classification", "column": "illness", "detail": "RESTRICTED"}');
SELECT catalog_profile(catalog_resolve('public.copied'));
