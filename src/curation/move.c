/*
 * move.c
 *		catalog_move: carrying all that hangs on a name over to a new name, as one changeset.
 */
#include "postgres.h"

#include "curation/input.h"
#include "curation/renames.h"
#include "support/arguments.h"
#include "support/jsonb_values.h"
#include "support/scratch.h"

typedef enum OnConflict
{
	CONFLICT_REFUSE,
	CONFLICT_KEEP,
	CONFLICT_OVERWRITE
} OnConflict;

typedef struct Move
{
	Ref from;
	Ref to;
	const JsonbValue *note;
	bool dry_run;
	OnConflict on_conflict;
	Edit *edit;
	Renames renames;
	Jsonb *result;
} Move;

typedef void (*SlotAction)(Move *move, Slot *slot);

static Slot *
destination_of(Move *move, const Slot *slot)
{
	Ref to = ref_parse(renames_map(&move->renames, slot_ref(slot)));
	Ref dataset = ref_in_column(to, NULL);

	return edit_slot(move->edit, ref_print(&dataset), to.name != NULL ? to.name : "", slot->aspect);
}

static void
name_destination(Move *move, Slot *slot)
{
	destination_of(move, slot);
}

/* Of two values for one place. */
static Jsonb *
settle(const Move *move, const Slot *to, const char *key, Jsonb *held, Jsonb *moved)
{
	if (held == NULL || move->on_conflict == CONFLICT_OVERWRITE)
		return moved;
	if (move->on_conflict == CONFLICT_REFUSE && !jsonb_same(held, moved))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("\"%s\" already has another value for %s%s", slot_ref(to), to->aspect->name,
					   key != NULL ? psprintf(" \"%s\"", key) : ""),
				errhint("Set the option on_conflict to \"keep\" or \"overwrite\"."));
	return held;
}

static void
carry_aspect(Move *move, Slot *from)
{
	Slot *to = destination_of(move, from);

	if (from->value == NULL)
		return;
	if (to->value == NULL && to->collection == NULL)
		slot_set(move->edit, to, from->value);
	else if (from->aspect->shape == SHAPE_SINGLE)
		slot_set(move->edit, to, settle(move, to, NULL, to->value, from->value));
	else
	{
		List *items = collection_open(from->aspect, from->value, CurrentMemoryContext)->items;
		Collection *held = slot_collection(move->edit, to);

		for (int i = 0; i < list_length(items); i++)
		{
			const KeyedItem *item = list_nth(items, i);

			collection_put(
				held, item->key,
				settle(move, to, item->key, collection_get(held, item->key), item->value));
		}
	}
	slot_set(move->edit, from, NULL);
}

/* A page that cites many of the renamed is rewritten once. */
static void
carry_links(Move *move, Slot *slot)
{
	Jsonb *value;

	if (slot->value != slot->previous)
		return;
	value = aspect_map_links(slot->aspect, slot->value, renames_map, &move->renames);
	slot_set(move->edit, slot,
			 slot->aspect == ASPECT(PAGE) ? renames_in_page(&move->renames, value) : value);
}

static void
for_slots(Move *move, const List *slots, SlotAction action)
{
	MemoryContext scratch = scratch_begin();

	for (int i = 0; i < list_length(slots); i++, scratch_reset(scratch))
	{
		Slot *slot = list_nth(slots, i);

		if (action != NULL)
			action(move, slot);
	}
	scratch_end(scratch);
}

/* Each aspect of the old names, and each that refers to one of them. */
static void
visit(Move *move, SlotAction on_own, SlotAction on_linking)
{
	MemoryContext scratch = scratch_begin();

	for (int i = 0; i < list_length(move->renames.from); i++, scratch_reset(scratch))
	{
		const char *text = list_nth(move->renames.from, i);
		Ref ref = ref_parse(text);
		Ref dataset = ref_in_column(ref, NULL);

		if (ref.entity != REF_SPACE)
			for_slots(move, edit_written_slots(move->edit, ref_print(&dataset), ref.name), on_own);
		for_slots(move, edit_linking_slots(move->edit, text), on_linking);
	}
	scratch_end(scratch);
}

static Jsonb *
carry_the_rest(const Renames *renames)
{
	return row_jsonb(sql_row(sql_exec("SELECT catalog_store.move_effects($1, $2)",
									  arg_datum(TEXTARRAYOID, text_array_of_list(renames->from)),
									  arg_datum(TEXTARRAYOID, text_array_of_list(renames->to))),
							 0),
					 0);
}

static void
build_result(Move *move, int64 changeset, List *changed)
{
	Builder out = build_document();

	edit_build_outcome(&out, move->dry_run ? 0 : changeset, changed);
	build_string(&out, "from", ref_print(&move->from));
	build_string(&out, "to", ref_print(&move->to));
	build_int(&out, "datasets_moved", move->renames.dataset_count);
	build_array(&out, "unmatched");
	for (int i = 0; i < list_length(move->renames.unmatched); i++)
		build_string(&out, NULL, list_nth(move->renames.unmatched, i));
	build_end(&out);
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
	Move *move = argument;
	Edit *edit = move->edit = edit_begin("move", false);
	List *changed;

	edit_set_note(edit, move->note);
	move->renames = renames_find(edit, move->from, move->to);
	edit_will_use(edit, NULL);

	/* While it waits for the locks, their holders may write more. */
	for (visit(move, name_destination, NULL); edit->loaded_slots < list_length(edit->slots);
		 visit(move, name_destination, NULL))
		edit_load(edit);
	visit(move, carry_aspect, carry_links);

	changed = edit_changed(edit);
	edit->effects = carry_the_rest(&move->renames);
	build_result(move, edit_write(edit, changed), changed);
	edit_end(edit);
}

PG_FUNCTION_INFO_V1(catalog_move);
Datum
catalog_move(PG_FUNCTION_ARGS)
{
	static const char *const keys[] = {"dry_run", "on_conflict", "note", NULL};
	static const char *const choices[] = {"refuse", "keep", "overwrite", NULL};
	JsonbValue options[lengthof(keys)];
	Move move = {.from = ref_parse(required_text_argument(fcinfo, 0, "from_ref")),
				 .to = ref_parse(required_text_argument(fcinfo, 1, "to_ref")),
				 .note = &options[2]};

	object_read(&object_argument(fcinfo, 2, "options")->root, keys, options, "option");
	move.dry_run = input_flag(&options[0], "dry_run");
	if (options[1].type != jbvNull)
		move.on_conflict =
			choose(value_as_string(&options[1], "on_conflict"), choices, "on_conflict");
	if (move.dry_run)
		edit_rehearse(perform, &move);
	else
		perform(&move);
	PG_RETURN_JSONB_P(move.result);
}
