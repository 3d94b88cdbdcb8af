/*
 * aspects.c
 *		Turns the aspects of DataHub's entities into raw items.
 *
 * DataHub divides an entity's metadata into named JSON objects, such as "ownership", which it
 * calls aspects. They are not the catalog's own aspects (ASPECT_*), which the raw items
 * (import/raw_items.h) become. The first item for a key wins, so what people edited in DataHub
 * is added before what DataHub ingested.
 */
#include "postgres.h"

#include <math.h>

#include "common/shortest_dec.h"
#include "miscadmin.h"

#include "base/limits.h"
#include "import/datahub/datahub.h"
#include "text/utf8.h"

#define SYSTEM_TYPE "__system__"

JsonValue *
aspect_of(JsonValue *entity, const char *name)
{
	return jsonc_member(jsonc_member(entity, name), "value");
}

const char *
text_at(JsonValue *object, const char *key)
{
	return jsonc_text(jsonc_member(object, key));
}

bool
entity_is_removed(JsonValue *entity)
{
	return jsonc_is_true(jsonc_member(aspect_of(entity, "status"), "removed"));
}

/*
 * Return an owner's type. Newer servers give it in "typeUrn", which overrides "type". For a
 * built-in type, "__system__data_steward" becomes "DATA_STEWARD".
 */
static const char *
owner_type(JsonValue *owner)
{
	const char *id = urn_id(text_at(owner, "typeUrn"));
	char *upper;

	if (id == NULL)
		return text_at(owner, "type");
	if (!starts_with(id, SYSTEM_TYPE))
		return id;
	upper = pstrdup(id + strlen(SYSTEM_TYPE));
	for (char *c = upper; *c != '\0'; c++)
		*c = (char) pg_ascii_toupper(*c);
	return upper;
}

static void
put_custom_properties(StringInfo raw_items, JsonValue *map)
{
	struct json_object_iterator end = json_object_iter_init_default();

	if (!json_object_is_type(map, json_type_object))
		return;
	for (struct json_object_iterator at = json_object_iter_begin(map);
		 !json_object_iter_equal(&at, &end); json_object_iter_next(&at))
	{
		JsonValue *value = json_object_iter_peek_value(&at);
		const char *text = jsonc_text(value);

		if (value != NULL)
			raw_item_put(
				raw_items,
				(RawItem){ASPECT_CUSTOM_PROPERTIES, NULL,
						  utf8_clean(json_object_iter_peek_name(&at)),
						  text != NULL ? text : utf8_clean(json_object_get_string(value))});
	}
}

void
put_common_items(StringInfo raw_items, JsonValue *entity, JsonValue *properties)
{
	JsonValue *owners = jsonc_member(aspect_of(entity, "ownership"), "owners");
	JsonValue *links = jsonc_member(aspect_of(entity, "institutionalMemory"), "elements");
	JsonValue *domains = jsonc_member(aspect_of(entity, "domains"), "domains");

	raw_item_put(raw_items,
				 (RawItem){ASPECT_DESCRIPTION, NULL, NULL, text_at(properties, "description")});
	raw_item_put(raw_items,
				 (RawItem){ASPECT_DESCRIPTION, NULL, NULL, text_at(properties, "definition")});
	raw_item_put(raw_items,
				 (RawItem){ASPECT_DOMAIN, NULL, jsonc_text(jsonc_element(domains, 0)), NULL});
	put_custom_properties(raw_items, jsonc_member(properties, "customProperties"));
	for (size_t i = 0; i < jsonc_length(owners); i++)
	{
		JsonValue *owner = jsonc_element(owners, i);

		raw_item_put(raw_items, (RawItem){ASPECT_OWNERS, NULL, urn_id(text_at(owner, "owner")),
										  owner_type(owner)});
	}
	for (size_t i = 0; i < jsonc_length(links); i++)
	{
		JsonValue *link = jsonc_element(links, i);

		raw_item_put(raw_items, (RawItem){ASPECT_DOCUMENTATION, NULL, text_at(link, "url"),
										  text_at(link, "description")});
	}
}

/*
 * Add the tags and glossary terms of a dataset or column. If DataHub uses a tag without
 * defining it, the id in its URN becomes its name.
 */
static void
put_tags_and_terms(const DataHub *hub, StringInfo raw_items, const char *column,
				   JsonValue *global_tags, JsonValue *glossary_terms)
{
	JsonValue *tags = jsonc_member(global_tags, "tags");
	JsonValue *terms = jsonc_member(glossary_terms, "terms");

	for (size_t i = 0; i < jsonc_length(tags); i++)
	{
		const char *tag = text_at(jsonc_element(tags, i), "tag");

		if (tag != NULL && map_get(hub->import.definitions, tag) == NULL)
			tag = urn_id(tag);
		raw_item_put(raw_items, (RawItem){ASPECT_TAGS, column, tag, NULL});
	}
	for (size_t i = 0; i < jsonc_length(terms); i++)
		raw_item_put(raw_items, (RawItem){ASPECT_GLOSSARY_TERMS, column,
										  text_at(jsonc_element(terms, i), "urn"), NULL});
}

/* Add the description, tags and terms of each field in a schema. */
static void
put_fields(const DataHub *hub, StringInfo raw_items, JsonValue *fields)
{
	for (size_t i = 0; i < jsonc_length(fields); i++)
	{
		JsonValue *field = jsonc_element(fields, i);
		const char *column = urn_field_name(text_at(field, "fieldPath"));

		if (column == NULL)
			continue;
		raw_item_put(raw_items,
					 (RawItem){ASPECT_DESCRIPTION, column, NULL, text_at(field, "description")});
		put_tags_and_terms(hub, raw_items, column, jsonc_member(field, "globalTags"),
						   jsonc_member(field, "glossaryTerms"));
	}
}

