/*
 * apply.c
 *		catalog_apply: writes any number of changes to any entities, as one changeset.
 *
 * A change is a JSON object such as {"change_type": "add_tag", "detail": "pii"}. The call makes
 * two passes. The first checks each change and turns it into operations (changes.c), so that
 * the edit (edit.h) knows what to lock.  The second performs the operations on the loaded
 * values (operations.c).  A dry run does each step in a subtransaction, so that it can report
 * the errors of all the changes, and writes nothing.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "base/limits.h"
#include "base/scratch.h"
#include "curation/changes.h"
#include "curation/input.h"
#include "curation/reading.h"
#include "db/subtransaction.h"
#include "json/arguments.h"
#include "json/jsonb_values.h"

/* The state of one call of catalog_apply. */
typedef struct ApplyState
{
	CurationEdit *edit;
	const char *default_ref; /* the entity for changes that name none, or NULL */
	List *changes;
	List *operations;
	int step;			 /* the index of the change or operation that is being run */
	int position;		 /* the index of the change that this step belongs to */
	int last_effective;	 /* the index of the last change that made a difference */
	int effective_count; /* how many changes made a difference */
	Jsonb **errors;		 /* in a dry run, each change's error or NULL; otherwise NULL */
} ApplyState;

static void
plan_change(void *argument)
{
	ApplyState *apply = argument;

	apply->position = apply->step;
	change_plan(apply->edit, list_nth(apply->changes, apply->step), apply->step, apply->default_ref,
				&apply->operations);
}

static void
perform_operation(void *argument)
{
	ApplyState *apply = argument;
	const AspectOperation *operation = list_nth(apply->operations, apply->step);

	apply->position = operation->position;
	if (operation_perform(apply->edit, operation) && apply->last_effective != operation->position)
	{
		apply->last_effective = operation->position;
		apply->effective_count++;
	}
}

static Jsonb *
error_document(const ErrorData *error, int position)
{
	JsonbBuilder out = build_document();

	build_int(&out, "position", position + 1);
	build_string(&out, "sqlstate", pstrdup(unpack_sql_state(error->sqlerrcode)));
	build_string(&out, "message", error->message);
	build_string(&out, "detail", error->detail);
	build_string(&out, "hint", error->hint);
	return build_finish(&out);
}

/*
 * Call "step" once for each of "count" changes or operations.  In a dry run, save each step's
 * error and go on.
 */
static void
run_steps(ApplyState *apply, int count, SubtransactionBody step)
{
	MemoryContext scratch = scratch_begin();

	for (apply->step = 0; apply->step < count; apply->step++, scratch_reset(scratch))
	{
		ErrorData *error = NULL;

		if (apply->errors == NULL)
			step(apply);
		else
			error = run_in_subtransaction(step, apply, SUBTRANSACTION_COMMIT);
		if (error != NULL)
		{
			Jsonb *document = error_document(error, apply->position);

			MemoryContextSwitchTo(apply->edit->context);
			apply->errors[apply->position] = jsonb_copy(document);
			MemoryContextSwitchTo(scratch);
		}
	}
	scratch_end(scratch);
}

/*
 * Run the steps, and prefix any error with the number of its change.  The number goes in
 * the message because few clients show an error's context.
 */
static void
run_steps_with_position(ApplyState *apply, int count, SubtransactionBody step)
{
	PG_TRY();
	{
		run_steps(apply, count, step);
	}
	PG_CATCH();
	{
		ErrorData *error;

		MemoryContextSwitchTo(apply->edit->context);
		error = CopyErrorData();
		FlushErrorState();
		if (error->sqlerrcode != ERRCODE_QUERY_CANCELED)
			error->message = psprintf("change %d: %s", apply->position + 1, error->message);
		ReThrowError(error);
	}
	PG_END_TRY();
}

static List *
changes_argument(FunctionCallInfo fcinfo)
{
	Jsonb *changes = optional_jsonb_argument(fcinfo, 1);
	JsonbValue *value = palloc(sizeof(JsonbValue));

	if (changes == NULL || JB_ROOT_IS_SCALAR(changes))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"changes\" must be a JSON array of changes, or one change"));
	if (JB_ROOT_IS_ARRAY(changes) && JB_ROOT_COUNT(changes) > MAX_CHANGES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED), errmsg("too many changes"),
				errdetail("There are %u, and one apply takes %d.", JB_ROOT_COUNT(changes),
						  MAX_CHANGES));
	JsonbToJsonbValue(changes, value);
	return input_list(value);
}

