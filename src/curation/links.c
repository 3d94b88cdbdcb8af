/*
 * links.c
 *		Writing catalog_store.link, which finds the aspects that refer to an entity.
 *
 * A link's "member" is the entity that its aspect is on.  It is left empty, and the link is not
 * counted, for a column that its dataset does not have.  So a counted member can be missing only
 * if the schema history says that its dataset has lost a column.  members.c relies on that.
 */
#include "postgres.h"

#include "base/scratch.h"
#include "connections/holds.h"
#include "curation/links.h"
#include "curation/member_counts.h"
#include "db/loader.h"
#include "db/lookup.h"

/* Uses of definitions are counted.  Citations, assets and mappings are not. */
static bool
counts_links(const AspectKind *aspect)
{
	return aspect->links == LINKS_TAGS || aspect->links == LINKS_DEFINITIONS;
}

static bool
is_counted(const AspectSlot *slot, const char *member)
{
	return *member != '\0' && counts_links(slot->aspect);
}

static void
delete_links(const AspectSlot *slot, const List *targets, MemberCountChanges *counts)
{
	SqlRows deleted =
		sql_exec("DELETE FROM catalog_store.link WHERE aspect_id = $1 AND target = ANY ($2) "
				 "RETURNING target, member",
				 arg_int8(slot->id), arg_datum(TEXTARRAYOID, text_array_of_list(targets)));

	for (int64 i = 0; i < deleted.count; i++)
	{
		const char *member = row_text(sql_row(deleted, i), 1);

		if (is_counted(slot, member))
			member_counts_add(counts, row_text(sql_row(deleted, i), 0), member, -1);
	}
}

static void
insert_links(CurationEdit *edit, const AspectSlot *slot, const List *targets, RowLoader *loader,
			 MemberCountChanges *counts)
{
	bool exists = *slot->column == '\0' ||
				  target_column_exists(&edit->viewer, slot->subject->ref, slot->column);
	const char *member = exists ? slot_ref(slot) : "";

	for (int i = 0; i < list_length(targets); i++)
	{
		loader_insert(loader, arg_int8(slot->id), arg_text(list_nth(targets, i)), arg_text(member));
		if (is_counted(slot, member))
			member_counts_add(counts, list_nth(targets, i), member, 1);
	}
}

void
links_write(CurationEdit *edit, const List *slots)
{
	MemberCountChanges *counts = member_counts_begin();
	RowLoader *loader = NULL;
	MemoryContext scratch = scratch_begin();

	for (int i = 0; i < list_length(slots); i++, scratch_reset(scratch))
	{
		const AspectSlot *slot = list_nth(slots, i);
		List *gone = aspect_links_gained(slot->aspect, slot->value, slot->previous);
		List *gained = aspect_links_gained(slot->aspect, slot->previous, slot->value);

		for (int j = 0; j < list_length(gained); j++)
			connection_hold_for(list_nth(gained, j));
		if (gone != NIL)
			delete_links(slot, gone, counts);
		if (gained == NIL)
			continue;
		if (loader == NULL)
		{
			MemoryContextSwitchTo(MemoryContextGetParent(scratch));
			loader = loader_begin("link", LOOKUP_COLUMNS("aspect_id", "target", "member"));
			MemoryContextSwitchTo(scratch);
		}
		insert_links(edit, slot, gained, loader, counts);
	}
	scratch_end(scratch);
	if (loader != NULL)
		loader_end(loader);
	member_counts_write(counts);
}

PG_FUNCTION_INFO_V1(catalog_store_is_counted_link);
Datum
catalog_store_is_counted_link(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(counts_links(aspect_named(text_to_cstring(PG_GETARG_TEXT_PP(0)))));
}
