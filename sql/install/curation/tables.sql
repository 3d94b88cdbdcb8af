-- The tables of curation and its history.  Curation is what people and imports add to the scanned facts.
--
-- An "aspect" is one named, versioned value of an entity, such as its description or its list of tags.  A "subject" is
-- the dataset, definition or page that it is stored under; a column's aspects are stored under its dataset.  A "change"
-- is one new version of an aspect, and a "changeset" is all the changes that one call wrote.  Aspects and changesets
-- are written only through src/curation/edit.h.

-- Curation belongs to a reference and not to a dataset's row, so that no scan can lose it.
CREATE TABLE catalog_store.subject (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    ref @extschema@.mcp_ref NOT NULL UNIQUE
);
COMMENT ON TABLE catalog_store.subject IS
    'the datasets, definitions and pages that have aspects; a writer locks one by updating its row';

-- "version" counts every write, rollbacks included.  "standing" is the effective version: the one that first wrote the
-- present value.  For example, rolling back version 2 writes version 3, whose standing is 1.
CREATE TABLE catalog_store.aspect (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    subject_id bigint NOT NULL,
    written_at timestamptz NOT NULL,
    version integer NOT NULL,
    standing integer NOT NULL,            -- the effective version
    column_name text COLLATE "C" NOT NULL, -- '' if the aspect is of the subject itself, and not of a column
    name text COLLATE "C" NOT NULL,
    written_by text NOT NULL,
    value jsonb,                          -- NULL if the aspect was removed
    entity_ref @extschema@.mcp_ref,       -- of its column or its subject; see copies.sql
    CONSTRAINT aspect_place UNIQUE (subject_id, column_name, name)
);
CREATE INDEX aspect_entity ON catalog_store.aspect (entity_ref);
CREATE INDEX aspect_name ON catalog_store.aspect ((name COLLATE "default"), entity_ref);
COMMENT ON TABLE catalog_store.aspect IS 'the present value of each aspect';

CREATE TABLE catalog_store.changeset (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    written_at timestamptz NOT NULL,
    reverts bigint,                       -- the changeset that this one rolls back
    change_count integer NOT NULL,
    action text NOT NULL,
    written_by text NOT NULL,
    token_name text,
    note text,
    effects jsonb                         -- what it did besides changing aspects, for a rollback; see maintenance.sql
);
CREATE INDEX changeset_reverts ON catalog_store.changeset (reverts) WHERE reverts IS NOT NULL;
CREATE INDEX changeset_writer ON catalog_store.changeset (written_by, id);
CREATE INDEX changeset_time ON catalog_store.changeset (written_at);
COMMENT ON TABLE catalog_store.changeset IS 'each set of changes that was written, and can be rolled back, as one';

-- A small edit of a large value is stored as a delta, and then "previous" and "value" are NULL: see
-- src/curation/versions.c.  The view whole_change gives the values of every change.  A delta depends on the rows before
-- it, so never alter or delete some of an aspect's rows that have chain_bytes and keep later ones.
CREATE TABLE catalog_store.change (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    changeset_id bigint NOT NULL,
    aspect_id bigint NOT NULL,
    position integer NOT NULL,            -- in its changeset, from 1
    version integer NOT NULL,
    previous_standing integer NOT NULL,   -- the aspect's effective version before this change
    standing integer NOT NULL,            -- and after it
    previous jsonb,
    value jsonb,
    delta jsonb,                          -- what turns the version before into this one
    chain_bytes integer,                  -- the size of the deltas since the last whole row; NULL if no delta may follow
    UNIQUE (changeset_id, position),
    UNIQUE (aspect_id, version)
);
COMMENT ON TABLE catalog_store.change IS 'every version of every aspect, with the value that it replaced';

CREATE SEQUENCE catalog_store.feed_cursor;
CREATE TABLE catalog_store.feed (
    last_cursor bigint PRIMARY KEY,       -- its last change's number in the feed; its changes are numbered consecutively
    changeset_id bigint NOT NULL
);
COMMENT ON TABLE catalog_store.feed IS 'the change feed: changesets in the order of their commits';

