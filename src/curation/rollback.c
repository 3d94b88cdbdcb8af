/*
 * rollback.c
 *		Taking back a changeset, or one change.
 *
 * Each aspect knows which version's value stands.  A write makes its own version
 * stand; a rollback makes the one stand again that stood before the change it
 * takes back.  So a change can be taken back exactly while the version that it
 * left standing stands, which holds for a rollback's own changes too.
 */
#include "postgres.h"

#include "base/scratch.h"
#include "curation/input.h"
#include "curation/records.h"
#include "json/arguments.h"
#include "json/jsonb_values.h"

typedef struct Undo
{
	Slot *slot;
	int32 version;
	int32 standing;
	int32 previous_standing;
	Jsonb *previous;
} Undo;

typedef struct Rollback
{
	int64 changeset; /* one of these two is given */
	int64 change;
	JsonbValue note;
	bool dry_run;
	bool skip_conflicts;
	Edit *edit;
	Jsonb *effects;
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

static void
find_changeset(Rollback *rollback)
{
	SqlRows rows = sql_read(
		"SELECT s.id, s.effects FROM catalog_store.changeset s "
		"WHERE s.id = coalesce((SELECT changeset_id FROM catalog_store.change "
		"                       WHERE id = $2), $1) "
		"AND (change_count > 0 OR EXISTS (SELECT FROM catalog.changesets WHERE id = s.id))",
		arg_int8(rollback->changeset), arg_int8(rollback->change));

	if (rows.count == 0)
		raise_missing(rollback);
	rollback->changeset = row_int8(sql_row(rows, 0), 0);
	rollback->effects = row_jsonb(sql_row(rows, 0), 1);

	/* One change is no reason to take a whole rename back. */
	if (rollback->change != 0 && member_of(rollback->effects, "moved") != NULL)
		rollback->effects = NULL;
}

static void
plan_undo(Rollback *rollback, SqlRow row)
{
	Edit *edit = rollback->edit;
	const Aspect *aspect = aspect_named(row_text(row, 2));
	Slot *slot = edit_slot(edit, row_text(row, 0), row_text(row, 1), aspect);
	Jsonb *previous = row_jsonb(row, 6);
	List *links = aspect->links == LINKS_TAGS || aspect->links == LINKS_DEFINITIONS
					  ? aspect_links_gained(aspect, NULL, previous)
					  : NIL;
	MemoryContext caller;
	Undo *undo;

	for (int i = 0; i < list_length(links); i++)
		edit_will_use(edit, list_nth(links, i));

	/* Using a deleted tag brings it back too, and takes its row before any subject. */
	if (aspect == ASPECT(DEFINITION) && (previous == NULL || row_bool(row, 7)))
		edit_will_delete(edit, slot->subject->ref);

	caller = MemoryContextSwitchTo(edit->context);
	undo = palloc(sizeof(Undo));
	*undo =
		(Undo){slot, row_int4(row, 3), row_int4(row, 4), row_int4(row, 5), jsonb_copy(previous)};
	rollback->undos = lappend(rollback->undos, undo);
	MemoryContextSwitchTo(caller);
}

static void
plan(Rollback *rollback)
{
	SqlRows rows = sql_read(
		"SELECT s.ref, a.column_name, a.name, c.version, c.standing, c.previous_standing, c.previous, "
		"  c.value IS NULL "
		"FROM catalog_store.change c JOIN catalog_store.aspect a ON a.id = c.aspect_id "
		"JOIN catalog_store.subject s ON s.id = a.subject_id "
		"WHERE c.changeset_id = $1 AND $2 IN (0, c.id) ORDER BY c.position",
		arg_int8(rollback->changeset), arg_int8(rollback->change));
	const Caller *caller = &rollback->edit->caller;
	MemoryContext scratch = scratch_begin();
	List *moved = list_of_jsonb(member_of(rollback->effects, "moved"));
	bool may_curate_all = caller_may_anywhere(caller, "curate");
	bool sees_any = rows.count == 0;

	for (int i = 0; i < list_length(moved); i++)
		may_curate_all &= caller_may_on(caller, "curate", string_of_jsonb(list_nth(moved, i)));
	for (int64 i = 0; i < rows.count; i++, scratch_reset(scratch))
	{
		const char *subject = row_text(sql_row(rows, i), 0);

		sees_any |= caller_sees(caller, subject);
		may_curate_all &= caller_may_on(caller, "curate", subject);
		plan_undo(rollback, sql_row(rows, i));
	}
	scratch_end(scratch);

	if (!sees_any)
		raise_missing(rollback);
	if (!may_curate_all)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied to roll back changeset %lld",
					   (long long) rollback->changeset),
				errdetail("It takes the right to curate everything that it changed."));
}

