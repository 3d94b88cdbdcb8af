/*
 * purged.c
 *		Removing the references to a purged connection from curation, and keeping a rollback
 *		from restoring them.
 *
 * A purge deletes the aspects of the connection's own datasets, with their history.  Definitions
 * and pages lose their links to it, and data products their rules on it, but their history stays.
 * If a rollback restored such a reference, it would attach to a new connection of the same name.
 */
#include "postgres.h"

#include "base/scratch.h"
#include "connections/holds.h"
#include "curation/purged.h"
#include "json/arguments.h"
#include "json/jsonb_values.h"

/* Return a value without the links and rules that "drop" maps to NULL. */
static Jsonb *
without_dropped(const AspectKind *aspect, Jsonb *value, LinkMapper drop, void *argument)
{
	List *kept = NIL;
	List *rules;

	if (aspect->links == LINKS_DATA || aspect->links == LINKS_CITATIONS)
		return aspect_map_links(aspect, value, drop, argument);
	if (aspect != ASPECT(QUALITY_CHECKS))
		return value;

	rules = list_of_jsonb(value);
	for (int i = 0; i < list_length(rules); i++)
	{
		List *reads = list_of_jsonb(member_of(list_nth(rules, i), "reads"));

		if (reads == NIL || drop(argument, string_of_jsonb(linitial(reads))) != NULL)
			kept = lappend(kept, list_nth(rules, i));
	}
	return jsonb_of_list(kept);
}

static const char *
drop_if_on_connection(void *connection, const char *link)
{
	return !link_is_urn(link) && same_text(ref_parse(link).connection, connection) ? NULL : link;
}

/* Remove a connection's entities from definitions and pages, as a changeset. */
PG_FUNCTION_INFO_V1(catalog_store_unlink_connection);
Datum
catalog_store_unlink_connection(PG_FUNCTION_ARGS)
{
	char *connection = text_to_cstring(PG_GETARG_TEXT_PP(0));
	CurationEdit *edit = edit_begin_maintenance("purge");
	List *linking = edit_slots_of(edit, sql_read(SELECT_SLOTS "WHERE a.id = ANY ($1) ORDER BY a.id",
												 arg_datum(INT8ARRAYOID, PG_GETARG_DATUM(1))));
	MemoryContext scratch;

	/* A product may get its first rule on the connection while we wait for its lock. */
	for (int i = 0; i < list_length(linking); i++)
	{
		const AspectSlot *slot = list_nth(linking, i);

		if (slot->aspect == ASPECT(ASSETS))
			edit_slot(edit, slot->subject->ref, "", ASPECT(QUALITY_CHECKS));
	}
	edit_load(edit);

	scratch = scratch_begin();
	for (int i = 0; i < list_length(edit->slots); i++, scratch_reset(scratch))
	{
		AspectSlot *slot = list_nth(edit->slots, i);

		slot_set(edit, slot,
				 without_dropped(slot->aspect, slot->value, drop_if_on_connection, connection));
	}
	scratch_end(scratch);
	edit_write(edit, edit_changed(edit));
	edit_end(edit);
	PG_RETURN_VOID();
}

void
purged_check_effects(int64 changeset, Jsonb *effects)
{
	if (member_of(effects, "purged") != NULL)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("cannot roll back changeset %lld: a connection that it concerns was purged",
					   (long long) changeset),
				errdetail("The move cannot be undone without the purged connection. A new "
						  "connection of the same name is a different one."),
				errhint("Move things again with catalog_move(), or undo single changes with "
						"catalog_rollback_change()."));
}

/* The argument of drop_if_purged. */
typedef struct PurgedLinks
{
	TimestampTz since;
	bool found;
} PurgedLinks;

static const char *
drop_if_purged(void *argument, const char *link)
{
	PurgedLinks *purged = argument;

	if (!connection_was_purged_since(link, purged->since))
		return link;
	purged->found = true;
	return NULL;
}

Jsonb *
purged_restorable(const AspectSlot *slot, Jsonb *value, TimestampTz replaced_at, bool may_omit)
{
	PurgedLinks purged = {replaced_at, false};
	Jsonb *rest = without_dropped(slot->aspect, value, drop_if_purged, &purged);

	if (!purged.found)
		return value;
	if (!may_omit)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("cannot restore aspect %s of \"%s\": it refers to a connection that was purged",
				   slot->aspect->name, slot_ref(slot)),
			errhint("Restore the rest of it with the option skip_conflicts."));
	ereport(WARNING,
			errmsg("aspect %s of \"%s\" is restored without its references to a purged connection",
				   slot->aspect->name, slot_ref(slot)));
	return rest;
}