CREATE TABLE catalog_store.link (
    aspect_id bigint,
    target text COLLATE "C",              -- a reference, or a DataHub URN
    member text COLLATE "C" NOT NULL DEFAULT '', -- the entity that the aspect is on; see src/curation/links.c
    PRIMARY KEY (target, aspect_id)
);
CREATE INDEX link_member ON catalog_store.link (target, member);
COMMENT ON TABLE catalog_store.link IS 'for each entity, the aspects whose present value refers to it';

CREATE TABLE catalog_store.member_count (
    serial bigint GENERATED ALWAYS AS IDENTITY,
    members bigint NOT NULL,              -- how many were gained; negative if they were lost
    target text COLLATE "C",
    prefix text COLLATE "C",              -- of the members' references, up to the path; '' for definitions
    connection text COLLATE "C",          -- the one in the prefix
    PRIMARY KEY (target, prefix, serial)
);
COMMENT ON TABLE catalog_store.member_count IS
    'how many links to each tag, term, node and domain have a member, without citations; the rows of one prefix add up';

-- Definitions are glossary terms and nodes, domains, tags and data products.  A slug is a short name that can be used
-- in place of an id.
CREATE TABLE catalog_store.definition (
    id bigint GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY,
    created_at timestamptz NOT NULL,
    deleted boolean NOT NULL,
    ref @extschema@.mcp_ref NOT NULL UNIQUE,
    entity text COLLATE "C" NOT NULL,
    slug text COLLATE "C" NOT NULL,       -- for a tag, its name in lower case
    name text NOT NULL,
    folded_name text COLLATE "C" NOT NULL,    -- the name in lower case
    created_by text NOT NULL,
    parent @extschema@.mcp_ref,           -- this and the next three are copied from its aspects; see copies.sql
    domain @extschema@.mcp_ref,
    status text,
    written_at timestamptz                -- of a page's last version; for a definition, the same as created_at
);
CREATE UNIQUE INDEX definition_slug ON catalog_store.definition (entity, slug) WHERE NOT deleted;
CREATE INDEX definition_name ON catalog_store.definition (entity, folded_name) WHERE NOT deleted;
-- These serve catalog.definitions and catalog.pages, whose text columns have the default collation.
CREATE INDEX definition_by_ref ON catalog_store.definition (ref) WHERE NOT deleted AND entity COLLATE "default" <> 'knowledge_page';
CREATE INDEX definition_by_name ON catalog_store.definition (name) WHERE NOT deleted AND entity COLLATE "default" <> 'knowledge_page';
CREATE INDEX definition_by_slug ON catalog_store.definition ((slug COLLATE "default")) WHERE NOT deleted;
CREATE INDEX definition_by_entity_ref ON catalog_store.definition ((entity COLLATE "default"), ref) WHERE NOT deleted;
CREATE INDEX definition_by_entity_name ON catalog_store.definition ((entity COLLATE "default"), name) WHERE NOT deleted;
CREATE INDEX definition_by_entity_time ON catalog_store.definition ((entity COLLATE "default"), written_at) WHERE NOT deleted;
CREATE INDEX definition_by_parent ON catalog_store.definition (parent, ref) WHERE NOT deleted AND parent IS NOT NULL;
CREATE INDEX definition_by_domain ON catalog_store.definition (domain, ref) WHERE NOT deleted AND domain IS NOT NULL;
CREATE INDEX definition_by_status ON catalog_store.definition (status, ref) WHERE NOT deleted AND status IS NOT NULL;
CREATE INDEX definition_without_copies ON catalog_store.definition (id) WHERE written_at IS NULL;
COMMENT ON TABLE catalog_store.definition IS
    'the directory of definitions and pages, with the slug and name from their aspect "definition" or "page"';

