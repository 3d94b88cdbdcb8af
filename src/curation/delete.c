/*
 * delete.c
 *		Deleting a definition or page.
 *
 * A link is a reference inside a stored value, such as a dataset's glossary term or a data
 * product's asset. A use of a definition is an aspect that links to it, other than a page's
 * citation.
 */
#include "postgres.h"

#include "base/scratch.h"
#include "curation/integrity.h"
#include "curation/records.h"
#include "json/arguments.h"

/* A LinkMapper that drops the links to one entity. */
static const char *
drop_if_equal(void *deleted_ref, const char *link)
{
	return strcmp(link, deleted_ref) == 0 ? NULL : link;
}

static void
drop_links(CurationEdit *edit, const List *slots, const char *ref)
{
	MemoryContext scratch = scratch_begin();

	for (int i = 0; i < list_length(slots); i++, scratch_reset(scratch))
	{
		AspectSlot *slot = list_nth(slots, i);

		slot_set(
			edit, slot,
			aspect_map_links(slot->aspect, slot->value, drop_if_equal, unconstify(char *, ref)));
	}
	scratch_end(scratch);
}

/*
 * Raise an error unless the definition is unused, or the caller forces the deletion and
 * may curate everything that uses it.
 */
static void
check_uses(const CurationEdit *edit, const char *ref, const List *uses, bool force)
{
	if (uses != NIL && !force)
		edit_refuse_in_use(edit, ref, uses,
						   "catalog_members() lists them. Pass force => true to take it off them.");
	for (int i = 0; i < list_length(uses); i++)
	{
		if (!caller_may_on_ref(&edit->caller, "curate",
							   ((AspectSlot *) list_nth(uses, i))->subject->ref))
			ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
					errmsg("permission denied to delete \"%s\"", ref),
					errdetail("It takes the right to curate everything that uses it."));
	}
}

PG_FUNCTION_INFO_V1(catalog_delete_definition);
Datum
catalog_delete_definition(PG_FUNCTION_ARGS)
{
	Ref given = ref_parse(required_text_argument(fcinfo, 0, "ref"));
	CurationEdit *edit = edit_begin("delete", false);
	JsonbBuilder out = build_document();
	const char *ref;
	List *uses;
	List *own;
	List *changed;

	if (!is_in_directory(given.entity))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"%s\" is not a definition or a page", ref_print(&given)));
	ref = target_find(&edit->viewer, given, PRESENT_ONLY).ref;
	target_require_curate(&edit->viewer, ref);

	/* Lock out writers that would add a use, before we list the uses. */
	edit_will_delete(edit, ref);
	edit_lock_definitions(edit);
	uses = edit_uses_of(edit, ref);
	check_uses(edit, ref, uses, !PG_ARGISNULL(1) && PG_GETARG_BOOL(1));

	slot_set(edit, definition_load_record(edit, directory_get(ref)), NULL);
	own = edit_written_slots(edit, ref, NULL);
	edit_load(edit);
	for (int i = 0; i < list_length(own); i++)
		slot_set(edit, list_nth(own, i), NULL);
	drop_links(edit, uses, ref);

	changed = edit_changed(edit);
	edit_build_outcome(&out, edit_write(edit, changed), changed);
	edit_end(edit);
	build_string(&out, "ref", ref);
	build_bool(&out, "deleted", true);
	build_int(&out, "uses_removed", list_length(uses));
	PG_RETURN_JSONB_P(build_finish(&out));
}
