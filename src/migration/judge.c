/*
 * judge.c
 *		Searches for the dependents of each finding, and decides its severity.
 *
 * This runs after all statements were applied to the model, so that it knows what the migration
 * makes again later.
 */
#include "postgres.h"

#include "base/scratch.h"
#include "db/provider.h"
#include "fetch/impact.h"
#include "json/jsonb_values.h"
#include "lineage/blind_spots.h"
#include "migration/harm.h"
#include "migration/suspects.h"
#include "text/utf8.h"

/* What the search for one finding gave. */
typedef struct Evidence
{
	GraphNode *start; /* NULL if nothing was sought */
	Dependents found;
	bool is_refused;
	bool has_writers;
	const char *suspicion; /* see suspicion_about */
} Evidence;

static void
add_blind_spot(Migration *migration, const char *sentence)
{
	MemoryContext outer;

	for (int i = 0; i < list_length(migration->blind_spots); i++)
	{
		if (strcmp(list_nth(migration->blind_spots, i), sentence) == 0)
			return;
	}
	outer = MemoryContextSwitchTo(migration->model.context);
	migration->blind_spots = lappend(migration->blind_spots, pstrdup(sentence));
	MemoryContextSwitchTo(outer);
}

/* Adds a finding for a cataloged column whose name ends up missing, or with another type. */
static void
compare_column(Migration *migration, ModelPart *column, const ModelObject *holder)
{
	const ModelPart *now =
		model_part(&migration->model, holder, DDL_COLUMN, column->cataloged_name);
	Finding *finding;

	if (now != NULL && (now->type == NULL || column->cataloged_type == NULL ||
						type_change(column->cataloged_type, now->type) == TYPE_SAME))
		return;
	finding = finding_add(migration, now == NULL ? "drop_column" : "change_type",
						  now == NULL ? EFFECT_DROP : EFFECT_TYPE, column->owner, column);
	finding->is_accepted = true;
	if (now != NULL)
		finding->type_change = type_change(column->cataloged_type, now->type);
}

/* Compares what a finding removes with what has the same name when the migration ends. */
static void
compare_replacements(Migration *migration, Finding *finding, StringMap *is_compared)
{
	ModelPart *subject = finding->part;

	migration->statement = finding->statement;
	migration->model.position = finding->position;
	if (subject != NULL && subject->kind == DDL_COLUMN && subject->cataloged_name != NULL &&
		(finding->effect == EFFECT_DROP || finding->effect == EFFECT_RENAME) &&
		finding->ref != NULL && is_made_again(&migration->model, finding->ref))
		compare_column(migration, subject,
					   model_holder(&migration->model, finding->object->cataloged_key));

	for (int i = 0; i < list_length(finding->replaced); i++)
	{
		const ModelObject *object = list_nth(finding->replaced, i);
		const ModelObject *holder = model_holder(&migration->model, object->cataloged_key);

		if (holder == NULL || (holder->kind == DDL_ROUTINE && !holder->returns_table) ||
			map_get(is_compared, object->cataloged_key) != NULL)
			continue;
		map_put(is_compared, object->cataloged_key, object);
		if (holder->has_unknown_columns)
			finding_raise(migration, finding, SEVERITY_UNKNOWN,
						  "The columns of what replaces it are not known.");
		for (int j = 0; !holder->has_unknown_columns && j < list_length(object->parts); j++)
		{
			ModelPart *part = list_nth(object->parts, j);

			if (part->kind == DDL_COLUMN && part->cataloged_name != NULL)
				compare_column(migration, part, holder);
		}
	}
}

/*
 * Leaves out the dependents that the search only had to pass through: inherited columns, and the
 * views and routines that CASCADE drops and the migration makes again.
 */
static List *
without_unharmed(const HarmSearch *search, List *dependents)
{
	const SchemaModel *model = search->model;
	List *kept = NIL;

	for (int i = 0; i < list_length(dependents); i++)
	{
		Dependent *dependent = list_nth(dependents, i);
		const ModelObject *object =
			map_get(model->by_cataloged_ref, ref_without_column(dependent->node->ref));

		if (list_member_ptr(search->inherited, dependent->node))
			continue;
		if (object == NULL || object->kind == DDL_TABLE ||
			object->dropped_at != search->finding->position + 1 ||
			!is_made_again(model, object->cataloged_ref))
			kept = lappend(kept, dependent);
	}
	return kept;
}

