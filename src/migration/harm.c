/*
 * harm.c
 *		Decides whether one use of a changed thing is harmed by the change.
 *
 * There are two kinds of use.  The source may track it, as PostgreSQL does for a view or a foreign
 * key.  Then it follows a rename, and blocks a drop unless it was removed first.  Any other use is
 * by name, as in a job or in the text of a routine.  That one is harmed only if the name is missing
 * when the migration ends, and the migration does not replace the user.
 */
#include "postgres.h"

#include "db/lookup.h"
#include "migration/harm.h"
#include "migration/sql_patterns.h"
#include "sqlparse/lexer.h"
#include "text/utf8.h"

/* The name is NULL for a part that is not cataloged. */
static bool
has_name(const List *names, const char *name)
{
	return name != NULL && names_include(names, name);
}

bool
dependency_blocks_drop(const Dependency *dependency, const ModelPart *part)
{
	if (part == NULL)
		return dependency->blocks_drop;
	return has_name(part->kind == DDL_COLUMN ? dependency->blocking_columns
											 : dependency->used_parts,
					part->cataloged_name);
}

bool
dependency_is_dropped_with(const Dependency *dependency, const ModelPart *part)
{
	return part != NULL && part->kind == DDL_COLUMN &&
		   has_name(dependency->dropping_columns, part->cataloged_name);
}

static int
cataloged_part_gone_at(const ModelObject *owner, DdlObject kind, const char *name)
{
	const ModelPart *part = model_cataloged_part(owner, kind, name);

	return part != NULL ? part_gone_at(part) : owner->dropped_at;
}

static int
earliest(int one, int other)
{
	return one == 0 || other == 0 ? one + other : Min(one, other);
}

int
definition_gone_at(const SchemaModel *model, const char *ref)
{
	const ModelObject *object = ref != NULL ? map_get(model->by_cataloged_ref, ref) : NULL;

	return object != NULL ? part_gone_at(linitial(object->parts)) : 0;
}

int
dependency_gone_at(const SchemaModel *model, const Dependency *dependency)
{
	const ModelObject *owner =
		dependency->dataset != NULL ? map_get(model->by_cataloged_ref, dependency->dataset) : NULL;
	DdlObject kind;
	int gone_at;

	if (dependency->dataset != NULL && sql_word_in(dependency->kind, "chunk|partition"))
	{
		owner = map_get(model->partitions, dependency->dataset);
		return owner != NULL ? owner->dropped_at : 0;
	}
	if (owner == NULL || !dependency_part_kind(dependency, &kind))
		return definition_gone_at(model, dependency->dataset);
	gone_at = cataloged_part_gone_at(owner, kind, dependency->name);
	if (dependency_is(dependency, "generated_column"))
		return earliest(gone_at, cataloged_part_gone_at(owner, DDL_EXPRESSION, dependency->name));
	if (kind == DDL_DEFAULT)
		return earliest(gone_at, cataloged_part_gone_at(owner, DDL_COLUMN, dependency->name));
	return gone_at;
}

static bool
is_gone_before(int gone_at, const Finding *finding)
{
	return gone_at != 0 && gone_at <= finding->position;
}

/* Returns a column's name, or NULL if the reference is not a column's. */
static const char *
column_of(const char *ref)
{
	return ref_names_column(ref) ? ref_parse(ref).name : NULL;
}

/* Whether something has the name of this cataloged object, or of its column, at the end. */
static bool
name_remains(const SchemaModel *model, const ModelObject *object, const char *column)
{
	const ModelObject *holder = model_holder(model, object->cataloged_key);

	return holder != NULL && (column == NULL || holder->has_unknown_columns ||
							  (holder->kind == DDL_ROUTINE && !holder->returns_table) ||
							  model_part(model, holder, DDL_COLUMN, column) != NULL);
}

/* Returns the object of a dataset or column if the migration drops or renames that, else NULL. */
static const ModelObject *
object_if_name_lost(const SchemaModel *model, const char *ref)
{
	const ModelObject *object = map_get(model->by_cataloged_ref, ref_without_column(ref));
	const ModelPart *column;

	if (object == NULL || object->has_lost_name)
		return object;
	column = model_cataloged_part(object, DDL_COLUMN, column_of(ref));
	return column != NULL && column->has_lost_name ? object : NULL;
}

