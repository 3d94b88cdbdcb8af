/*
 * values.c
 *		From a source's facts to the values of aspects.
 *
 * Each value is one that an apply could have written.  A fact that an apply would
 * refuse costs only itself.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "miscadmin.h"

#include "base/limits.h"
#include "base/sorted_set.h"
#include "curation/collection.h"
#include "curation/directory.h"
#include "curation/input.h"
#include "db/subtransaction.h"
#include "import/values.h"
#include "json/jsonb_values.h"

typedef struct Making
{
	Import *import;
	const Wish *wish;
	const Holding *dataset;
	const Fact *fact;
} Making;

Wishes
wishes_begin(void)
{
	return (Wishes){NIL, map_create()};
}

static char *
place_name(const char *column, int kind)
{
	size_t length = strlen(column);
	char *name = palloc(length + 2);

	name[0] = (char) ('A' + kind);
	memcpy(name + 1, column, length + 1);
	return name;
}

Wish *
wish_find(const Wishes *wishes, const char *column, int kind)
{
	return map_get(wishes->by_place, place_name(column, kind));
}

Wish *
wish_at(Wishes *wishes, const char *column, int kind, const char *origin)
{
	const char *name = place_name(column, kind);
	Wish *wish = map_get(wishes->by_place, name);

	if (wish == NULL)
	{
		wish = palloc(sizeof(Wish));
		*wish = (Wish){.column = column, .kind = kind, .origin = origin};
		map_put(wishes->by_place, name, wish);
		wishes->all = lappend(wishes->all, wish);
	}
	return wish;
}

void
wish_add(Wish *wish, Fact fact)
{
	wish->facts = lappend(wish->facts, memcpy(palloc(sizeof(Fact)), &fact, sizeof(Fact)));
}

static void *
lose(const Making *making, const char *reason)
{
	const Wish *wish = making->wish;
	const char *part = aspects[wish->kind].name;

	if (*wish->column != '\0')
		part = psprintf("%s of column %s", part, wish->column);
	if (making->fact != NULL)
		part = psprintf("%s: %s", part, making->fact->key);
	report_lost(&making->import->report, wish->origin, part, reason);
	return NULL;
}

static const char *
key_as_label(const Making *making, size_t limit)
{
	const char *line = one_line(making->fact->key);

	if (line == NULL || strlen(line) > limit)
		return lose(making, psprintf("its name is empty, or longer than %zu bytes", limit));
	return line;
}

static const Foreign *
linked_definition(const Making *making, RefEntity entity)
{
	const Foreign *foreign = map_get(making->import->definitions, making->fact->key);

	if (foreign == NULL || foreign->entity != entity)
		return lose(making, "the source has no such definition");
	if (foreign->ref == NULL)
		return lose(making, "its definition is not imported");
	return foreign;
}

/* A tag that is only used comes into being as it does in an apply, outside the changeset. */
static Jsonb *
make_tag(const Making *making)
{
	const char *name;

	if (map_get(making->import->definitions, making->fact->key) != NULL)
	{
		const Foreign *foreign = linked_definition(making, REF_TAG);

		return foreign == NULL ? NULL : jsonb_of_string(foreign->stored_name);
	}
	name = key_as_label(making, MAX_NAME_BYTES);
	if (name != NULL)
	{
		const Definition *tag = directory_find(&(Ref){.entity = REF_TAG, .name = name});

		if (tag != NULL && !tag->deleted)
			name = tag->name;
	}
	return jsonb_of_string(name);
}

static Jsonb *
make_link(const Making *making, RefEntity entity)
{
	const Foreign *foreign = linked_definition(making, entity);

	return foreign == NULL ? NULL : OBJECT_OF("ref", foreign->ref);
}

static Jsonb *
make_owner(const Making *making)
{
	const char *id = key_as_label(making, MAX_LABEL_BYTES);
	const char *type = title_of(making->fact->value);

	return id == NULL ? NULL : OBJECT_OF("id", id, "type", type != NULL ? type : "TECHNICAL_OWNER");
}

