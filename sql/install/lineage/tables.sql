-- The tables of lineage, a graph of where data comes from and goes, and the counts of how often datasets are read.
--
-- Recording lineage never waits for a row lock, so it cannot deadlock, whatever else its transaction does.  A node's id
-- is a hash of its reference, so writers agree on it without looking it up.  A writer that cannot see or lock an
-- existing row inserts a duplicate, which has another "serial", and readers merge the duplicates.
--
-- lineage/graph.c reads the columns of lineage_node and lineage_edge in the order in which they are declared here,
-- because that is fastest.

CREATE TABLE catalog_store.lineage_node (
    id bigint,
    dataset_id bigint NOT NULL,           -- for a column, the id of its dataset's node; else its own id
    serial bigint GENERATED ALWAYS AS IDENTITY,
    was_cataloged boolean NOT NULL,       -- its dataset was in the catalog at the insert; if false, readers look again
    ref @extschema@.mcp_ref NOT NULL,
    dropped_at timestamptz,               -- when a recorded statement dropped the table, until one creates it again
    PRIMARY KEY (id, serial)
);
CREATE INDEX lineage_node_ref ON catalog_store.lineage_node (ref);
CREATE INDEX lineage_node_uncataloged ON catalog_store.lineage_node (ref) WHERE NOT was_cataloged AND id = dataset_id;
COMMENT ON TABLE catalog_store.lineage_node IS
    'the datasets, columns and files at the ends of edges, which need not be cataloged';

-- A "producer" is the statement, view or job that recorded an edge.  An edge is "unresolved" if its target may use
-- columns of its source that have no edges of their own.  The kinds of edge are:
--   table      between datasets and files
--   indirect   from a column that filters, joins or groups rows, to a dataset or file
--   value      between columns, where the target is computed from the source
--   copy       between columns, where the value is copied unchanged
CREATE TABLE catalog_store.lineage_edge (
    from_id bigint,
    to_id bigint,
    target_id bigint NOT NULL,            -- the dataset_id of the node to_id
    serial bigint GENERATED ALWAYS AS IDENTITY,
    first_seen_at timestamptz NOT NULL,
    last_seen_at timestamptz NOT NULL,
    unresolved_by bigint NOT NULL,        -- the hash of the producer that left it unresolved; 0: resolved; 1: several did
    script_id bigint NOT NULL,            -- for a table edge that a script recorded, the script's hash; else 0
    defines boolean NOT NULL,             -- it comes from the target's definition, such as a view's SQL; the next replaces it
    kind text NOT NULL CHECK (kind IN ('table', 'indirect', 'value', 'copy')),
    origin text NOT NULL,                 -- the kind of producer, such as "sql" or "view"
    recorded_by @extschema@.mcp_ref NOT NULL, -- the latest call, script or view that recorded it
    producer bigint NOT NULL DEFAULT 0,   -- the hash of the latest statement, definition or job that recorded it, or 0
    PRIMARY KEY (from_id, to_id, serial)
);
CREATE INDEX lineage_edge_to ON catalog_store.lineage_edge (target_id, to_id, from_id);
CREATE INDEX lineage_edge_script ON catalog_store.lineage_edge (script_id, from_id, to_id) WHERE script_id <> 0;
COMMENT ON TABLE catalog_store.lineage_edge IS 'one lineage edge for each source, target and origin, apart from duplicates';

CREATE TABLE catalog_store.removed_edge (
    from_id bigint,
    to_id bigint,
    producer bigint,
    serial bigint GENERATED ALWAYS AS IDENTITY,
    origin text NOT NULL,
    PRIMARY KEY (from_id, to_id, producer, serial)
);
COMMENT ON TABLE catalog_store.removed_edge IS 'the edges that people have removed, each with a producer that may not record it again';

CREATE FUNCTION catalog_store.node_id(ref @extschema@.mcp_ref) RETURNS bigint
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_store_node_id';
COMMENT ON FUNCTION catalog_store.node_id IS 'returns the id of the lineage node for a reference';

-- The planner reads a page of these two views in order only if it expects them to have many rows.  So they say
-- "nullif(EXISTS (...), true) IS NOT NULL" for "NOT EXISTS (...)", which it would expect to leave almost none.  OFFSET 0
-- keeps it from reading all datasets into a hash table.
CREATE VIEW catalog_store.named_node AS
SELECT n.id, n.dataset_id, n.ref,
       n.was_cataloged OR EXISTS (
           SELECT FROM catalog_store.dataset d
           WHERE d.ref OPERATOR(@extschema@.=) @extschema@.mcp_dataset(
               @extschema@.mcp_ref_kind(n.ref), @extschema@.mcp_ref_connection(n.ref), @extschema@.mcp_ref_path(n.ref))
           OFFSET 0) AS cataloged
FROM catalog_store.lineage_node n
WHERE nullif(EXISTS (SELECT FROM catalog_store.lineage_node later WHERE later.id = n.id AND later.serial > n.serial), true) IS NOT NULL;
COMMENT ON VIEW catalog_store.named_node IS 'lineage nodes without duplicates, with whether each is cataloged now';

