/*
 * entities.c
 *		Reads each type of DataHub entity.
 *
 * The read_ functions are called by datahub_scroll, in a memory context that is reset after
 * each page. Whatever they store for later is copied into the import's context or the spill
 * file.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/limits.h"
#include "base/sorted_set.h"
#include "import/datahub/datahub.h"
#include "json/jsonb_values.h"
#include "text/utf8.h"

#define REASON_REMOVED "DataHub has marked it removed"

/* The DataHub aspect that holds the name and description of each kind of definition. */
static const char *const properties_of[REF_KNOWLEDGE_PAGE] = {
	[REF_TAG] = "tagProperties",
	[REF_GLOSSARY_TERM] = "glossaryTermInfo",
	[REF_GLOSSARY_NODE] = "glossaryNodeInfo",
	[REF_DOMAIN] = "domainProperties",
	[REF_DATA_PRODUCT] = "dataProductProperties"};

/* Count an entity towards the progress, and return the callback's argument as the import. */
static DataHub *
count_entity(void *argument)
{
	DataHub *hub = argument;

	import_progress(&hub->import, "reading DataHub", ++hub->entities_read, -1);
	return hub;
}

/* Copy a string so that it outlives the page. An empty string gives NULL. */
static char *
copy_for_import(const DataHub *hub, const char *text)
{
	return is_nonempty(text) ? MemoryContextStrdup(hub->context, text) : NULL;
}

/* Make a title from the first of two texts that is not blank. */
static const char *
first_title(const char *wanted, const char *fallback)
{
	const char *title = title_of(wanted);

	return title != NULL ? title : title_of(fallback);
}

/* Return why a definition cannot be imported, or NULL if it can. */
static const char *
definition_problem(const DataHub *hub, const char *urn, const char *name, JsonValue *entity)
{
	if (entity_is_removed(entity))
		return REASON_REMOVED;
	if (name == NULL || strlen(urn) > MAX_REF_BYTES ||
		(hub->entity == REF_TAG && strlen(name) > MAX_NAME_BYTES))
		return "its name is empty or too long";
	return NULL;
}

/* Report a member of an aspect as not imported, if it is true or a non-empty array. */
static void
report_if_present(DataHub *hub, const char *urn, JsonValue *entity, const char *aspect,
				  const char *key)
{
	JsonValue *value = jsonc_member(aspect_of(entity, aspect), key);

	if (jsonc_is_true(value) || jsonc_length(value) > 0)
		report_skipped_part(&hub->import.report, urn, psprintf("%s.%s", aspect, key),
							"the import does not take this aspect");
}

/* Report the aspects that DataHub allows on a definition and the catalog does not. */
static void
report_unsupported(DataHub *hub, const char *urn, JsonValue *entity)
{
	static const char *const parts[][2] = {{"deprecation", "deprecated"},
										   {"globalTags", "tags"},
										   {"glossaryTerms", "terms"},
										   {"structuredProperties", "properties"},
										   {"glossaryRelatedTerms", "isRelatedTerms"},
										   {"glossaryRelatedTerms", "hasRelatedTerms"},
										   {"glossaryRelatedTerms", "relatedTerms"},
										   {"glossaryRelatedTerms", "values"}};

	for (size_t i = 0; i < lengthof(parts); i++)
		report_if_present(hub, urn, entity, parts[i][0], parts[i][1]);
}

/*
 * Store a definition in memory. One that cannot be imported is stored too, marked as removed,
 * so that its uses are reported with the right reason.
 */
static void
read_definition(void *argument, const char *urn, JsonValue *entity)
{
	DataHub *hub = count_entity(argument);
	JsonValue *properties = aspect_of(entity, properties_of[hub->entity]);
	JsonValue *assets = jsonc_member(properties, "assets");
	const char *name = first_title(text_at(properties, "name"), urn_id(urn));
	const char *problem = definition_problem(hub, urn, name, entity);
	StringInfo raw_items = makeStringInfo();
	MemoryContext caller;
	IncomingDefinition *imported;
	char *bytes;

	if (*urn == '\0' || map_get(hub->import.definitions, urn) != NULL)
		return;
	if (problem != NULL)
		report_skipped(&hub->import.report, urn, problem);
	else
		report_unsupported(hub, urn, entity);
	put_common_items(raw_items, entity, properties);
	for (size_t i = 0; i < jsonc_length(assets); i++)
		raw_item_put(raw_items,
					 (RawItem){ASPECT_ASSETS, NULL,
							   text_at(jsonc_element(assets, i), "destinationUrn"), NULL});

	caller = MemoryContextSwitchTo(hub->context);
	bytes = memcpy(palloc(raw_items->len), raw_items->data, raw_items->len);
	imported = palloc(sizeof(IncomingDefinition));
	*imported = (IncomingDefinition){
		.key = copy_for_import(hub, urn),
		.entity = hub->entity,
		.name = copy_for_import(hub, name),
		.parent = copy_for_import(
			hub, text_at(properties, hub->entity == REF_DOMAIN ? "parentDomain" : "parentNode")),
		.raw_items = {bytes, bytes + raw_items->len},
		.is_removed = problem != NULL};
	hub->incoming_definitions = lappend(hub->incoming_definitions, imported);
	map_put(hub->import.definitions, imported->key, imported);
	MemoryContextSwitchTo(caller);
}