static void
check_link(void *url)
{
	JsonbValue value = {.type = jbvString, .val.string = {.len = (int) strlen(url), .val = url}};

	input_link(&value, "url");
}

static Jsonb *
make_documentation(const Making *making)
{
	char *url = one_line(making->fact->key);
	const char *description = making->fact->value;

	if (url == NULL || run_in_subtransaction(check_link, url, SUBTRANSACTION_COMMIT) != NULL)
		return lose(making, "it is no http or https address");
	return OBJECT_OF("url", url, "description", is_filled(description) ? description : NULL);
}

static Jsonb *
datasets_read(const Making *making, Jsonb *keys)
{
	List *given = list_of_jsonb(keys);
	List *refs = NIL;

	for (int i = 0; i < list_length(given); i++)
	{
		List *found = holdings_near(
			making->dataset,
			making->import->find_datasets(making->import, string_of_jsonb(list_nth(given, i))));

		if (found != NIL)
			refs = lappend(refs, pstrdup(((Holding *) linitial(found))->ref));
	}
	refs = sorted_set(refs);
	for (int i = 0; i < list_length(refs); i++)
		lfirst(list_nth_cell(refs, i)) = jsonb_of_string(list_nth(refs, i));
	return jsonb_of_list(refs);
}

/* The id comes from the source's key, so it lasts through edits there. */
static Jsonb *
make_attachment(const Making *making)
{
	const char *key = making->fact->key;
	uint64 hash = hash_bytes_extended((const unsigned char *) key, (int) strlen(key), 0);
	Jsonb *item = jsonb_of_text(making->fact->value);

	if (VARSIZE(item) > MAX_ASPECT_BYTES)
		return lose(making, "it is larger than an aspect may be");
	item = jsonb_with(item, "reads", datasets_read(making, member_of(item, "reads")));
	return jsonb_with(item, "id",
					  jsonb_of_string(psprintf("%012llx", (unsigned long long) (hash >> 16))));
}

static Jsonb *
make_item(const Making *making)
{
	switch (making->fact->kind)
	{
		case ASPECT_DESCRIPTION:
		case ASPECT_CUSTOM_PROPERTIES:
			return jsonb_of_string(making->fact->value);
		case ASPECT_STRUCTURED_PROPERTIES:
			return jsonb_of_text(making->fact->value);
		case ASPECT_TAGS:
			return make_tag(making);
		case ASPECT_GLOSSARY_TERMS:
			return make_link(making, REF_GLOSSARY_TERM);
		case ASPECT_DOMAIN:
			return make_link(making, REF_DOMAIN);
		case ASPECT_OWNERS:
			return make_owner(making);
		case ASPECT_DOCUMENTATION:
			return make_documentation(making);
		case ASPECT_ASSETS:
			return OBJECT_OF("ref", making->fact->key, "role", making->fact->value);
		default:
			return make_attachment(making);
	}
}

static Jsonb *
make_value(Making making)
{
	const Aspect *aspect = &aspects[making.wish->kind];
	Collection *items = NULL;

	if (aspect->shape != SHAPE_SINGLE)
		items = collection_open(aspect, NULL, CurrentMemoryContext);
	for (int i = 0; i < list_length(making.wish->facts); i++)
	{
		const char *key;
		Jsonb *item;

		CHECK_FOR_INTERRUPTS();
		making.fact = list_nth(making.wish->facts, i);
		item = make_item(&making);
		if (item == NULL)
			continue;
		if (items == NULL)
			return item;
		key = aspect->shape == SHAPE_MAP ? key_as_label(&making, MAX_LABEL_BYTES)
										 : aspect_item_key(aspect, item);
		if (key != NULL && collection_get(items, key) == NULL)
			collection_put(items, key, item);
	}
	return items == NULL ? NULL : collection_value(items);
}

void
wish_settle(Import *import, Wish *wish, const Holding *dataset)
{
	Making making = {import, wish, dataset, NULL};

	wish->value = make_value(making);
	if (wish->value != NULL && piece_of_jsonb(wish->value).length > MAX_ASPECT_BYTES)
	{
		wish->value = lose(&making, "it is larger than an aspect may be");
		wish->is_unknown = true;
	}
}
