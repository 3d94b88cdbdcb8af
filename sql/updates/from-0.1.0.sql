-- The changes to tables since 0.1.0.  Changes to their rows are in catalog_store.migrate_rows().

-- People can remove edges.
ALTER TABLE catalog_store.lineage_edge ADD producer bigint NOT NULL DEFAULT 0;
CREATE TABLE catalog_store.removed_edge (
    from_id bigint,
    to_id bigint,
    producer bigint,
    serial bigint GENERATED ALWAYS AS IDENTITY,
    origin text NOT NULL,
    PRIMARY KEY (from_id, to_id, producer, serial)
);

-- Notifiers and their deliveries.
CREATE TABLE catalog_store.notifier (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL UNIQUE,
    options jsonb NOT NULL,
    format text NOT NULL CHECK (format IN ('json', 'slack')),
    filters jsonb NOT NULL,
    timeout_ms integer NOT NULL,
    signed boolean NOT NULL,
    principal_id integer NOT NULL,
    role_name text NOT NULL,
    cursor bigint NOT NULL,
    first_cursor bigint,
    last_cursor bigint,
    posting_since timestamptz,
    consecutive_failures integer NOT NULL DEFAULT 0,
    last_error text,
    retry_at timestamptz,
    last_success_at timestamptz,
    checked_at timestamptz,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE TABLE catalog_store.delivery (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at timestamptz NOT NULL,
    first_cursor bigint,
    last_cursor bigint,
    notifier text NOT NULL,
    attempt integer NOT NULL,
    status integer,
    error text
);
CREATE INDEX delivery_notifier ON catalog_store.delivery (notifier, id);
CREATE INDEX delivery_time ON catalog_store.delivery (at);

-- A job kind's name may have any length.
ALTER TABLE catalog_store.job DROP CONSTRAINT job_kind_check;

-- Indexes for the filters and orders of catalog.datasets and catalog.jobs.
CREATE INDEX dataset_name ON catalog_store.dataset ((path[cardinality(path)]) COLLATE "default", (path[cardinality(path) - 1]));
CREATE INDEX dataset_changed ON catalog_store.dataset (changed_at DESC, ref);
CREATE INDEX dataset_removed ON catalog_store.dataset (ref) WHERE removed_at IS NOT NULL;
CREATE INDEX job_target ON catalog_store.job USING hash (target);
CREATE INDEX job_kind ON catalog_store.job (kind, id);
CREATE INDEX job_requester ON catalog_store.job (principal_id);

-- A dataset has a class, and may have a URL.
ALTER TABLE catalog_store.dataset ADD class text NOT NULL DEFAULT 'data', ADD url text;
CREATE INDEX dataset_class ON catalog_store.dataset (class, ref) WHERE class <> 'data';

-- The last runs of each OpenLineage job.
CREATE TABLE catalog_store.pipeline_run (
    seen_at timestamptz NOT NULL,
    started_at timestamptz,
    finished_at timestamptz,
    connection_id integer NOT NULL,
    is_pending boolean NOT NULL,
    pipeline @extschema@.mcp_ref,
    author text,
    run_id text,
    status text NOT NULL CHECK (status IN ('running', 'succeeded', 'failed', 'aborted')),
    script @extschema@.mcp_ref NOT NULL,
    PRIMARY KEY (pipeline, author, run_id)
);
CREATE INDEX pipeline_run_pending ON catalog_store.pipeline_run (connection_id) WHERE is_pending;

-- Indexes for the filters of catalog.audit.
CREATE INDEX audit_actor ON catalog_store.audit (actor, id);
CREATE INDEX audit_action ON catalog_store.audit (action, id);
CREATE INDEX audit_object ON catalog_store.audit USING hash (object);

-- A change may be stored as a delta.  The rows that exist stay whole.
ALTER TABLE catalog_store.change ADD delta jsonb, ADD chain_bytes integer;

-- The retention settings, and the indexes that find what has expired.
CREATE TABLE catalog_store.retention (
    name text PRIMARY KEY,
    written text NOT NULL,
    duration interval NOT NULL
);
CREATE INDEX audit_time ON catalog_store.audit (at);
CREATE INDEX capture_decided ON catalog_store.capture (reviewed_at)
WHERE status IN ('rejected', 'applied') AND category IS DISTINCT FROM 'sensitive_data';
CREATE INDEX capture_memory_time ON catalog_store.capture (created_at) WHERE entity = 'memory';
CREATE INDEX access_request_decided ON catalog_store.access_request (decided_at) WHERE decided_at IS NOT NULL;

-- A move finds the insights, queries and rules that name a dataset by these indexes.
CREATE FUNCTION catalog.keys_of_refs(refs text[]) RETURNS text[]
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_keys_of_refs';
CREATE FUNCTION catalog.keys_of_json_refs(refs jsonb) RETURNS text[]
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_keys_of_json_refs';
CREATE INDEX capture_keys ON catalog_store.capture USING gin (catalog.keys_of_refs(refs)) WITH (fastupdate = off);
CREATE INDEX aspect_read_keys ON catalog_store.aspect
USING gin ((catalog.keys_of_json_refs(jsonb_path_query_array(value, '$[*].reads[*]')) COLLATE "C")) WITH (fastupdate = off)
WHERE name IN ('curated_queries', 'quality_checks');

-- Impact analysis skips the repeats of a statement by this index.
DROP INDEX catalog_store.call_unread;
CREATE INDEX call_unread ON catalog_store.call (unread_as, connection_id, coalesce(writes, ''), id) WHERE unread_as IS NOT NULL;

-- Foreign keys by their target, what sources know to depend on a dataset, and the comments on schemas.
CREATE TABLE catalog_store.key_target (
    dataset_id bigint,
    target text COLLATE "C",
    PRIMARY KEY (target, dataset_id)
);
CREATE TABLE catalog_store.dependency (
    hash bigint,
    object_id bigint NOT NULL,
    connection_id integer NOT NULL,
    blocks_drop boolean NOT NULL,
    uses_rows boolean NOT NULL,
    used text COLLATE "C",
    kind text NOT NULL,
    name text,
    dataset text COLLATE "C",
    blocking_columns text[] NOT NULL,
    dropping_columns text[] NOT NULL,
    named_columns text[] NOT NULL,
    used_parts text[] NOT NULL,
    PRIMARY KEY (used, hash)
);
CREATE INDEX dependency_index ON catalog_store.dependency (name, dataset) WHERE kind = 'index';
CREATE INDEX dependency_part ON catalog_store.dependency (dataset) WHERE kind IN ('partition', 'chunk');
CREATE TABLE catalog_store.dependency_reading (
    connection_id integer PRIMARY KEY,
    hash bigint NOT NULL,
    unread_routines bigint NOT NULL
);
CREATE TABLE catalog_store.space_comment (
    connection_id integer NOT NULL,
    ref text COLLATE "C" PRIMARY KEY,
    comment text NOT NULL
);
CREATE INDEX space_comment_connection ON catalog_store.space_comment (connection_id);

-- The counts of datasets in each space.
CREATE TABLE catalog_store.space_count (
    connection_id integer,
    depth integer,
    part integer,
    direct bigint NOT NULL,
    datasets bigint NOT NULL,
    scanned bigint NOT NULL,
    operations bigint NOT NULL,
    registered_at timestamptz,
    path text[] COLLATE "C",
    slot integer DEFAULT 0,
    PRIMARY KEY (connection_id, depth, path, slot, part)
);
CREATE INDEX space_count_name ON catalog_store.space_count ((path[depth]));
CREATE INDEX space_count_part ON catalog_store.space_count (connection_id, slot) WHERE part > 0;

-- Writers of different datasets or definitions do not wait for each other.
ALTER TABLE catalog_store.structure_writer
    ADD COLUMN slot integer DEFAULT 0, DROP CONSTRAINT structure_writer_pkey, ADD PRIMARY KEY (connection_id, slot);
CREATE TABLE catalog_store.name_lock (
    class integer,
    id integer,
    name text COLLATE "C",
    PRIMARY KEY (class, id, name)
);

-- A call may have the status "unknown".
ALTER TABLE catalog_store.call ADD COLUMN is_unknown boolean NOT NULL DEFAULT false;

-- A call may have several statements, drop a table, or fill a temporary one.
ALTER TABLE catalog_store.call ADD is_script boolean NOT NULL DEFAULT false;
ALTER TABLE catalog_store.lineage_node ADD dropped_at timestamptz;
CREATE TABLE catalog_store.temporary_table (
    owner_id bigint NOT NULL,
    name_id bigint NOT NULL,
    written_at timestamptz NOT NULL DEFAULT now(),
    connection_id integer NOT NULL,
    path text[] NOT NULL,
    lower_name text NOT NULL,
    content bytea NOT NULL,
    serial bigint GENERATED ALWAYS AS IDENTITY,
    CONSTRAINT temporary_table_name PRIMARY KEY (connection_id, owner_id, name_id, serial)
);
COMMENT ON SEQUENCE catalog_store.temporary_table_serial_seq IS 'not dumped, like its table';
CREATE INDEX temporary_table_time ON catalog_store.temporary_table (written_at);

-- A restored catalog is not ready until catalog_resume(), even if it is written to.
ALTER TABLE catalog_store.activation ADD COLUMN awaits_resume boolean NOT NULL DEFAULT false;

-- Writers of rights do not wait for each other.
ALTER TABLE catalog_store.activation
    DROP CONSTRAINT activation_pkey, ADD xact xid8 DEFAULT pg_current_xact_id(), ADD PRIMARY KEY (only_row, xact);
ALTER TABLE catalog_store.bound_principal
    DROP CONSTRAINT bound_principal_pkey, ADD xact xid8 DEFAULT pg_current_xact_id(), ADD PRIMARY KEY (principal_id, xact);
DROP TABLE catalog_store.rights_generation;
CREATE TABLE catalog_store.rights_generation (
    xact xid8 DEFAULT pg_current_xact_id(),
    role_oid oid DEFAULT 0,
    PRIMARY KEY (role_oid, xact)
);
INSERT INTO catalog_store.rights_generation DEFAULT VALUES;
CREATE TABLE catalog_store.pending_grant (
    granted_at timestamptz NOT NULL,
    connection_id integer NOT NULL,
    principal_id integer,
    owns boolean,
    ref @extschema@.mcp_ref,
    level text,
    granted_by text NOT NULL,
    replaced_level text,
    author oid NOT NULL,
    turn bigint,
    is_superseded boolean NOT NULL DEFAULT false,
    xact xid8 DEFAULT pg_current_xact_id(),
    principal_name text,
    PRIMARY KEY (ref, principal_id, owns, turn, xact)
);
CREATE INDEX pending_grant_principal ON catalog_store.pending_grant (principal_id);
CREATE TABLE catalog_store.token_revocation (
    token_id bigint,
    revoked_at timestamptz DEFAULT clock_timestamp(),
    PRIMARY KEY (token_id, revoked_at)
);

-- Rights and tokens are read through indexes.
CREATE INDEX principal_role ON catalog_store.principal (role_oid);
ALTER TABLE catalog_store.access_grant ADD COLUMN principal_name text;
CREATE INDEX access_grant_name ON catalog_store.access_grant (principal_name, ref);
CREATE INDEX access_grant_owner ON catalog_store.access_grant (ref) WHERE owns;
CREATE INDEX token_by_name ON catalog_store.token (name);
CREATE INDEX token_parent ON catalog_store.token (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX token_principal ON catalog_store.token (principal_id);
CREATE INDEX token_maker ON catalog_store.token (maker_id);
CREATE INDEX token_created ON catalog_store.token (created_at);
CREATE INDEX access_request_principal ON catalog_store.access_request (principal_id, id);
CREATE INDEX access_request_ref ON catalog_store.access_request (ref);
CREATE INDEX access_request_status ON catalog_store.access_request (status, id);

-- The copies, counts and indexes by which a page of curation, knowledge or calls is read without reading the rest.
ALTER TABLE catalog_store.aspect ADD entity_ref @extschema@.mcp_ref;
ALTER TABLE catalog_store.link ADD member text COLLATE "C" NOT NULL DEFAULT '';
ALTER TABLE catalog_store.definition
    ADD parent @extschema@.mcp_ref, ADD domain @extschema@.mcp_ref, ADD status text, ADD written_at timestamptz;
CREATE TABLE catalog_store.member_count (
    serial bigint GENERATED ALWAYS AS IDENTITY,
    members bigint NOT NULL,
    target text COLLATE "C",
    prefix text COLLATE "C",
    connection text COLLATE "C",
    PRIMARY KEY (target, prefix, serial)
);
CREATE INDEX aspect_entity ON catalog_store.aspect (entity_ref);
CREATE INDEX aspect_name ON catalog_store.aspect ((name COLLATE "default"), entity_ref);
CREATE INDEX changeset_writer ON catalog_store.changeset (written_by, id);
CREATE INDEX changeset_time ON catalog_store.changeset (written_at);
CREATE INDEX link_member ON catalog_store.link (target, member);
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
CREATE INDEX call_ref ON catalog_store.call ((('mcp:call:' || id::text)::@extschema@.mcp_ref));
CREATE INDEX call_connection ON catalog_store.call (connection_id, id);
CREATE INDEX call_author_ref ON catalog_store.call (author, (('mcp:call:' || greatest(id)::text)::@extschema@.mcp_ref));
CREATE INDEX call_author_id ON catalog_store.call (author, greatest(id));
CREATE INDEX call_author_time ON catalog_store.call (author, greatest(called_at));
CREATE INDEX call_writes ON catalog_store.call (writes, called_at) WHERE writes IS NOT NULL AND succeeded;
CREATE INDEX dataset_version_lost_column ON catalog_store.dataset_version (dataset_id) WHERE changes @> '[["COLUMN_REMOVED"]]';

CREATE TABLE catalog_store.body_reading (
    dataset_id bigint PRIMARY KEY,
    read_at timestamptz NOT NULL,
    connection_id integer NOT NULL,
    blind_spot text CHECK (blind_spot IN ('dynamic_sql', 'unread_code')),
    uses text[] COLLATE "C" NOT NULL,
    targets text[] COLLATE "C" NOT NULL,
    names text[] COLLATE "C" NOT NULL,
    unplaced text[] NOT NULL,
    unread text
);
CREATE INDEX body_reading_connection ON catalog_store.body_reading (connection_id, blind_spot, dataset_id);
CREATE INDEX body_reading_doubt ON catalog_store.body_reading (dataset_id) WHERE unread IS NOT NULL OR unplaced <> '{}';
CREATE INDEX dataset_body ON catalog_store.dataset (connection_id) WHERE structure ?| '{routine,rules}';
CREATE INDEX dataset_routine ON catalog_store.dataset (connection_id, split_part(path[3], '(', 1), (path[2]))
    WHERE class = 'routine' AND removed_at IS NULL;

CREATE TABLE catalog_store.unmatched_edge (
    from_id bigint,
    to_id bigint,
    end_id bigint NOT NULL,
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
CREATE INDEX lineage_node_uncataloged ON catalog_store.lineage_node (ref) WHERE NOT was_cataloged AND id = dataset_id;
CREATE INDEX dataset_capitals ON catalog_store.dataset (lower(ref::text COLLATE "C")) WHERE lower(ref::text COLLATE "C") <> ref::text;
ALTER TABLE catalog_store.openlineage_run ADD declares_lineage boolean NOT NULL DEFAULT false;

-- The event log.
CREATE SEQUENCE catalog_store.event_cursor;
CREATE TABLE catalog_store.event (
    cursor bigint,
    at timestamptz,
    breaking boolean NOT NULL,
    type text NOT NULL,
    ref @extschema@.mcp_ref,
    subject @extschema@.mcp_ref,
    space @extschema@.mcp_ref,
    connection text,
    actor text NOT NULL,
    detail jsonb NOT NULL,
    PRIMARY KEY (cursor, at)
);
CREATE INDEX event_time ON catalog_store.event (at, cursor);
CREATE INDEX event_breaking ON catalog_store.event (breaking, cursor) WHERE breaking;
CREATE INDEX event_type ON catalog_store.event (type, cursor);
CREATE INDEX event_subject ON catalog_store.event (subject, cursor);
CREATE INDEX event_space ON catalog_store.event (space, cursor);
CREATE INDEX event_connection ON catalog_store.event (connection, cursor);
CREATE TABLE catalog_store.event_expiry (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    last_cursor bigint NOT NULL
);

-- Watches and inboxes.
CREATE TABLE catalog_store.watch (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    first_cursor bigint NOT NULL,
    principal_id integer NOT NULL,
    upstream boolean NOT NULL,
    ref @extschema@.mcp_ref NOT NULL,
    types text[]
);
CREATE INDEX watch_principal ON catalog_store.watch (principal_id, ref);
CREATE INDEX watch_ref ON catalog_store.watch (ref);
CREATE TABLE catalog_store.read_mark (
    principal_id integer PRIMARY KEY,
    cursor bigint NOT NULL
);
CREATE TABLE catalog_store.past_link (
    to_id bigint,
    from_id bigint,
    serial bigint GENERATED ALWAYS AS IDENTITY,
    last_cursor bigint,
    former_name @extschema@.mcp_ref,
    PRIMARY KEY (to_id, from_id, serial)
);
CREATE INDEX past_link_end ON catalog_store.past_link (last_cursor);
CREATE FUNCTION catalog.space_of(dataset @extschema@.mcp_ref) RETURNS @extschema@.mcp_ref
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_space_of';
CREATE INDEX event_new_name ON catalog_store.event (((detail ->> 'to_ref') COLLATE "C"), cursor) WHERE type = 'dataset.renamed';
CREATE INDEX event_new_space ON catalog_store.event (catalog.space_of((detail ->> 'to_ref')::@extschema@.mcp_ref), cursor)
    WHERE type = 'dataset.renamed';
CREATE INDEX event_in_bulk ON catalog_store.event (connection, cursor) WHERE type IN ('dataset.removed', 'dataset.returned') AND ref IS NULL;
CREATE INDEX event_request ON catalog_store.event (subject, cursor) WHERE type IN ('access.requested', 'access.decided');
CREATE INDEX pipeline_run_script ON catalog_store.pipeline_run (script, pipeline);

-- A scan says which release made it.
ALTER TABLE catalog_store.scan ADD release text;

-- Renames, and the identities by which scans recognize them.
ALTER TABLE catalog_store.dataset ADD column_numbers smallint[];
ALTER TABLE catalog_store.dataset_estimate ADD source_birth bigint;
DROP INDEX catalog_store.dataset_estimate_source;
CREATE TABLE catalog_store.rename (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    from_id bigint NOT NULL,
    to_id bigint NOT NULL,
    detected_at timestamptz NOT NULL,
    changeset_id bigint,
    connection_id integer NOT NULL,
    name_reused boolean NOT NULL,
    followed boolean NOT NULL DEFAULT false,
    is_due boolean NOT NULL DEFAULT true,
    from_column text COLLATE "C" NOT NULL,
    to_column text COLLATE "C" NOT NULL,
    from_ref @extschema@.mcp_ref NOT NULL,
    to_ref @extschema@.mcp_ref NOT NULL
);
CREATE INDEX rename_from ON catalog_store.rename (from_id, from_column, detected_at);
CREATE INDEX rename_to ON catalog_store.rename (to_id, to_column, detected_at);
CREATE INDEX rename_from_ref ON catalog_store.rename (from_ref);
CREATE INDEX rename_to_ref ON catalog_store.rename (to_ref);
CREATE INDEX rename_time ON catalog_store.rename (detected_at);
CREATE INDEX rename_connection ON catalog_store.rename (connection_id, detected_at);
CREATE INDEX rename_pending ON catalog_store.rename (connection_id, is_due, id) WHERE NOT followed AND NOT name_reused;
CREATE TABLE catalog_store.recorded_rename (
    dataset_id bigint,
    noted_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    connection_id integer NOT NULL,
    from_column text COLLATE "C",
    to_ref text COLLATE "C",
    to_column text COLLATE "C",
    PRIMARY KEY (dataset_id, from_column)
);
CREATE INDEX recorded_rename_target ON catalog_store.recorded_rename (to_ref);
CREATE INDEX recorded_rename_time ON catalog_store.recorded_rename (connection_id, noted_at);

CREATE TABLE catalog_store.label_mark (
    node_id bigint,
    dataset_id bigint NOT NULL,
    is_listed boolean NOT NULL,
    ref @extschema@.mcp_ref NOT NULL,
    serial bigint GENERATED ALWAYS AS IDENTITY,
    PRIMARY KEY (node_id, serial)
);
CREATE INDEX label_mark_dataset ON catalog_store.label_mark (dataset_id);
CREATE INDEX label_mark_listed ON catalog_store.label_mark (ref) WHERE is_listed;
CREATE TABLE catalog_store.label_backlog (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), dataset @extschema@.mcp_ref);
