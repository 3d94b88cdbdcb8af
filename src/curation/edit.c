/*
 * edit.c
 *		The write path for all curation: locking and reading what is to be changed.
 *
 * edit.h gives the order of calls, and write.c stores the result.
 *
 * All writers take their locks in one order, so that they cannot deadlock: first the
 * definitions that they use or delete, then new tags by name, then subjects by reference,
 * datasets before the rest.  A subject is locked by updating its row in
 * catalog_store.subject, which also gives a REPEATABLE READ writer its serialization
 * failure.  No row of catalog_store.dataset is locked, so no writer waits for a scan.
 *
 * An edit reads with the latest snapshot, as a foreign key check does.  With an older one,
 * deleting a definition could miss a use that was committed meanwhile.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/snapmgr.h"

#include "base/scratch.h"
#include "connections/holds.h"
#include "curation/aspect_size.h"
#include "curation/edit.h"
#include "curation/lowering.h"
#include "db/lookup.h"
#include "db/provider.h"
#include "db/subtransaction.h"
#include "json/jsonb_values.h"

static void
push_snapshot(CurationEdit *edit)
{
	PushActiveSnapshot(GetLatestSnapshot());
	edit->snapshot = GetActiveSnapshot();
}

static void
pop_snapshot(CurationEdit *edit)
{
	Assert(edit->snapshot == GetActiveSnapshot());
	PopActiveSnapshot();
	edit->snapshot = NULL;
}

/*
 * Set one of the const fields that hold the edit's own copy of a value.  Casting the const
 * away is safe, because edits and slots are always in allocated memory.
 */
static void
store_copy(const CurationEdit *edit, Jsonb *const *field, const Jsonb *value)
{
	MemoryContext caller = MemoryContextSwitchTo(edit->context);

	*(Jsonb **) field = jsonb_copy(value);
	MemoryContextSwitchTo(caller);
}

static CurationEdit *
begin(const char *action, bool only_reads)
{
	CurationEdit initial = {.action = pstrdup(action),
							.only_reads = only_reads,
							.caller = caller_load(),
							.context = CurrentMemoryContext,
							.by_name = map_create(),
							.definition_locks = definition_locks_begin()};
	CurationEdit *edit = memcpy(palloc(sizeof(CurationEdit)), &initial, sizeof(CurationEdit));

	edit->viewer = viewer_begin(&edit->caller);
	if (!only_reads)
		PreventCommandIfReadOnly("curation");
	push_snapshot(edit);
	return edit;
}

CurationEdit *
edit_begin(const char *action, bool only_reads)
{
	provider_require("curate");
	return begin(action, only_reads);
}

/* Lets writers in SQL raise the same error as edit_begin while curation is off. */
PG_FUNCTION_INFO_V1(catalog_store_require_provider);
Datum
catalog_store_require_provider(PG_FUNCTION_ARGS)
{
	provider_require("curate");
	PG_RETURN_VOID();
}

CurationEdit *
edit_begin_maintenance(const char *action)
{
	return begin(action, false);
}

void
edit_end(CurationEdit *edit)
{
	pop_snapshot(edit);
}

void
edit_set_note(CurationEdit *edit, const char *note)
{
	Assert(!edit->is_written);
	*(const char **) &edit->note = note == NULL ? NULL : MemoryContextStrdup(edit->context, note);
}

void
edit_set_effects(CurationEdit *edit, const Jsonb *effects)
{
	Assert(!edit->is_written);
	store_copy(edit, &edit->effects, effects);
}

void
edit_refresh(CurationEdit *edit)
{
	pop_snapshot(edit);
	CommandCounterIncrement();
	push_snapshot(edit);
}

void
edit_run_and_roll_back(void (*body)(void *argument), void *argument)
{
	ErrorData *error = run_in_subtransaction(body, argument, SUBTRANSACTION_ROLL_BACK);

	if (error != NULL)
		ReThrowError(error);
}

EditSubject *
edit_subject(CurationEdit *edit, const char *ref)
{
	EditSubject *subject = map_get(edit->by_name, ref);

	if (subject == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(edit->context);

		subject = palloc0(sizeof(EditSubject));
		subject->ref = pstrdup(ref);
		map_put(edit->by_name, subject->ref, subject);
		edit->subjects = lappend(edit->subjects, subject);
		MemoryContextSwitchTo(caller);
	}
	return subject;
}

