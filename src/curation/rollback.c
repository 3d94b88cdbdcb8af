/*
 * rollback.c
 *		catalog_rollback and catalog_rollback_change: undo a changeset, or one of its
 *		changes.
 *
 * A rollback writes a new version, so version numbers only grow.  To know what can be
 * undone, each aspect also has an effective version (the column "standing"): the version
 * that first wrote its present value.  An ordinary write makes its own version effective.
 * A rollback restores the effective version from before the change that it undoes.
 *
 * So a change can be undone exactly while the aspect's effective version is the one that the
 * change left.  That holds for the changes of a rollback too. For example, after two writes the
 * effective version is 2, so the first write cannot be undone. Undoing the second writes
 * version 3 and makes version 1 effective again, and then the first can be undone.
 */
#include "postgres.h"

#include "base/scratch.h"
#include "curation/input.h"
#include "curation/purged.h"
#include "curation/records.h"
#include "json/arguments.h"
#include "json/jsonb_values.h"

/* One change that is to be undone, from its row in catalog_store.change. */
typedef struct ChangeToUndo
{
	AspectSlot *slot;
	int32 version;
	int32 effective_version;		  /* the effective version after the change */
	int32 previous_effective_version; /* the effective version before it */
	Jsonb *previous;				  /* the value that it replaced */
} ChangeToUndo;

/* The state of one rollback. */
typedef struct Rollback
{
	int64 changeset;		/* as given, or the one that holds the given change */
	int64 change;			/* the only change to undo, or 0 for all */
	TimestampTz written_at; /* the changeset's */
	JsonbValue note;
	bool dry_run;
	bool skip_conflicts;
	CurationEdit *edit;
	Jsonb *effects; /* what else to undo (see edit_set_effects), or NULL */
	List *undos;
	Jsonb *result;
} Rollback;

static void
raise_missing(const Rollback *rollback)
{
	ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
			rollback->change != 0
				? errmsg("change %lld does not exist", (long long) rollback->change)
				: errmsg("changeset %lld does not exist", (long long) rollback->changeset));
}

/*
 * Read the changeset's row. A changeset is visible if the caller sees one of its changes, which
 * plan_undos checks. For one that has only effects, such as moved grants, the view
 * catalog.changesets decides.
 */
static void
find_changeset(Rollback *rollback)
{
	SqlRows rows = sql_read(
		"SELECT s.id, catalog_store.effects_to_undo(s.id), s.written_at "
		"FROM catalog_store.changeset s "
		"WHERE s.id = coalesce((SELECT changeset_id FROM catalog_store.change "
		"                       WHERE id = $2), $1) "
		"AND (change_count > 0 OR EXISTS (SELECT FROM catalog.changesets WHERE id = s.id))",
		arg_int8(rollback->changeset), arg_int8(rollback->change));

	if (rows.count == 0)
		raise_missing(rollback);
	rollback->changeset = row_int8(sql_row(rows, 0), 0);
	rollback->effects = row_jsonb(sql_row(rows, 0), 1);
	rollback->written_at = row_int8(sql_row(rows, 0), 2);

	/* Undoing one change of a move leaves its grants, lineage and insights where they are. */
	if (rollback->change != 0 && member_of(rollback->effects, "moved") != NULL)
		rollback->effects = NULL;
}

/* Add the slot for one change, and ask for the locks that restoring its value needs. */
static void
plan_undo(Rollback *rollback, SqlRow row)
{
	CurationEdit *edit = rollback->edit;
	const AspectKind *aspect = aspect_named(row_text(row, 2));
	AspectSlot *slot = edit_slot(edit, row_text(row, 0), row_text(row, 1), aspect);
	Jsonb *previous = row_jsonb(row, 6);
	List *links = aspect->links == LINKS_TAGS || aspect->links == LINKS_DEFINITIONS
					  ? aspect_links_gained(aspect, NULL, previous)
					  : NIL;
	MemoryContext caller;
	ChangeToUndo *undo;

	for (int i = 0; i < list_length(links); i++)
		edit_will_use(edit, list_nth(links, i));

	/*
	 * Lock a definition exclusively if this undo deletes or restores it. Restoring needs the
	 * lock to avoid a deadlock: a writer that puts a deleted tag on an entity also restores the
	 * tag, and it locks the tag's directory row before its subjects, whereas we lock the
	 * subjects first.
	 */
	if (aspect == ASPECT(DEFINITION) && (previous == NULL || row_bool(row, 7)))
		edit_will_delete(edit, slot->subject->ref);

	caller = MemoryContextSwitchTo(edit->context);
	undo = palloc(sizeof(ChangeToUndo));
	*undo = (ChangeToUndo){slot, row_int4(row, 3), row_int4(row, 4), row_int4(row, 5),
						   jsonb_copy(previous)};
	rollback->undos = lappend(rollback->undos, undo);
	MemoryContextSwitchTo(caller);
}