/*
 * The changeset whose write stands in the way, or 0 if the change has been taken
 * back already.  The standing versions form a chain, each pointing at the one
 * before.  A write is in force while it is in the chain, a rollback while the
 * write that it took back is not.
 */
static int64
find_obstacle(const Undo *undo)
{
	SqlRows rows =
		sql_read("WITH RECURSIVE chain (version) AS (SELECT $2 UNION ALL "
				 "  SELECT c.previous_standing FROM chain JOIN catalog_store.change c "
				 "    ON c.aspect_id = $1 AND c.version = chain.version WHERE chain.version > $3) "
				 "SELECT changeset_id FROM catalog_store.change "
				 "WHERE aspect_id = $1 AND version > $5 AND standing = $2 "
				 "  AND EXISTS (SELECT FROM chain WHERE version = $3) = $4 "
				 "ORDER BY standing > previous_standing DESC, version DESC LIMIT 1",
				 arg_int8(undo->slot->id), arg_int4(undo->slot->standing),
				 arg_int4(Max(undo->standing, undo->previous_standing)),
				 arg_bool(undo->standing > undo->previous_standing), arg_int4(undo->version));

	return rows.count == 0 ? 0 : row_int8(sql_row(rows, 0), 0);
}

static char *
rolled_back_thing(const Rollback *rollback)
{
	return rollback->change != 0 ? psprintf("change " INT64_FORMAT, rollback->change)
								 : psprintf("changeset " INT64_FORMAT, rollback->changeset);
}

static void
report_conflict(const Rollback *rollback, const Slot *slot, int64 later, Builder *out)
{
	if (!rollback->skip_conflicts && !rollback->dry_run)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("cannot roll back %s while the later changeset %lld stands",
				   rolled_back_thing(rollback), (long long) later),
			errdetail("That one wrote aspect %s of \"%s\".", slot->aspect->name, slot_ref(slot)),
			errhint("Roll it back first, or leave such aspects as they are with the option "
					"skip_conflicts."));
	build_object(out, NULL);
	build_string(out, "ref", slot_ref(slot));
	build_string(out, "aspect", slot->aspect->name);
	build_int(out, "changeset_id", later);
	build_end(out);
}

/* Adds "conflicts", and returns how many there are. */
static int
restore_values(const Rollback *rollback, Builder *out)
{
	int conflicts = 0;

	build_array(out, "conflicts");
	for (int i = 0; i < list_length(rollback->undos); i++)
	{
		const Undo *undo = list_nth(rollback->undos, i);
		Slot *slot = undo->slot;
		MemoryContext scratch;
		int64 later;

		if (slot->standing == undo->standing)
		{
			record_imply(rollback->edit, slot);
			slot_set(rollback->edit, slot, undo->previous);
			slot->restores = undo->previous_standing;
			slot->is_undoing = true;
			continue;
		}
		scratch = scratch_begin();
		later = find_obstacle(undo);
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
	Edit *edit = rollback->edit = edit_begin("rollback", false);
	Builder out = build_document();
	List *changed;
	int conflicts;
	int64 written;

	edit_set_note(edit, input_prose(&rollback->note, "note"));
	find_changeset(rollback);
	plan(rollback);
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
				errmsg("%s is already rolled back", rolled_back_thing(rollback)));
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