static const char *
via_of_part(const ModelPart *part)
{
	switch (part->kind)
	{
		case DDL_TABLE:
		case DDL_VIEW:
			return "lineage";
		case DDL_ROUTINE:
			return "routine";
		case DDL_CONSTRAINT:
			return "foreign_key";
		case DDL_TRIGGER:
		case DDL_RULE:
			return "trigger";
		case DDL_POLICY:
			return "policy";
		default:
			return "same_table";
	}
}

/* Adds the dependents that the migration itself creates. */
static void
add_new_dependents(SchemaModel *model, LineageGraph *graph, const Finding *finding,
				   Evidence *evidence)
{
	List *uses = finding->part != NULL ? finding->part->uses : finding->object->uses;
	Dependents *found = &evidence->found;

	for (int i = 0; i < list_length(uses); i++)
	{
		const ModelUse *use = list_nth(uses, i);
		const char *ref;
		Dependent *dependent;

		if (!harm_reaches_use(model, finding, use))
			continue;
		ref = object_ref(model, use->user->owner);
		if (ref == NULL || evidence->start == NULL || !caller_can_see_ref(model->caller, ref))
		{
			found->withheld++;
			continue;
		}
		dependent = palloc(sizeof(Dependent));
		*dependent = (Dependent){.node = graph_node_named(graph, ref),
								 .through = evidence->start,
								 .hops = 1,
								 .is_indirect = true,
								 .via = via_of_part(use->user)};
		if (use->is_certain)
			found->certain = lappend(found->certain, dependent);
		else
		{
			dependent->unresolved_reason = "an earlier statement defines it, and may use this";
			found->unresolved = lappend(found->unresolved, dependent);
		}
	}
}

static Evidence
gather_evidence(Migration *migration, const Finding *finding)
{
	SchemaModel *model = &migration->model;
	const ModelObject *object = finding->object;
	bool is_about_writers = finding->effect == EFFECT_REQUIRES_VALUE;
	bool is_cataloged =
		object->cataloged_ref != NULL &&
		(finding->part == NULL || finding->part->cataloged_name != NULL || is_about_writers);
	LineageGraph *graph = graph_open();
	Evidence evidence = {0};

	if (finding->ref != NULL && caller_can_see_ref(model->caller, finding->ref))
		evidence.start = graph_node_named(graph, is_about_writers ? ref_without_column(finding->ref)
																  : finding->ref);
	if (is_cataloged && (evidence.start == NULL || migration->listed > MAX_MIGRATION_DEPENDENTS))
		evidence.found.truncated = true;
	else if (is_cataloged)
	{
		HarmSearch search = {.model = model, .finding = finding, .start = evidence.start};

		evidence.found = dependents_of(graph, model->caller, evidence.start,
									   &(ImpactFilter){harm_skips_step, &search});
		evidence.is_refused = search.is_refused || harm_is_refused_by_table(model, finding);
		evidence.has_writers =
			is_about_writers && (graph_edges_into_dataset(graph, evidence.start->id) != NIL ||
								 table_has_writing_calls(object));
		evidence.found.certain = without_unharmed(&search, evidence.found.certain);
		if (evidence.found.certain == NIL)
			evidence.suspicion = suspicion_about(model, graph, finding);
	}
	add_new_dependents(model, graph, finding, &evidence);
	graph_close(graph);

	migration->listed +=
		list_length(evidence.found.certain) + list_length(evidence.found.unresolved);
	for (int i = 0; i < list_length(evidence.found.blind_spots); i++)
		add_blind_spot(migration, list_nth(evidence.found.blind_spots, i));
	return evidence;
}

/* Whether the source itself knows one of these dependents to need the subject. */
static bool
has_tracked_dependent(const Dependents *found)
{
	for (int i = 0; i < list_length(found->certain); i++)
	{
		const Dependent *dependent = list_nth(found->certain, i);

		if (dependent->hops == 1 && dependent->objects != NIL)
			return true;
	}
	return false;
}