CREATE VIEW catalog_store.named_edge AS
SELECT e.*, f.ref AS from_ref, t.ref AS to_ref, f.cataloged AND t.cataloged AS cataloged, t.dataset_id AS to_dataset_id
FROM catalog_store.lineage_edge e
JOIN catalog_store.named_node f ON f.id = e.from_id
JOIN catalog_store.named_node t ON t.id = e.to_id
WHERE nullif(EXISTS (
    SELECT FROM catalog_store.lineage_edge later
    WHERE (later.from_id, later.to_id, later.origin) = (e.from_id, e.to_id, e.origin) AND later.serial > e.serial
), true) IS NOT NULL;
COMMENT ON VIEW catalog_store.named_edge IS 'lineage edges without duplicates, with the references of their ends';

CREATE TABLE catalog_store.unmatched_edge (
    from_id bigint,                       -- each id is that of a node, or the hash of a namespace and a name
    to_id bigint,
    end_id bigint NOT NULL,               -- from_id or to_id: the end that has this namespace and name
    serial bigint GENERATED ALWAYS AS IDENTITY,
    last_seen_at timestamptz NOT NULL DEFAULT now(),
    recorded_by @extschema@.mcp_ref NOT NULL,
    namespace text NOT NULL,
    name text NOT NULL,
    PRIMARY KEY (from_id, to_id, serial)
);
CREATE INDEX unmatched_edge_end ON catalog_store.unmatched_edge (end_id);
CREATE INDEX unmatched_edge_time ON catalog_store.unmatched_edge (last_seen_at);
COMMENT ON TABLE catalog_store.unmatched_edge IS 'OpenLineage edges with an end that matches no connection; one row for each such end';

-- lineage/spelling.c uses this to find a dataset by its name in another letter case.  Most names have no capitals.
CREATE INDEX dataset_capitals ON catalog_store.dataset (lower(ref::text COLLATE "C")) WHERE lower(ref::text COLLATE "C") <> ref::text;

CREATE TABLE catalog_store.view_reading (
    dataset_id bigint PRIMARY KEY,
    read_at timestamptz NOT NULL,
    reads text[] COLLATE "C" NOT NULL,    -- the datasets that its definition names; catalog_move does not change them
    unplaced text[] NOT NULL,             -- the tables that it names without a schema, and that were not found
    problem text                          -- why the definition could not be fully analyzed
);
CREATE INDEX view_reading_doubt ON catalog_store.view_reading (dataset_id) WHERE problem IS NOT NULL OR unplaced <> '{}';
CREATE INDEX dataset_view ON catalog_store.dataset (connection_id) WHERE definition IS NOT NULL;
COMMENT ON TABLE catalog_store.view_reading IS
    'for each scanned view, when its definition was parsed for lineage, and what was found';

CREATE TABLE catalog_store.temporary_table (
    owner_id bigint NOT NULL,             -- a hash of the role that recorded it, and of its session or user
    name_id bigint NOT NULL,              -- a hash of its path
    written_at timestamptz NOT NULL DEFAULT now(),
    connection_id integer NOT NULL,
    path text[] NOT NULL,
    lower_name text NOT NULL,
    content bytea NOT NULL,               -- see lineage/temporary_store.c
    serial bigint GENERATED ALWAYS AS IDENTITY,
    CONSTRAINT temporary_table_name PRIMARY KEY (connection_id, owner_id, name_id, serial)
);
COMMENT ON SEQUENCE catalog_store.temporary_table_serial_seq IS 'not dumped, like its table';
CREATE INDEX temporary_table_time ON catalog_store.temporary_table (written_at);
COMMENT ON TABLE catalog_store.temporary_table IS
    'not dumped: what recorded calls have put into the temporary tables of a source''s sessions';

CREATE TABLE catalog_store.body_reading (
    dataset_id bigint PRIMARY KEY,
    read_at timestamptz NOT NULL,
    connection_id integer NOT NULL,
    blind_spot text CHECK (blind_spot IN ('dynamic_sql', 'unread_code')), -- why it may use tables that it does not name
    uses text[] COLLATE "C" NOT NULL,     -- the datasets that it names
    targets text[] COLLATE "C" NOT NULL,  -- the datasets that it gave edges into
    names text[] COLLATE "C" NOT NULL,    -- it is parsed again when a table or a routine of such a name changes
    unplaced text[] NOT NULL,             -- the tables that it names, and whose schema is not known
    unread text                           -- the parts of it that could not be analyzed
);
CREATE INDEX body_reading_connection ON catalog_store.body_reading (connection_id, blind_spot, dataset_id);
CREATE INDEX body_reading_doubt ON catalog_store.body_reading (dataset_id) WHERE unread IS NOT NULL OR unplaced <> '{}';
CREATE INDEX dataset_body ON catalog_store.dataset (connection_id) WHERE structure ?| '{routine,rules}';
CREATE INDEX dataset_routine ON catalog_store.dataset (connection_id, split_part(path[3], '(', 1), (path[2]))
    WHERE class = 'routine' AND removed_at IS NULL;
COMMENT ON TABLE catalog_store.body_reading IS
    'for each scanned routine, and each table with rules, when its SQL was parsed for lineage, and what was found';

CREATE TABLE catalog_store.dataset_use (
    serial bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    calls bigint NOT NULL,
    last_read_at timestamptz NOT NULL,
    day integer NOT NULL,                 -- days since 2000-01-01, in UTC
    ref @extschema@.mcp_ref NOT NULL,
    reader text COLLATE "C" NOT NULL
);
CREATE INDEX dataset_use_ref ON catalog_store.dataset_use (ref, day, reader);
CREATE INDEX dataset_use_day ON catalog_store.dataset_use (day);
COMMENT ON TABLE catalog_store.dataset_use IS
    'how many calls read a dataset, by day and reader; the counts of duplicate rows add up';