AspectSlot *
edit_slot(CurationEdit *edit, const char *subject_ref, const char *column, const AspectKind *aspect)
{
	EditSubject *subject = edit_subject(edit, subject_ref);

	/* Slots share the map with subjects, whose keys begin with "mcp:" and so cannot clash. */
	char *name = psprintf("%p %s %s", subject, aspect->name, column);
	AspectSlot *slot = map_get(edit->by_name, name);

	if (slot == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(edit->context);

		slot = palloc0(sizeof(AspectSlot));
		slot->subject = subject;
		slot->column = pstrdup(column);
		slot->aspect = aspect;
		map_put(edit->by_name, pstrdup(name), slot);
		edit->slots = lappend(edit->slots, slot);
		MemoryContextSwitchTo(caller);
	}
	pfree(name);
	return slot;
}

List *
edit_slots_of(CurationEdit *edit, SqlRows rows)
{
	List *slots = NIL;

	for (int64 i = 0; i < rows.count; i++)
	{
		SqlRow row = sql_row(rows, i);

		slots = lappend(slots, edit_slot(edit, row_text(row, 0), row_text(row, 1),
										 aspect_named(row_text(row, 2))));
	}
	return slots;
}

List *
edit_written_slots(CurationEdit *edit, const char *subject, const char *only_column)
{
	return edit_slots_of(
		edit, sql_read(SELECT_SLOTS
					   "WHERE a.subject_id = (SELECT id FROM catalog_store.subject "
					   "                      WHERE catalog_store.same_ref(ref, $1)) "
					   "AND value IS NOT NULL AND coalesce(column_name = $2, true) ORDER BY a.id",
					   arg_text(subject), arg_text(only_column)));
}

List *
edit_linking_slots(CurationEdit *edit, const char *ref)
{
	return edit_slots_of(
		edit, sql_read(SELECT_SLOTS "WHERE a.id = ANY (ARRAY(SELECT catalog_store.links_to($1))) "
									"ORDER BY a.id",
					   arg_text(ref)));
}

void
edit_will_use(CurationEdit *edit, const char *definition_ref)
{
	definition_locks_add_use(edit->definition_locks, definition_ref);
}

void
edit_will_delete(CurationEdit *edit, const char *definition_ref)
{
	definition_locks_add_deletion(edit->definition_locks, definition_ref);
}

/*
 * Hold the connections of the datasets that are not locked yet.  This comes before any wait and
 * any new snapshot, so that they are the connections in which the writer found those datasets.
 */
static void
hold_connections(const CurationEdit *edit)
{
	for (int i = 0; i < list_length(edit->subjects) && !edit->only_reads; i++)
	{
		const EditSubject *subject = list_nth(edit->subjects, i);

		if (!subject->is_loaded && subject_is_dataset(subject))
			connection_hold_for(subject->ref);
	}
}

void
edit_lock_definitions(CurationEdit *edit)
{
	hold_connections(edit);
	if (edit->only_reads || !definition_locks_take(edit->definition_locks))
		return;
	Assert(!edit->has_loaded_subjects);
	edit_refresh(edit);
}

/* The order in which subjects are locked. */
static int
compare_subjects(const ListCell *left, const ListCell *right)
{
	const EditSubject *a = lfirst(left);
	const EditSubject *b = lfirst(right);

	if (subject_is_dataset(a) != subject_is_dataset(b))
		return subject_is_dataset(a) ? -1 : 1;
	return strcmp(a->ref, b->ref);
}

/* Find a subject's id.  Unless the edit only reads, lock its row, adding one if need be. */
static void
load_subject(const CurationEdit *edit, EditSubject *subject)
{
	SqlRow row;

	Assert(!subject_is_dataset(subject) || !edit->has_loaded_subjects);
	if (edit->only_reads)
		lookup_row("subject", "ref", CStringGetTextDatum(subject->ref), LOOKUP_COLUMNS("id"), &row);
	else
		row = sql_row(sql_exec("INSERT INTO catalog_store.subject (ref) VALUES ($1) "
							   "ON CONFLICT (ref) DO UPDATE SET ref = excluded.ref RETURNING id",
							   arg_text(subject->ref)),
					  0);
	subject->id = row_int8(row, 0);
	subject->is_loaded = true;
}

static void
load_slot(const CurationEdit *edit, AspectSlot *slot)
{
	/* The column "standing" holds the effective version (see rollback.c). */
	SqlRows rows = lookup_prefix(
		"aspect", "aspect_place", LOOKUP_COLUMNS("id", "version", "standing", "value"),
		Int64GetDatum(slot->subject->id), CStringGetTextDatum(slot->column),
		CStringGetTextDatum(slot->aspect->name));
	SqlRow row;

	Assert(slot->subject->is_loaded && !slot->is_loaded);
	slot->is_loaded = true;
	if (rows.count == 0)
		return;
	row = sql_row(rows, 0);
	slot->id = row_int8(row, 0);
	slot->version = row_int4(row, 1);
	slot->effective_version = row_int4(row, 2);
	slot_assume_stored(edit, slot, row_jsonb(row, 3));
}

