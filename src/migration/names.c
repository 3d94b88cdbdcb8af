/*
 * names.c
 *		Finds what a change names, and reports what the catalog does not know.
 *
 * IF EXISTS does not by itself excuse an unknown table, which may be hidden, excluded or new.
 */
#include "postgres.h"

#include "migration/migration.h"
#include "text/utf8.h"

static void
report_unknown(Migration *migration, const DdlChange *change, const char *what, const char *name)
{
	List *paths = model_candidates(&migration->model, change->name);
	Finding *finding =
		finding_add_unknown(migration, action_name(change->action, change->object),
							psprintf("The catalog does not know the %s %s.", what,
									 utf8_excerpt(name, strlen(name), MAX_QUOTED_SQL_BYTES)));
	bool has_lost = false;
	NamePath path;

	if (change->action != DDL_DROP || !change->is_conditional || change->part != NULL ||
		change->object == DDL_SCHEMA || paths == NIL)
		return;

	/* Another routine of this name may be meant, with its types spelled otherwise. */
	path = *(NamePath *) linitial(paths);
	if (change->object != DDL_ROUTINE || model_routines(&migration->model, path, &has_lost) == NIL)
		finding->missing_name = MemoryContextStrdup(migration->model.context, path_text(path));
}

/* Sets *has_lost if the migration has dropped or renamed a routine of this name. */
static ModelObject *
find_routine(SchemaModel *model, const DdlChange *change, bool *has_lost)
{
	List *paths = model_candidates(model, change->name);
	const char *signature = model_signature(change->arguments);

	for (int i = 0; i < list_length(paths); i++)
	{
		List *routines = model_routines(model, *(NamePath *) list_nth(paths, i), has_lost);

		if (!change->has_arguments && routines != NIL)
			return list_length(routines) == 1 ? linitial(routines) : NULL;
		for (int j = 0; j < list_length(routines); j++)
		{
			ModelObject *routine = list_nth(routines, j);

			if (strcmp(routine->signature, signature) == 0)
				return routine;
		}
		*has_lost = *has_lost && routines == NIL;
	}
	return NULL;
}

ModelObject *
named_object(Migration *migration, const DdlChange *change)
{
	SchemaModel *model = &migration->model;
	List *paths = model_candidates(model, change->name);
	bool is_routine = change->object == DDL_ROUTINE;
	bool has_lost = false;
	ModelObject *object = is_routine ? find_routine(model, change, &has_lost)
									 : model_find_relation(model, change->name);

	if (object != NULL)
		return object;
	for (int i = 0; i < list_length(paths) && !is_routine; i++)
		has_lost = has_lost || model_last_relation(model, *(NamePath *) list_nth(paths, i)) != NULL;
	if (has_lost && change->is_conditional && change->action == DDL_DROP)
		return NULL;
	if (has_lost)
		finding_add_unknown(migration, action_name(change->action, change->object),
							"An earlier statement drops or renames what this one names.");
	else
		report_unknown(
			migration, change, is_routine ? "routine" : "table",
			path_text(list_length(paths) == 1 ? *(NamePath *) linitial(paths) : change->name));
	return NULL;
}

/* Returns the part with this name, which is loaded if the source has reported it. */
static ModelPart *
find_part(SchemaModel *model, ModelObject *table, DdlObject kind, const char *name)
{
	ModelPart *part = model_part(model, table, kind, name);
	List *dependencies;

	if (part != NULL || kind == DDL_COLUMN || model_cataloged_part(table, kind, name) != NULL)
		return part;
	dependencies = model_dependencies(model, table);
	for (int i = 0; i < list_length(dependencies); i++)
	{
		const Dependency *dependency = list_nth(dependencies, i);
		DdlObject its_kind;

		if (same_text(dependency->dataset, table->cataloged_ref) &&
			same_text(dependency->name, name) && dependency_part_kind(dependency, &its_kind) &&
			its_kind == kind)
			return model_load_part(model, table, kind, name);
	}
	return NULL;
}

/* Whether the source knows a use of a column that the scan's role may not see. */
static bool
is_unlisted_column(SchemaModel *model, ModelObject *table, const char *name)
{
	List *dependencies = model_dependencies(model, table);

	if (model_cataloged_part(table, DDL_COLUMN, name) != NULL)
		return false;
	for (int i = 0; i < list_length(dependencies); i++)
	{
		if (names_include(((const Dependency *) list_nth(dependencies, i))->blocking_columns, name))
			return true;
	}
	return false;
}

ModelPart *
named_part(Migration *migration, const DdlChange *change, ModelObject *table)
{
	ModelPart *part = find_part(&migration->model, table, change->object, change->part);
	bool is_column = change->object == DDL_COLUMN;

	/* Nothing depends on a trigger, a policy or a rule, so an unknown one does not matter. */
	if (part != NULL || (!is_column && change->object != DDL_CONSTRAINT))
		return part;
	if (!change->is_conditional || table->has_unknown_columns ||
		(is_column && is_unlisted_column(&migration->model, table, change->part)))
		report_unknown(migration, change, is_column ? "column" : "constraint", change->part);
	else if (is_column)
		finding_add(migration, "drop_column", EFFECT_DROP, table, NULL)->is_absent = true;
	return NULL;
}

ModelPart *
named_index(Migration *migration, const DdlChange *change)
{
	SchemaModel *model = &migration->model;
	List *paths = model_candidates(model, change->name);

	for (int i = 0; i < list_length(paths); i++)
	{
		NamePath path = *(NamePath *) list_nth(paths, i);
		NamePath schema = {path.length - 1, path.parts};
		const char *ref = index_table(model->connection->name, path);
		ModelObject *table = ref != NULL ? model_load(model, ref) : NULL;
		ModelPart *index = NULL;

		if (table != NULL)
			find_part(model, table, DDL_INDEX, path.parts[path.length - 1]);
		for (int j = 0; j < list_length(model->objects) && index == NULL; j++)
		{
			ModelObject *object = list_nth(model->objects, j);

			if (object->dropped_at == 0 && path_has_prefix(object->path, schema))
				index = model_part(model, object, DDL_INDEX, path.parts[path.length - 1]);
		}
		if (index != NULL || (table != NULL && change->is_conditional))
			return index;
	}
	report_unknown(migration, change, "index", path_text(change->name));
	return NULL;
}

List *
named_schema_objects(Migration *migration, const DdlChange *change)
{
	SchemaModel *model = &migration->model;
	NamePath name = {change->name.length + 1, palloc((change->name.length + 1) * sizeof(char *))};
	NamePath path;

	/* A schema's path is that of any table in it, without the last part. */
	memcpy(name.parts, change->name.parts, change->name.length * sizeof(char *));
	name.parts[change->name.length] = "table";
	path = model_path(model, name, NULL);
	if (path.length == 0)
	{
		report_unknown(migration, change, "schema", path_text(change->name));
		return NIL;
	}
	return model_objects_in(model, (NamePath){path.length - 1, path.parts});
}
