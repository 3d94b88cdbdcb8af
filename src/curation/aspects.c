/*
 * aspects.c
 *		The kinds of aspect, and the references inside their values.
 *
 * Definitions (tags, glossary terms and nodes, domains and data products) and pages are stored
 * as aspects too, so that one history and one rollback serve all curation.  A stored value
 * names a definition only by its reference.  viewer.c adds the definition's current name when
 * the value is read.
 */
#include "postgres.h"

#include "base/string_map.h"
#include "curation/aspects.h"
#include "json/jsonb_values.h"
#include "ref/syntax.h"
#include "text/utf8.h"

#define DATA_SCOPES (SCOPE_DATASET | SCOPE_COLUMN)
#define ALL_SCOPES (DATA_SCOPES | SCOPE_DEFINITION)

const AspectKind aspects[ASPECT_COUNT] = {
	[ASPECT_DESCRIPTION] = {"description", ALL_SCOPES, SHAPE_SINGLE, NULL, LINKS_NONE, false},
	[ASPECT_TAGS] = {"tags", DATA_SCOPES, SHAPE_LIST, NULL, LINKS_TAGS, false},
	[ASPECT_GLOSSARY_TERMS] = {"glossary_terms", DATA_SCOPES, SHAPE_LIST, "ref", LINKS_DEFINITIONS,
							   false},
	[ASPECT_OWNERS] = {"owners", ALL_SCOPES, SHAPE_LIST, "id", LINKS_NONE, false},
	[ASPECT_DOMAIN] = {"domain", DATA_SCOPES, SHAPE_SINGLE, "ref", LINKS_DEFINITIONS, false},
	[ASPECT_CUSTOM_PROPERTIES] = {"custom_properties", ALL_SCOPES, SHAPE_MAP, NULL, LINKS_NONE,
								  false},
	[ASPECT_STRUCTURED_PROPERTIES] = {"structured_properties", DATA_SCOPES, SHAPE_MAP, NULL,
									  LINKS_NONE, false},
	[ASPECT_DOCUMENTATION] = {"documentation", ALL_SCOPES, SHAPE_LIST, "url", LINKS_NONE, false},
	[ASPECT_CLASSIFICATION] = {"classification", DATA_SCOPES, SHAPE_SINGLE, NULL, LINKS_NONE,
							   false},
	[ASPECT_CURATED_QUERIES] = {"curated_queries", SCOPE_DATASET, SHAPE_LIST, "id", LINKS_NONE,
								true},
	[ASPECT_INCIDENTS] = {"incidents", SCOPE_DATASET, SHAPE_LIST, "id", LINKS_NONE, false},
	[ASPECT_CONTEXT_DOCUMENTS] = {"context_documents", SCOPE_DATASET, SHAPE_LIST, "id", LINKS_NONE,
								  false},
	[ASPECT_DEFINITION] = {"definition", 0, SHAPE_SINGLE, NULL, LINKS_NONE, false},
	[ASPECT_PAGE] = {"page", 0, SHAPE_SINGLE, "ref", LINKS_CITATIONS, false},
	[ASPECT_PARENT] = {"parent", 0, SHAPE_SINGLE, "ref", LINKS_DEFINITIONS, false},
	[ASPECT_STATUS] = {"status", 0, SHAPE_SINGLE, NULL, LINKS_NONE, false},
	[ASPECT_ASSETS] = {"assets", 0, SHAPE_LIST, "ref", LINKS_DATA, false},
	[ASPECT_MAPPINGS] = {"mappings", 0, SHAPE_LIST, "ref", LINKS_DATA, false},
	[ASPECT_QUALITY_CHECKS] = {"quality_checks", 0, SHAPE_LIST, "rule", LINKS_NONE, true},
};

const AspectKind *
aspect_named(const char *name)
{
	for (int i = 0; i < ASPECT_COUNT; i++)
	{
		if (strcmp(aspects[i].name, name) == 0)
			return &aspects[i];
	}
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("unknown aspect \"%s\"", name));
}

