/*
 * values.c
 *		Converts raw items to the values of aspects.
 *
 * Each value is one that catalog_apply could have written. An item that catalog_apply would
 * refuse is reported and left out, and the other items of its aspect are still imported. So
 * each make_ function returns NULL for an item that it has reported.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "miscadmin.h"

#include "base/limits.h"
#include "base/sorted_set.h"
#include "curation/aspect_size.h"
#include "curation/collection.h"
#include "curation/directory.h"
#include "curation/input.h"
#include "db/subtransaction.h"
#include "import/values.h"
#include "json/jsonb_values.h"

/* The conversion of one aspect. */
typedef struct Conversion
{
	Import *import;
	const IncomingAspect *incoming;
	const ImportTarget *dataset; /* NULL for a definition */
	const RawItem *raw;			 /* the item being converted, or NULL for the aspect as a whole */
} Conversion;

IncomingAspects
incoming_aspects_begin(void)
{
	return (IncomingAspects){NIL, map_create()};
}

/* Return the key of an aspect in the map: a letter for its kind, and then its column. */
static char *
aspect_key(const char *column, int kind)
{
	size_t length = strlen(column);
	char *name = palloc(length + 2);

	name[0] = (char) ('A' + kind);
	memcpy(name + 1, column, length + 1);
	return name;
}

IncomingAspect *
incoming_aspect_find(const IncomingAspects *all_incoming, const char *column, int kind)
{
	return map_get(all_incoming->by_key, aspect_key(column, kind));
}

IncomingAspect *
incoming_aspect_get(IncomingAspects *all_incoming, const char *column, int kind,
					const char *record_id)
{
	const char *name = aspect_key(column, kind);
	IncomingAspect *incoming = map_get(all_incoming->by_key, name);

	if (incoming == NULL)
	{
		incoming = palloc(sizeof(IncomingAspect));
		*incoming = (IncomingAspect){.column = column, .kind = kind, .record_id = record_id};
		map_put(all_incoming->by_key, name, incoming);
		all_incoming->all = lappend(all_incoming->all, incoming);
	}
	return incoming;
}

void
incoming_aspect_add(IncomingAspect *incoming, RawItem raw)
{
	incoming->raw_items =
		lappend(incoming->raw_items, memcpy(palloc(sizeof(RawItem)), &raw, sizeof(RawItem)));
}

/* Report the current item, or the whole aspect, as not imported. Returns NULL. */
static void *
skip(const Conversion *conversion, const char *reason)
{
	const IncomingAspect *incoming = conversion->incoming;
	const char *part = aspects[incoming->kind].name;

	if (*incoming->column != '\0')
		part = psprintf("%s of column %s", part, incoming->column);
	if (conversion->raw != NULL)
		part = psprintf("%s: %s", part, conversion->raw->key);
	report_skipped_part(&conversion->import->report, incoming->record_id, part, reason);
	return NULL;
}

/* Return the item's key as one line of text, or skip the item if that is empty or too long. */
static const char *
key_as_label(const Conversion *conversion, size_t limit)
{
	const char *line = one_line(conversion->raw->key);

	if (line == NULL || strlen(line) > limit)
		return skip(conversion, psprintf("its name is empty, or longer than %zu bytes", limit));
	return line;
}

/* Return the imported definition that the item's key names, or skip the item. */
static const IncomingDefinition *
linked_definition(const Conversion *conversion, RefEntity entity)
{
	const IncomingDefinition *imported =
		map_get(conversion->import->definitions, conversion->raw->key);

	if (imported == NULL || imported->entity != entity)
		return skip(conversion, "the source has no such definition");
	if (imported->ref == NULL)
		return skip(conversion, "its definition is not imported");
	return imported;
}

/*
 * Return a tag's name as the catalog spells it. If the source uses a tag without defining it,
 * merge.c creates the tag outside the changeset, as catalog_apply does.
 */
static Jsonb *
make_tag(const Conversion *conversion)
{
	const char *name;

	if (map_get(conversion->import->definitions, conversion->raw->key) != NULL)
	{
		const IncomingDefinition *imported = linked_definition(conversion, REF_TAG);

		return imported == NULL ? NULL : jsonb_of_string(imported->stored_name);
	}
	name = key_as_label(conversion, MAX_NAME_BYTES);
	if (name != NULL)
	{
		const DirectoryRow *tag = directory_find(&(Ref){.entity = REF_TAG, .name = name});

		if (tag != NULL && !tag->deleted)
			name = tag->name;
	}
	return jsonb_of_string(name);
}

static Jsonb *
make_link(const Conversion *conversion, RefEntity entity)
{
	const IncomingDefinition *imported = linked_definition(conversion, entity);

	return imported == NULL ? NULL : OBJECT_OF("ref", imported->ref);
}

static Jsonb *
make_owner(const Conversion *conversion)
{
	const char *id = key_as_label(conversion, MAX_LABEL_BYTES);
	const char *type = title_of(conversion->raw->value);

	return id == NULL ? NULL : OBJECT_OF("id", id, "type", type != NULL ? type : "TECHNICAL_OWNER");
}

