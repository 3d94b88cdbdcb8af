/*
 * entities.c
 *		Reading each type of DataHub's entities.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/limits.h"
#include "base/sorted_set.h"
#include "import/datahub/datahub.h"
#include "json/jsonb_values.h"
#include "text/utf8.h"

#define REMOVED "DataHub has marked it removed"

static const char *const properties_of[REF_KNOWLEDGE_PAGE] = {
	[REF_TAG] = "tagProperties",
	[REF_GLOSSARY_TERM] = "glossaryTermInfo",
	[REF_GLOSSARY_NODE] = "glossaryNodeInfo",
	[REF_DOMAIN] = "domainProperties",
	[REF_DATA_PRODUCT] = "dataProductProperties"};

static DataHub *
counted(void *argument)
{
	DataHub *hub = argument;

	import_progress(&hub->import, "reading DataHub", ++hub->entities_read, -1);
	return hub;
}

static char *
kept(const DataHub *hub, const char *text)
{
	return is_filled(text) ? MemoryContextStrdup(hub->context, text) : NULL;
}

static const char *
first_title(const char *wanted, const char *fallback)
{
	const char *title = title_of(wanted);

	return title != NULL ? title : title_of(fallback);
}

static const char *
definition_problem(const DataHub *hub, const char *urn, const char *name, JsonValue *entity)
{
	if (entity_is_removed(entity))
		return REMOVED;
	if (name == NULL || strlen(urn) > MAX_REF_BYTES ||
		(hub->entity == REF_TAG && strlen(name) > MAX_NAME_BYTES))
		return "its name is empty or too long";
	return NULL;
}

static void
report_if_present(DataHub *hub, const char *urn, JsonValue *entity, const char *aspect,
				  const char *key)
{
	JsonValue *value = jsonc_member(aspect_of(entity, aspect), key);

	if (jsonc_is_true(value) || jsonc_length(value) > 0)
		report_lost(&hub->import.report, urn, psprintf("%s.%s", aspect, key),
					"the import does not take this aspect");
}

/* Curation that a definition cannot have here. */
static void
report_untaken(DataHub *hub, const char *urn, JsonValue *entity)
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

static void
read_definition(void *argument, const char *urn, JsonValue *entity)
{
	DataHub *hub = counted(argument);
	JsonValue *properties = aspect_of(entity, properties_of[hub->entity]);
	JsonValue *assets = jsonc_member(properties, "assets");
	const char *name = first_title(text_at(properties, "name"), urn_id(urn));
	const char *problem = definition_problem(hub, urn, name, entity);
	StringInfo facts = makeStringInfo();
	MemoryContext caller;
	Foreign *foreign;
	char *bytes;

	if (*urn == '\0' || map_get(hub->import.definitions, urn) != NULL)
		return;
	if (problem != NULL)
		report_skipped(&hub->import.report, urn, problem);
	else
		report_untaken(hub, urn, entity);
	put_shared_facts(facts, entity, properties);
	for (size_t i = 0; i < jsonc_length(assets); i++)
		fact_put(facts, (Fact){ASPECT_ASSETS, NULL,
							   text_at(jsonc_element(assets, i), "destinationUrn"), NULL});

	caller = MemoryContextSwitchTo(hub->context);
	bytes = memcpy(palloc(facts->len), facts->data, facts->len);
	foreign = palloc(sizeof(Foreign));
	*foreign = (Foreign){
		.key = kept(hub, urn),
		.entity = hub->entity,
		.name = kept(hub, name),
		.parent = kept(
			hub, text_at(properties, hub->entity == REF_DOMAIN ? "parentDomain" : "parentNode")),
		.facts = {bytes, bytes + facts->len},
		.is_removed = problem != NULL};
	hub->foreigns = lappend(hub->foreigns, foreign);
	map_put(hub->import.definitions, foreign->key, foreign);
	MemoryContextSwitchTo(caller);
}

static void
read_property(void *argument, const char *urn, JsonValue *entity)
{
	DataHub *hub = counted(argument);
	const char *name = text_at(aspect_of(entity, "propertyDefinition"), "qualifiedName");

	map_put(hub->property_names, MemoryContextStrdup(hub->context, urn),
			entity_is_removed(entity) ? "" : kept(hub, name));
}

static StringInfo
begin_shelved(DataHub *hub, Shelved kind, const char *dataset_urn)
{
	record_begin(&hub->record);
	record_put_byte(&hub->record, kind);
	record_put_string(&hub->record, dataset_urn);
	return &hub->record;
}

static void
read_dataset(void *argument, const char *urn, JsonValue *entity)
{
	DataHub *hub = counted(argument);
	const char *instance =
		urn_instance(text_at(aspect_of(entity, "dataPlatformInstance"), "instance"));
	DatasetUrn dataset;

	if (!urn_parse_dataset(urn, &dataset))
	{
		report_skipped(&hub->import.report, urn, "its URN is malformed");
		return;
	}
	if (is_filled(instance) && map_get(hub->instances, utf8_lower(instance)) == NULL)
		map_put(hub->instances, kept(hub, utf8_lower(instance)), hub);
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
		map_put(hub->is_removed, kept(hub, urn), hub);
	else
		report_if_present(hub, urn, entity, "deprecation", "deprecated");
	put_dataset_facts(hub, begin_shelved(hub, SHELVED_DATASET, urn), &dataset, entity);
	spill_put(hub->shelf, record_datum(&hub->record));
}

