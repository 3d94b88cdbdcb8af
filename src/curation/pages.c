/*
 * pages.c
 *		catalog_write_page: creates or changes a knowledge page.
 *
 * A page is a Markdown article. It stores the entities that it cites as items {"ref", "listed",
 * "as"}. "listed" is true for those that the writer gave under the key "references", and they
 * stay until that key is given again.  The others are found in the summary and body at each
 * write, and "as" holds their spelling there if it differs from the stored form.
 */
#include "postgres.h"

#include "base/limits.h"
#include "base/scratch.h"
#include "curation/citations.h"
#include "curation/input.h"
#include "curation/records.h"
#include "json/arguments.h"
#include "json/jsonb_values.h"

enum
{
	KEY_REF,
	KEY_SLUG,
	KEY_TITLE,
	KEY_SUMMARY,
	KEY_BODY,
	KEY_REFERENCES,
	KEY_COUNT
};

static const char *const keys[] = {"ref", "slug", "title", "summary", "body", "references", NULL};

/* The state for collecting the references of a page's new version. */
typedef struct PageCitations
{
	CurationEdit *edit;
	Jsonb *earlier;		  /* the previous version, or NULL */
	StringMap *was_cited; /* from previous_citations */
	AspectCollection *references;
	const char *where; /* the key that is being read, for errors */
} PageCitations;

/*
 * Return the page that the key "ref" or "slug" names, or else add one.  If two sessions
 * write the same new slug at once, the second changes the page that the first has added.
 */
static const DirectoryRow *
find_or_add(CurationEdit *edit, const JsonbValue *given)
{
	const JsonbValue *title = &given[KEY_TITLE];
	const char *slug;

	if (given[KEY_REF].type != jbvNull)
		return definition_named_by(edit, REF_KNOWLEDGE_PAGE, &given[KEY_REF]);
	if (given[KEY_SLUG].type == jbvNull)
		return definition_add(edit, REF_KNOWLEDGE_PAGE, input_line(title, "title", MAX_LABEL_BYTES),
							  NULL);

	for (slug = slug_given(&given[KEY_SLUG]);; edit_refresh(edit))
	{
		const DirectoryRow *page =
			directory_find(&(Ref){.entity = REF_KNOWLEDGE_PAGE, .name = slug});

		CHECK_FOR_INTERRUPTS();
		if (page == NULL)
			page = definition_try_add(edit, REF_KNOWLEDGE_PAGE,
									  input_line(title, "title", MAX_LABEL_BYTES), slug);
		if (page != NULL)
			return page;
	}
}

/*
 * Add a reference to the page.  One that the previous version cited is not checked again: it
 * may be hidden from the caller, or it may be a column that has been dropped since.
 */
static void
cite(PageCitations *citations, const char *text, bool is_listed)
{
	const char *ref = map_get(citations->was_cited, text);
	JsonbBuilder out = build_document();

	if (ref == NULL)
		ref = citation_require_visible(&citations->edit->viewer, text);
	if (collection_get(citations->references, ref) != NULL)
		return;
	build_string(&out, "ref", ref);
	build_bool(&out, "listed", is_listed);
	build_string(&out, "as", is_listed || strcmp(ref, text) == 0 ? NULL : text);
	collection_put(citations->references, ref, build_finish(&out));
}

static void
citation_error_context(void *citations)
{
	errcontext("citation in the page's %s", ((PageCitations *) citations)->where);
}

static void
cite_in_text(PageCitations *citations, Jsonb *page, const char *key)
{
	const char *text = member_string(page, key);
	Citation citation = {0};
	MemoryContext scratch = scratch_begin();

	citations->where = key;
	for (; text != NULL && citation_next(text, &citation); scratch_reset(scratch))
		cite(citations, citation.text, false);
	scratch_end(scratch);
}

/*
 * Add the references that are given under the key "references". They replace the previously
 * listed ones, except those that are hidden from the caller. Without the key, all the
 * previously listed ones stay.
 */
