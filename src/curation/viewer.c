/*
 * viewer.c
 *		Showing stored values as far as one caller may see them.
 *
 * Every value that is returned to a caller goes through viewer_show, whether in a fetch, a
 * view, the history or a dry run.  So an item that names a hidden dataset is left out of
 * them all.
 */
#include "postgres.h"

#include "base/scratch.h"
#include "curation/viewer.h"
#include "db/lookup.h"
#include "json/arguments.h"
#include "json/jsonb_values.h"

CurationViewer
viewer_begin(const Caller *caller)
{
	return (CurationViewer){caller, CurrentMemoryContext, map_create(), map_create()};
}

static const char *
definition_name(CurationViewer *viewer, const char *ref)
{
	const char *name = map_get(viewer->names, ref);

	if (name == NULL)
	{
		const DirectoryRow *definition = directory_get(ref);

		if (definition == NULL)
			return NULL;
		name = MemoryContextStrdup(viewer->context, definition->name);
		map_put(viewer->names, MemoryContextStrdup(viewer->context, ref), name);
	}
	return name;
}

const char *
viewer_resolve_citation(CurationViewer *viewer, const char *link)
{
	Ref ref = ref_parse(link);
	const DirectoryRow *definition;

	if (!is_in_directory(ref.entity))
		return row_text(
			sql_row(sql_read("SELECT catalog_store.fetched_ref($1)", arg_text(link)), 0), 0);
	definition = directory_find(&ref);
	return definition == NULL || definition->deleted ? NULL : definition->ref;
}

/*
 * Whether a link is visible.  For an entity of a connection we check only the caller's
 * rights, not that it exists, since no dataset is deleted while its connection exists.
 */
static bool
link_is_visible(CurationViewer *viewer, const char *link)
{
	if (link_is_urn(link))
		return true;
	if (ref_parse(link).connection != NULL)
		return caller_can_see_ref(viewer->caller, link);
	return viewer_resolve_citation(viewer, link) != NULL;
}

bool
viewer_item_is_visible(CurationViewer *viewer, const AspectKind *aspect, Jsonb *item)
{
	List *reads = aspect->has_reads ? list_of_jsonb(member_of(item, "reads")) : NIL;

	for (int i = 0; i < list_length(reads) && !viewer->caller->admin; i++)
	{
		if (!caller_can_see_ref(viewer->caller, string_of_jsonb(list_nth(reads, i))))
			return false;
	}
	return (aspect->links != LINKS_DATA && aspect->links != LINKS_CITATIONS) ||
		   link_is_visible(viewer, aspect_item_link(aspect, item));
}

/* Return an item for display, or NULL if it is hidden. */
static Jsonb *
show_item(CurationViewer *viewer, const AspectKind *aspect, Jsonb *item)
{
	if (aspect->links == LINKS_DEFINITIONS)
	{
		const char *ref = aspect_item_link(aspect, item);

		return OBJECT_OF("ref", ref, "name", definition_name(viewer, ref));
	}
	if (!viewer_item_is_visible(viewer, aspect, item))
		return NULL;
	if (aspect->links == LINKS_CITATIONS)
		return member_of(item, "ref");
	return aspect->has_reads && object_has(&item->root, "reads") ? jsonb_with(item, "reads", NULL)
																 : item;
}

Jsonb *
viewer_show(CurationViewer *viewer, const AspectKind *aspect, Jsonb *value)
{
	List *items;
	List *shown = NIL;

	if (!aspect->has_reads && (aspect->links == LINKS_NONE || aspect->links == LINKS_TAGS))
		return value;

	items = aspect_items(aspect, value);
	for (int i = 0; i < list_length(items); i++)
	{
		Jsonb *item = show_item(viewer, aspect, list_nth(items, i));

		CHECK_FOR_INTERRUPTS();
		if (item != NULL)
			shown = lappend(shown, item);
	}
	return aspect_with_items(aspect, value, shown);
}

List *
viewer_keep_hidden(CurationViewer *viewer, const AspectKind *aspect, List *items, Jsonb *earlier)
{
	List *earlier_items = viewer->caller->admin ? NIL : aspect_items(aspect, earlier);
	StringMap *given = map_create();

	for (int i = 0; i < list_length(items); i++)
		map_put(given, aspect_item_key(aspect, list_nth(items, i)), items);
	for (int i = 0; i < list_length(earlier_items); i++)
	{
		Jsonb *item = list_nth(earlier_items, i);
		const char *key = aspect_item_key(aspect, item);

		/*
		 * Do not keep a page's citation of a deleted definition or page. Anyone who may edit a
		 * page sees all of those, so one that is not visible must have been deleted.
		 */
		bool is_deleted = aspect->links == LINKS_CITATIONS && !link_is_urn(key) &&
						  is_in_directory(ref_parse(key).entity);

		if (map_get(given, key) == NULL && !viewer_item_is_visible(viewer, aspect, item) &&
			!is_deleted)
			items = lappend(items, item);
	}
	return items;
}

/*
 * viewer_show for the views.  Anyone can call it with any value, so it returns NULL to a
 * caller without a persona, who could otherwise learn the names of definitions.
 */
PG_FUNCTION_INFO_V1(catalog_shown_value);
Datum
catalog_shown_value(PG_FUNCTION_ARGS)
{
	Caller caller = caller_load();
	CurationViewer viewer = viewer_begin(&caller);
	const AspectKind *aspect = aspect_named(optional_text_argument(fcinfo, 0));
	Jsonb *shown = caller_may_anywhere(&caller, NULL)
					   ? viewer_show(&viewer, aspect, PG_GETARG_JSONB_P(1))
					   : NULL;

	if (shown == NULL)
		PG_RETURN_NULL();
	PG_RETURN_JSONB_P(shown);
}

/* target_find for SQL functions.  Returns the stored form of the reference. */
PG_FUNCTION_INFO_V1(catalog_store_curated_ref);
Datum
catalog_store_curated_ref(PG_FUNCTION_ARGS)
{
	Caller caller = caller_load();
	CurationViewer viewer = viewer_begin(&caller);
	Ref ref = ref_parse(optional_text_argument(fcinfo, 0));

	return CStringGetTextDatum(
		target_find(&viewer, ref, PG_GETARG_BOOL(1) ? PRESENT_OR_PAST : PRESENT_ONLY).ref);
}