/* Parse the option insight_ids, whose items are ids or references.  Returns NULL for none. */
static Jsonb *
insight_ids(const JsonbValue *option)
{
	List *given = input_list(option);
	List *ids = NIL;

	for (int i = 0; i < list_length(given); i++)
	{
		JsonbValue id = *(JsonbValue *) list_nth(given, i);

		if (strncmp(input_text(&id, "insight_ids"), "mcp:insight:", 12) == 0)
		{
			id.val.string.val += 12;
			id.val.string.len -= 12;
		}
		ids =
			lappend(ids, jsonb_of_string(psprintf(INT64_FORMAT, input_number(&id, "insight_ids"))));
	}
	return jsonb_of_list(ids);
}

/*
 * Mark the insights in insight_ids as applied. They are approved suggestions that this call
 * carries out. The changeset records that, so that a rollback can undo it.
 */
static void
claim_insights(CurationEdit *edit, Jsonb *ids)
{
	SqlRows rows;

	if (ids == NULL)
		return;
	rows = sql_exec("SELECT catalog_store.claim_insights($1, $2)", arg_jsonb(ids),
					arg_bool(edit->only_reads));
	edit_set_effects(edit, row_jsonb(sql_row(rows, 0), 0));
}

/*
 * Add "resulting_state": the aspects of the call's default entity after the changes. A dry run
 * has stored nothing, so it passes its changed slots as "unwritten", and their values take the
 * place of the stored ones.
 */
static void
build_resulting_state(CurationEdit *edit, const CurationTarget *target, const List *unwritten,
					  JsonbBuilder *out)
{
	Curation *curation = curation_of(&edit->caller, target->subject, target->column, DT_NOEND);
	TimestampTz now = GetCurrentTimestamp();

	for (int i = 0; i < list_length(unwritten); i++)
	{
		const AspectSlot *slot = list_nth(unwritten, i);

		if (strcmp(slot->subject->ref, target->subject) == 0 &&
			strcmp(slot->column, target->column) == 0)
			curation =
				curation_with(curation, slot->column,
							  (AspectVersion){slot->aspect, slot->value,
											  viewer_show(&edit->viewer, slot->aspect, slot->value),
											  slot->version + 1, caller_name(), now});
	}
	curation_build(curation, target->column, target->scope, out, "resulting_state");
}

static void
build_dry_run(const ApplyState *apply, List *changed, JsonbBuilder *out)
{
	build_bool(out, "dry_run", true);
	edit_build_changes(apply->edit, changed, out);
	build_array(out, "errors");
	for (int i = 0; i < list_length(apply->changes); i++)
	{
		if (apply->errors[i] != NULL)
			build_jsonb(out, NULL, apply->errors[i]);
	}
	build_end(out);
}

PG_FUNCTION_INFO_V1(catalog_apply);
Datum
catalog_apply(PG_FUNCTION_ARGS)
{
	static const char *const keys[] = {"dry_run", "note", "insight_ids", NULL};
	JsonbValue options[lengthof(keys)];
	ApplyState apply = {.default_ref = optional_text_argument(fcinfo, 0), .last_effective = -1};
	JsonbBuilder out = build_document();
	CurationTarget default_target = {0};
	List *changed;
	CurationEdit *edit;

	object_read(&object_argument(fcinfo, 2, "options")->root, keys, options, "option");
	apply.changes = changes_argument(fcinfo);
	apply.edit = edit = edit_begin("apply", input_flag(&options[0], "dry_run"));
	edit_set_note(edit, input_prose(&options[1], "note"));
	if (edit->only_reads)
		apply.errors = palloc0(list_length(apply.changes) * sizeof(Jsonb *));
	if (apply.default_ref != NULL)
		default_target = target_find(&edit->viewer, ref_parse(apply.default_ref), PRESENT_ONLY);

	run_steps_with_position(&apply, list_length(apply.changes), plan_change);
	operations_define_tags(edit, apply.operations);
	edit_load(edit);
	run_steps_with_position(&apply, list_length(apply.operations), perform_operation);
	changed = edit_changed(edit);
	claim_insights(edit, insight_ids(&options[2]));

	edit_build_outcome(&out, edit->only_reads ? 0 : edit_write(edit, changed), changed);
	build_int(&out, "changes_applied", changed == NIL ? 0 : apply.effective_count);
	if (apply.default_ref != NULL)
		build_resulting_state(edit, &default_target, edit->only_reads ? changed : NIL, &out);
	else
		build_null(&out, "resulting_state");
	if (edit->only_reads)
		build_dry_run(&apply, changed, &out);
	edit_end(edit);
	PG_RETURN_JSONB_P(build_finish(&out));
}
