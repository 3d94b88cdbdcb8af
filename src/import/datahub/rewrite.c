/*
 * rewrite.c
 *		Replaces the DataHub URNs in the catalog's own texts by references.
 *
 * Pages, insights, memories, the notes of changesets and recorded calls may name an entity by
 * its URN, such as urn:li:tag:pii. The import ends by turning that into mcp:tag:pii. Pages, and
 * the column "refs" of insights and memories, are changed by changesets and can be rolled back.
 * Other text is updated in place, because a changeset would keep a copy of a memory that its
 * author may later want deleted. A URN inside a web address is left alone, or the link would
 * break.
 */
#include "postgres.h"

#include "base/limits.h"
#include "base/scratch.h"
#include "curation/aspect_size.h"
#include "curation/citations.h"
#include "import/datahub/datahub.h"
#include "import/merge.h"
#include "json/arguments.h"
#include "json/jsonb_values.h"
#include "text/utf8.h"

/* How many pages go into one changeset. */
#define PAGES_AT_ONCE 100

/* Stands for the reference of a URN that names nothing in the catalog. */
#define NO_ENTITY ""

/* The row that is being rewritten. Each distinct URN in it is resolved and reported once. */
typedef struct RewrittenRow
{
	Import *import;
	const char *table; /* the public view, id and reference by which the report names the row */
	int64 id;
	const char *ref;
	StringMap *refs;		 /* the reference, or NO_ENTITY, of each URN so far */
	StringMap *in_addresses; /* the set of URNs that were left in web addresses */
} RewrittenRow;

/*
 * Return the reference of a dataset or column, or NULL. If several connections have it, take
 * the first on which it is not removed.
 */
static const char *
data_ref(Import *import, const DatasetUrn *urn)
{
	List *found = import->find_datasets(import, urn->urn);
	const char *fallback = NULL;

	for (int i = 0; i < list_length(found); i++)
	{
		const ImportTarget *dataset = list_nth(found, i);
		const char *ref = dataset->ref;

		if (urn->field != NULL)
		{
			const char *column = target_columns_find(target_columns_load(dataset), urn->field);

			ref = column != NULL ? ref_of_column(ref, column) : NULL;
		}
		if (ref != NULL && !dataset->is_removed)
			return ref;
		if (fallback == NULL)
			fallback = ref;
	}
	return fallback;
}

/* Return the reference of the definition, dataset or column that a URN names, or NULL. */
static const char *
entity_ref(Import *import, const char *urn)
{
	const IncomingDefinition *imported = map_get(import->definitions, urn);
	const DirectoryRow *tag;
	DatasetUrn dataset;

	if (imported != NULL)
		return imported->ref;
	if (urn_parse_dataset(urn, &dataset))
		return data_ref(import, &dataset);
	if (!starts_with(urn, "urn:li:tag:") || one_line(urn_id(urn)) == NULL)
		return NULL;
	tag = directory_find(&(Ref){.entity = REF_TAG, .name = one_line(urn_id(urn))});
	return tag == NULL || tag->deleted ? NULL : tag->ref;
}

static void
report_unresolved(const RewrittenRow *row, const char *urn)
{
	JsonbBuilder out = build_document();

	build_string(&out, "urn", urn);
	build_string(&out, "table", row->table);
	build_int(&out, "row", row->id);
	build_string(&out, "ref", row->ref);
	report_add_item(&row->import->report, LIST_UNRESOLVED_URNS, row->table, build_finish(&out));
}

/* Return the reference for a URN, or the link itself if there is none. This is a LinkMapper. */
static const char *
rewrite_link(void *argument, const char *link)
{
	RewrittenRow *row = argument;
	const char *ref = link_is_urn(link) ? map_get(row->refs, link) : NO_ENTITY;

	if (ref == NULL)
	{
		CHECK_FOR_INTERRUPTS();
		ref = strlen(link) <= MAX_REF_BYTES ? entity_ref(row->import, link) : NULL;
		if (ref == NULL || strlen(ref) > MAX_REF_BYTES)
		{
			report_unresolved(row, link);
			ref = NO_ENTITY;
		}
		else
			row->import->report.counts[COUNT_REFERENCES_REWRITTEN]++;
		map_put(row->refs, link, ref);
	}
	return *ref == '\0' ? link : ref;
}

