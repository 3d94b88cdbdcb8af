/*
 * follow.c
 *		catalog_follow_renames: moves what belongs to the old names of listed renames to their
 *		present names, as one changeset.
 *
 * sql/install/curation/follow.sql chooses the renames and pairs the names.  Where an old name is in
 * use again, its lineage and grants describe the name and not the table, so they never move.
 */
#include "postgres.h"

#include "base/limits.h"
#include "connections/access.h"
#include "curation/input.h"
#include "curation/move.h"
#include "json/arguments.h"
#include "json/jsonb_values.h"

/* The columns of catalog_store.plan_following(). */
enum
{
	PLAN_ID,
	PLAN_IS_RENAME,
	PLAN_FROM_REF,
	PLAN_TO_REF,
	PLAN_NAME_REUSED,
	PLAN_MOVE_FROM,
	PLAN_MOVE_TO
};

/* The state of one call. */
typedef struct Following
{
	Datum chosen; /* the ids of the renames, as a bigint[] */
	bool has_more;
	const char *note;
	bool dry_run;
	bool moves_grants;
	OnConflict on_conflict;

	CurationEdit *edit;
	SqlRows plan;
	RenameMap renames;
	List *freed_from; /* the pairs whose old names are not in use again */
	List *freed_to;
	Jsonb *result;
} Following;

/* Whether a row of the plan is a rename that is followed, or else one that is skipped. */
static bool
is_rename(SqlRow row, bool followed)
{
	return row_bool(row, PLAN_IS_RENAME) && row_is_null(row, PLAN_MOVE_TO) != followed;
}

/* Pair the names, and check that the caller may curate them all. */
static void
pair_names(Following *following)
{
	CurationEdit *edit = following->edit;

	following->renames = (RenameMap){.entity = REF_DATASET, .by_from = map_create()};
	for (int64 i = 0; i < following->plan.count; i++)
	{
		SqlRow row = sql_row(following->plan, i);
		char *from = row_text(row, PLAN_MOVE_FROM);
		char *to = row_text(row, PLAN_MOVE_TO);

		if (to == NULL || map_get(following->renames.by_from, from) != NULL)
			continue;
		target_require_curate(&edit->viewer, ref_without_column(from));
		target_require_curate(&edit->viewer, ref_without_column(to));
		renames_add(edit, &following->renames, from, to);
		if (!row_bool(row, PLAN_NAME_REUSED))
		{
			following->freed_from = lappend(following->freed_from, from);
			following->freed_to = lappend(following->freed_to, to);
		}
	}
}

static SqlArg
ids_of_renames(const Following *following, bool followed)
{
	ArrayBuildState *ids = initArrayResult(INT8OID, CurrentMemoryContext, false);

	for (int64 i = 0; i < following->plan.count; i++)
	{
		SqlRow row = sql_row(following->plan, i);

		if (is_rename(row, followed))
			accumArrayResult(ids, row_datum(row, PLAN_ID), false, INT8OID, CurrentMemoryContext);
	}
	return arg_datum(INT8ARRAYOID, makeArrayResult(ids, CurrentMemoryContext));
}

static SqlArg
arg_refs(const List *refs)
{
	return arg_datum(TEXTARRAYOID, text_array_of_list(refs));
}

/* Move everything, and mark the renames as followed.  Returns the changeset's id. */
static int64
write_changeset(Following *following, List **changed)
{
	CurationEdit *edit = following->edit;
	RenameMap *renames = &following->renames;
	SqlArg ids = ids_of_renames(following, true);
	SqlRows effects;
	int64 changeset;

	*changed = move_aspects(edit, renames, following->on_conflict);
	effects =
		sql_exec("SELECT catalog_store.follow_effects($1, $2, $3, $4, $5, $6)", ids,
				 arg_refs(renames->from), arg_refs(renames->to), arg_refs(following->freed_from),
				 arg_refs(following->freed_to), arg_bool(following->moves_grants));
	edit_set_effects(edit, row_jsonb(sql_row(effects, 0), 0));
	changeset = edit_write(edit, *changed);
	sql_bulk("UPDATE catalog_store.rename SET changeset_id = $2 WHERE id = ANY ($1)", ids,
			 arg_int8(changeset));
	return changeset;
}