/* Remember the name of a structured property. */
static void
read_property(void *argument, const char *urn, JsonValue *entity)
{
	DataHub *hub = count_entity(argument);
	const char *name = text_at(aspect_of(entity, "propertyDefinition"), "qualifiedName");

	map_put(hub->property_names, MemoryContextStrdup(hub->context, urn),
			entity_is_removed(entity) ? "" : copy_for_import(hub, name));
}

/* Begin a record for the spill file, and return the buffer to append its raw items to. */
static StringInfo
begin_spilled(DataHub *hub, SpilledKind kind, const char *dataset_urn)
{
	record_begin(&hub->record);
	record_put_byte(&hub->record, kind);
	record_put_string(&hub->record, dataset_urn);
	return &hub->record;
}

static void
read_dataset(void *argument, const char *urn, JsonValue *entity)
{
	DataHub *hub = count_entity(argument);
	const char *instance =
		urn_instance(text_at(aspect_of(entity, "dataPlatformInstance"), "instance"));
	DatasetUrn dataset;

	if (!urn_parse_dataset(urn, &dataset))
	{
		report_skipped(&hub->import.report, urn, "its URN is malformed");
		return;
	}
	if (is_nonempty(instance) && map_get(hub->instances, utf8_lower(instance)) == NULL)
		map_put(hub->instances, copy_for_import(hub, utf8_lower(instance)), hub);
	if (pg_strcasecmp(dataset.platform, hub->import.scope) != 0)
	{
		report_skipped(
			&hub->import.report, urn,
			strcmp(dataset.platform, "tableau") == 0
				? "it is a Tableau entity"
				: psprintf("it is on another platform (%s)", title_of(dataset.platform)));
		return;
	}
	if (entity_is_removed(entity))
		map_put(hub->is_removed, copy_for_import(hub, urn), hub);
	else
		report_if_present(hub, urn, entity, "deprecation", "deprecated");
	put_dataset_items(hub, begin_spilled(hub, SPILLED_DATASET, urn), &dataset, entity);
	spill_put(hub->spill, record_datum(&hub->record));
}

/*
 * Return the sorted URNs of the datasets that an array names, directly or by one of their
 * fields. Each element is a URN or, if a key is given, an object with a URN under that key.
 */
static List *
datasets_among(JsonValue *elements, const char *key)
{
	List *urns = NIL;

	for (size_t i = 0; i < jsonc_length(elements); i++)
	{
		JsonValue *element = jsonc_element(elements, i);
		DatasetUrn dataset;

		if (urn_parse_dataset(key != NULL ? text_at(element, key) : jsonc_text(element), &dataset))
			urns = lappend(urns, pstrdup(dataset.urn));
	}
	return sorted_set(urns);
}

/* Write a query, incident or document to the spill file, once for each of its datasets. */
static void
attach(DataHub *hub, const char *urn, AspectId aspect, Jsonb *item, const List *datasets)
{
	const char *json = JsonbToCString(NULL, &item->root, 0);

	if (datasets == NIL)
		report_skipped(&hub->import.report, urn, "it is related to no dataset");
	for (int i = 0; i < list_length(datasets) && *urn != '\0'; i++)
	{
		CHECK_FOR_INTERRUPTS();
		raw_item_put(begin_spilled(hub, SPILLED_ATTACHMENT, list_nth(datasets, i)),
					 (RawItem){aspect, NULL, urn, json});
		spill_put(hub->spill, record_datum(&hub->record));
	}
}

/* If the entity is removed or has a problem, report it and return true. */
static bool
report_if_skipped(DataHub *hub, const char *urn, JsonValue *entity, const char *problem)
{
	if (entity_is_removed(entity))
		problem = REASON_REMOVED;
	if (problem != NULL)
		report_skipped(&hub->import.report, urn, problem);
	return problem != NULL;
}

/* Like text_at, but an empty string gives NULL. */
static const char *
filled_at(JsonValue *object, const char *key)
{
	const char *text = text_at(object, key);

	return is_nonempty(text) ? text : NULL;
}

