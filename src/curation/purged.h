/*
 * purged.h
 *		Removing the references to a purged connection from curation, and keeping a rollback
 *		from restoring them.
 */
#ifndef CATALOG_PURGED_H
#define CATALOG_PURGED_H

#include "curation/edit.h"

/* Raise an error if these effects, from catalog_store.effects_to_undo(), forbid a rollback. */
extern void purged_check_effects(int64 changeset, Jsonb *effects);

/*
 * Return what a rollback may restore of a value that was replaced at this time.  If the value
 * refers to a connection that has been purged since, raise an error, or with "may_omit" leave
 * those references out.
 */
extern Jsonb *purged_restorable(const AspectSlot *slot, Jsonb *value, TimestampTz replaced_at,
								bool may_omit);

#endif
