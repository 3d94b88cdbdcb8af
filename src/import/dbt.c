/*
 * dbt.c
 *		catalog_import_dbt: the curation and the lineage of a dbt project, from its manifest.
 */
#include "postgres.h"

#include "common/md5.h"

#include "authz/caller.h"
#include "base/scratch.h"
#include "connections/reach.h"
#include "connections/store.h"
#include "curation/input.h"
#include "import/offers.h"
#include "json/arguments.h"
#include "json/jsonb_values.h"
#include "text/utf8.h"

typedef struct Dbt
{
	Import import; /* first, for find_datasets */
	const char *default_catalog;
	JsonbValue *manifest;
} Dbt;

/* Manifests differ by version, so these give nothing for a value of another shape. */
static bool
is_object(const JsonbValue *value)
{
	return value != NULL && value->type == jbvBinary &&
		   JsonContainerIsObject(value->val.binary.data);
}

static JsonbValue *
at(const JsonbValue *object, const char *key)
{
	return is_object(object) && key != NULL ? object_get(object->val.binary.data, key) : NULL;
}

static List *
members_of(const JsonbValue *object)
{
	return is_object(object) ? object_members(object->val.binary.data) : NIL;
}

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
node_named(const Dbt *dbt, const char *id)
{
	JsonbValue *node = at(at(dbt->manifest, "nodes"), id);

	return node != NULL ? node : at(at(dbt->manifest, "sources"), id);
}

static bool
is_ephemeral(const JsonbValue *node)
{
	return same_text(text_of(at(at(node, "config"), "materialized")), "ephemeral");
}

/* What builds a table knows it better than what reads it.  Negative for what is no table. */
static int
rank_of(const JsonbValue *node)
{
	static const char *const types[] = {"model", "snapshot", "seed", "source"};

	for (int i = 0; i < (int) lengthof(types); i++)
	{
		if (same_text(text_of(at(node, "resource_type")), types[i]))
			return i;
	}
	return -1;
}

static const char *
unquoted(const char *name)
{
	size_t length = name != NULL ? strlen(name) : 0;
	bool is_quoted = length > 2 && name[0] == name[length - 1] && strchr("\"`", name[0]) != NULL;

	return is_quoted ? pnstrdup(name + 1, length - 2) : name;
}

static const char *
name_at(const JsonbValue *node, const char *key, const char *fallback)
{
	const char *name = unquoted(text_of(at(node, key)));

	return name != NULL ? name : fallback;
}

static List *
find_datasets(Import *import, const char *id)
{
	const Dbt *dbt = (const Dbt *) import;
	const JsonbValue *node = node_named(dbt, id);
	const char *parts[] = {
		name_at(node, "database", dbt->default_catalog), name_at(node, "schema", NULL),
		name_at(node, "identifier", name_at(node, "alias", name_at(node, "name", NULL)))};
	int skipped = parts[0] == NULL;

	if (parts[1] == NULL || parts[2] == NULL)
		return NIL;
	return holdings_find(&import->holdings, (NamePath){3 - skipped, parts + skipped});
}

/* An owner is a name, or an object as a group has it. */
static void
put_owners(StringInfo facts, const char *column, const JsonbValue *given)
{
	List *owners = elements_of(given);

	for (int i = 0; i < list_length(owners); i++)
	{
		const JsonbValue *owner = list_nth(owners, i);
		List *emails = elements_of(at(owner, "email"));
		const char *id = text_of(is_object(owner) ? at(owner, "name") : owner);

		if (id == NULL && emails != NIL)
			id = text_of(linitial(emails));
		fact_put(facts, (Fact){ASPECT_OWNERS, column, id, NULL});
	}
}

static void
put_meta(StringInfo facts, const char *column, const JsonbValue *meta)
{
	List *members = members_of(meta);

	put_owners(facts, column, at(meta, "owner"));
	put_owners(facts, column, at(meta, "owners"));
	for (int i = 0; i < list_length(members); i++)
	{
		Member *member = list_nth(members, i);
		const char *text = member->value.type == jbvBinary
							   ? JsonbToCString(NULL, member->value.val.binary.data, 0)
							   : text_of(&member->value);

		if (member->value.type != jbvNull)
			fact_put(facts, (Fact){ASPECT_CUSTOM_PROPERTIES, column, member->key,
								   text != NULL ? text : ""});
	}
}

/* Of a node or of one of its columns. */
static void
put_curation(StringInfo facts, const char *column, const JsonbValue *thing)
{
	const JsonbValue *config = at(thing, "config");
	List *tags = list_concat(elements_of(at(thing, "tags")), elements_of(at(config, "tags")));

	fact_put(facts, (Fact){ASPECT_DESCRIPTION, column, NULL, text_of(at(thing, "description"))});
	for (int i = 0; i < list_length(tags); i++)
		fact_put(facts, (Fact){ASPECT_TAGS, column, text_of(list_nth(tags, i)), NULL});
	put_meta(facts, column, at(config, "meta"));
	put_meta(facts, column, at(thing, "meta"));
	put_meta(facts, column, at(thing, "source_meta"));
}

