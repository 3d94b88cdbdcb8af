/*
 * datahub.c
 *		catalog_import_datahub.
 *
 * Any record may name the platform instance that another's name begins with, so
 * names are matched only once all is read.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "authz/caller.h"
#include "base/limits.h"
#include "base/scratch.h"
#include "connections/log_guard.h"
#include "connections/store.h"
#include "curation/input.h"
#include "import/datahub/datahub.h"
#include "import/definitions.h"
#include "import/offers.h"
#include "json/arguments.h"
#include "text/utf8.h"

enum
{
	KEY_PLATFORM = IMPORT_OPTION_COUNT,
	KEY_INSTANCE,
	KEY_CONNECTION,
	KEY_CA_FILE,
	KEY_COUNT
};

static const char *const keys[] = {IMPORT_OPTIONS, "platform", "platform_instance",
								   "connection",   "ca_file",  NULL};

static List *
find_by_name(const Import *import, const char *name)
{
	return holdings_find(&import->holdings, split_name(name, TABLE_NAME_PARTS));
}

/* The longest instance goes first, and the whole name last: a catalog may be named like one. */
static List *
find_datasets(Import *import, const char *urn)
{
	const DataHub *hub = (const DataHub *) import;
	DatasetUrn dataset;

	if (!urn_parse_dataset(urn, &dataset) || dataset.field != NULL ||
		pg_strcasecmp(dataset.platform, import->scope) != 0 || strlen(dataset.name) > MAX_REF_BYTES)
		return NIL;
	for (const char *dot = dataset.name + strlen(dataset.name); dot > dataset.name; dot--)
	{
		List *found = NIL;

		if (*dot == '.' &&
			map_get(hub->instances, utf8_lower(pnstrdup(dataset.name, dot - dataset.name))) != NULL)
			found = find_by_name(import, dot + 1);
		if (found != NIL)
			return found;
	}
	return find_by_name(import, dataset.name);
}

static int
rank_of(const DataHub *hub, const char *urn)
{
	DatasetUrn dataset;
	bool is_production =
		urn_parse_dataset(urn, &dataset) && strcmp(dataset.environment, "PROD") == 0;

	return (map_get(hub->is_removed, urn) != NULL ? RANK_REMOVED : 0) + !is_production;
}

/* The records of one query, incident or document follow each other on the shelf. */
typedef struct Attaching
{
	StringInfoData urn;
	bool has_landed;
} Attaching;

static void
turn_to(DataHub *hub, Attaching *attaching, const char *urn)
{
	if (strcmp(attaching->urn.data, urn) == 0)
		return;
	if (attaching->urn.len > 0 && !attaching->has_landed)
		report_skipped(&hub->import.report, attaching->urn.data,
					   "no connection catalogs any of its datasets");
	resetStringInfo(&attaching->urn);
	appendStringInfoString(&attaching->urn, urn);
	attaching->has_landed = false;
}

static void
write_datasets(DataHub *hub)
{
	Offers *offers = offers_begin(&hub->import);
	Attaching attaching = {0};
	MemoryContext scratch;

	initStringInfo(&attaching.urn);
	scratch = scratch_begin();
	for (Datum shelved; spill_next(hub->shelf, &shelved); scratch_reset(scratch))
	{
		Record record = record_open(shelved);
		Shelved kind = record_byte(&record);
		const char *urn = record_string(&record);
		List *datasets = find_datasets(&hub->import, urn);
		Fact fact;

		offers_add(offers, datasets, urn, rank_of(hub, urn), record);
		if (kind == SHELVED_ATTACHMENT && fact_next(&record, &fact))
		{
			turn_to(hub, &attaching, fact.key);
			attaching.has_landed |= datasets != NIL;
		}
		else if (datasets == NIL)
			report_skipped(&hub->import.report, urn, "no connection catalogs it");
	}
	turn_to(hub, &attaching, "");
	scratch_end(scratch);
	spill_end(hub->shelf);
	offers_write(offers);
}

static const char *
optional_line(const JsonbValue *options, int key, size_t limit)
{
	return input_optional(&options[key], keys[key]) == NULL
			   ? NULL
			   : input_line(&options[key], keys[key], limit);
}

/* Returns the option ca_file. */
static const char *
read_options(DataHub *hub, Jsonb *given)
{
	JsonbValue options[KEY_COUNT];
	const char *platform;
	const char *connection;
	const char *ca_file;
	List *instances;

	object_read(&given->root, keys, options, "option");
	import_read_options(&hub->import, options);
	platform = optional_line(options, KEY_PLATFORM, MAX_NAME_BYTES);
	hub->import.scope = platform != NULL ? utf8_lower(urn_id(platform)) : "trino";
	connection = optional_line(options, KEY_CONNECTION, MAX_NAME_BYTES);
	if (connection != NULL)
		hub->import.connection_id = connection_require(connection)->id;

	instances = input_list(&options[KEY_INSTANCE]);
	for (int i = 0; i < list_length(instances); i++)
	{
		const char *instance = input_optional(list_nth(instances, i), keys[KEY_INSTANCE]);

		if (instance != NULL)
			map_put(hub->instances, utf8_lower(instance), hub);
	}

	ca_file = optional_line(options, KEY_CA_FILE, MAX_OPTION_BYTES);
	if (ca_file != NULL && !superuser_arg(caller_role()))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("only a superuser may give the option \"ca_file\""));
	return ca_file;
}

static Datum
import_datahub(PG_FUNCTION_ARGS)
{
	DataHub hub = {.import = {.source = "datahub",
							  .aspects = (ASPECT_BIT(DEFINITION) - 1) & ~ASPECT_BIT(CLASSIFICATION),
							  .find_datasets = find_datasets},
				   .context = CurrentMemoryContext,
				   .property_names = map_create(),
				   .instances = map_create(),
				   .is_removed = map_create()};
	const char *ca_file;
	Server server;
	List *gone;

	caller_require_admin("import from DataHub");
	ca_file = read_options(&hub, object_argument(fcinfo, 2, "options"));
	server = server_open(required_text_argument(fcinfo, 0, "url"),
						 optional_text_argument(fcinfo, 1), ca_file);
	hub.import.url = server.address;
	import_begin(&hub.import, "urn");

	hub.shelf = spill_begin();
	initStringInfo(&hub.record);
	datahub_read(&hub, &server);

	import_begin_writing(&hub.import);
	gone = definitions_write(&hub.import, hub.foreigns);
	write_datasets(&hub);
	definitions_delete(&hub.import, gone);
	datahub_rewrite(&hub.import);
	PG_RETURN_JSONB_P(import_finish(&hub.import));
}

PG_FUNCTION_INFO_V1(catalog_import_datahub);
Datum
catalog_import_datahub(PG_FUNCTION_ARGS)
{
	return log_guard_call(import_datahub, fcinfo);
}