/* Returns why dependents only may be harmed by this kind of change, or NULL if they are. */
static const char *
doubt_about(const SchemaModel *model, const Finding *finding, const Dependents *found)
{
	const List *uses = finding->part != NULL ? finding->part->uses : NIL;

	for (int i = 0; i < list_length(uses); i++)
	{
		if (model->dialect->tracks_dependencies &&
			harm_reaches_use(model, finding, list_nth(uses, i)))
			return NULL;
	}
	if (finding->effect == EFFECT_TYPE && finding->type_change == TYPE_WIDER)
		return "What depends on it may not take the larger values.";
	if (finding->effect == EFFECT_ALLOWS_NULL)
		return "What depends on it may not expect nulls.";
	if (finding->effect == EFFECT_REQUIRES_VALUE)
		return "What writes to the table may give no value for this column.";
	if (finding->effect == EFFECT_DROP_PARTITION &&
		!(finding->cascades && has_tracked_dependent(found)))
		return "What uses its parent may name this partition.";
	return NULL;
}

static void
weigh(Migration *migration, Finding *finding, const Evidence *evidence)
{
	const Dependents *found = &evidence->found;
	const char *doubt = doubt_about(&migration->model, finding, found);
	bool has_dependents = found->certain != NIL || found->withheld > 0 || evidence->has_writers;

	if (evidence->is_refused && migration->model.dialect->tracks_dependencies)
		finding_raise(migration, finding, SEVERITY_BREAKING,
					  "The source refuses this, because other objects depend on it.");
	else if (has_dependents && doubt != NULL)
		finding_raise(migration, finding, SEVERITY_UNKNOWN, doubt);
	else if (has_dependents)
		finding_raise(migration, finding, SEVERITY_BREAKING,
					  finding->cascades ? "What depends on it is dropped too, or stops working."
										: "What depends on it would stop working.");
	else if (found->unresolved != NIL)
		finding_raise(migration, finding, SEVERITY_UNKNOWN, "Something may depend on it.");
	else if (evidence->suspicion != NULL)
		finding_raise(migration, finding, SEVERITY_UNKNOWN, evidence->suspicion);
	else if (found->truncated)
		finding_raise(migration, finding, SEVERITY_UNKNOWN,
					  "The search for its dependents reached a limit.");
	else if (found->blind_spots != NIL)
		finding_raise(migration, finding, SEVERITY_UNKNOWN,
					  "Nothing is known to break, but the catalog has blind spots.");
	else
		finding_raise(migration, finding, SEVERITY_SAFE,
					  finding->is_absent ? "The table has no such column."
										 : "Nothing that remains is known to be harmed.");
}

/*
 * Migrations often drop a thing if it exists before they create it.  That the catalog does not
 * know it is then no reason for doubt, provided that it would show the thing if it existed.
 */
static void
excuse_if_new(const Migration *migration, Finding *finding)
{
	const SchemaModel *model = &migration->model;

	if (finding->missing_name == NULL ||
		map_get(migration->created, finding->missing_name) == NULL || model->exclusions.count > 0 ||
		!caller_can_see_whole_connection(model->caller, model->connection->name))
		return;
	finding->severity = SEVERITY_SAFE;
	finding->note = "There is nothing to drop: the migration creates it.";
}

static Jsonb *
build_finding(const Migration *migration, const Finding *finding, const Evidence *evidence)
{
	static const char *const lists[] = {"dependents", "unresolved", "owners", "data_products"};
	const ScriptStatement *statement = &migration->script.statements[finding->statement];
	JsonbBuilder out = build_document();
	Jsonb *impact = NULL;

	build_int(&out, "statement", finding->statement + 1);
	build_int(&out, "line", statement->line);
	build_string(&out, "sql",
				 utf8_excerpt(statement->sql, strlen(statement->sql), MAX_QUOTED_SQL_BYTES));
	build_string(&out, "action", finding->action);
	build_string(&out, "ref", finding->ref);
	build_string(&out, "severity", severity_names[finding->severity]);
	build_string(&out, "message", finding->note);
	build_int(&out, "withheld", evidence->found.withheld);
	build_bool(&out, "truncated", evidence->found.truncated);
	if (evidence->start != NULL && provider_is_on())
	{
		JsonbBuilder whole = build_document();

		impact_build(&whole, migration->model.caller, evidence->start, &evidence->found);
		impact = build_finish(&whole);
	}
	for (size_t i = 0; i < lengthof(lists); i++)
	{
		if (impact != NULL)
			build_jsonb(&out, lists[i], member_of(impact, lists[i]));
		else
			build_strings(&out, lists[i], NULL, 0);
	}
	return build_finish(&out);
}

