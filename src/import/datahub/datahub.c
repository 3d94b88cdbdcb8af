/*
 * datahub.c
 *		catalog_import_datahub: imports DataHub's definitions, curation and lineage.
 *
 * The import reads every entity first. It then writes the definitions and the datasets,
 * deletes obsolete definitions, and replaces DataHub's identifiers (URNs) by our references
 * wherever people have cited them in pages, insights and notes (rewrite.c).
 *
 * A dataset's name may begin with a platform instance that only a later entity declares. So
 * the records wait in a spill file, and are matched to datasets once everything is read.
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
#include "import/records.h"
#include "json/arguments.h"
#include "text/utf8.h"

/* Indexes into keys[], after the options that every import takes. */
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
	return targets_find(&import->targets, split_name(name, TABLE_NAME_PARTS));
}

/*
 * Return the datasets that a URN names. Try the name without each known platform instance that
 * it begins with, longest first. Try the whole name last, since a catalog may have the same
 * name as an instance.
 */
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

/*
 * Rank a record, to choose among several for one table. The lowest rank wins: live records come
 * before removed ones, and then PROD before other environments.
 */
static int
rank_of(const DataHub *hub, const char *urn)
{
	DatasetUrn dataset;
	bool is_production =
		urn_parse_dataset(urn, &dataset) && strcmp(dataset.environment, "PROD") == 0;

	return (map_get(hub->is_removed, urn) != NULL ? RANK_REMOVED : 0) + !is_production;
}

/*
 * The query, incident or document whose records are being read. It has one record for each of
 * its datasets, and these are adjacent in the spill file.
 */
typedef struct CurrentAttachment
{
	StringInfoData urn;
	bool has_dataset; /* one of its records matched a cataloged dataset */
} CurrentAttachment;

/*
 * Make this URN the current attachment. If that ends a previous one which matched no dataset,
 * report that one as not imported. An empty URN ends the last attachment.
 */
static void
switch_attachment(DataHub *hub, CurrentAttachment *attachment, const char *urn)
{
	if (strcmp(attachment->urn.data, urn) == 0)
		return;
	if (attachment->urn.len > 0 && !attachment->has_dataset)
		report_skipped(&hub->import.report, attachment->urn.data,
					   "no connection catalogs any of its datasets");
	resetStringInfo(&attachment->urn);
	appendStringInfoString(&attachment->urn, urn);
	attachment->has_dataset = false;
}

/* Match the spilled records to datasets, and write them. */
static void
write_datasets(DataHub *hub)
{
	ImportRecords *records = import_records_begin(&hub->import);
	CurrentAttachment attachment = {0};
	MemoryContext scratch;

	initStringInfo(&attachment.urn);
	scratch = scratch_begin();
	for (Datum spilled; spill_next(hub->spill, &spilled); scratch_reset(scratch))
	{
		RecordReader record = record_open(spilled);
		SpilledKind kind = record_byte(&record);
		const char *urn = record_string(&record);
		List *datasets = find_datasets(&hub->import, urn);
		RawItem raw;

		import_records_add(records, datasets, urn, rank_of(hub, urn), record);

		/* An attachment's record starts with an item (raw_items.h) whose key is the attachment's
		 * URN. */
		if (kind == SPILLED_ATTACHMENT && raw_item_next(&record, &raw))
		{
			switch_attachment(hub, &attachment, raw.key);
			attachment.has_dataset |= datasets != NIL;
		}
		else if (datasets == NIL)
			report_skipped(&hub->import.report, urn, "no connection catalogs it");
	}
	switch_attachment(hub, &attachment, "");
	scratch_end(scratch);
	spill_end(hub->spill);
	import_records_write(records);
}

/* Return an option that is one line of text, or NULL if it is absent. */
static const char *
optional_line(const JsonbValue *options, int key, size_t limit)
{
	return input_optional(&options[key], keys[key]) == NULL
			   ? NULL
			   : input_line(&options[key], keys[key], limit);
}

/* Check the options and store them in the import. Returns the option ca_file, or NULL. */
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
	/*
	 * The import may write every one of our aspects that a dataset can have (description, tags,
	 * owners and so on), except classification.  AspectId lists those before ASPECT_DEFINITION.
	 */
	DataHub hub = {.import = {.source = "datahub",
							  .has_definitions = true,
							  .aspects = (ASPECT_BIT(DEFINITION) - 1) & ~ASPECT_BIT(CLASSIFICATION),
							  .find_datasets = find_datasets},
				   .context = CurrentMemoryContext,
				   .property_names = map_create(),
				   .instances = map_create(),
				   .is_removed = map_create()};
	const char *ca_file;
	DataHubServer server;
	List *obsolete;

	caller_require_admin("import from DataHub");
	ca_file = read_options(&hub, object_argument(fcinfo, 2, "options"));
	server = datahub_open(required_text_argument(fcinfo, 0, "url"),
						  optional_text_argument(fcinfo, 1), ca_file);
	hub.import.url = server.address;
	import_begin(&hub.import, "urn");

	hub.spill = spill_begin();
	initStringInfo(&hub.record);
	datahub_read(&hub, &server);

	import_begin_writing(&hub.import);
	obsolete = definitions_write(&hub.import, hub.incoming_definitions);
	write_datasets(&hub);
	definitions_delete(&hub.import, obsolete);
	datahub_rewrite_urns(&hub.import);
	PG_RETURN_JSONB_P(import_finish(&hub.import));
}

/*
 * If the import fails, log_guard_call keeps the statement out of the server's log, because the
 * statement holds DataHub's access token.
 */
PG_FUNCTION_INFO_V1(catalog_import_datahub);
Datum
catalog_import_datahub(PG_FUNCTION_ARGS)
{
	return log_guard_call(import_datahub, fcinfo);
}