CREATE TABLE catalog_store.capture (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    reviewed_at timestamptz,
    changeset_id bigint,                  -- the changeset that applied the insight
    principal_id integer NOT NULL,
    entity text NOT NULL CHECK (entity IN ('insight', 'memory')),
    status text CHECK (status IN ('pending', 'approved', 'rejected', 'applied')),
    author text NOT NULL,
    text text NOT NULL,
    category text,
    refs text[] COLLATE "C" NOT NULL,     -- references and DataHub URNs
    suggested_changes jsonb NOT NULL,
    reviewed_by text,
    review_note text
);
CREATE INDEX capture_decided ON catalog_store.capture (reviewed_at)
WHERE status IN ('rejected', 'applied') AND category IS DISTINCT FROM 'sensitive_data';
CREATE INDEX capture_memory_time ON catalog_store.capture (created_at) WHERE entity = 'memory';
-- These serve the parts of catalog.insights and catalog.memories.  views.sql explains parts and greatest().
CREATE INDEX capture_pending_id ON catalog_store.capture (greatest(id)) WHERE status = 'pending';
CREATE INDEX capture_approved_id ON catalog_store.capture (greatest(id)) WHERE status = 'approved';
CREATE INDEX capture_rejected_id ON catalog_store.capture (greatest(id)) WHERE status = 'rejected';
CREATE INDEX capture_applied_id ON catalog_store.capture (greatest(id)) WHERE status = 'applied';
CREATE INDEX capture_pending_ref ON catalog_store.capture ((('mcp:' || entity || ':' || id::text)::@extschema@.mcp_ref))
    WHERE status = 'pending';
CREATE INDEX capture_approved_ref ON catalog_store.capture ((('mcp:' || entity || ':' || id::text)::@extschema@.mcp_ref))
    WHERE status = 'approved';
CREATE INDEX capture_rejected_ref ON catalog_store.capture ((('mcp:' || entity || ':' || id::text)::@extschema@.mcp_ref))
    WHERE status = 'rejected';
CREATE INDEX capture_applied_ref ON catalog_store.capture ((('mcp:' || entity || ':' || id::text)::@extschema@.mcp_ref))
    WHERE status = 'applied';
CREATE INDEX capture_status_time ON catalog_store.capture (status, created_at) WHERE status IS NOT NULL;
CREATE INDEX capture_author_ref ON catalog_store.capture (author, entity, (('mcp:' || entity || ':' || id::text)::@extschema@.mcp_ref));
CREATE INDEX capture_author_id ON catalog_store.capture (author, entity, greatest(id));
CREATE INDEX capture_author_time ON catalog_store.capture (author, entity, created_at);
COMMENT ON TABLE catalog_store.capture IS 'insights and memories';

-- By these indexes, a move finds the insights and memories about a dataset or its columns, and the curated queries and
-- quality rules that read them.  Their functions are outside catalog_store, because an update drops those inside it.
CREATE FUNCTION catalog.keys_of_refs(refs text[]) RETURNS text[]
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_keys_of_refs';
COMMENT ON FUNCTION catalog.keys_of_refs IS 'for the indexes: these references, with each column replaced by its dataset';

CREATE FUNCTION catalog.keys_of_json_refs(refs jsonb) RETURNS text[]
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_keys_of_json_refs';
COMMENT ON FUNCTION catalog.keys_of_json_refs IS 'for the indexes: like keys_of_refs, for a JSON array';

CREATE INDEX capture_keys ON catalog_store.capture USING gin (catalog.keys_of_refs(refs)) WITH (fastupdate = off);
CREATE INDEX aspect_read_keys ON catalog_store.aspect
USING gin ((catalog.keys_of_json_refs(jsonb_path_query_array(value, '$[*].reads[*]')) COLLATE "C")) WITH (fastupdate = off)
WHERE name IN ('curated_queries', 'quality_checks');

CREATE VIEW catalog_store.summary_aspect AS
SELECT subject_id, column_name, name, value #>> '{}' AS text,
       ARRAY(SELECT jsonb_array_elements_text(CASE WHEN name = 'tags' THEN value END)) AS list
FROM catalog_store.aspect;
COMMENT ON VIEW catalog_store.summary_aspect IS
    'aspects as text and as arrays, for catalog.datasets and catalog.columns';