static int
compare_findings(const ListCell *left, const ListCell *right)
{
	const Finding *a = lfirst(left);
	const Finding *b = lfirst(right);

	return a->statement != b->statement ? a->statement - b->statement : a->number - b->number;
}

/* Returns whether a tentative finding is kept.  One that needs no search gets its severity here. */
static bool
matters_at_end(Migration *migration, Finding *finding)
{
	SchemaModel *model = &migration->model;
	const ModelPart *column = finding->part;
	const char *note = NULL;

	if (finding->effect == EFFECT_SHADOWS)
		note = finding->object->has_lost_name
				   ? NULL
				   : "Calls of this routine would fit the new one too, and be refused.";
	else if (part_gone_at(column) != 0)
		return false;
	else if (finding->effect == EFFECT_REQUIRES_VALUE)
		return !column->is_nullable &&
			   model_part(model, column->owner, DDL_DEFAULT, column->name) == NULL;
	else
	{
		LineageGraph *graph = graph_open();

		note = suspicion_about(model, graph, finding);
		graph_close(graph);
	}
	finding->effect = EFFECT_NONE;
	if (note != NULL)
		finding_raise(migration, finding, SEVERITY_UNKNOWN, note);
	return note != NULL;
}

/* Leaves out the tentative findings that do not matter, and returns how many findings remain. */
static int
settle_tentative(Migration *migration)
{
	MemoryContext scratch = scratch_begin();
	int kept = 0;

	for (int i = 0; i < list_length(migration->findings); i++, scratch_reset(scratch))
	{
		Finding *finding = list_nth(migration->findings, i);

		if (finding->is_tentative && !matters_at_end(migration, finding))
			continue;
		finding->number = kept;
		lfirst(list_nth_cell(migration->findings, kept++)) = finding;
	}
	scratch_end(scratch);
	migration->findings = list_truncate(migration->findings, kept);
	return kept;
}

List *
migration_judge(Migration *migration)
{
	StringMap *is_compared = map_create();
	int count = settle_tentative(migration);
	List *results = NIL;
	List *gaps = count > 0 || migration->assumes_new
					 ? blind_spots_of_connection(migration->model.connection->name)
					 : NIL;
	MemoryContext scratch = scratch_begin();

	for (int i = 0; i < list_length(gaps); i++)
		add_blind_spot(migration, list_nth(gaps, i));
	for (int i = 0; i < count; i++)
	{
		compare_replacements(migration, list_nth(migration->findings, i), is_compared);
		scratch_reset(scratch);
	}
	list_sort(migration->findings, compare_findings);
	for (int i = 0; i < list_length(migration->findings); i++)
	{
		Finding *finding = list_nth(migration->findings, i);
		Evidence evidence = {0};
		Jsonb *result;

		if (finding->effect != EFFECT_NONE)
		{
			evidence = gather_evidence(migration, finding);
			weigh(migration, finding, &evidence);
		}
		if (gaps == NIL)
			excuse_if_new(migration, finding);
		migration->verdict = Max(migration->verdict, finding->severity);
		result = build_finding(migration, finding, &evidence);
		MemoryContextSwitchTo(migration->model.context);
		results = lappend(results, jsonb_copy(result));
		MemoryContextSwitchTo(scratch);
		scratch_reset(scratch);
	}
	scratch_end(scratch);
	if (migration->blind_spots != NIL)
		migration->verdict = Max(migration->verdict, SEVERITY_UNKNOWN);
	return results;
}
