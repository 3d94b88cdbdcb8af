/*
 * dbt.c
 *		catalog_import_dbt: imports a dbt project's curation and lineage from its manifest.
 *
 * Each model, snapshot, seed and source in manifest.json becomes a record of raw items (its
 * descriptions, tags, owners and so on; see raw_items.h), which records.c writes. A node's key
 * is its unique_id, such as "model.shop.orders".
 */
#include "postgres.h"

#include "common/md5.h"

#include "authz/caller.h"
#include "base/scratch.h"
#include "connections/access.h"
#include "connections/store.h"
#include "curation/input.h"
#include "import/records.h"
#include "json/arguments.h"
#include "json/jsonb_values.h"
#include "lineage/spelling.h"
#include "text/utf8.h"

typedef struct DbtImport
{
	Import import;				 /* must be first: find_datasets casts from it */
	const char *default_catalog; /* the connection's, for nodes without a database; or NULL */
	JsonbValue *manifest;
} DbtImport;

StaticAssertDecl(offsetof(DbtImport, import) == 0, "find_datasets casts from Import");

/*
 * The shape of a manifest differs between versions of dbt. So the accessors from here to
 * text_of accept NULL and values of any type, and do not raise an error for them.
 */
static bool
is_object(const JsonbValue *value)
{
	return value != NULL && value->type == jbvBinary &&
		   JsonContainerIsObject(value->val.binary.data);
}

static JsonbValue *
member_at(const JsonbValue *object, const char *key)
{
	return is_object(object) && key != NULL ? object_get(object->val.binary.data, key) : NULL;
}

static List *
members_of(const JsonbValue *object)
{
	return is_object(object) ? object_members(object->val.binary.data) : NIL;
}

/* Return an array's elements. A single value counts as a list of one, as it does in dbt. */
static List *
elements_of(const JsonbValue *value)
{
	return value == NULL ? NIL : input_list(value);
}

static const char *
text_of(const JsonbValue *value)
{
	return value == NULL || value->type == jbvBinary ? NULL : input_optional(value, "value");
}

static JsonbValue *
node_named(const DbtImport *dbt, const char *id)
{
	JsonbValue *node = member_at(member_at(dbt->manifest, "nodes"), id);

	return node != NULL ? node : member_at(member_at(dbt->manifest, "sources"), id);
}

static bool
is_ephemeral(const JsonbValue *node)
{
	return same_text(text_of(member_at(member_at(node, "config"), "materialized")), "ephemeral");
}

/*
 * Rank a node for import_records_add. A node that builds a table comes before a source, which
 * only reads it. Returns -1 for tests, analyses and other nodes that are not tables.
 */
static int
rank_of(const JsonbValue *node)
{
	static const char *const types[] = {"model", "snapshot", "seed", "source"};

	for (int i = 0; i < (int) lengthof(types); i++)
	{
		if (same_text(text_of(member_at(node, "resource_type")), types[i]))
			return i;
	}
	return -1;
}

/* Strip the double quotes or backquotes that a project may have put around a name. */
static const char *
unquoted(const char *name)
{
	size_t length = name != NULL ? strlen(name) : 0;
	bool is_quoted = length > 2 && name[0] == name[length - 1] && strchr("\"`", name[0]) != NULL;

	return is_quoted ? pnstrdup(name + 1, length - 2) : name;
}

/* Return the unquoted name under a key, or the fallback. */
static const char *
name_at(const JsonbValue *node, const char *key, const char *fallback)
{
	const char *name = unquoted(text_of(member_at(node, key)));

	return name != NULL ? name : fallback;
}

/*
 * Return the datasets that a node stands for. Its table is named by "identifier" for a source,
 * and by "alias" for other nodes.
 */
static List *
find_datasets(Import *import, const char *id)
{
	const DbtImport *dbt = (const DbtImport *) import;
	const JsonbValue *node = node_named(dbt, id);
	const char *parts[] = {
		name_at(node, "database", dbt->default_catalog), name_at(node, "schema", NULL),
		name_at(node, "identifier", name_at(node, "alias", name_at(node, "name", NULL)))};
	int skipped = parts[0] == NULL;

	if (parts[1] == NULL || parts[2] == NULL)
		return NIL;
	return targets_find(&import->targets, (NamePath){3 - skipped, parts + skipped});
}