/* Plan each change's undo, and check that the caller may curate everything concerned. */
static void
plan_undos(Rollback *rollback)
{
	SqlRows rows = sql_read(
		"SELECT s.ref, a.column_name, a.name, c.version, c.standing, c.previous_standing, c.previous, "
		"  c.removes "
		"FROM catalog_store.whole_change c JOIN catalog_store.aspect a ON a.id = c.aspect_id "
		"JOIN catalog_store.subject s ON s.id = a.subject_id "
		"WHERE c.changeset_id = $1 AND $2 IN (0, c.id) ORDER BY c.position",
		arg_int8(rollback->changeset), arg_int8(rollback->change));
	const Caller *caller = &rollback->edit->caller;
	MemoryContext scratch = scratch_begin();
	List *moved = list_of_jsonb(member_of(rollback->effects, "moved"));
	bool may_curate_all = caller_may_anywhere(caller, "curate");
	bool any_is_visible = rows.count == 0;

	for (int i = 0; i < list_length(moved); i++)
		may_curate_all &= caller_may_on_ref(caller, "curate", string_of_jsonb(list_nth(moved, i)));
	for (int64 i = 0; i < rows.count; i++, scratch_reset(scratch))
	{
		const char *subject = row_text(sql_row(rows, i), 0);

		any_is_visible |= caller_can_see_ref(caller, subject);
		may_curate_all &= caller_may_on_ref(caller, "curate", subject);
		plan_undo(rollback, sql_row(rows, i));
	}
	scratch_end(scratch);

	if (!any_is_visible)
		raise_missing(rollback);
	if (!may_curate_all)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied to roll back changeset %lld",
					   (long long) rollback->changeset),
				errdetail("It takes the right to curate everything that it changed."));
}

/*
 * For a change whose effective version is no longer the aspect's, return the later
 * changeset that blocks its undo.  Returns 0 if the change has been undone already.
 *
 * The query follows previous_standing back from the aspect's effective version, which gives the
 * chain of writes that have not been undone. If the change is an ordinary write ($4 is true),
 * it is still in force while its version ($3) is in that chain. If the change undid a write, it
 * is in force while that write's version ($3) is not in the chain. A change that is in force is
 * blocked by the later change that left the present effective version.
 */
static int64
find_blocking_changeset(const ChangeToUndo *undo)
{
	SqlRows rows =
		sql_read("WITH RECURSIVE chain (version) AS (SELECT $2 UNION ALL "
				 "  SELECT c.previous_standing FROM chain JOIN catalog_store.change c "
				 "    ON c.aspect_id = $1 AND c.version = chain.version WHERE chain.version > $3) "
				 "SELECT changeset_id FROM catalog_store.change "
				 "WHERE aspect_id = $1 AND version > $5 AND standing = $2 "
				 "  AND EXISTS (SELECT FROM chain WHERE version = $3) = $4 "
				 "ORDER BY standing > previous_standing DESC, version DESC LIMIT 1",
				 arg_int8(undo->slot->id), arg_int4(undo->slot->effective_version),
				 arg_int4(Max(undo->effective_version, undo->previous_effective_version)),
				 arg_bool(undo->effective_version > undo->previous_effective_version),
				 arg_int4(undo->version));

	return rows.count == 0 ? 0 : row_int8(sql_row(rows, 0), 0);
}

static char *
describe_target(const Rollback *rollback)
{
	return rollback->change != 0 ? psprintf("change " INT64_FORMAT, rollback->change)
								 : psprintf("changeset " INT64_FORMAT, rollback->changeset);
}

/* Raise an error for a blocked change, or list it in the result if the options say so. */
static void
report_conflict(const Rollback *rollback, const AspectSlot *slot, int64 later, JsonbBuilder *out)
{
	if (!rollback->skip_conflicts && !rollback->dry_run)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("cannot roll back %s while the later changeset %lld stands",
				   describe_target(rollback), (long long) later),
			errdetail("That one wrote aspect %s of \"%s\".", slot->aspect->name, slot_ref(slot)),
			errhint("Roll it back first, or leave such aspects as they are with the option "
					"skip_conflicts."));
	build_object(out, NULL);
	build_string(out, "ref", slot_ref(slot));
	build_string(out, "aspect", slot->aspect->name);
	build_int(out, "changeset_id", later);
	build_end(out);
}

