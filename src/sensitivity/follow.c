/*
 * follow.c
 *		Letting labels follow a transaction's changes, at once and again when it commits.
 *
 * One transaction may classify a column while another records a copy of it, and neither sees the
 * other's change.  So each repeats its work as it commits, with the latest snapshot and under a
 * lock that lasts until the commit is visible.  The later of the two then sees both changes.  The
 * lock is taken only by the commit, after all deferred triggers, so no open transaction holds it.
 *
 * A prepared transaction must not hold it either, and no code of ours runs at COMMIT PREPARED.  So
 * PREPARE stores its changes in label_backlog, and background work repeats them later.
 *
 * While nothing has a mark, no change but curation can give anything a label.  Such commits only
 * share the lock.
 */
#include "postgres.h"

#include "access/xact.h"
#include "fmgr.h"
#include "utils/snapmgr.h"

#include "base/scratch.h"
#include "db/identity.h"
#include "db/locks.h"
#include "db/sql.h"
#include "events/log.h"
#include "ref/syntax.h"
#include "sensitivity/follow.h"
#include "sensitivity/marks.h"
#include "sensitivity/spread.h"

/* With more changed datasets than this, start from those that have marks instead. */
#define MAX_CHANGED_DATASETS 2000

static LabelChanges pending; /* in TopTransactionContext */

static bool
is_pending(void)
{
	return pending.curated != NIL || pending.changed != NIL || pending.all_marked;
}

static void
push_latest_snapshot(void)
{
	CommandCounterIncrement();
	PushActiveSnapshot(GetLatestSnapshot());
}

static bool
is_anything_marked(void)
{
	bool found;

	push_latest_snapshot();
	found = marks_exist();
	PopActiveSnapshot();
	return found;
}

static void
spread(const LabelChanges *changes, bool is_final)
{
	push_latest_snapshot();
	spread_labels(changes, is_final);
	PopActiveSnapshot();
	CommandCounterIncrement();
}

static void
spread_under_lock(const LabelChanges *changes)
{
	if (changes->curated == NIL && !is_anything_marked())
	{
		lock_share(LOCK_LABELS, 0);
		if (!is_anything_marked())
			return;
		lock_release_share(LOCK_LABELS, 0);
	}
	lock_wait(LOCK_LABELS, 0);
	spread(changes, true);
}

static void
add_to_backlog(const LabelChanges *changes)
{
	List *datasets = list_copy(changes->changed);

	for (int i = 0; i < list_length(changes->curated); i++)
		datasets = lappend(datasets,
						   unconstify(char *, ref_without_column(list_nth(changes->curated, i))));
	PushActiveSnapshot(GetTransactionSnapshot());
	sql_exec("INSERT INTO catalog_store.label_backlog (dataset) "
			 "SELECT catalog_store.ref_bound(unnest($1)) UNION SELECT NULL WHERE $2",
			 arg_datum(TEXTARRAYOID, text_array_of_list(datasets)), arg_bool(changes->all_marked));
	PopActiveSnapshot();
}

/*
 * Pass the pending changes to one of the two functions above.  This switches to the extension's
 * owner, because a commit runs as the session's role.  The transaction may have been set READ ONLY
 * since it made its changes.
 */
static void
finish_pending(void (*finish)(const LabelChanges *))
{
	LabelChanges changes = pending;
	bool was_read_only = XactReadOnly;
	MemoryContext scratch;
	SavedIdentity identity;

	/* The transaction may have dropped the extension since. */
	if (!is_pending() || !OidIsValid(extension_owner()))
		return;
	pending = (LabelChanges){0};
	scratch = scratch_begin();
	identity = identity_enter(extension_owner());
	XactReadOnly = false;
	finish(&changes);
	XactReadOnly = was_read_only;
	identity_leave(identity);
	scratch_end(scratch);
}

static void
before_commit(void)
{
	finish_pending(spread_under_lock);
}

/* events_before_commit runs the steps of a commit, this one too, in the order of their locks. */
static void
at_transaction_end(XactEvent event, void *argument)
{
	if (event == XACT_EVENT_PRE_COMMIT && is_pending())
		events_before_commit();
	else if (event == XACT_EVENT_PRE_PREPARE)
		finish_pending(add_to_backlog);
	pending = (LabelChanges){0};
}

static List *
append_copies(List *list, const List *strings)
{
	for (int i = 0; i < list_length(strings); i++)
		list = lappend(list, pstrdup(list_nth(strings, i)));
	return list;
}

static void
repeat_at_commit(const LabelChanges *changes)
{
	static bool is_registered;
	MemoryContext caller;

	if (!is_registered)
	{
		RegisterXactCallback(at_transaction_end, NULL);
		events_set_earlier_step(before_commit);
	}
	is_registered = true;

	caller = MemoryContextSwitchTo(TopTransactionContext);
	pending.curated = append_copies(pending.curated, changes->curated);
	pending.all_marked |=
		changes->all_marked ||
		list_length(pending.changed) + list_length(changes->changed) > MAX_CHANGED_DATASETS;
	pending.changed = pending.all_marked ? NIL : append_copies(pending.changed, changes->changed);
	MemoryContextSwitchTo(caller);
}

static void
follow(const LabelChanges *changes)
{
	repeat_at_commit(changes);
	if (changes->curated != NIL || is_anything_marked())
	{
		SavedIdentity identity = identity_enter(extension_owner());

		spread(changes, false);
		identity_leave(identity);
	}
}

void
labels_follow_curation(List *refs)
{
	if (refs != NIL)
		follow(&(LabelChanges){.curated = refs});
}

void
labels_follow_datasets(List *dataset_refs)
{
	if (dataset_refs != NIL)
		follow(&(LabelChanges){.changed = dataset_refs});
}

void
labels_follow_dataset_ids(const EntryKeys *ids)
{
	List *refs = NIL;
	SqlRows rows;

	if (ids->count == 0)
		return;
	if (ids->count > MAX_CHANGED_DATASETS || !is_anything_marked())
	{
		follow(&(LabelChanges){.all_marked = true});
		return;
	}
	rows = sql_exec("SELECT ref FROM catalog_store.dataset WHERE id = ANY ($1)",
					arg_datum(INT8ARRAYOID, keys_to_array(ids)));
	for (int64 i = 0; i < rows.count; i++)
		refs = lappend(refs, row_text(sql_row(rows, i), 0));
	labels_follow_datasets(refs);
}

static List *
list_argument(FunctionCallInfo fcinfo, int position)
{
	int count;
	const char **strings = text_array_elements(PG_GETARG_DATUM(position), &count);
	List *list = NIL;

	for (int i = 0; i < count; i++)
		list = lappend(list, unconstify(char *, strings[i]));
	return list;
}

/* The way in for SQL, and for the folders that may not use this one. */
PG_FUNCTION_INFO_V1(catalog_store_follow_labels);
Datum
catalog_store_follow_labels(PG_FUNCTION_ARGS)
{
	follow(&(LabelChanges){list_argument(fcinfo, 0), list_argument(fcinfo, 1), PG_GETARG_BOOL(2)});
	PG_RETURN_VOID();
}
