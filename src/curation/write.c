/*
 * write.c
 *		The write path for all curation: storing an edit as a changeset.
 *
 * This writes the changeset, the new values, their history, and all that is derived from them:
 * links, the directory of names (directory.h), the change feed (feed.h) and the search queue.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "audit/audit.h"
#include "authz/token.h"
#include "base/scratch.h"
#include "curation/edit.h"
#include "curation/events.h"
#include "curation/feed.h"
#include "curation/integrity.h"
#include "curation/links.h"
#include "curation/lowering.h"
#include "curation/rules.h"
#include "curation/versions.h"
#include "db/loader.h"
#include "db/lookup.h"
#include "json/jsonb_values.h"
#include "search/queue.h"
#include "sensitivity/follow.h"

/* A changeset that is being written. */
typedef struct ChangesetWrite
{
	List *slots; /* those that changed */
	int64 changeset;
	SqlArg at;
	SqlArg by;
} ChangesetWrite;

/* Return a slot's new effective version, for the column "standing" (see rollback.c). */
static int32
new_effective_version(const AspectSlot *slot)
{
	return slot->is_restored ? slot->restored_version : slot->version + 1;
}

static void
write_changeset(const CurationEdit *edit, ChangesetWrite *pending)
{
	RowLoader *loader = loader_begin(
		"changeset", LOOKUP_COLUMNS("written_at", "written_by", "action", "note", "reverts",
									"change_count", "effects", "token_name"));

	loader_insert(loader, pending->at, pending->by, arg_text(edit->action), arg_text(edit->note),
				  edit->reverts == 0 ? arg_null(INT8OID) : arg_int8(edit->reverts),
				  arg_int4(list_length(pending->slots)), arg_jsonb(edit->effects),
				  arg_text(token_acting_name()));
	pending->changeset = loader_last_id(loader);
	loader_end(loader);
}

/* Update or insert each aspect's present value, and set the ids of the new ones. */
static void
write_aspects(const ChangesetWrite *pending)
{
	RowLoader *loader = NULL;
	MemoryContext scratch = scratch_begin();

	for (int i = 0; i < list_length(pending->slots); i++, scratch_reset(scratch))
	{
		AspectSlot *slot = list_nth(pending->slots, i);

		/* The subject's row is locked, and edit_changed has closed the collection. */
		Assert(slot->is_loaded && slot->subject->id != 0 && slot->collection == NULL);
		Assert(slot->id != 0 || (slot->version == 0 && !slot->is_restored));
		if (slot->id != 0)
		{
			sql_exec("UPDATE catalog_store.aspect SET version = version + 1, standing = $2, "
					 "value = $3, written_at = $4, written_by = $5 WHERE id = $1",
					 arg_int8(slot->id), arg_int4(new_effective_version(slot)),
					 arg_unchecked_jsonb(slot->value), pending->at, pending->by);
			continue;
		}
		if (loader == NULL)
		{
			MemoryContextSwitchTo(MemoryContextGetParent(scratch));
			loader = loader_begin(
				"aspect", LOOKUP_COLUMNS("subject_id", "column_name", "name", "version", "standing",
										 "value", "written_at", "written_by", "entity_ref"));
			MemoryContextSwitchTo(scratch);
		}
		loader_insert(loader, arg_int8(slot->subject->id), arg_text(slot->column),
					  arg_text(slot->aspect->name), arg_int4(1), arg_int4(1),
					  arg_unchecked_jsonb(slot->value), pending->at, pending->by,
					  arg_text(slot_ref(slot)));
		slot->id = loader_last_id(loader);
	}
	scratch_end(scratch);
	if (loader != NULL)
		loader_end(loader);
}

static void
write_history(const ChangesetWrite *pending)
{
	RowLoader *loader =
		loader_begin("change", LOOKUP_COLUMNS("changeset_id", "position", "aspect_id", "version",
											  "previous_standing", "standing", "previous", "value",
											  "delta", "chain_bytes"));
	MemoryContext scratch = scratch_begin();

	for (int i = 0; i < list_length(pending->slots); i++, scratch_reset(scratch))
	{
		const AspectSlot *slot = list_nth(pending->slots, i);
		StoredValues stored =
			version_to_store(slot->id, slot->version, slot->previous, slot->value);

		loader_insert(loader, arg_int8(pending->changeset), arg_int4(i + 1), arg_int8(slot->id),
					  arg_int4(slot->version + 1), arg_int4(slot->effective_version),
					  arg_int4(new_effective_version(slot)), stored.previous, stored.value,
					  stored.delta, stored.chain_bytes);
	}
	scratch_end(scratch);
	loader_end(loader);
}

/*
 * Update the directory.  Returns whether any slot has links or belongs to a definition or page, and
 * so needs the checks of integrity.c.
 */
