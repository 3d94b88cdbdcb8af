/*
 * pages.c
 *		Writing knowledge pages.
 *
 * Each of a page's references says whether it was listed.  Those stay until the
 * list is given again; the others come and go with the text that cites them.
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

typedef struct Citing
{
	Edit *edit;
	Jsonb *earlier;
	StringMap *was_cited; /* by the text in the earlier page: its reference there */
	Collection *references;
	const char *where;
} Citing;

/* Two who write the same new slug at once write one page, in turns. */
static const Definition *
find_or_add(Edit *edit, const JsonbValue *given)
{
	const JsonbValue *title = &given[KEY_TITLE];
	const char *slug;

	if (given[KEY_REF].type != jbvNull)
		return record_named_by(edit, REF_KNOWLEDGE_PAGE, &given[KEY_REF]);
	if (given[KEY_SLUG].type == jbvNull)
		return record_add(edit, REF_KNOWLEDGE_PAGE, input_line(title, "title", MAX_LABEL_BYTES),
						  NULL);

	for (slug = slug_given(&given[KEY_SLUG]);; edit_refresh(edit))
	{
		const Definition *page = directory_find(&(Ref){.entity = REF_KNOWLEDGE_PAGE, .name = slug});

		CHECK_FOR_INTERRUPTS();
		if (page == NULL)
			page = record_try_add(edit, REF_KNOWLEDGE_PAGE,
								  input_line(title, "title", MAX_LABEL_BYTES), slug);
		if (page != NULL)
			return page;
	}
}

/*
 * What the page cited before is not checked again: its new editor may not see
 * it, and a column may have been dropped since.
 */
static void
cite(Citing *citing, const char *text, bool is_listed)
{
	const char *ref = map_get(citing->was_cited, text);
	Builder out = build_document();

	if (ref == NULL)
		ref = record_citation(&citing->edit->viewer, text);
	if (collection_get(citing->references, ref) != NULL)
		return;
	build_string(&out, "ref", ref);
	build_bool(&out, "listed", is_listed);
	build_string(&out, "as", is_listed || strcmp(ref, text) == 0 ? NULL : text);
	collection_put(citing->references, ref, build_finish(&out));
}

static void
say_where(void *citing)
{
	errcontext("citation in the page's %s", ((Citing *) citing)->where);
}

static void
cite_in_text(Citing *citing, Jsonb *page, const char *key)
{
	const char *text = member_string(page, key);
	Citation citation = {0};
	MemoryContext scratch = scratch_begin();

	citing->where = key;
	for (; text != NULL && citation_next(text, &citation); scratch_reset(scratch))
		cite(citing, citation.text, false);
	scratch_end(scratch);
}

static void
cite_listed(Citing *citing, const JsonbValue *given, bool is_given)
{
	List *earlier = aspect_items(ASPECT(PAGE), citing->earlier);
	List *listed = input_list(given);
	MemoryContext scratch = scratch_begin();

	citing->where = "references";
	for (int i = 0; i < list_length(listed); i++, scratch_reset(scratch))
		cite(citing, input_line(list_nth(listed, i), "references", (size_t) 8 * MAX_REF_BYTES),
			 true);
	scratch_end(scratch);

	if (is_given)
		earlier = viewer_keep_hidden(&citing->edit->viewer, ASPECT(PAGE), NIL, citing->earlier);
	for (int i = 0; i < list_length(earlier); i++)
	{
		Jsonb *item = list_nth(earlier, i);

		if (object_get(&item->root, "listed")->val.boolean)
			collection_put(citing->references, member_string(item, "ref"), item);
	}
}

/* A hidden reference that was only listed is not known to the editor, so must not be confirmed. */
static StringMap *
earlier_citations(Edit *edit, Jsonb *earlier)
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
		if (viewer_sees_item(&edit->viewer, ASPECT(PAGE), item))
			map_put(known, ref, ref);
	}
	while (citation_next(text, &citation))
		map_put(known, citation.text, map_get(by_text, citation.text));
	return known;
}

static Jsonb *
with_references(Edit *edit, Jsonb *page, Jsonb *earlier, const JsonbValue *listed, bool is_given)
{
	Citing citing = {edit, earlier, earlier_citations(edit, earlier),
					 collection_open(ASPECT(PAGE), NULL, edit->context), NULL};
	ErrorContextCallback where = {error_context_stack, say_where, &citing};

	error_context_stack = &where;
	cite_listed(&citing, listed, is_given);
	cite_in_text(&citing, page, "summary");
	cite_in_text(&citing, page, "body");
	error_context_stack = where.previous;
	return jsonb_with(page, "references", collection_value(citing.references));
}

PG_FUNCTION_INFO_V1(catalog_write_page);
Datum
catalog_write_page(PG_FUNCTION_ARGS)
{
	JsonbContainer *object = &object_argument(fcinfo, 0, "page")->root;
	Edit *edit = record_edit("write_page");
	JsonbValue given[KEY_COUNT];
	const Definition *definition;
	Slot *slot;
	Jsonb *page;

	object_read(object, keys, given, "key of a page");
	definition = find_or_add(edit, given);
	slot = record_load(edit, definition);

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
