/*
 * renames.c
 *		Pairing the old references of a renamed column, dataset or space with the new
 *		ones.
 */
#include "postgres.h"

#include "base/scratch.h"
#include "curation/citations.h"
#include "curation/renames.h"
#include "json/jsonb_values.h"
#include "lineage/live_table.h"
#include "lineage/statement.h"
#include "sources/source.h"

void
renames_add(CurationEdit *edit, RenameMap *renames, const char *from, const char *to)
{
	MemoryContext caller = MemoryContextSwitchTo(edit->context);

	renames->from = lappend(renames->from, pstrdup(from));
	renames->to = lappend(renames->to, pstrdup(to));
	map_put(renames->by_from, llast(renames->from), llast(renames->to));
	MemoryContextSwitchTo(caller);
}

/* Pair one dataset or column.  The old one may be gone, but the new one must exist. */
static void
find_one(CurationEdit *edit, RenameMap *renames, Ref from, Ref to)
{
	CurationTarget old = target_find(&edit->viewer, from, PRESENT_OR_PAST);
	CurationTarget new = target_find(&edit->viewer, to, PRESENT_ONLY);

	target_require_curate(&edit->viewer, old.subject);
	target_require_curate(&edit->viewer, new.subject);
	if (!table_is_live(new.subject))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("cannot move curation to the removed dataset \"%s\"", new.subject),
				errhint("The old name comes first, and the new one second."));
	renames_add(edit, renames, old.ref, new.ref);
	renames->dataset_count = from.entity == REF_DATASET;
}

/*
 * Return the reference for the first "length" parts of a path that lies in the space "from",
 * with that prefix replaced by the space "to". From a to b, the first two parts of
 * a.sales.orders give b.sales.
 */
static Ref
rebased(Ref from, Ref to, NamePath path, int length, RefEntity entity)
{
	int below = length - from.path.length;
	const char **parts = palloc((to.path.length + below) * sizeof(char *));

	memcpy(parts, to.path.parts, to.path.length * sizeof(char *));
	memcpy(parts + to.path.length, path.parts + from.path.length, below * sizeof(char *));
	to.path = (NamePath){to.path.length + below, parts};
	to.entity = entity;
	return source_stored_form(to);
}

/*
 * Pair a dataset of the old space, and the spaces above it, with those of the same names
 * in the new space.  If there is no such dataset, list it as unmatched.
 */
static void
match_dataset(CurationEdit *edit, RenameMap *renames, Ref from, Ref to, const char *old)
{
	NamePath path = ref_parse(old).path;
	Ref dataset = rebased(from, to, path, path.length, REF_DATASET);
	const char *new = ref_print(&dataset);

	if (!table_is_live(new) || !caller_can_see_ref(&edit->caller, new))
	{
		MemoryContext caller = MemoryContextSwitchTo(edit->context);

		renames->unmatched = lappend(renames->unmatched, pstrdup(old));
		MemoryContextSwitchTo(caller);
		return;
	}
	target_require_curate(&edit->viewer, old);
	target_require_curate(&edit->viewer, new);
	renames_add(edit, renames, old, new);
	renames->dataset_count++;

	for (int length = from.path.length; length < path.length; length++)
	{
		Ref old_space = rebased(from, from, path, length, REF_SPACE);
		Ref new_space = rebased(from, to, path, length, REF_SPACE);

		if (map_get(renames->by_from, ref_print(&old_space)) == NULL)
			renames_add(edit, renames, ref_print(&old_space), ref_print(&new_space));
	}
}

/* Return a space's visible datasets, removed ones included.  It is an error if there are none. */
static SqlRows
datasets_under(Ref space)
{
	SqlRows rows =
		sql_read("SELECT d.ref FROM catalog_store.connection c "
				 "JOIN catalog_store.dataset d ON d.connection_id = c.id "
				 "WHERE c.kind = $1 AND c.name = $2 AND catalog_store.is_under(d.path, $3) "
				 "  AND catalog.caller_sees(d.ref) ORDER BY d.path",
				 arg_text(space.kind), arg_text(space.connection),
				 arg_texts(space.path.parts, space.path.length));

	if (rows.count == 0)
		target_raise_missing(&space);
	return rows;
}

static void
find_all_under(CurationEdit *edit, RenameMap *renames, Ref from, Ref to)
{
	SqlRows rows = datasets_under(from);
	MemoryContext scratch = scratch_begin();

	datasets_under(to);
	if (strcmp(from.connection, to.connection) == 0 &&
		(path_has_prefix(from.path, to.path) || path_has_prefix(to.path, from.path)))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("cannot move between two spaces of which one holds the other"));
	for (int64 i = 0; i < rows.count; i++, scratch_reset(scratch))
		match_dataset(edit, renames, from, to, row_text(sql_row(rows, i), 0));
	scratch_end(scratch);
}

RenameMap
renames_find(CurationEdit *edit, Ref from, Ref to)
{
	RenameMap renames = {.entity = from.entity, .by_from = map_create()};

	from = source_stored_form(from);
	to = source_stored_form(to);
	if (from.entity != to.entity || from.path.length == 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("a move is from a column to a column, a dataset to a dataset, or a space to "
					   "a space"));
	if (strcmp(ref_print(&from), ref_print(&to)) == 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("cannot move \"%s\" to itself", ref_print(&from)));

	if (from.entity == REF_SPACE)
		find_all_under(edit, &renames, from, to);
	else
		find_one(edit, &renames, from, to);
	return renames;
}

const char *
renames_map(void *argument, const char *link)
{
	const RenameMap *renames = argument;
	const char *mapped;
	Ref owner;
	Ref ref;

	if (link_is_urn(link))
		return link;
	ref = source_stored_form(ref_parse(link));
	mapped = map_get(renames->by_from, ref_print(&ref));
	if (mapped != NULL || ref.entity != REF_COLUMN)
		return mapped != NULL ? mapped : link;

	owner = ref_in_column(ref, NULL);
	mapped = map_get(renames->by_from, ref_print(&owner));
	if (mapped == NULL)
		return link;
	ref = source_stored_form(ref_in_column(ref_parse(mapped), ref.name));
	return ref_print_checked(&ref);
}

/* Return a text with each citation of an old name replaced. */
static Jsonb *
renamed_in_text(RenameMap *renames, const char *text)
{
	Citation citation = {0};
	StringInfoData out;
	size_t copied = 0;
	MemoryContext scratch;

	if (text == NULL)
		return NULL;
	initStringInfo(&out);
	for (scratch = scratch_begin(); citation_next(text, &citation); scratch_reset(scratch))
	{
		const char *mapped = renames_map(renames, citation.text);

		if (mapped == citation.text)
			continue;
		appendBinaryStringInfo(&out, text + copied, (int) (citation.start - copied));
		appendStringInfoString(&out, mapped);
		copied = citation.end;
	}
	scratch_end(scratch);
	appendStringInfoString(&out, text + copied);
	return jsonb_of_string(out.data);
}

Jsonb *
renames_in_page(RenameMap *renames, Jsonb *page)
{
	if (page == NULL)
		return NULL;
	page = jsonb_with(page, "summary", renamed_in_text(renames, member_string(page, "summary")));
	return jsonb_with(page, "body", renamed_in_text(renames, member_string(page, "body")));
}