/* Add one or several owners. Each is a string, or an object with a name or an email. */
static void
put_owners(StringInfo raw_items, const char *column, const JsonbValue *given)
{
	List *owners = elements_of(given);

	for (int i = 0; i < list_length(owners); i++)
	{
		const JsonbValue *owner = list_nth(owners, i);
		List *emails = elements_of(member_at(owner, "email"));
		const char *id = text_of(is_object(owner) ? member_at(owner, "name") : owner);

		if (id == NULL && emails != NIL)
			id = text_of(linitial(emails));
		raw_item_put(raw_items, (RawItem){ASPECT_OWNERS, column, id, NULL});
	}
}

/* Add each member of "meta" as a custom property, and "owner" and "owners" as owners too. */
static void
put_meta(StringInfo raw_items, const char *column, const JsonbValue *meta)
{
	List *members = members_of(meta);

	put_owners(raw_items, column, member_at(meta, "owner"));
	put_owners(raw_items, column, member_at(meta, "owners"));
	for (int i = 0; i < list_length(members); i++)
	{
		JsonbMember *member = list_nth(members, i);
		const char *text = member->value.type == jbvBinary
							   ? JsonbToCString(NULL, member->value.val.binary.data, 0)
							   : text_of(&member->value);

		if (member->value.type != jbvNull)
			raw_item_put(raw_items, (RawItem){ASPECT_CUSTOM_PROPERTIES, column, member->key,
											  text != NULL ? text : ""});
	}
}

/* Add the description, tags and meta of a node, or of one of its columns. */
static void
put_curation(StringInfo raw_items, const char *column, const JsonbValue *object)
{
	const JsonbValue *config = member_at(object, "config");
	List *tags =
		list_concat(elements_of(member_at(object, "tags")), elements_of(member_at(config, "tags")));

	raw_item_put(raw_items, (RawItem){ASPECT_DESCRIPTION, column, NULL,
									  text_of(member_at(object, "description"))});
	for (int i = 0; i < list_length(tags); i++)
		raw_item_put(raw_items, (RawItem){ASPECT_TAGS, column, text_of(list_nth(tags, i)), NULL});
	put_meta(raw_items, column, member_at(config, "meta"));
	put_meta(raw_items, column, member_at(object, "meta"));
	put_meta(raw_items, column, member_at(object, "source_meta"));
}

/* Add the owner of the dbt group that the node belongs to. */
static void
put_group_owner(const DbtImport *dbt, StringInfo raw_items, const JsonbValue *node)
{
	const char *name = name_at(node, "group", name_at(member_at(node, "config"), "group", NULL));
	List *groups = name != NULL ? members_of(member_at(dbt->manifest, "groups")) : NIL;

	for (int i = 0; i < list_length(groups); i++)
	{
		const JsonbValue *group = &((JsonbMember *) list_nth(groups, i))->value;

		if (same_text(name, text_of(member_at(group, "name"))))
			put_owners(raw_items, NULL, member_at(group, "owner"));
	}
}

/* Return the ids of the nodes that a node depends on directly. */
static List *
parents_of(const DbtImport *dbt, const char *id)
{
	const JsonbValue *own = member_at(member_at(node_named(dbt, id), "depends_on"), "nodes");

	return elements_of(own != NULL ? own : member_at(member_at(dbt->manifest, "parent_map"), id));
}

/*
 * Add the tables that a node reads. An ephemeral model has no table, so the tables that it
 * reads take its place.
 */
static void
put_upstream(const DbtImport *dbt, StringInfo raw_items, const char *id)
{
	List *queue = parents_of(dbt, id);
	StringMap *seen = map_create();

	for (int i = 0; i < list_length(queue); i++)
	{
		const char *parent = text_of(list_nth(queue, i));
		const JsonbValue *node = node_named(dbt, parent);

		CHECK_FOR_INTERRUPTS();
		if (rank_of(node) < 0 || map_get(seen, parent) != NULL)
			continue;
		map_put(seen, parent, parent);
		if (is_ephemeral(node))
			queue = list_concat(queue, parents_of(dbt, parent));
		else
			raw_item_put(raw_items, (RawItem){.kind = RAW_UPSTREAM, .key = parent});
	}
}

/* Add a node's record, or report why it has no dataset. */
static void
add_node(DbtImport *dbt, ImportRecords *records, const char *id, const JsonbValue *node)
{
	List *datasets = is_ephemeral(node) ? NIL : find_datasets(&dbt->import, id);
	List *columns = members_of(member_at(node, "columns"));
	StringInfoData raw_items;

	if (datasets == NIL)
	{
		report_skipped(&dbt->import.report, id,
					   is_ephemeral(node) ? "it is ephemeral, and so has no table"
										  : "the connection does not catalog it");
		return;
	}
	initStringInfo(&raw_items);
	put_curation(&raw_items, NULL, node);
	put_group_owner(dbt, &raw_items, node);
	for (int i = 0; i < list_length(columns); i++)
	{
		JsonbMember *column = list_nth(columns, i);

		put_curation(&raw_items, name_at(&column->value, "name", unquoted(column->key)),
					 &column->value);
	}
	put_upstream(dbt, &raw_items, id);
	import_records_add(records, datasets, id, rank_of(node),
					   (RecordReader){raw_items.data, raw_items.data + raw_items.len});
}