/*
 * Set each slot that can be restored.  Lists the blocked ones under "conflicts", and returns
 * their number.
 */
static int
restore_values(const Rollback *rollback, JsonbBuilder *out)
{
	int conflicts = 0;

	build_array(out, "conflicts");
	for (int i = 0; i < list_length(rollback->undos); i++)
	{
		const ChangeToUndo *undo = list_nth(rollback->undos, i);
		AspectSlot *slot = undo->slot;
		MemoryContext scratch;
		int64 later;

		if (slot->effective_version == undo->effective_version)
		{
			record_assume_implicit_tag(rollback->edit, slot);
			slot_set(rollback->edit, slot,
					 purged_restorable(slot, undo->previous, rollback->written_at,
									   rollback->skip_conflicts));
			slot->restored_version = undo->previous_effective_version;
			slot->is_restored = true;
			continue;
		}
		scratch = scratch_begin();
		later = find_blocking_changeset(undo);
		scratch_end(scratch);
		if (later != 0)
			report_conflict(rollback, slot, later, out);
		conflicts += later != 0;
	}
	build_end(out);
	return conflicts;
}

static void
roll_back(void *argument)
{
	Rollback *rollback = argument;
	CurationEdit *edit = rollback->edit = edit_begin("rollback", false);
	JsonbBuilder out = build_document();
	List *changed;
	int conflicts;
	int64 written;

	edit_set_note(edit, input_prose(&rollback->note, "note"));
	find_changeset(rollback);
	plan_undos(rollback);
	purged_check_effects(rollback->changeset, rollback->effects);
	edit_load(edit);
	conflicts = restore_values(rollback, &out);
	changed = edit_changed(edit);

	if (rollback->effects != NULL && (changed != NIL || rollback->undos == NIL))
	{
		SqlRows undone = sql_exec("SELECT catalog_store.undo_effects($1, $2)",
								  arg_int8(rollback->changeset), arg_jsonb(rollback->effects));

		edit_set_effects(edit, row_jsonb(sql_row(undone, 0), 0));
	}
	if (changed == NIL && edit->effects == NULL && conflicts == 0)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("%s is already rolled back", describe_target(rollback)));
	edit->reverts = rollback->changeset;
	written = edit_write(edit, changed);

	edit_build_outcome(&out, rollback->dry_run ? 0 : written, changed);
	build_int(&out, "rolled_back", rollback->changeset);
	if (rollback->dry_run)
	{
		build_bool(&out, "dry_run", true);
		edit_build_changes(edit, changed, &out);
	}
	rollback->result = build_finish(&out);
	edit_end(edit);
}

/*
 * Read the arguments and roll back.  The first argument is stored in *id, which is either
 * rollback->changeset or rollback->change.
 */
static Datum
run(FunctionCallInfo fcinfo, Rollback *rollback, int64 *id)
{
	static const char *const keys[] = {"dry_run", "skip_conflicts", "note", NULL};
	JsonbValue options[lengthof(keys)];

	if (PG_ARGISNULL(0))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("the id cannot be null"),
				errhint("An apply that changed nothing has no changeset to roll back."));
	*id = PG_GETARG_INT64(0);
	object_read(&object_argument(fcinfo, 1, "options")->root, keys, options, "option");
	rollback->dry_run = input_flag(&options[0], "dry_run");
	rollback->skip_conflicts = input_flag(&options[1], "skip_conflicts");
	rollback->note = options[2];
	if (rollback->dry_run)
		edit_run_and_roll_back(roll_back, rollback);
	else
		roll_back(rollback);
	PG_RETURN_JSONB_P(rollback->result);
}

PG_FUNCTION_INFO_V1(catalog_rollback);
Datum
catalog_rollback(PG_FUNCTION_ARGS)
{
	Rollback rollback = {0};

	return run(fcinfo, &rollback, &rollback.changeset);
}

PG_FUNCTION_INFO_V1(catalog_rollback_change);
Datum
catalog_rollback_change(PG_FUNCTION_ARGS)
{
	Rollback rollback = {0};

	return run(fcinfo, &rollback, &rollback.change);
}