bool
is_made_again(const SchemaModel *model, const char *ref)
{
	const ModelObject *object = object_if_name_lost(model, ref);

	return object != NULL && name_remains(model, object, column_of(ref));
}

/* Whether a key, trigger or the like is created again after it was dropped. */
static bool
part_is_made_again(const SchemaModel *model, const Dependency *dependency)
{
	const ModelObject *owner =
		dependency->dataset != NULL ? map_get(model->by_cataloged_ref, dependency->dataset) : NULL;
	const ModelObject *holder = owner != NULL ? model_holder(model, owner->cataloged_key) : NULL;
	const ModelPart *part;
	DdlObject kind;

	if (holder == NULL || !dependency_part_kind(dependency, &kind))
		return false;
	part = model_part(model, holder, kind, dependency->name);
	return part != NULL && part->cataloged_name == NULL;
}

/* Whether the migration itself drops or rewrites what a step by name leads to. */
static bool
target_is_gone(const SchemaModel *model, const GraphNode *to)
{
	const char *dataset = ref_without_column(to->ref);
	const ModelObject *object = map_get(model->by_cataloged_ref, dataset);

	if (object == NULL)
		return false;
	if (object->kind != DDL_TABLE)
		return definition_gone_at(model, dataset) != 0;

	/* What loads a table goes on doing so if the table is made again. */
	return cataloged_part_gone_at(object, DDL_COLUMN, column_of(to->ref)) != 0 &&
		   !name_remains(model, object, column_of(to->ref));
}

/* Whether an edge is only kept from the definition of a view that has since left the catalog. */
static bool
definition_was_removed(const ImpactStep *step)
{
	const char *dataset = step->to != NULL ? ref_without_column(step->to->ref) : NULL;
	SqlRow row;

	return dataset != NULL && step->edge->defines && ref_names_dataset(dataset) &&
		   lookup_row("dataset", "ref", CStringGetTextDatum(dataset), LOOKUP_COLUMNS("removed_at"),
					  &row) &&
		   !row_is_null(row, 0) && row_int8(row, 0) >= step->edge->last_seen_at;
}

/* Whether a table has triggers, or rules, and the migration drops them all for good. */
static bool
drops_every(SchemaModel *model, const char *ref, const char *kind)
{
	ModelObject *table = map_get(model->by_cataloged_ref, ref_without_column(ref));
	List *dependencies = table != NULL ? model_dependencies(model, table) : NIL;
	bool has_any = false;
	DdlObject part_kind = DDL_TRIGGER;

	for (int i = 0; i < list_length(dependencies); i++)
	{
		const Dependency *dependency = list_nth(dependencies, i);

		if (!dependency_is(dependency, kind) ||
			!same_text(dependency->dataset, table->cataloged_ref))
			continue;
		if (dependency_gone_at(model, dependency) == 0)
			return false;
		has_any = dependency_part_kind(dependency, &part_kind);
	}
	for (int i = 0; has_any && i < list_length(table->parts); i++)
	{
		const ModelPart *part = list_nth(table->parts, i);

		if (part->kind == part_kind && part_gone_at(part) == 0)
			return false;
	}
	return has_any;
}

/* Whether the migration drops or rewrites the routine, trigger or rule that made an edge. */
static bool
producer_is_gone(SchemaModel *model, const ImpactStep *step)
{
	const char *origin = step->edge->origin;

	/* The edges of a rule are recorded by its table. */
	if (strcmp(origin, "rule") == 0)
		return drops_every(model, step->edge->recorded_by, origin);
	if (strcmp(origin, "trigger") == 0 && drops_every(model, step->from->ref, origin))
		return true;
	return sql_word_in(origin, "routine|trigger") &&
		   definition_gone_at(model, step->edge->recorded_by) != 0;
}

