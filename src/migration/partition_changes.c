/*
 * partition_changes.c
 *		Changes that name a partition or a chunk, which the catalog counts as its parent.
 */
#include "postgres.h"

#include "migration/migration.h"
#include "text/utf8.h"

/* Adds a finding for a partition that loses its name. */
Finding *
partition_add_finding(Migration *migration, const char *action, ModelObject *partition)
{
	ModelPart *part = partition->as_part;

	part->uses = partition->uses;
	return finding_add(migration, action, EFFECT_DROP_PARTITION, partition->parent, part);
}

/* Counts the keys, triggers or the like of one name that a table and all its partitions have. */
static int
count_namesakes(SchemaModel *model, ModelObject *table, DdlObject kind, const char *name)
{
	List *dependencies = model_dependencies(model, table);
	int count = 0;

	for (int i = 0; i < list_length(dependencies); i++)
	{
		const Dependency *dependency = list_nth(dependencies, i);
		DdlObject its_kind;

		count += same_text(dependency->dataset, table->cataloged_ref) &&
				 same_text(dependency->name, name) && dependency_part_kind(dependency, &its_kind) &&
				 its_kind == kind;
	}
	return count;
}

bool
partition_change_part(Migration *migration, const DdlChange *change, const ModelObject *partition)
{
	SchemaModel *model = &migration->model;
	const char *action = action_name(change->action, change->object);
	ModelPart *column;

	/* The parent, or another partition, keeps its own part of this name. */
	if (change->object == DDL_DEFAULT || change->object == DDL_EXPRESSION)
		return true;
	if (change->object != DDL_COLUMN)
		return count_namesakes(model, partition->parent, change->object, change->part) > 1;

	if (change->action == DDL_CREATE)
	{
		finding_add_unknown(migration, action, "A column of only one partition is not judged.");
		return true;
	}
	column = model_part(model, partition, DDL_COLUMN, change->part);
	if (column == NULL || change->action == DDL_SET_NOT_NULL || change->action == DDL_DROP_NOT_NULL)
		return false;
	finding_raise(migration, finding_add(migration, action, EFFECT_NONE, partition->parent, column),
				  SEVERITY_BREAKING, "The source refuses this, because the column is inherited.");
	return true;
}