/* The datasets among these, or those of their fields.  Each is a URN, or has one under the key. */
static List *
datasets_among(JsonValue *things, const char *key)
{
	List *urns = NIL;

	for (size_t i = 0; i < jsonc_length(things); i++)
	{
		JsonValue *thing = jsonc_element(things, i);
		DatasetUrn dataset;

		if (urn_parse_dataset(key != NULL ? text_at(thing, key) : jsonc_text(thing), &dataset))
			urns = lappend(urns, pstrdup(dataset.urn));
	}
	return sorted_set(urns);
}

static void
attach(DataHub *hub, const char *urn, AspectId aspect, Jsonb *item, const List *datasets)
{
	const char *json = JsonbToCString(NULL, &item->root, 0);

	if (datasets == NIL)
		report_skipped(&hub->import.report, urn, "it is related to no dataset");
	for (int i = 0; i < list_length(datasets) && *urn != '\0'; i++)
	{
		CHECK_FOR_INTERRUPTS();
		fact_put(begin_shelved(hub, SHELVED_ATTACHMENT, list_nth(datasets, i)),
				 (Fact){aspect, NULL, urn, json});
		spill_put(hub->shelf, record_datum(&hub->record));
	}
}

static bool
skips(DataHub *hub, const char *urn, JsonValue *entity, const char *problem)
{
	if (entity_is_removed(entity))
		problem = REMOVED;
	if (problem != NULL)
		report_skipped(&hub->import.report, urn, problem);
	return problem != NULL;
}

static const char *
filled_at(JsonValue *object, const char *key)
{
	const char *text = text_at(object, key);

	return is_filled(text) ? text : NULL;
}

static void
read_query(void *argument, const char *urn, JsonValue *entity)
{
	DataHub *hub = counted(argument);
	JsonValue *query = aspect_of(entity, "queryProperties");
	const char *sql = text_at(jsonc_member(query, "statement"), "value");
	const char *source = text_at(query, "source");
	List *datasets =
		datasets_among(jsonc_member(aspect_of(entity, "querySubjects"), "subjects"), "entity");
	List *reads = NIL;

	if (skips(hub, urn, entity,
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
	DataHub *hub = counted(argument);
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
	if (!skips(hub, urn, entity, NULL))
		attach(hub, urn, ASPECT_INCIDENTS, item,
			   datasets_among(jsonc_member(incident, "entities"), NULL));
}

static void
read_document(void *argument, const char *urn, JsonValue *entity)
{
	DataHub *hub = counted(argument);
	JsonValue *document = aspect_of(entity, "documentInfo");
	const char *content = text_at(jsonc_member(document, "contents"), "text");
	bool is_published = same_text(text_at(jsonc_member(document, "status"), "state"), "PUBLISHED");

	if (!skips(hub, urn, entity, is_published ? NULL : "it is not published"))
		attach(hub, urn, ASPECT_CONTEXT_DOCUMENTS,
			   OBJECT_OF("title", first_title(text_at(document, "title"), urn_id(urn)), "content",
						 content != NULL ? content : ""),
			   datasets_among(jsonc_member(document, "relatedAssets"), "asset"));
}

static void
read_definitions(DataHub *hub, const Server *server, RefEntity entity, const char *type)
{
	Scroll scroll = {type, NULL, false, read_definition};

	hub->entity = entity;
	server_scroll(server, &scroll, hub);
}

void
datahub_read(DataHub *hub, const Server *server)
{
	static const Scroll scrolls[] = {
		{"structuredProperty", "propertyDefinition,status", false, read_property},
		{"dataset",
		 "status,dataPlatformInstance,datasetProperties,editableDatasetProperties,schemaMetadata,"
		 "editableSchemaMetadata,globalTags,glossaryTerms,ownership,domains,institutionalMemory,"
		 "structuredProperties,upstreamLineage,deprecation",
		 false, read_dataset},
		{"query", "queryProperties,querySubjects,status", false, read_query},
		{"incident", NULL, false, read_incident},
		{"document", "documentInfo,status", true, read_document}};

	read_definitions(hub, server, REF_DOMAIN, "domain");
	read_definitions(hub, server, REF_GLOSSARY_NODE, "glossaryNode");
	read_definitions(hub, server, REF_GLOSSARY_TERM, "glossaryTerm");
	read_definitions(hub, server, REF_TAG, "tag");
	read_definitions(hub, server, REF_DATA_PRODUCT, "dataProduct");
	for (size_t i = 0; i < lengthof(scrolls); i++)
	{
		if (server_scroll(server, &scrolls[i], hub))
			continue;

		/* Unknown is not empty: the documents of an earlier import stay. */
		hub->import.aspects &= ~ASPECT_BIT(CONTEXT_DOCUMENTS);
		report_skipped(&hub->import.report, "urn:li:entityType:datahub.document",
					   "this DataHub does not serve context documents");
	}
}