/*
 * Return the manifest. Refuse dbt's other files, such as catalog.json: they would look like a
 * project without models, and the import would remove all that it wrote before.
 */
static JsonbValue *
manifest_argument(FunctionCallInfo fcinfo)
{
	JsonbValue *manifest = palloc(sizeof(JsonbValue));
	const char *version;

	JsonbToJsonbValue(object_argument(fcinfo, 1, "manifest"), manifest);
	version = text_of(member_at(member_at(manifest, "metadata"), "dbt_schema_version"));
	if (!is_object(member_at(manifest, "nodes")) ||
		(version != NULL && strstr(version, "/manifest/") == NULL))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"manifest\" is not a dbt manifest"),
				errhint("Give the contents of target/manifest.json, which dbt parse writes."));
	return manifest;
}

/*
 * Return the import's scope, which tells this project's imports from those of others. It is
 * dbt's project_id, which is the MD5 of the project's name. Newer manifests give the name and
 * may omit the id, so compute the id from the name if there is one.
 */
static const char *
project_of(const JsonbValue *manifest)
{
	const JsonbValue *metadata = member_at(manifest, "metadata");
	const char *name = text_of(member_at(metadata, "project_name"));
	const char *id = title_of(text_of(member_at(metadata, "project_id")));
	char *hash = palloc(33);
	const char *problem = NULL;

	if (name == NULL)
		return id != NULL ? id : "unnamed";
	if (!pg_md5_hash(name, strlen(name), hash, &problem))
		elog(ERROR, "could not compute MD5: %s", problem);
	return hash;
}

/* Return the connection, after checking that the caller may import into it. */
static const Connection *
writable_connection(const char *name)
{
	Caller caller = caller_load();
	const Connection *connection = connection_require_visible(&caller, name);

	if (!caller.admin &&
		(connection->governed || !caller_may_on_connection(&caller, "curate", name) ||
		 !caller_may_on_connection(&caller, "ingest", name)))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied to import into connection \"%s\"", name),
				errdetail("It takes the capabilities \"curate\" and \"ingest\", and on a governed "
						  "connection an administrator."));
	return connection;
}

PG_FUNCTION_INFO_V1(catalog_import_dbt);
Datum
catalog_import_dbt(PG_FUNCTION_ARGS)
{
	static const char *const keys[] = {IMPORT_OPTIONS, NULL};
	const Connection *connection =
		writable_connection(required_text_argument(fcinfo, 0, "connection"));
	DbtImport dbt = {.manifest = manifest_argument(fcinfo)};
	List *nodes = list_concat(members_of(member_at(dbt.manifest, "nodes")),
							  members_of(member_at(dbt.manifest, "sources")));
	JsonbValue options[lengthof(keys)];
	MemoryContext scratch;
	ImportRecords *records;

	dbt.import = (Import){.source = "dbt",
						  .scope = project_of(dbt.manifest),
						  .connection_id = connection->id,
						  .aspects = ASPECT_BIT(DESCRIPTION) | ASPECT_BIT(TAGS) |
									 ASPECT_BIT(OWNERS) | ASPECT_BIT(CUSTOM_PROPERTIES),
						  .find_datasets = find_datasets};
	object_read(&object_argument(fcinfo, 2, "options")->root, keys, options, "option");
	import_read_options(&dbt.import, options);
	if (connection->source->sql_defaults != NULL)
		dbt.default_catalog =
			spelling_of_catalog(connection, connection->source->sql_defaults(connection).catalog);

	import_begin(&dbt.import, "unique_id");
	import_begin_writing(&dbt.import);
	records = import_records_begin(&dbt.import);
	scratch = scratch_begin();
	for (int i = 0; i < list_length(nodes); i++, scratch_reset(scratch))
	{
		const JsonbMember *node = list_nth(nodes, i);

		if (rank_of(&node->value) >= 0)
			add_node(&dbt, records, node->key, &node->value);
	}
	scratch_end(scratch);
	import_records_write(records);
	PG_RETURN_JSONB_P(import_finish(&dbt.import));
}
