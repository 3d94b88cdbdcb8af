/*
 * edge_edits.c
 *		catalog_add_edge and catalog_remove_edge: a person's correction of lineage.
 *
 * Each is a changeset that changes no aspect.  Its effects have the form of a move's, so
 * catalog_rollback undoes it in the same way.
 */
#include "postgres.h"

#include "connections/holds.h"
#include "curation/edit.h"
#include "curation/input.h"
#include "json/arguments.h"
#include "lineage/corrections.h"
#include "lineage/walk.h"
#include "sources/source.h"

enum
{
	KEY_NOTE,
	KEY_DRY_RUN,
	KEY_KIND_OR_ORIGIN,
	KEY_COUNT
};
static const char *const add_keys[] = {"note", "dry_run", "kind", NULL};
static const char *const remove_keys[] = {"note", "dry_run", "origin", NULL};

/* One call of either function. */
typedef struct EdgeEdit
{
	bool adds;
	const char *from_ref; /* as given */
	const char *to_ref;
	JsonbValue options[KEY_COUNT];
	bool dry_run;

	CurationEdit *edit;
	LineageGraph *graph;
	GraphNode *from;
	GraphNode *to;
	Jsonb *result;
} EdgeEdit;

/* Return the kind of the edge to add, which its ends decide unless both are columns. */
static EdgeKind
kind_to_add(const EdgeEdit *call)
{
	static const char *const choices[] = {"value", "copy", NULL};
	const char *given = option_string(&call->options[KEY_KIND_OR_ORIGIN], "kind");
	bool from_column = ref_names_column(call->from->ref);
	bool to_column = ref_names_column(call->to->ref);

	if (call->from == call->to)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("an edge cannot end where it starts"));
	if (to_column && !from_column)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("an edge into a column must come from a column"));
	if (to_column)
		return given != NULL && choose(given, choices, "kind") == 1 ? EDGE_COPY : EDGE_VALUE;
	if (given != NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("only an edge between two columns takes a kind"));
	return from_column ? EDGE_INDIRECT : EDGE_TABLE;
}

static CorrectionPlan
plan_addition(EdgeEdit *call)
{
	call->from = walk_start(call->graph, &call->edit->caller, call->from_ref);
	call->to = walk_start(call->graph, &call->edit->caller, call->to_ref);
	return correction_to_add(call->graph, call->from, call->to, kind_to_add(call));
}

/* Return an end of an edge to remove.  It may be a table that is not cataloged. */
static GraphNode *
end_to_remove(const EdgeEdit *call, const char *given)
{
	Ref ref = source_stored_form(ref_parse(given));

	if (ref.entity != REF_DATASET && ref.entity != REF_COLUMN)
		return walk_start(call->graph, &call->edit->caller, given);
	return graph_node_named(call->graph, ref_print_checked(&ref));
}

/* An edge with a hidden end gives an empty plan, as a missing one does. */
static CorrectionPlan
plan_removal(const EdgeEdit *call)
{
	const char *origin = option_string(&call->options[KEY_KIND_OR_ORIGIN], "origin");

	if (!graph_node_is_visible(&call->edit->caller, call->from) ||
		!graph_node_is_visible(&call->edit->caller, call->to))
		return (CorrectionPlan){0};
	return correction_to_remove(call->graph, call->from, call->to, origin);
}

static CorrectionPlan
plan_edit(EdgeEdit *call)
{
	CorrectionPlan plan;

	if (call->adds)
		return plan_addition(call);
	call->from = end_to_remove(call, call->from_ref);
	call->to = end_to_remove(call, call->to_ref);
	plan = plan_removal(call);
	if (plan.edge_count == 0)
		ereport(
			ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
			errmsg("there is no such edge from \"%s\" to \"%s\"", call->from->ref, call->to->ref));
	return plan;
}

/* Writers of edges skip locked rows, so a row that another transaction is changing may remain. */
static void
require_removed(const EdgeEdit *call)
{
	edit_refresh(call->edit);
	if (plan_removal(call).edge_count > 0)
		ereport(ERROR, errcode(ERRCODE_LOCK_NOT_AVAILABLE),
				errmsg("another transaction is changing this edge"),
				errhint("Try again in a moment."));
	graph_close(call->graph);
}

static void
take_steps(const EdgeEdit *call, Jsonb *steps)
{
	const char *target = ref_without_column(call->to->ref);
	SqlRows effects;

	if (!caller_may_on_ref(&call->edit->caller, "curate", target))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied to change the lineage of \"%s\"", target),
				errdetail("It takes the right to curate the edge's target."));
	connection_hold_for(call->from->ref);
	connection_hold_for(target);
	effects = sql_exec("SELECT catalog_store.build_move_effects("
					   "  jsonb_build_array($1), '[]', catalog_store.rewire_edges($2), '[]')",
					   arg_text(target), arg_jsonb(steps));
	edit_set_effects(call->edit, row_jsonb(sql_row(effects, 0), 0));
}

static void
perform(void *argument)
{
	EdgeEdit *call = argument;
	JsonbBuilder out = build_document();
	CorrectionPlan plan;
	int64 changeset;

	call->edit = edit_begin(call->adds ? "add_edge" : "remove_edge", false);
	edit_set_note(call->edit, input_prose(&call->options[KEY_NOTE], "note"));
	call->graph = graph_open();
	plan = plan_edit(call);
	graph_close(call->graph);
	take_steps(call, plan.steps);
	if (!call->adds)
		require_removed(call);
	changeset = edit_write(call->edit, NIL);

	if (changeset == 0 || call->dry_run)
		build_null(&out, "changeset_id");
	else
		build_int(&out, "changeset_id", changeset);
	build_string(&out, "from", call->from->ref);
	build_string(&out, "to", call->to->ref);
	build_int(&out, "edges", plan.edge_count);
	if (call->dry_run)
		build_bool(&out, "dry_run", true);
	call->result = build_finish(&out);
	edit_end(call->edit);
}

static Datum
run(FunctionCallInfo fcinfo, bool adds)
{
	EdgeEdit call = {.adds = adds,
					 .from_ref = required_text_argument(fcinfo, 0, "from_ref"),
					 .to_ref = required_text_argument(fcinfo, 1, "to_ref")};

	object_read(&object_argument(fcinfo, 2, "options")->root, adds ? add_keys : remove_keys,
				call.options, "option");
	call.dry_run = input_flag(&call.options[KEY_DRY_RUN], "dry_run");
	if (call.dry_run)
		edit_run_and_roll_back(perform, &call);
	else
		perform(&call);
	PG_RETURN_JSONB_P(call.result);
}

PG_FUNCTION_INFO_V1(catalog_add_edge);
Datum
catalog_add_edge(PG_FUNCTION_ARGS)
{
	return run(fcinfo, true);
}

PG_FUNCTION_INFO_V1(catalog_remove_edge);
Datum
catalog_remove_edge(PG_FUNCTION_ARGS)
{
	return run(fcinfo, false);
}
