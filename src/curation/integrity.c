/*
 * integrity.c
 *		Checks that edits leave definitions, and the links to them, consistent.
 *
 * There are three constraints: nothing refers to a deleted definition, a deleted definition has
 * no aspects, and no definition is its own ancestor. Every edit is checked after it is written,
 * so they hold after a rollback too.  A page may still cite a deleted definition, because we
 * could not remove the citation from the page's text.
 */
#include "postgres.h"

#include "base/limits.h"
#include "base/scratch.h"
#include "curation/integrity.h"
#include "curation/reading.h"
#include "db/locks.h"
#include "json/jsonb_values.h"

/* Describe a definition for a message, as in: domain "Sales". */
static const char *
describe(const char *ref)
{
	return psprintf("%s \"%s\"", entity_display_name(ref_parse(ref).entity),
					directory_get(ref)->name);
}

List *
edit_uses_of(CurationEdit *edit, const char *definition_ref)
{
	List *slots = edit_linking_slots(edit, definition_ref);
	List *uses = NIL;

	for (int i = 0; i < list_length(slots); i++)
	{
		if (((AspectSlot *) list_nth(slots, i))->aspect->links != LINKS_CITATIONS)
			uses = lappend(uses, list_nth(slots, i));
	}
	return uses;
}

/* The message counts only the uses that are visible to the caller. */
void
edit_refuse_in_use(const CurationEdit *edit, const char *definition_ref, const List *uses,
				   const char *hint)
{
	int visible = 0;

	for (int i = 0; i < list_length(uses); i++)
		visible +=
			caller_can_see_ref(&edit->caller, ((AspectSlot *) list_nth(uses, i))->subject->ref);
	ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			visible == 0 ? errmsg("%s is in use", describe(definition_ref))
						 : errmsg_plural("%s is in use by %d entity", "%s is in use by %d entities",
										 visible, describe(definition_ref), visible),
			errhint("%s", hint));
}

static void
require_live(const char *ref)
{
	if (directory_get(ref)->deleted)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("%s is deleted", describe(ref)),
			errhint("Roll its deletion back first; catalog_history('%s') has the changeset.", ref));
}

/*
 * Raise an error if a definition that was just deleted is still used, or still has an
 * aspect.  That happens when its creation is rolled back before later changes are.
 */
static void
require_nothing_left(CurationEdit *edit, const char *ref)
{
	List *uses = edit_uses_of(edit, ref);
	SqlRows left =
		sql_read("SELECT c.changeset_id FROM catalog_store.subject s "
				 "JOIN catalog_store.aspect a ON a.subject_id = s.id AND a.value IS NOT NULL "
				 "JOIN catalog_store.change c ON c.aspect_id = a.id AND c.version = a.standing "
				 "WHERE catalog_store.same_ref(s.ref, $1) ORDER BY 1 DESC LIMIT 1",
				 arg_text(ref));

	if (uses != NIL)
		edit_refuse_in_use(edit, ref, uses, "This would delete it. Roll those uses back first.");
	if (left.count > 0)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("cannot delete %s while changeset %lld still stands", describe(ref),
					   (long long) row_int8(sql_row(left, 0), 0)),
				errhint("Roll that changeset back first."));
}

/*
 * Raise an error if a new parent makes a cycle, or too deep a hierarchy.  The lock keeps
 * two sessions from each making half of a cycle.  A new definition has no descendants, so
 * it needs no lock.
 */
static void
require_no_cycle(CurationEdit *edit, const AspectSlot *slot)
{
	const char *ref = slot->subject->ref;
	const char *ancestor = member_string(slot->value, "ref");

	if (!slot->subject->is_new)
	{
		lock_wait(LOCK_HIERARCHY, 0);
		edit_refresh(edit);
	}
	for (int depth = 1; ancestor != NULL; depth++)
	{
		if (strcmp(ancestor, ref) == 0)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("%s cannot lie under itself: that would be a cycle", describe(ref)));
		if (depth >= MAX_NESTING)
			ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
					errmsg("definitions nest at most %d levels deep", MAX_NESTING));
		ancestor = member_string(
			curation_value(curation_of(&edit->caller, ancestor, "", DT_NOEND), "", ASPECT(PARENT)),
			"ref");
	}
}

static void
check_slot(CurationEdit *edit, const AspectSlot *slot)
{
	const AspectKind *aspect = slot->aspect;
	const char *ref = slot->subject->ref;

	if (aspect->links == LINKS_TAGS || aspect->links == LINKS_DEFINITIONS)
	{
		List *gained = aspect_links_gained(aspect, slot->previous, slot->value);

		for (int i = 0; i < list_length(gained); i++)
			require_live(list_nth(gained, i));
	}
	if (subject_is_dataset(slot->subject))
		return;
	if (slot->value != NULL)
		require_live(ref);
	else if (aspect == ASPECT(DEFINITION))
		require_nothing_left(edit, ref);
	if (aspect == ASPECT(PARENT) && slot->value != NULL)
		require_no_cycle(edit, slot);
}

void
edit_check_definitions(CurationEdit *edit, List *changed)
{
	MemoryContext scratch = scratch_begin();

	for (int i = 0; i < list_length(changed); i++, scratch_reset(scratch))
		check_slot(edit, list_nth(changed, i));
	scratch_end(scratch);
}