static bool
write_directory(const ChangesetWrite *pending)
{
	MemoryContext scratch = scratch_begin();
	bool concerns_definitions = false;
	const EditSubject *copied = NULL;

	for (int i = 0; i < list_length(pending->slots); i++, scratch_reset(scratch))
	{
		const AspectSlot *slot = list_nth(pending->slots, i);

		if (slot->aspect == ASPECT(DEFINITION) || slot->aspect == ASPECT(PAGE))
			directory_update(slot->subject->ref, slot->value);
		if (slot->subject != copied && !subject_is_dataset(slot->subject) &&
			directory_copies(slot->aspect))
		{
			directory_copy_aspects(slot->subject->ref);
			copied = slot->subject;
		}
		concerns_definitions |=
			slot->aspect->links != LINKS_NONE || !subject_is_dataset(slot->subject);
	}
	scratch_end(scratch);
	return concerns_definitions;
}

/*
 * Queue the subjects for indexing.  If a definition's record changed, it may have a new
 * name, so the entities that use it are queued too.
 */
static void
queue_for_search(const List *slots)
{
	QueueScope scope = SCOPE_ENTRIES;
	List *refs = NIL;

	for (int i = 0; i < list_length(slots); i++)
	{
		const AspectSlot *slot = list_nth(slots, i);

		if (refs == NIL || llast(refs) != slot->subject->ref)
			refs = lappend(refs, unconstify(char *, slot->subject->ref));
		if (slot->aspect == ASPECT(DEFINITION) && slot->previous != NULL)
			scope = SCOPE_ENTRIES_AND_MEMBERS;
	}
	search_refs_changed(refs, scope);
}

static bool
changes_sensitive_tags(const AspectSlot *slot)
{
	List *before = sensitive_tags_in(slot->previous);
	List *after = sensitive_tags_in(slot->value);

	if (list_length(before) != list_length(after))
		return true;
	for (int i = 0; i < list_length(after); i++)
	{
		if (strcmp(list_nth(before, i), list_nth(after, i)) != 0)
			return true;
	}
	return false;
}

static bool
changes_label(const AspectSlot *slot)
{
	if (slot->aspect == ASPECT(TAGS))
		return *slot->column != '\0' && changes_sensitive_tags(slot);
	return slot->aspect == ASPECT(CLASSIFICATION) && subject_is_dataset(slot->subject);
}

/* Let classifications and sensitive tags follow the data.  That also erases restricted values. */
static void
follow_labels(const List *slots)
{
	List *refs = NIL;

	for (int i = 0; i < list_length(slots); i++)
	{
		const AspectSlot *slot = list_nth(slots, i);

		if (changes_label(slot))
			refs = lappend(refs, unconstify(char *, slot_ref(slot)));
	}
	labels_follow_curation(refs);
}

/* If the changeset removes quality rules, delete their results. */
static void
update_profiles(const ChangesetWrite *pending)
{
	bool concerns_profiles = false;

	for (int i = 0; i < list_length(pending->slots) && !concerns_profiles; i++)
	{
		const AspectKind *aspect = ((AspectSlot *) list_nth(pending->slots, i))->aspect;

		concerns_profiles = aspect == ASPECT(QUALITY_CHECKS) || aspect == ASPECT(ASSETS);
	}
	if (concerns_profiles)
		sql_exec("SELECT catalog_store.follow_curation($1)", arg_int8(pending->changeset));
}

int64
edit_write(CurationEdit *edit, List *changed)
{
	/* Read the clock only now, under the locks, so that a later version has a later time. */
	ChangesetWrite pending = {changed, 0, arg_time(GetCurrentTimestamp()), arg_text(caller_name())};

	Assert(!edit->only_reads && !edit->is_written && edit->snapshot != NULL);
	edit->is_written = true;
	if (changed == NIL && edit->effects == NULL)
		return 0;
	for (int i = 0; i < list_length(changed); i++)
	{
		if (((AspectSlot *) list_nth(changed, i))->aspect == ASPECT(QUALITY_CHECKS))
			rules_require_right(edit, list_nth(changed, i));
	}
	write_changeset(edit, &pending);
	write_aspects(&pending);
	write_history(&pending);
	links_write(edit, changed);
	if (write_directory(&pending))
	{
		edit_refresh(edit);
		edit_check_definitions(edit, changed);
	}

	/* Point the insights that this edit applied at its changeset. */
	if (member_of(edit->effects, "applied") != NULL)
		sql_exec("UPDATE catalog_store.capture SET changeset_id = $1 "
				 "WHERE id IN (SELECT jsonb_array_elements_text($2 -> 'applied')::bigint)",
				 arg_int8(pending.changeset), arg_jsonb(edit->effects));
	update_profiles(&pending);
	feed_announce(pending.changeset, list_length(changed));
	curation_events_append(edit, pending.changeset, changed);
	audit_note_write();
	follow_labels(changed);
	edit_refresh(edit);
	lowering_check_edges(&edit->caller, member_of(edit->effects, "edges"));
	queue_for_search(changed);
	return pending.changeset;
}
