-- The table that says which columns have a "label": a classification or a sensitive tag, their own or inherited.
--
-- The labels themselves are worked out when they are read: see src/sensitivity/labels.h.  A mark only spares readers
-- from asking about every column.  One that is left over is harmless, and the commit that outdates it deletes it.

CREATE TABLE catalog_store.label_mark (
    node_id bigint,                       -- node_id() of ref, whether or not lineage has that node
    dataset_id bigint NOT NULL,           -- the same for its dataset
    is_listed boolean NOT NULL,           -- it is a live column, and sensitive
    ref @extschema@.mcp_ref NOT NULL,     -- a column, or a dataset that is classified as a whole
    serial bigint GENERATED ALWAYS AS IDENTITY,
    PRIMARY KEY (node_id, serial)
);
CREATE INDEX label_mark_dataset ON catalog_store.label_mark (dataset_id);
CREATE INDEX label_mark_listed ON catalog_store.label_mark (ref) WHERE is_listed;
COMMENT ON TABLE catalog_store.label_mark IS 'the columns that may have a classification or a sensitive tag, or whose values are withheld';

-- A commit adds a row if it could not erase a dataset's values, because another transaction had locked them.  PREPARE adds
-- rows for all its changes, because no code of ours runs at COMMIT PREPARED.
CREATE TABLE catalog_store.label_backlog (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    dataset @extschema@.mcp_ref           -- NULL stands for all datasets
);
COMMENT ON TABLE catalog_store.label_backlog IS 'not dumped: the datasets whose labels the next round of background work must follow again';
