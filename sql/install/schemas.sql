\echo Use "CREATE EXTENSION catalog" to load this file. \quit

-- This file starts the install script: it checks the database's encoding and creates the schemas.
--
-- Fix the search_path, so that the script cannot pick up a function or operator that a user created in the extension's
-- schema.
SET LOCAL search_path = pg_catalog, pg_temp;

-- privileges.sql skips the objects that this setting lists.  Only an update has any, so clear whatever the session set.
SET LOCAL catalog_update.kept_objects = '';

DO $$
BEGIN
    IF getdatabaseencoding() <> 'UTF8' THEN
        RAISE feature_not_supported USING
            MESSAGE = format('catalog needs a UTF8 database, and this one is %s', getdatabaseencoding()),
            HINT = 'Install it in a database made with ENCODING ''UTF8''; it can scan this one from there.';
    END IF;
END
$$;

CREATE SCHEMA catalog;
COMMENT ON SCHEMA catalog IS 'read-only views of the catalog, filtered for the caller';

CREATE SCHEMA catalog_store;
COMMENT ON SCHEMA catalog_store IS 'the catalog''s tables and internals; not a public interface';

CREATE SCHEMA catalog_http;
COMMENT ON SCHEMA catalog_http IS 'the routes and tools of the HTTP server; not a public interface';