/* A skipped rename stays listed, but goes behind those that have not been tried. */
static void
pass_over_skipped(const Following *following)
{
	sql_bulk(
		"UPDATE catalog_store.rename SET is_due = false WHERE id = ANY (ARRAY("
		"  SELECT id FROM catalog_store.rename "
		"  WHERE id = ANY ($1) AND is_due AND catalog.caller_may('curate', catalog.subject_of(from_ref)) "
		"  FOR NO KEY UPDATE SKIP LOCKED))",
		ids_of_renames(following, false));
}

static void
build_renames(JsonbBuilder *out, const char *key, const Following *following, bool followed)
{
	build_array(out, key);
	for (int64 i = 0; i < following->plan.count; i++)
	{
		SqlRow row = sql_row(following->plan, i);

		if (!is_rename(row, followed))
			continue;
		build_object(out, NULL);
		build_string(out, "from_ref", row_text(row, PLAN_FROM_REF));
		build_string(out, "to_ref", row_text(row, PLAN_TO_REF));
		build_end(out);
	}
	build_end(out);
}

static void
follow(void *argument)
{
	Following *following = argument;
	CurationEdit *edit = following->edit = edit_begin("follow_renames", false);
	JsonbBuilder out = build_document();
	List *changed = NIL;
	int64 changeset = 0;

	edit_set_note(edit, following->note);
	following->plan = sql_read("SELECT * FROM catalog_store.plan_following($1)",
							   arg_datum(INT8ARRAYOID, following->chosen));
	pair_names(following);
	if (following->renames.from != NIL)
		changeset = write_changeset(following, &changed);
	pass_over_skipped(following);

	edit_build_outcome(&out, following->dry_run ? 0 : changeset, changed);
	build_renames(&out, "followed", following, true);
	build_renames(&out, "skipped", following, false);
	build_bool(&out, "has_more", following->has_more);
	if (following->dry_run)
	{
		build_bool(&out, "dry_run", true);
		edit_build_changes(edit, changed, &out);
	}
	following->result = build_finish(&out);
	edit_end(edit);
}

/* Return an option's reference in its stored form, or NULL if it is not given. */
static const char *
optional_ref(const JsonbValue *option, const char *what)
{
	Ref ref;

	if (option->type == jbvNull)
		return NULL;
	ref = source_stored_form(ref_parse(value_as_string(option, what)));
	return ref_print(&ref);
}

PG_FUNCTION_INFO_V1(catalog_follow_renames);
Datum
catalog_follow_renames(PG_FUNCTION_ARGS)
{
	static const char *const keys[] = {"from_ref", "to_ref", "on_conflict",
									   "dry_run",  "note",	 NULL};
	JsonbValue options[lengthof(keys)];
	Caller caller = caller_load();
	const Connection *connection =
		connection_require_visible(&caller, required_text_argument(fcinfo, 0, "connection"));
	Following following = {.moves_grants = true};
	SqlRow chosen;

	object_read(&object_argument(fcinfo, 1, "options")->root, keys, options, "option");
	following.on_conflict = move_on_conflict(&options[2]);
	following.dry_run = input_flag(&options[3], "dry_run");
	following.note = input_prose(&options[4], "note");
	chosen = sql_row(
		sql_exec("SELECT ids[:$4], cardinality(ids) > $4 "
				 "FROM catalog_store.choose_renames($1, $2, $3, $4 + 1) AS ids",
				 arg_int4(connection->id), arg_text(optional_ref(&options[0], "from_ref")),
				 arg_text(optional_ref(&options[1], "to_ref")), arg_int4(MAX_FOLLOWED_RENAMES)),
		0);
	following.chosen = row_datum(chosen, 0);
	following.has_more = row_bool(chosen, 1);
	if (following.dry_run)
		edit_run_and_roll_back(follow, &following);
	else
		follow(&following);
	PG_RETURN_JSONB_P(following.result);
}

PG_FUNCTION_INFO_V1(catalog_store_follow_after_scan);
Datum
catalog_store_follow_after_scan(PG_FUNCTION_ARGS)
{
	follow(&(Following){.chosen = PG_GETARG_DATUM(0), .note = "By the option follow_renames"});
	PG_RETURN_VOID();
}