static void
read_query(void *argument, const char *urn, JsonValue *entity)
{
	DataHub *hub = count_entity(argument);
	JsonValue *query = aspect_of(entity, "queryProperties");
	const char *sql = text_at(jsonc_member(query, "statement"), "value");
	const char *source = text_at(query, "source");
	List *datasets =
		datasets_among(jsonc_member(aspect_of(entity, "querySubjects"), "subjects"), "entity");
	List *reads = NIL;

	if (report_if_skipped(hub, urn, entity,
						  source != NULL && strcmp(source, "MANUAL") != 0
							  ? "ingestion found it: nobody curated it"
						  : one_line(sql) == NULL ? "it has no statement"
												  : NULL))
		return;
	for (int i = 0; i < list_length(datasets); i++)
		reads = lappend(reads, jsonb_of_string(list_nth(datasets, i)));
	attach(hub, urn, ASPECT_CURATED_QUERIES,
		   jsonb_with(OBJECT_OF("name", first_title(text_at(query, "name"), sql), "sql", sql,
								"description", filled_at(query, "description")),
					  "reads", jsonb_of_list(reads)),
		   datasets);
}

static void
read_incident(void *argument, const char *urn, JsonValue *entity)
{
	DataHub *hub = count_entity(argument);
	JsonValue *incident = aspect_of(entity, "incidentInfo");
	JsonValue *status = jsonc_member(incident, "status");
	bool is_resolved = same_text(text_at(status, "state"), "RESOLVED");
	const char *type = first_title(text_at(incident, "customType"), text_at(incident, "type"));
	Jsonb *item = OBJECT_OF(
		"title", first_title(text_at(incident, "title"), type != NULL ? type : "Incident"),
		"description", filled_at(incident, "description"), "status",
		is_resolved ? "resolved" : "open");

	if (is_resolved)
		item = jsonb_with(item, "resolution", jsonb_of_string(filled_at(status, "message")));
	if (!report_if_skipped(hub, urn, entity, NULL))
		attach(hub, urn, ASPECT_INCIDENTS, item,
			   datasets_among(jsonc_member(incident, "entities"), NULL));
}

static void
read_document(void *argument, const char *urn, JsonValue *entity)
{
	DataHub *hub = count_entity(argument);
	JsonValue *document = aspect_of(entity, "documentInfo");
	const char *content = text_at(jsonc_member(document, "contents"), "text");
	bool is_published = same_text(text_at(jsonc_member(document, "status"), "state"), "PUBLISHED");

	if (!report_if_skipped(hub, urn, entity, is_published ? NULL : "it is not published"))
		attach(hub, urn, ASPECT_CONTEXT_DOCUMENTS,
			   OBJECT_OF("title", first_title(text_at(document, "title"), urn_id(urn)), "content",
						 content != NULL ? content : ""),
			   datasets_among(jsonc_member(document, "relatedAssets"), "asset"));
}

static void
read_definitions(DataHub *hub, const DataHubServer *server, RefEntity entity, const char *type)
{
	DataHubScroll scroll = {type, NULL, false, read_definition};

	hub->entity = entity;
	datahub_scroll(server, &scroll, hub);
}

void
datahub_read(DataHub *hub, const DataHubServer *server)
{
	static const DataHubScroll scrolls[] = {
		{"structuredProperty", "propertyDefinition,status", false, read_property},
		{"dataset",
		 "status,dataPlatformInstance,datasetProperties,editableDatasetProperties,schemaMetadata,"
		 "editableSchemaMetadata,globalTags,glossaryTerms,ownership,domains,institutionalMemory,"
		 "structuredProperties,upstreamLineage,deprecation",
		 false, read_dataset},
		{"query", "queryProperties,querySubjects,status", false, read_query},
		{"incident", NULL, false, read_incident},
		{"document", "documentInfo,status", true, read_document}};

	/* Definitions come first, because reading a dataset looks its tags up among them. */
	read_definitions(hub, server, REF_DOMAIN, "domain");
	read_definitions(hub, server, REF_GLOSSARY_NODE, "glossaryNode");
	read_definitions(hub, server, REF_GLOSSARY_TERM, "glossaryTerm");
	read_definitions(hub, server, REF_TAG, "tag");
	read_definitions(hub, server, REF_DATA_PRODUCT, "dataProduct");
	for (size_t i = 0; i < lengthof(scrolls); i++)
	{
		if (datahub_scroll(server, &scrolls[i], hub))
			continue;

		/* The server cannot list documents, so do not remove those of an earlier import. */
		Assert(scrolls[i].visit == read_document);
		hub->import.aspects &= ~ASPECT_BIT(CONTEXT_DOCUMENTS);
		report_skipped(&hub->import.report, "urn:li:entityType:datahub.document",
					   "this DataHub does not serve context documents");
	}
}