void
edit_load(CurationEdit *edit)
{
	MemoryContext scratch;

	Assert(!edit->is_written);
	edit_lock_definitions(edit);
	list_sort(edit->subjects, compare_subjects);
	scratch = scratch_begin();
	for (int i = 0; i < list_length(edit->subjects); i++, scratch_reset(scratch))
	{
		EditSubject *subject = list_nth(edit->subjects, i);

		if (!subject->is_loaded)
			load_subject(edit, subject);
	}
	edit->has_loaded_subjects = edit->subjects != NIL;

	/* Read with a new snapshot, to see what the previous holders of the locks wrote. */
	edit_refresh(edit);
	for (; edit->loaded_slots < list_length(edit->slots); scratch_reset(scratch))
		load_slot(edit, list_nth(edit->slots, edit->loaded_slots++));
	scratch_end(scratch);
}

AspectCollection *
slot_collection(const CurationEdit *edit, AspectSlot *slot)
{
	Assert(slot->is_loaded && !edit->is_written);
	Assert(slot->aspect->shape != SHAPE_SINGLE);
	if (slot->collection == NULL)
		slot->collection = collection_open(slot->aspect, slot->value, edit->context);
	return slot->collection;
}

void
slot_set(const CurationEdit *edit, AspectSlot *slot, const Jsonb *value)
{
	Assert(slot->is_loaded && !edit->is_written);
	store_copy(edit, &slot->value, value);
	slot->collection = NULL;
}

void
slot_assume_stored(const CurationEdit *edit, AspectSlot *slot, const Jsonb *value)
{
	Assert(slot->previous == NULL);
	slot_set(edit, slot, value);
	*(Jsonb **) &slot->previous = slot->value;
}

const char *
slot_ref(const AspectSlot *slot)
{
	return *slot->column == '\0' ? slot->subject->ref
								 : ref_of_column(slot->subject->ref, slot->column);
}

void
slot_check_size(const AspectSlot *slot, Jsonb *value)
{
	if (aspect_is_oversized(value))
		aspect_refuse_size(slot->aspect->name, slot_ref(slot), value);
}

/* Raise an error if a slot lowers a level that its column inherits, without the right to. */
static void
check_lowerings(const CurationEdit *edit, const List *changed)
{
	MemoryContext scratch = scratch_begin();
	LabelReader *labels = NULL;

	for (int i = 0; i < list_length(changed) && !edit->caller.admin; i++)
	{
		const AspectSlot *slot = list_nth(changed, i);

		if (slot->aspect != ASPECT(CLASSIFICATION) || *slot->column == '\0' || slot->value == NULL)
			continue;
		if (labels == NULL)
			labels = labels_open(&edit->caller);
		labels_trim(labels);
		lowering_check_level(labels, &edit->caller, slot_ref(slot), classification_of(slot->value));
	}
	if (labels != NULL)
		labels_close(labels);
	scratch_end(scratch);
}

List *
edit_changed(CurationEdit *edit)
{
	MemoryContext scratch = scratch_begin();
	List *changed = NIL;

	Assert(edit->loaded_slots == list_length(edit->slots) && !edit->is_written);
	for (int i = 0; i < edit->loaded_slots; i++, scratch_reset(scratch))
	{
		AspectSlot *slot = list_nth(edit->slots, i);

		if (slot->collection != NULL)
			slot_set(edit, slot, collection_value(slot->collection));
		if (!slot->is_restored && jsonb_same(slot->previous, slot->value))
			continue;
		if (aspect_is_oversized(slot->value) && !aspect_shrinks(slot->previous, slot->value))
			slot_check_size(slot, slot->value);
		MemoryContextSwitchTo(edit->context);
		changed = lappend(changed, slot);
		MemoryContextSwitchTo(scratch);
	}
	scratch_end(scratch);
	check_lowerings(edit, changed);
	return changed;
}

void
edit_build_changes(CurationEdit *edit, List *changed, JsonbBuilder *out)
{
	build_array(out, "changes");
	for (int i = 0; i < list_length(changed); i++)
	{
		const AspectSlot *slot = list_nth(changed, i);

		CHECK_FOR_INTERRUPTS();
		build_object(out, NULL);
		build_string(out, "ref", slot_ref(slot));
		build_string(out, "aspect", slot->aspect->name);
		build_jsonb(out, "before", viewer_show(&edit->viewer, slot->aspect, slot->previous));
		build_jsonb(out, "after", viewer_show(&edit->viewer, slot->aspect, slot->value));
		build_end(out);
	}
	build_end(out);
}

void
edit_build_outcome(JsonbBuilder *out, int64 changeset, const List *changed)
{
	if (changeset == 0)
		build_null(out, "changeset_id");
	else
		build_int(out, "changeset_id", changeset);
	build_int(out, "aspects_written", list_length(changed));
}