static void
cite_listed(PageCitations *citations, const JsonbValue *given, bool is_given)
{
	List *earlier = aspect_items(ASPECT(PAGE), citations->earlier);
	List *listed = input_list(given);
	MemoryContext scratch = scratch_begin();

	citations->where = "references";
	for (int i = 0; i < list_length(listed); i++, scratch_reset(scratch))
		cite(citations, input_line(list_nth(listed, i), "references", (size_t) 8 * MAX_REF_BYTES),
			 true);
	scratch_end(scratch);

	if (is_given)
		earlier =
			viewer_keep_hidden(&citations->edit->viewer, ASPECT(PAGE), NIL, citations->earlier);
	for (int i = 0; i < list_length(earlier); i++)
	{
		Jsonb *item = list_nth(earlier, i);

		if (object_get(&item->root, "listed")->val.boolean)
			collection_put(citations->references, member_string(item, "ref"), item);
	}
}

/*
 * Map the citations of the previous version to their stored references; cite() accepts these
 * without a check. Leave out a hidden reference that is not in the page's text. Otherwise the
 * caller could guess a hidden name, and learn from the lack of an error that the page lists it.
 */
static StringMap *
previous_citations(CurationEdit *edit, Jsonb *earlier)
{
	List *items = aspect_items(ASPECT(PAGE), earlier);
	const char *summary = member_string(earlier, "summary");
	const char *body = member_string(earlier, "body");
	const char *text = psprintf("%s\n%s", summary != NULL ? summary : "", body != NULL ? body : "");
	StringMap *by_text = map_create();
	StringMap *known = map_create();
	Citation citation = {0};

	for (int i = 0; i < list_length(items); i++)
	{
		Jsonb *item = list_nth(items, i);
		const char *ref = member_string(item, "ref");
		const char *spelling = member_string(item, "as");

		map_put(by_text, ref, ref);
		if (spelling != NULL)
			map_put(by_text, spelling, ref);
		if (viewer_item_is_visible(&edit->viewer, ASPECT(PAGE), item))
			map_put(known, ref, ref);
	}
	while (citation_next(text, &citation))
		map_put(known, citation.text, map_get(by_text, citation.text));
	return known;
}

/* Return the page with its member "references" filled in. */
static Jsonb *
with_references(CurationEdit *edit, Jsonb *page, Jsonb *earlier, const JsonbValue *listed,
				bool is_given)
{
	PageCitations citations = {edit, earlier, previous_citations(edit, earlier),
							   collection_open(ASPECT(PAGE), NULL, edit->context), NULL};
	ErrorContextCallback where = {error_context_stack, citation_error_context, &citations};

	error_context_stack = &where;
	cite_listed(&citations, listed, is_given);
	cite_in_text(&citations, page, "summary");
	cite_in_text(&citations, page, "body");
	error_context_stack = where.previous;
	return jsonb_with(page, "references", collection_value(citations.references));
}

PG_FUNCTION_INFO_V1(catalog_write_page);
Datum
catalog_write_page(PG_FUNCTION_ARGS)
{
	JsonbContainer *object = &object_argument(fcinfo, 0, "page")->root;
	CurationEdit *edit = definition_begin_edit("write_page");
	JsonbValue given[KEY_COUNT];
	const DirectoryRow *definition;
	AspectSlot *slot;
	Jsonb *page;

	object_read(object, keys, given, "key of a page");
	definition = find_or_add(edit, given);
	slot = definition_load_record(edit, definition);

	page = slot->previous != NULL ? slot->previous
								  : OBJECT_OF("slug", definition->slug, "title", definition->name);
	if (given[KEY_SLUG].type != jbvNull)
		page = jsonb_with(page, "slug", jsonb_of_string(slug_given(&given[KEY_SLUG])));
	if (object_has(object, "title"))
		page = jsonb_with(page, "title",
						  jsonb_of_string(input_line(&given[KEY_TITLE], "title", MAX_LABEL_BYTES)));
	for (int key = KEY_SUMMARY; key <= KEY_BODY; key++)
	{
		if (object_has(object, keys[key]))
			page =
				jsonb_with(page, keys[key], jsonb_of_string(input_prose(&given[key], keys[key])));
	}
	slot_set(edit, slot,
			 with_references(edit, page, slot->previous, &given[KEY_REFERENCES],
							 object_has(object, "references")));

	edit_write(edit, edit_changed(edit));
	edit_end(edit);
	return CStringGetTextDatum(definition->ref);
}