/* Whether the source tracks what a step from the finding's subject stands for. */
static bool
is_tracked(const HarmSearch *search, const ImpactStep *step)
{
	const LineageEdge *edge = step->edge;
	ModelObject *used;
	List *dependencies;

	/* A trigger's arguments are only text. */
	if (step->dependency != NULL)
		return !has_name(step->dependency->named_columns, column_of(step->from->ref));

	/* The body of a trigger names its table's columns, but not the table. */
	if (edge != NULL && (strcmp(edge->origin, "rule") == 0 ||
						 (strcmp(edge->origin, "trigger") == 0 && search->finding->part == NULL &&
						  !ref_names_column(step->from->ref))))
		return true;
	used = model_load(search->model, ref_without_column(step->from->ref));
	dependencies = used != NULL ? model_dependencies(search->model, used) : NIL;
	for (int i = 0; step->to != NULL && i < list_length(dependencies); i++)
	{
		const Dependency *dependency = list_nth(dependencies, i);
		bool is_definition = dependency_is(dependency, "view") ||
							 (dependency_is(dependency, "routine") && !dependency->uses_rows);

		if (is_definition && (same_text(dependency->dataset, ref_without_column(step->to->ref)) ||
							  (edge != NULL && same_text(dependency->dataset, edge->recorded_by))))
			return true;
	}
	return false;
}

/* Whether the source refuses a new type for a column because of this dependency. */
static bool
blocks_type_change(const Dependency *dependency, const Finding *finding, const char *column)
{
	bool blocks_drop = has_name(dependency->blocking_columns, column);
	bool uses_column = blocks_drop || has_name(dependency->dropping_columns, column);

	if (dependency_is(dependency, "foreign_key"))
		return uses_column && finding->type_change == TYPE_OTHER;

	/* A default uses the column's sequence, and not the column. */
	if (dependency_is(dependency, "default"))
		return false;
	if (dependency_is(dependency, "column"))
		return dependency->uses_rows;
	return dependency_is(dependency, "generated_column") ? uses_column : blocks_drop;
}

bool
harm_is_refused_by_table(SchemaModel *model, const Finding *finding)
{
	const ModelPart *part = finding->part;
	List *dependencies;

	if (part == NULL || finding->is_accepted || !model->dialect->tracks_dependencies)
		return false;
	dependencies = model_dependencies(model, finding->object);
	for (int i = 0; i < list_length(dependencies); i++)
	{
		const Dependency *dependency = list_nth(dependencies, i);
		bool is_inherited = dependency_is(dependency, "inherited_column") &&
							dependency_blocks_drop(dependency, part);

		if (is_gone_before(dependency_gone_at(model, dependency), finding))
			continue;
		if (finding->effect == EFFECT_DROP_KEY && !finding->cascades &&
			dependency_blocks_drop(dependency, part))
			return true;
		if (finding->effect == EFFECT_TYPE &&
			blocks_type_change(dependency, finding, part->cataloged_name))
			return true;
		if (finding->effect == EFFECT_RENAME && is_inherited)
			return true;
		if (finding->effect == EFFECT_ALLOWS_NULL && dependency_is(dependency, "primary_key") &&
			dependency_is_dropped_with(dependency, part))
			return true;
	}
	return false;
}

/* Whether a node is the finding's subject, or the same column in a table that inherits it. */
static bool
is_subject(const HarmSearch *search, const GraphNode *node)
{
	return node == search->start || list_member_ptr(search->inherited, node);
}

/* Whether a step is one because of which the source refuses the change, or applies CASCADE. */
static bool
is_blocking(const HarmSearch *search, const ImpactStep *step)
{
	const Finding *finding = search->finding;
	const Dependency *dependency = step->dependency;
	const char *column;

	if (dependency == NULL || finding->is_accepted)
		return false;
	if (finding->effect == EFFECT_DROP_PARTITION && dependency_is(dependency, "foreign_key"))
		return true;
	if (finding->effect == EFFECT_DROP_KEY || finding->effect == EFFECT_DROP_PARTITION)
		return step->from == search->start ? dependency_blocks_drop(dependency, finding->part)
										   : dependency->blocks_drop;
	column = column_of(step->from->ref);
	if (finding->effect == EFFECT_TYPE)
		return is_subject(search, step->from) && search->model->dialect->tracks_dependencies &&
			   blocks_type_change(dependency, finding, column);
	return finding->effect == EFFECT_DROP &&
		   (column != NULL ? has_name(dependency->blocking_columns, column)
						   : dependency->blocks_drop);
}