/*
 * Append a reference to prose. A tag's name is quoted if the reference would not be read back
 * whole, as when it has a space or ends with a period.
 */
static void
append_cited(StringInfo out, const char *ref)
{
	Citation citation = {0};

	if (ref_parse(ref).entity != REF_TAG ||
		(citation_next(ref, &citation) && strcmp(citation.text, ref) == 0))
		appendStringInfoString(out, ref);
	else
	{
		appendStringInfoString(out, "mcp:tag:");
		append_quoted(out, ref_parse(ref).name, '"');
	}
}

/*
 * Find the end of a web address: a space, a quote, or a closing bracket that the address did
 * not open, such as that of a Markdown link.
 */
static const char *
end_of_address(const char *at)
{
	for (int depth = 0; *at != '\0' && !is_ascii_space(*at) && strchr("<>\"'`|", *at) == NULL; at++)
	{
		depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
		if (depth < 0)
			break;
	}
	return at;
}

/*
 * Whether a position is inside a web address, or follows a slash as in a relative one. The
 * caller asks about positions in ascending order. *scanned begins at the start of the text and
 * records how far it has been read, so that the text is read only once.
 */
static bool
is_in_address(const char *text, const char *position, const char **scanned)
{
	Assert(position >= text && *scanned >= text);
	while (*scanned < position)
		*scanned = starts_with(*scanned, "://") ? end_of_address(*scanned) : *scanned + 1;
	return *scanned > position || (position > text && position[-1] == '/');
}

/* Return prose with its URNs replaced, or NULL if nothing changes. The text may be NULL. */
static char *
rewrite_text(RewrittenRow *row, const char *text)
{
	Citation citation = {0};
	StringInfoData out;
	const char *scanned = text;
	size_t copied = 0;

	initStringInfo(&out);
	while (text != NULL && citation_next(text, &citation))
	{
		const char *ref = citation.text;

		if (is_in_address(text, text + citation.start, &scanned))
			map_put(row->in_addresses, citation.text, row);
		else
			ref = rewrite_link(row, citation.text);
		if (ref == citation.text)
			continue;
		appendBinaryStringInfo(&out, text + copied, (int) (citation.start - copied));
		append_cited(&out, ref);
		copied = citation.end;
	}
	if (copied == 0)
		return NULL;
	appendStringInfoString(&out, text + copied);
	return out.data;
}

/*
 * Rewrite a string in a suggested change. If the whole string is a known URN, which may hold
 * spaces, it becomes a bare reference. Otherwise it is treated as prose.
 */
static void
rewrite_string(RewrittenRow *row, JsonbValue *value)
{
	const char *text = value_as_string(value, "value");
	bool is_urn = link_is_urn(text) && entity_ref(row->import, text) != NULL;
	const char *rewritten = is_urn ? rewrite_link(row, text) : rewrite_text(row, text);

	if (rewritten != NULL)
	{
		value->val.string.val = unconstify(char *, rewritten);
		value->val.string.len = (int) strlen(rewritten);
	}
}

/* Rewrite every string in suggested_changes. Returns NULL if nothing changes. */
static Jsonb *
rewrite_suggestions(RewrittenRow *row, Jsonb *changes)
{
	JsonbIterator *iterator = JsonbIteratorInit(&changes->root);
	JsonbParseState *state = NULL;
	JsonbValue *result = NULL;
	JsonbIteratorToken token;
	JsonbValue value;
	Jsonb *rewritten;

	while ((token = JsonbIteratorNext(&iterator, &value, false)) != WJB_DONE)
	{
		if ((token == WJB_VALUE || token == WJB_ELEM) && value.type == jbvString)
			rewrite_string(row, &value);
		result = pushJsonbValue(&state, token, token < WJB_BEGIN_ARRAY ? &value : NULL);
	}
	rewritten = JsonbValueToJsonb(result);
	return jsonb_same(rewritten, changes) ? NULL : rewritten;
}