/* Return a structured property's strings and finite numbers as a JSON array, or NULL if none. */
static const char *
property_values(JsonValue *values)
{
	StringInfoData json;

	initStringInfo(&json);
	for (size_t i = 0; i < jsonc_length(values); i++)
	{
		const char *text = text_at(jsonc_element(values, i), "string");
		JsonValue *number = jsonc_member(jsonc_element(values, i), "double");

		if (text == NULL && (number == NULL || !isfinite(json_object_get_double(number))))
			continue;
		appendStringInfoChar(&json, json.len == 0 ? '[' : ',');
		if (text != NULL)
			jsontext_string(&json, text);
		else
			appendStringInfoString(&json,
								   double_to_shortest_decimal(json_object_get_double(number)));
	}
	return json.len == 0 ? NULL : psprintf("%s]", json.data);
}

/*
 * Add a dataset's structured properties. One whose definition DataHub has removed gets an empty
 * key, so raw_item_put leaves it out.
 */
static void
put_structured_properties(DataHub *hub, StringInfo raw_items, const char *urn,
						  JsonValue *properties)
{
	for (size_t i = 0; i < jsonc_length(properties); i++)
	{
		const char *property = text_at(jsonc_element(properties, i), "propertyUrn");
		const char *values = property_values(jsonc_member(jsonc_element(properties, i), "values"));
		const char *name;

		if (property == NULL || values == NULL)
			continue;
		name = map_get(hub->property_names, property);
		if (name != NULL && *name == '\0')
			report_skipped_part(&hub->import.report, urn,
								psprintf("structured_properties: %s", property),
								"its definition is not imported");
		raw_item_put(raw_items, (RawItem){ASPECT_STRUCTURED_PROPERTIES, NULL,
										  name != NULL ? name : urn_id(property), values});
	}
}

/* Whether two URNs name one table: one name may have a prefix, such as a platform instance. */
static bool
is_same_table(const DatasetUrn *a, const DatasetUrn *b)
{
	const char *one = utf8_lower(psprintf(".%s", a->name));
	const char *other = utf8_lower(psprintf(".%s", b->name));
	size_t shared = Min(strlen(one), strlen(other));

	return strcmp(one + strlen(one) - shared, other + strlen(other) - shared) == 0;
}

/* Add an entry of fineGrainedLineages: an edge from each upstream field to each downstream one. */
static void
put_column_lineage(DataHub *hub, StringInfo raw_items, const DatasetUrn *dataset,
				   JsonValue *lineage)
{
	JsonValue *sources = jsonc_member(lineage, "upstreams");
	JsonValue *targets = jsonc_member(lineage, "downstreams");

	if (jsonc_length(sources) * jsonc_length(targets) > MAX_RECORDED_EDGES)
	{
		report_skipped_part(&hub->import.report, dataset->urn, "column lineage",
							"it has too many edges");
		return;
	}
	for (size_t i = 0; i < jsonc_length(targets); i++)
	{
		DatasetUrn to;
		DatasetUrn from;

		CHECK_FOR_INTERRUPTS();
		if (!urn_parse_dataset(jsonc_text(jsonc_element(targets, i)), &to))
			continue;
		if (!is_same_table(&to, dataset))
		{
			report_skipped_part(&hub->import.report, dataset->urn,
								psprintf("lineage into %s", to.urn),
								"it leads into another table than its record's");
			continue;
		}
		for (size_t j = 0; j < jsonc_length(sources); j++)
		{
			if (urn_parse_dataset(jsonc_text(jsonc_element(sources, j)), &from))
				raw_item_put(raw_items,
							 (RawItem){RAW_UPSTREAM, from.field != NULL ? to.field : NULL, from.urn,
									   from.field});
		}
	}
}

void
put_dataset_items(DataHub *hub, StringInfo raw_items, const DatasetUrn *dataset, JsonValue *entity)
{
	JsonValue *upstreams = jsonc_member(aspect_of(entity, "upstreamLineage"), "upstreams");
	JsonValue *fine_grained =
		jsonc_member(aspect_of(entity, "upstreamLineage"), "fineGrainedLineages");

	raw_item_put(raw_items,
				 (RawItem){ASPECT_DESCRIPTION, NULL, NULL,
						   text_at(aspect_of(entity, "editableDatasetProperties"), "description")});
	put_common_items(raw_items, entity, aspect_of(entity, "datasetProperties"));
	put_tags_and_terms(hub, raw_items, NULL, aspect_of(entity, "globalTags"),
					   aspect_of(entity, "glossaryTerms"));
	put_structured_properties(
		hub, raw_items, dataset->urn,
		jsonc_member(aspect_of(entity, "structuredProperties"), "properties"));
	put_fields(
		hub, raw_items,
		jsonc_member(aspect_of(entity, "editableSchemaMetadata"), "editableSchemaFieldInfo"));
	put_fields(hub, raw_items, jsonc_member(aspect_of(entity, "schemaMetadata"), "fields"));

	for (size_t i = 0; i < jsonc_length(upstreams); i++)
		raw_item_put(raw_items, (RawItem){RAW_UPSTREAM, NULL,
										  text_at(jsonc_element(upstreams, i), "dataset"), NULL});
	for (size_t i = 0; i < jsonc_length(fine_grained); i++)
		put_column_lineage(hub, raw_items, dataset, jsonc_element(fine_grained, i));
}