/* Whether the partition that a finding drops has partitions of its own. */
static bool
has_partitions(const HarmSearch *search)
{
	List *dependencies = model_dependencies(search->model, search->finding->object);

	for (int i = 0; i < list_length(dependencies); i++)
	{
		const Dependency *dependency = list_nth(dependencies, i);

		if ((dependency_is(dependency, "partition") || dependency_is(dependency, "chunk")) &&
			dependency_blocks_drop(dependency, search->finding->part))
			return true;
	}
	return false;
}

/* Whether the change leaves alone a step from its subject that does not block it. */
static bool
is_unaffected(const HarmSearch *search, const ImpactStep *step)
{
	const Finding *finding = search->finding;
	const SchemaModel *model = search->model;
	bool is_key = dependency_is(step->dependency, "foreign_key");

	if (step->edge != NULL && ref_names_column(step->from->ref) &&
		edge_only_serializes_row(step->edge, column_of(step->from->ref)))
		return true;
	switch (finding->effect)
	{
		case EFFECT_RENAME:
			return is_made_again(model, step->from->ref) ||
				   (model->dialect->tracks_dependencies && is_tracked(search, step)) || is_key;
		case EFFECT_TYPE:
			return finding->type_change == TYPE_SAME ||
				   (is_key && finding->type_change != TYPE_OTHER);
		case EFFECT_ALLOWS_NULL:
			return is_key;
		case EFFECT_REQUIRES_VALUE:
			return step->dependency != NULL ||
				   (step->edge != NULL && (strcmp(step->edge->origin, "routine") != 0 ||
										   step->edge->kind != EDGE_INDIRECT));
		case EFFECT_DROP_KEY:
			return true;
		case EFFECT_DROP_PARTITION:
			/* What needs another of the parent's partitions may need one inside this one. */
			return is_tracked(search, step) &&
				   (step->dependency == NULL || step->dependency->used_parts == NIL ||
					!has_partitions(search));
		default:
			return finding->is_absent || is_made_again(model, step->from->ref);
	}
}

bool
harm_skips_step(void *argument, const ImpactStep *step)
{
	HarmSearch *search = argument;
	SchemaModel *model = search->model;
	const Finding *finding = search->finding;
	const Dependency *dependency = step->dependency;
	int gone_at = dependency != NULL ? dependency_gone_at(model, dependency) : 0;

	if (is_blocking(search, step) && !finding->is_absent)
	{
		if (is_gone_before(gone_at, finding) ||
			(finding->cascades && gone_at != 0 && part_is_made_again(model, dependency)))
			return true;
		search->is_refused =
			search->is_refused || (!finding->cascades && is_subject(search, step->from));
		return false;
	}
	if (gone_at != 0 || (step->to != NULL && target_is_gone(model, step->to)) ||
		(step->edge != NULL && (producer_is_gone(model, step) || definition_was_removed(step))))
		return true;

	if (dependency_is(dependency, "child_table") && is_subject(search, step->from) &&
		ref_names_column(step->from->ref) && finding->effect != EFFECT_DROP)
	{
		search->inherited = lappend(search->inherited, unconstify(GraphNode *, step->to));
		return false;
	}
	if (is_subject(search, step->from))
		return is_unaffected(search, step);
	return finding->effect == EFFECT_REQUIRES_VALUE || is_made_again(model, step->from->ref);
}

bool
harm_reaches_use(const SchemaModel *model, const Finding *finding, const ModelUse *use)
{
	int gone_at = part_gone_at(use->user);
	bool is_tracked_use = model->dialect->tracks_dependencies;

	if (use->position >= finding->position || finding->is_accepted ||
		(is_tracked_use ? is_gone_before(gone_at, finding) : gone_at != 0))
		return false;
	if (finding->effect == EFFECT_TYPE && use->user->kind == DDL_CONSTRAINT)
		return finding->type_change == TYPE_OTHER;
	if (finding->effect == EFFECT_RENAME)
		return !is_tracked_use;
	return finding->effect == EFFECT_DROP || finding->effect == EFFECT_DROP_PARTITION ||
		   finding->effect == EFFECT_TYPE;
}