/*
 * Return the refs of an insight or memory before and after, as replace_capture_refs() takes them,
 * or NULL if nothing changes. Duplicates are kept, so that the two arrays match by position.
 */
static Jsonb *
rewrite_refs(RewrittenRow *row, Jsonb *before)
{
	List *links = list_of_jsonb(before);
	JsonbBuilder out = build_document();
	List *after = NIL;

	for (int i = 0; i < list_length(links); i++)
		after =
			lappend(after, jsonb_of_string(rewrite_link(row, string_of_jsonb(list_nth(links, i)))));
	if (after == NIL || jsonb_same(before, jsonb_of_list(after)))
		return NULL;
	build_int(&out, "id", row->id);
	build_jsonb(&out, "before", before);
	build_jsonb(&out, "after", jsonb_of_list(after));
	return build_finish(&out);
}

/* Begin a row from a query's first three columns: the view's name, the id and the reference. */
static RewrittenRow
row_begin(Import *import, SqlRow found)
{
	return (RewrittenRow){import,		row_text(found, 0), row_int8(found, 1), row_text(found, 2),
						  map_create(), map_create()};
}

/* Update the texts of an insight or memory, and return the replacement for its refs, or NULL. */
static Jsonb *
rewrite_capture(Import *import, SqlRow found)
{
	RewrittenRow row = row_begin(import, found);
	Jsonb *replacement = rewrite_refs(&row, row_jsonb(found, 3));
	const char *text = rewrite_text(&row, row_text(found, 4));
	const char *note = rewrite_text(&row, row_text(found, 5));
	Jsonb *changes = rewrite_suggestions(&row, row_jsonb(found, 6));

	if (!import->dry_run && (text != NULL || note != NULL || changes != NULL))
		sql_exec("UPDATE catalog_store.capture SET text = coalesce($2, text), "
				 "  review_note = coalesce($3, review_note), "
				 "  suggested_changes = coalesce($4, suggested_changes) WHERE id = $1",
				 arg_int8(row.id), arg_text(text), arg_text(note), arg_jsonb(changes));
	return replacement;
}

/*
 * Rewrite all insights and memories, and change their refs in one changeset. The changeset
 * records that in the form of a move's effects, so that a rollback can undo it.
 */
static void
rewrite_captures(Import *import)
{
	CurationEdit *edit = edit_begin("import_datahub", import->dry_run);
	SqlCursor *cursor = sql_cursor(
		"SELECT CASE entity WHEN 'insight' THEN 'catalog.insights' ELSE 'catalog.memories' END, "
		"  id, 'mcp:' || entity || ':' || id, to_jsonb(refs), text, review_note, suggested_changes "
		"FROM catalog_store.capture "
		"WHERE concat(refs, text, review_note, suggested_changes) LIKE '%urn:li:%' ORDER BY id");
	MemoryContext scratch = scratch_begin();
	List *replacements = NIL;

	for (SqlRow found; sql_cursor_next(cursor, &found); scratch_reset(scratch))
	{
		Jsonb *replacement = rewrite_capture(import, found);

		MemoryContextSwitchTo(edit->context);
		if (replacement != NULL)
			replacements = lappend(replacements, jsonb_copy(replacement));
		MemoryContextSwitchTo(scratch);
	}
	scratch_end(scratch);

	if (replacements != NIL && !import->dry_run)
	{
		SqlRows effects = sql_exec("SELECT catalog_store.build_move_effects("
								   "  '[]', '[]', '[]', catalog_store.replace_capture_refs($1))",
								   arg_jsonb(jsonb_of_list(replacements)));

		edit_set_effects(edit, row_jsonb(sql_row(effects, 0), 0));
	}
	merge_write(import, edit, NIL, "references of insights and memories");
	edit_end(edit);
}

/*
 * Rewrite two text columns in place. The cursor gives them after the columns of row_begin. The
 * update takes the id and the two new texts, of which an unchanged one is NULL.
 */