/* The result is copied out of ref_print's large buffer, as an edit may hold thousands of tags. */
char *
tag_ref(const char *name)
{
	char *printed = ref_print(&(Ref){.entity = REF_TAG, .name = name});
	char *ref = pstrdup(printed);

	pfree(printed);
	return ref;
}

List *
aspect_items(const AspectKind *aspect, Jsonb *value)
{
	Assert(aspect->shape != SHAPE_MAP);
	if (aspect->links == LINKS_CITATIONS)
		return list_of_jsonb(member_of(value, "references"));
	if (aspect->shape == SHAPE_LIST)
		return list_of_jsonb(value);
	return value == NULL ? NIL : list_make1(value);
}

Jsonb *
aspect_with_items(const AspectKind *aspect, Jsonb *value, List *items)
{
	if (aspect->links == LINKS_CITATIONS)
		return value == NULL ? NULL : jsonb_with(value, "references", jsonb_of_list(items));
	if (aspect->shape == SHAPE_LIST)
		return jsonb_of_list(items);
	return items == NIL ? NULL : linitial(items);
}

char *
aspect_item_key(const AspectKind *aspect, Jsonb *item)
{
	char *key = aspect->key == NULL ? string_of_jsonb(item) : member_string(item, aspect->key);

	if (key == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("an item of %s lacks its \"%s\"", aspect->name, aspect->key));
	return aspect->links == LINKS_TAGS ? utf8_lower(key) : key;
}

char *
aspect_item_link(const AspectKind *aspect, Jsonb *item)
{
	return aspect->links == LINKS_TAGS ? tag_ref(string_of_jsonb(item))
									   : aspect_item_key(aspect, item);
}

List *
aspect_links_gained(const AspectKind *aspect, Jsonb *before, Jsonb *after)
{
	List *items;
	StringMap *in_before;
	List *gained = NIL;

	if (aspect->links == LINKS_NONE || after == NULL)
		return NIL;
	in_before = map_create();
	items = aspect_items(aspect, before);
	for (int i = 0; i < list_length(items); i++)
		map_put(in_before, aspect_item_link(aspect, list_nth(items, i)), items);

	items = aspect_items(aspect, after);
	for (int i = 0; i < list_length(items); i++)
	{
		char *link = aspect_item_link(aspect, list_nth(items, i));

		if (map_get(in_before, link) == NULL)
			gained = lappend(gained, link);
	}
	return gained;
}

Jsonb *
aspect_map_links(const AspectKind *aspect, Jsonb *value, LinkMapper map, void *argument)
{
	List *items = aspect_items(aspect, value);
	StringMap *seen = map_create();
	List *kept = NIL;

	for (int i = 0; i < list_length(items); i++)
	{
		Jsonb *item = list_nth(items, i);
		const char *link = aspect_item_link(aspect, item);
		const char *mapped = map(argument, link);

		if (mapped == NULL || map_get(seen, mapped) != NULL)
			continue;
		map_put(seen, mapped, item);
		kept =
			lappend(kept, mapped == link ? item : jsonb_with(item, "ref", jsonb_of_string(mapped)));
	}
	return aspect_with_items(aspect, value, kept);
}

Jsonb *
aspect_map_reads(const AspectKind *aspect, Jsonb *value, LinkMapper map, void *argument)
{
	List *items = aspect_items(aspect, value);

	for (int i = 0; i < list_length(items); i++)
	{
		Jsonb *item = list_nth(items, i);
		List *reads = list_of_jsonb(member_of(item, "reads"));

		for (int j = 0; j < list_length(reads); j++)
			lfirst(list_nth_cell(reads, j)) =
				jsonb_of_string(map(argument, string_of_jsonb(list_nth(reads, j))));
		lfirst(list_nth_cell(items, i)) = jsonb_with(item, "reads", jsonb_of_list(reads));
	}
	return aspect_with_items(aspect, value, items);
}
