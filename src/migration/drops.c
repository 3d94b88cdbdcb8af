/*
 * drops.c
 *		Applies to the model what a migration drops, and what the source drops along with it.
 *
 * A drop that the source would refuse is applied too, so that later statements are judged as
 * their author meant them.
 */
#include "postgres.h"

#include "migration/harm.h"
#include "sqlparse/lexer.h"

/* The kinds of Dependency that are a whole dataset. */
#define DATASET_KINDS "view|routine|child_table|typed_table"

static void drop_dependents(Migration *migration, Finding *finding, ModelObject *object,
							ModelPart *part);

/* Drops an object, or a part of it, because of the CASCADE of a finding. */
static void
cascade_to(Migration *migration, Finding *finding, ModelObject *object, ModelPart *part)
{
	if (object->dropped_at != 0 || (part != NULL && part->dropped_at != 0))
		return;
	if (part == NULL || part->kind < DDL_COLUMN)
	{
		model_drop_object(&migration->model, object, finding->position + 1);
		finding_replaces(migration, finding, object);
		drop_dependents(migration, finding, object, NULL);
		return;
	}
	model_drop_part(&migration->model, part, finding->position + 1);
	if (part->kind == DDL_COLUMN)
		drop_dependents(migration, finding, object, part);
}

/* Drops what goes with an object or a part: its indexes and keys, and with CASCADE all else. */
static void
drop_dependents(Migration *migration, Finding *finding, ModelObject *object, ModelPart *part)
{
	SchemaModel *model = &migration->model;
	List *dependencies = model_dependencies(model, object);
	List *uses = part != NULL ? part->uses : object->uses;

	check_stack_depth();
	for (int i = 0; i < list_length(dependencies); i++)
	{
		const Dependency *dependency = list_nth(dependencies, i);
		bool blocks = dependency_blocks_drop(dependency, part);
		ModelObject *owner;
		DdlObject kind;
		ModelPart *its_part = NULL;

		if (dependency->dataset == NULL || dependency_gone_at(model, dependency) != 0 ||
			!(blocks ? finding->cascades : dependency_is_dropped_with(dependency, part)))
			continue;
		owner = model_load(model, dependency->dataset);
		if (owner != NULL && dependency->name != NULL && dependency_part_kind(dependency, &kind))
			its_part = model_load_part(model, owner, kind, dependency->name);
		if (its_part != NULL && !blocks && its_part->kind != DDL_COLUMN)
			model_drop_part(model, its_part, finding->position);
		else if (its_part != NULL ||
				 (owner != NULL && blocks && sql_word_in(dependency->kind, DATASET_KINDS)))
			cascade_to(migration, finding, owner, its_part);
	}
	for (int i = 0; finding->cascades && i < list_length(uses); i++)
	{
		const ModelUse *use = list_nth(uses, i);

		if (use->is_certain)
			cascade_to(migration, finding, use->user->owner, use->user);
	}
}

static Finding *
drop_object(Migration *migration, ModelObject *object, bool cascades)
{
	Finding *finding = object->parent != NULL
						   ? partition_add_finding(migration, "drop_partition", object)
						   : finding_add(migration, action_name(DDL_DROP, object->kind),
										 EFFECT_DROP, object, NULL);

	finding->cascades = cascades;
	finding_replaces(migration, finding, object);
	model_drop_object(&migration->model, object, finding->position);
	return finding;
}

/* Drops a constraint or an index. */
static void
drop_key(Migration *migration, const DdlChange *change, ModelPart *key)
{
	Finding *finding =
		finding_add(migration, action_name(DDL_DROP, key->kind), EFFECT_DROP_KEY, key->owner, key);

	finding->cascades = change->cascades;
	model_drop_part(&migration->model, key, finding->position);
	drop_dependents(migration, finding, key->owner, key);
}

static List *
drop_schema(Migration *migration, const DdlChange *change)
{
	List *objects = named_schema_objects(migration, change);
	Finding *schema = finding_add(migration, "drop_schema", EFFECT_NONE, NULL, NULL);
	List *findings = NIL;

	if (!change->cascades && objects != NIL)
		finding_raise(migration, schema, SEVERITY_BREAKING,
					  "The source refuses to drop a schema that is not empty.");
	else
		finding_raise(migration, schema, SEVERITY_UNKNOWN,
					  "The schema may hold things that the catalog does not list, such as types.");
	for (int i = 0; change->cascades && i < list_length(objects); i++)
		findings = lappend(findings, drop_object(migration, list_nth(objects, i), true));
	return findings;
}

/* Adds to "findings" those for which drop_dependents has yet to run. */
static void
drop_named(Migration *migration, const DdlChange *change, List **findings)
{
	if (change->object == DDL_SCHEMA)
		*findings = list_concat(*findings, drop_schema(migration, change));
	else if (change->object == DDL_INDEX)
	{
		ModelPart *index = named_index(migration, change);

		if (index != NULL)
			drop_key(migration, change, index);
	}
	else
	{
		ModelObject *object = named_object(migration, change);

		if (object != NULL)
			*findings = lappend(*findings, drop_object(migration, object, change->cascades));
	}
}

void
apply_drop_objects(Migration *migration, const PointerVector *changes)
{
	List *findings = NIL;

	/* The objects of one statement go together, so none is a dependent of another. */
	for (int i = 0; i < changes->count; i++)
		drop_named(migration, changes->items[i], &findings);
	for (int i = 0; i < list_length(findings); i++)
	{
		Finding *finding = list_nth(findings, i);

		drop_dependents(migration, finding, finding->object, finding->part);
	}
}

/* Drops the default or the expression of a column.  The catalog has it under the column's name. */
static void
drop_column_expression(Migration *migration, const DdlChange *change, ModelObject *table)
{
	SchemaModel *model = &migration->model;
	ModelPart *column = model_part(model, table, DDL_COLUMN, change->part);
	ModelPart *part;

	if (column != NULL && change->action == DDL_DROP && table->cataloged_ref != NULL)
		finding_add(migration, "drop_default", EFFECT_REQUIRES_VALUE, table, column)->is_tentative =
			true;
	if (column != NULL && column->cataloged_name != NULL)
	{
		part = model_load_part(model, table, change->object, column->cataloged_name);
		if (part->dropped_at == 0)
			model_drop_part(model, part, model->position);
	}
	part = model_part(model, table, change->object, change->part);
	if (part != NULL)
		model_drop_part(model, part, model->position);
}

void
apply_drop_part(Migration *migration, const DdlChange *change, ModelObject *table)
{
	ModelPart *part;

	if (change->object == DDL_DEFAULT || change->object == DDL_EXPRESSION)
	{
		drop_column_expression(migration, change, table);
		return;
	}
	part = named_part(migration, change, table);
	if (part != NULL && part->kind == DDL_CONSTRAINT)
		drop_key(migration, change, part);
	else if (part != NULL && part->kind == DDL_COLUMN)
	{
		Finding *finding = finding_add(migration, "drop_column", EFFECT_DROP, table, part);

		finding->cascades = change->cascades;
		model_drop_part(&migration->model, part, finding->position);
		drop_dependents(migration, finding, table, part);
	}
	else if (part != NULL)
		model_drop_part(&migration->model, part, migration->model.position);
}