static void
rewrite_rows(Import *import, SqlCursor *cursor, const char *update)
{
	MemoryContext scratch = scratch_begin();

	for (SqlRow found; sql_cursor_next(cursor, &found); scratch_reset(scratch))
	{
		RewrittenRow row = row_begin(import, found);
		const char *first = rewrite_text(&row, row_text(found, 3));
		const char *second = rewrite_text(&row, row_text(found, 4));

		if (!import->dry_run && (first != NULL || second != NULL))
			sql_exec(update, arg_int8(row.id), arg_text(first), arg_text(second));
	}
	scratch_end(scratch);
}

/*
 * A URN inside a web address stays in the page's text, while its item in the page's
 * "references" gets the new reference. Store the URN in that item's member "as", so that the
 * next edit of the page still knows which reference it stands for.
 */
static Jsonb *
with_spellings(const RewrittenRow *row, Jsonb *page)
{
	List *items = aspect_items(ASPECT(PAGE), page);

	for (int i = 0; i < list_length(items); i++)
	{
		Jsonb *item = list_nth(items, i);
		const char *link = member_string(item, "ref");

		if (map_get(row->in_addresses, link) != NULL && link_is_urn(link) &&
			entity_ref(row->import, link) != NULL)
			lfirst(list_nth_cell(items, i)) = jsonb_with(item, "as", jsonb_of_string(link));
	}
	return aspect_with_items(ASPECT(PAGE), page, items);
}

/* Rewrite a page's summary, body and citations, unless that would make it too large. */
static void
rewrite_page(Import *import, CurationEdit *edit, AspectSlot *slot)
{
	static const char *const keys[] = {"summary", "body"};
	const char *ref = slot->subject->ref;
	RewrittenRow row = {import, "catalog.pages", directory_get(ref)->id,
						ref,	map_create(),	 map_create()};
	Jsonb *page = slot->value;

	for (size_t i = 0; i < lengthof(keys); i++)
	{
		const char *text = rewrite_text(&row, member_string(page, keys[i]));

		if (text != NULL)
			page = jsonb_with(page, keys[i], jsonb_of_string(text));
	}
	page = aspect_map_links(slot->aspect, with_spellings(&row, page), rewrite_link, &row);
	if (aspect_is_oversized(page))
		report_skipped_part(&import->report, ref, "references",
							"it is larger than an aspect may be");
	else
		slot_set(edit, slot, page);
}

/*
 * Rewrite the pages that cite a URN. The query's range finds the links that begin with
 * "urn:li:", since ";" is the byte after ":".
 */
static void
rewrite_pages(Import *import)
{
	SqlRows rows =
		sql_exec(SELECT_SLOTS "WHERE a.id = ANY (ARRAY(SELECT aspect_id FROM catalog_store.link "
							  "  WHERE target >= 'urn:li:' AND target < 'urn:li;')) "
							  "ORDER BY s.ref");
	MemoryContext scratch = scratch_begin();

	for (int64 first = 0; first < rows.count; first += PAGES_AT_ONCE, scratch_reset(scratch))
	{
		CurationEdit *edit = edit_begin("import_datahub", import->dry_run);
		List *slots = edit_slots_of(edit, (SqlRows){Min(PAGES_AT_ONCE, rows.count - first),
													rows.tuples + first, rows.description});

		edit_load(edit);
		for (int i = 0; i < list_length(slots); i++)
			rewrite_page(import, edit, list_nth(slots, i));
		merge_write(import, edit, edit_changed(edit), "references of pages");
		edit_end(edit);
	}
	scratch_end(scratch);
}

void
datahub_rewrite_urns(Import *import)
{
	rewrite_captures(import);
	rewrite_pages(import);
	rewrite_rows(import,
				 sql_cursor("SELECT 'catalog.changesets', id, NULL, note, NULL "
							"FROM catalog_store.changeset WHERE note LIKE '%urn:li:%' ORDER BY id"),
				 "UPDATE catalog_store.changeset SET note = $2 WHERE id = $1");
	rewrite_rows(
		import,
		sql_cursor("SELECT 'catalog.calls', id, 'mcp:call:' || id, sql, error "
				   "FROM catalog_store.call "
				   "WHERE sql LIKE '%urn:li:%' OR error LIKE '%urn:li:%' ORDER BY id"),
		"UPDATE catalog_store.call SET sql = coalesce($2, sql), error = coalesce($3, error) "
		"WHERE id = $1");
}
