-- The baseline's tables, which upsert.sql writes to: the current value of each aspect, and its history.
CREATE TABLE plain_aspect (
    ref text COLLATE "C", aspect text COLLATE "C", value jsonb, version integer, written_by text, written_at timestamptz,
    PRIMARY KEY (ref, aspect));
CREATE TABLE plain_history (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    ref text, aspect text, value jsonb, version integer, written_by text, written_at timestamptz);