/* Raise an error unless catalog_apply would accept this URL. */
static void
check_link(void *url)
{
	JsonbValue value = {.type = jbvString, .val.string = {.len = (int) strlen(url), .val = url}};

	input_link(&value, "url");
}

static Jsonb *
make_documentation(const Conversion *conversion)
{
	char *url = one_line(conversion->raw->key);
	const char *description = conversion->raw->value;

	if (url == NULL || run_in_subtransaction(check_link, url, SUBTRANSACTION_COMMIT) != NULL)
		return skip(conversion, "it is no http or https address");
	return OBJECT_OF("url", url, "description", is_nonempty(description) ? description : NULL);
}

/* Turn the source's keys of the datasets that a query reads into sorted references. */
static Jsonb *
datasets_read(const Conversion *conversion, Jsonb *keys)
{
	List *given = list_of_jsonb(keys);
	List *refs = NIL;

	Assert(conversion->dataset != NULL);
	for (int i = 0; i < list_length(given); i++)
	{
		List *found = targets_prefer_same_connection(
			conversion->dataset, conversion->import->find_datasets(
									 conversion->import, string_of_jsonb(list_nth(given, i))));

		if (found != NIL)
			refs = lappend(refs, pstrdup(((ImportTarget *) linitial(found))->ref));
	}
	refs = sorted_set(refs);
	for (int i = 0; i < list_length(refs); i++)
		lfirst(list_nth_cell(refs, i)) = jsonb_of_string(list_nth(refs, i));
	return jsonb_of_list(refs);
}

/*
 * Make a curated query, an incident or a context document. Its id is a hash of the source's
 * key, so the id stays the same when the item is edited at the source.
 */
static Jsonb *
make_attachment(const Conversion *conversion)
{
	const char *key = conversion->raw->key;
	uint64 hash = hash_bytes_extended((const unsigned char *) key, (int) strlen(key), 0);
	Jsonb *item = jsonb_of_text(conversion->raw->value);

	if (aspect_is_oversized(item))
		return skip(conversion, "it is larger than an aspect may be");
	item = jsonb_with(item, "reads", datasets_read(conversion, member_of(item, "reads")));
	return jsonb_with(item, "id",
					  jsonb_of_string(psprintf("%012llx", (unsigned long long) (hash >> 16))));
}

/* Convert the current raw item. */
static Jsonb *
make_item(const Conversion *conversion)
{
	switch (conversion->raw->kind)
	{
		case ASPECT_DESCRIPTION:
		case ASPECT_CUSTOM_PROPERTIES:
			return jsonb_of_string(conversion->raw->value);
		case ASPECT_STRUCTURED_PROPERTIES:
			return jsonb_of_text(conversion->raw->value);
		case ASPECT_TAGS:
			return make_tag(conversion);
		case ASPECT_GLOSSARY_TERMS:
			return make_link(conversion, REF_GLOSSARY_TERM);
		case ASPECT_DOMAIN:
			return make_link(conversion, REF_DOMAIN);
		case ASPECT_OWNERS:
			return make_owner(conversion);
		case ASPECT_DOCUMENTATION:
			return make_documentation(conversion);
		case ASPECT_ASSETS:
			return OBJECT_OF("ref", conversion->raw->key, "role", conversion->raw->value);
		default:
			return make_attachment(conversion);
	}
}

/* Convert all the items. An aspect with a single value takes the first valid one. */
static Jsonb *
make_value(Conversion conversion)
{
	const AspectKind *aspect = &aspects[conversion.incoming->kind];
	AspectCollection *items = NULL;

	if (aspect->shape != SHAPE_SINGLE)
		items = collection_open(aspect, NULL, CurrentMemoryContext);
	for (int i = 0; i < list_length(conversion.incoming->raw_items); i++)
	{
		const char *key;
		Jsonb *item;

		CHECK_FOR_INTERRUPTS();
		conversion.raw = list_nth(conversion.incoming->raw_items, i);
		item = make_item(&conversion);
		if (item == NULL)
			continue;
		if (items == NULL)
			return item;
		key = aspect->shape == SHAPE_MAP ? key_as_label(&conversion, MAX_LABEL_BYTES)
										 : aspect_item_key(aspect, item);
		if (key != NULL && collection_get(items, key) == NULL)
			collection_put(items, key, item);
	}
	return items == NULL ? NULL : collection_value(items);
}

void
incoming_aspect_convert(Import *import, IncomingAspect *incoming, const ImportTarget *dataset)
{
	Conversion conversion = {import, incoming, dataset, NULL};

	Assert(incoming->kind < ASPECT_COUNT);
	incoming->value = make_value(conversion);
	if (aspect_is_oversized(incoming->value))
	{
		incoming->value = skip(&conversion, "it is larger than an aspect may be");
		incoming->keeps_stored = true;
	}
}
