/*
 * move.c
 *		catalog_move: moves all that belongs to a name over to a new name, as one
 *		changeset.
 *
 * Curation is stored by reference, so it stays on the old name when a column, table or schema
 * is renamed at the source. renames.c pairs the old references with the new ones.  This file
 * moves the aspects of the old names, and rewrites the aspects that refer to them.  Grants,
 * lineage and insights are moved in SQL, by catalog_store.move_effects().
 */
#include "postgres.h"

#include "base/scratch.h"
#include "curation/input.h"
#include "curation/move.h"
#include "curation/rules.h"
#include "json/arguments.h"
#include "json/jsonb_values.h"

/* The state of one call of move_aspects. */
typedef struct MoveState
{
	CurationEdit *edit;
	RenameMap *renames;
	OnConflict on_conflict;
} MoveState;

/* The state of one call of catalog_move. */
typedef struct MoveCall
{
	Ref from;
	Ref to;
	const JsonbValue *note;
	bool dry_run;
	OnConflict on_conflict;
	CurationEdit *edit;
	RenameMap renames;
	Jsonb *result;
} MoveCall;

/* Return the slot for the same aspect under the new name. */
static AspectSlot *
destination_of(MoveState *move, const AspectSlot *slot)
{
	Ref to = ref_parse(renames_map(move->renames, slot_ref(slot)));
	Ref dataset = ref_in_column(to, NULL);

	return edit_slot(move->edit, ref_print(&dataset), to.name != NULL ? to.name : "", slot->aspect);
}

/* Choose between the value that the new name has and the one that is being moved there. */
static Jsonb *
resolve_conflict(const MoveState *move, const AspectSlot *to, const char *key, Jsonb *existing,
				 Jsonb *moved)
{
	if (existing == NULL || move->on_conflict == CONFLICT_OVERWRITE)
		return moved;
	if (move->on_conflict == CONFLICT_REFUSE && !jsonb_same(existing, moved))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("\"%s\" already has another value for %s%s", slot_ref(to), to->aspect->name,
					   key != NULL ? psprintf(" \"%s\"", key) : ""),
				errhint("Set the option on_conflict to \"keep\" or \"overwrite\"."));
	return existing;
}

/* Put the value that was taken from a slot on the new name.  Lists and maps are merged item by
 * item. */
static void
put_value(MoveState *move, const AspectSlot *from, Jsonb *value)
{
	AspectSlot *to = destination_of(move, from);

	if (to->value == NULL && to->collection == NULL)
		slot_set(move->edit, to, value);
	else if (from->aspect->shape == SHAPE_SINGLE)
		slot_set(move->edit, to, resolve_conflict(move, to, NULL, to->value, value));
	else
	{
		List *items = collection_open(from->aspect, value, CurrentMemoryContext)->items;
		AspectCollection *existing = slot_collection(move->edit, to);

		for (int i = 0; i < list_length(items); i++)
		{
			const KeyedItem *item = list_nth(items, i);

			collection_put(existing, item->key,
						   resolve_conflict(move, to, item->key,
											collection_get(existing, item->key), item->value));
		}
	}
}

/* All values are taken before any is put, because one pair's new name may be another's old name. */
static void
move_values(MoveState *move, const List *slots)
{
	Jsonb **values = palloc(list_length(slots) * sizeof(Jsonb *));
	MemoryContext scratch;

	for (int i = 0; i < list_length(slots); i++)
	{
		AspectSlot *slot = list_nth(slots, i);

		values[i] = jsonb_copy(slot->value);
		slot_set(move->edit, slot, NULL);
	}
	scratch = scratch_begin();
	for (int i = 0; i < list_length(slots); i++, scratch_reset(scratch))
	{
		if (values[i] != NULL)
			put_value(move, list_nth(slots, i), values[i]);
	}
	scratch_end(scratch);
}

/* Replace the old names inside a slot's value. */
static void
rename_inside(MoveState *move, AspectSlot *slot)
{
	const AspectKind *aspect = slot->aspect;
	RenameMap *renames = move->renames;
	Jsonb *value = slot->value;

	if (aspect == ASPECT(QUALITY_CHECKS))
		value = rules_renamed(renames, value);
	else if (aspect->has_reads)
		value = aspect_map_reads(aspect, value, renames_map, renames);
	else if (aspect->links == LINKS_DATA || aspect->links == LINKS_CITATIONS)
		value = aspect_map_links(aspect, value, renames_map, renames);
	else
		return;
	slot_set(move->edit, slot, aspect == ASPECT(PAGE) ? renames_in_page(renames, value) : value);
}

static void
rename_inside_all(MoveState *move, const List *slots)
{
	MemoryContext scratch = scratch_begin();

	for (int i = 0; i < list_length(slots); i++, scratch_reset(scratch))
		rename_inside(move, list_nth(slots, i));
	scratch_end(scratch);
}

/*
 * Add a slot for each list of curated queries or rules that reads an old name.  Lists on
 * entities that the caller may not curate are left unchanged.
 */
static void
add_reader_slots(MoveState *move, const AspectKind *aspect)
{
	edit_slots_of(move->edit,
				  sql_read(SELECT_SLOTS
						   "WHERE a.id = ANY (ARRAY(SELECT catalog_store.aspects_reading($1, $2))) "
						   "AND catalog.caller_may('curate', s.ref) ORDER BY a.id",
						   arg_datum(TEXTARRAYOID, text_array_of_list(move->renames->from)),
						   arg_text(aspect->name)));
}