static void
put_group_owner(const Dbt *dbt, StringInfo facts, const JsonbValue *node)
{
	const char *name = name_at(node, "group", name_at(at(node, "config"), "group", NULL));
	List *groups = name != NULL ? members_of(at(dbt->manifest, "groups")) : NIL;

	for (int i = 0; i < list_length(groups); i++)
	{
		const JsonbValue *group = &((Member *) list_nth(groups, i))->value;

		if (same_text(name, text_of(at(group, "name"))))
			put_owners(facts, NULL, at(group, "owner"));
	}
}

static List *
parents_of(const Dbt *dbt, const char *id)
{
	const JsonbValue *own = at(at(node_named(dbt, id), "depends_on"), "nodes");

	return elements_of(own != NULL ? own : at(at(dbt->manifest, "parent_map"), id));
}

/* An ephemeral model is no table: what it reads feeds whatever reads it. */
static void
put_upstream(const Dbt *dbt, StringInfo facts, const char *id)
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
			fact_put(facts, (Fact){.kind = FACT_UPSTREAM, .key = parent});
	}
}

static void
offer_node(Dbt *dbt, Offers *offers, const char *id, const JsonbValue *node)
{
	List *datasets = is_ephemeral(node) ? NIL : find_datasets(&dbt->import, id);
	List *columns = members_of(at(node, "columns"));
	StringInfoData facts;

	if (datasets == NIL)
	{
		report_skipped(&dbt->import.report, id,
					   is_ephemeral(node) ? "it is ephemeral, and so has no table"
										  : "the connection does not catalog it");
		return;
	}
	initStringInfo(&facts);
	put_curation(&facts, NULL, node);
	put_group_owner(dbt, &facts, node);
	for (int i = 0; i < list_length(columns); i++)
	{
		Member *column = list_nth(columns, i);

		put_curation(&facts, name_at(&column->value, "name", unquoted(column->key)),
					 &column->value);
	}
	put_upstream(dbt, &facts, id);
	offers_add(offers, datasets, id, rank_of(node), (Record){facts.data, facts.data + facts.len});
}

/* Any other file of dbt's would read as a project that has lost all its models. */
static JsonbValue *
manifest_argument(FunctionCallInfo fcinfo)
{
	JsonbValue *manifest = palloc(sizeof(JsonbValue));
	const char *version;

	JsonbToJsonbValue(object_argument(fcinfo, 1, "manifest"), manifest);
	version = text_of(at(at(manifest, "metadata"), "dbt_schema_version"));
	if (!is_object(at(manifest, "nodes")) ||
		(version != NULL && strstr(version, "/manifest/") == NULL))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"manifest\" is not a dbt manifest"),
				errhint("Give the contents of target/manifest.json, which dbt parse writes."));
	return manifest;
}

/* dbt's project_id is the MD5 of the project's name, which only newer manifests give. */
static const char *
project_of(const JsonbValue *manifest)
{
	const JsonbValue *metadata = at(manifest, "metadata");
	const char *name = text_of(at(metadata, "project_name"));
	const char *id = title_of(text_of(at(metadata, "project_id")));
	char *hash = palloc(33);
	const char *problem = NULL;

	if (name == NULL)
		return id != NULL ? id : "unnamed";
	if (!pg_md5_hash(name, strlen(name), hash, &problem))
		elog(ERROR, "could not compute MD5: %s", problem);
	return hash;
}

static const Connection *
writable_connection(const char *name)
{
	Caller caller = caller_load();
	const Connection *connection = reached_connection(&caller, name);

	if (!caller.admin && (connection->governed || !caller_may(&caller, "curate", name) ||
						  !caller_may(&caller, "ingest", name)))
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
	Dbt dbt = {.manifest = manifest_argument(fcinfo)};
	List *nodes =
		list_concat(members_of(at(dbt.manifest, "nodes")), members_of(at(dbt.manifest, "sources")));
	JsonbValue options[lengthof(keys)];
	MemoryContext scratch;
	Offers *offers;

	dbt.import = (Import){.source = "dbt",
						  .scope = project_of(dbt.manifest),
						  .connection_id = connection->id,
						  .aspects = ASPECT_BIT(DESCRIPTION) | ASPECT_BIT(TAGS) |
									 ASPECT_BIT(OWNERS) | ASPECT_BIT(CUSTOM_PROPERTIES),
						  .find_datasets = find_datasets};
	object_read(&object_argument(fcinfo, 2, "options")->root, keys, options, "option");
	import_read_options(&dbt.import, options);
	if (connection->source->sql_defaults != NULL)
		dbt.default_catalog = connection->source->sql_defaults(connection).catalog;

	import_begin(&dbt.import, "unique_id");
	import_begin_writing(&dbt.import);
	offers = offers_begin(&dbt.import);
	scratch = scratch_begin();
	for (int i = 0; i < list_length(nodes); i++, scratch_reset(scratch))
	{
		const Member *node = list_nth(nodes, i);

		if (rank_of(&node->value) >= 0)
			offer_node(&dbt, offers, node->key, &node->value);
	}
	scratch_end(scratch);
	offers_write(offers);
	PG_RETURN_JSONB_P(import_finish(&dbt.import));
}