/* Add the dataset of each of these references as a subject, so that it gets locked. */
static void
add_datasets(CurationEdit *edit, const List *refs)
{
	MemoryContext scratch = scratch_begin();

	for (int i = 0; i < list_length(refs); i++, scratch_reset(scratch))
	{
		Ref ref = ref_parse(list_nth(refs, i));
		Ref dataset = ref_in_column(ref, NULL);

		if (ref.entity != REF_SPACE)
			edit_subject(edit, ref_print(&dataset));
	}
	scratch_end(scratch);
}

/*
 * Add slots for the aspects of the old names, for their destinations, and for the aspects that
 * refer to the old names.  Returns the slots of the old names' own aspects.
 */
static List *
add_slots(MoveState *move)
{
	CurationEdit *edit = move->edit;
	MemoryContext scratch = scratch_begin();
	List *moved_slots = NIL;

	for (int i = 0; i < list_length(move->renames->from); i++, scratch_reset(scratch))
	{
		const char *text = list_nth(move->renames->from, i);
		Ref ref = ref_parse(text);
		Ref dataset = ref_in_column(ref, NULL);
		List *slots =
			ref.entity == REF_SPACE ? NIL : edit_written_slots(edit, ref_print(&dataset), ref.name);

		for (int j = 0; j < list_length(slots); j++)
			destination_of(move, list_nth(slots, j));
		edit_linking_slots(edit, text);
		MemoryContextSwitchTo(edit->context);
		moved_slots = list_concat(moved_slots, slots);
		MemoryContextSwitchTo(scratch);
	}
	scratch_end(scratch);
	add_reader_slots(move, ASPECT(QUALITY_CHECKS));
	return moved_slots;
}

List *
move_aspects(CurationEdit *edit, RenameMap *renames, OnConflict on_conflict)
{
	MoveState move = {edit, renames, on_conflict};
	List *moved_slots;

	edit_will_use(edit, NULL);

	/*
	 * Lock the datasets before listing their aspects, so that we also move what the
	 * previous holders of the locks wrote.
	 */
	add_datasets(edit, renames->from);
	add_datasets(edit, renames->to);
	add_reader_slots(&move, ASPECT(CURATED_QUERIES));
	edit_load(edit);
	moved_slots = add_slots(&move);
	edit_load(edit);

	rename_inside_all(&move, edit->slots);
	move_values(&move, moved_slots);
	return edit_changed(edit);
}

OnConflict
move_on_conflict(const JsonbValue *option)
{
	static const char *const choices[] = {"refuse", "keep", "overwrite", NULL};

	if (option->type == jbvNull)
		return CONFLICT_REFUSE;
	return choose(value_as_string(option, "on_conflict"), choices, "on_conflict");
}

/*
 * Move grants, lineage and the references of insights.  Returns what was moved, which the
 * changeset stores as its "effects" for a rollback.
 */
static Jsonb *
move_other_data(const RenameMap *renames, bool moves_aspects)
{
	return row_jsonb(sql_row(sql_exec("SELECT catalog_store.move_effects($1, $2, $3)",
									  arg_datum(TEXTARRAYOID, text_array_of_list(renames->from)),
									  arg_datum(TEXTARRAYOID, text_array_of_list(renames->to)),
									  arg_bool(moves_aspects)),
							 0),
					 0);
}

static void
build_result(MoveCall *move, int64 changeset, List *changed)
{
	JsonbBuilder out = build_document();

	edit_build_outcome(&out, move->dry_run ? 0 : changeset, changed);
	build_string(&out, "from", ref_print(&move->from));
	build_string(&out, "to", ref_print(&move->to));
	build_int(&out, "datasets_moved", move->renames.dataset_count);
	build_string_list(&out, "unmatched", move->renames.unmatched);
	if (move->dry_run)
	{
		build_bool(&out, "dry_run", true);
		edit_build_changes(move->edit, changed, &out);
	}
	move->result = build_finish(&out);
}

static void
perform(void *argument)
{
	MoveCall *move = argument;
	CurationEdit *edit = move->edit = edit_begin("move", false);
	List *changed;

	edit_set_note(edit, input_prose(move->note, "note"));
	move->renames = renames_find(edit, move->from, move->to);
	changed = move_aspects(edit, &move->renames, move->on_conflict);
	edit_set_effects(edit, move_other_data(&move->renames, changed != NIL));
	build_result(move, edit_write(edit, changed), changed);
	edit_end(edit);
}

PG_FUNCTION_INFO_V1(catalog_move);
Datum
catalog_move(PG_FUNCTION_ARGS)
{
	static const char *const keys[] = {"dry_run", "on_conflict", "note", NULL};
	JsonbValue options[lengthof(keys)];
	MoveCall move = {.from = ref_parse(required_text_argument(fcinfo, 0, "from_ref")),
					 .to = ref_parse(required_text_argument(fcinfo, 1, "to_ref")),
					 .note = &options[2]};

	object_read(&object_argument(fcinfo, 2, "options")->root, keys, options, "option");
	move.dry_run = input_flag(&options[0], "dry_run");
	move.on_conflict = move_on_conflict(&options[1]);
	if (move.dry_run)
		edit_run_and_roll_back(perform, &move);
	else
		perform(&move);
	PG_RETURN_JSONB_P(move.result);
}
