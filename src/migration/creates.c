/*
 * creates.c
 *		Applies to the model what a migration creates or replaces.
 *
 * A plain CREATE of something that exists changes nothing: the source would refuse it, or else the
 * text is a dump that is meant for another database.
 */
#include "postgres.h"

#include "migration/migration.h"

/* Returns the path of a new object, or adds a finding and returns an empty one. */
static NamePath
new_path(Migration *migration, const DdlChange *change)
{
	const SchemaModel *model = &migration->model;
	const char *schema = model->search_path != NIL ? linitial(model->search_path) : NULL;
	NamePath path = model_path(model, change->name,
							   change->is_temporary && model->dialect->temporary_schema
								   ? model->dialect->temporary_schema
								   : schema);
	const char *action = action_name(DDL_CREATE, change->object);

	if (path.length == 0)
		finding_add_unknown(migration, action,
							"Its name needs a catalog or a schema, and there is no default.");
	else if (change->is_temporary || (!change->or_replace && !change->is_conditional))
		return path;
	else if (model_sees(model, path) && !exclusions_match(model->exclusions, path))
	{
		migration->assumes_new = true;
		return path;
	}
	else if (change->or_replace)
		finding_add_unknown(migration, action,
							"It may replace something that is hidden from you or from the scan.");
	return EMPTY_PATH;
}

static void
note_created(Migration *migration, NamePath path)
{
	const char *name = MemoryContextStrdup(migration->model.context, path_text(path));

	map_put(migration->created, name, name);
}

static void
redefine(SchemaModel *model, ModelObject *object)
{
	model_drop_part(model, object->definition, model->position);
	object->definition = model_add_part(model, object, object->kind, NULL);
}

static void
set_type(SchemaModel *model, ModelPart *column, const char *type)
{
	if (type != NULL)
		column->type = MemoryContextStrdup(model->context, type);
}

/* Returns the type of an output that copies a column, and otherwise NULL. */
static const char *
output_type(SchemaModel *model, const OutputColumn *output)
{
	const ModelObject *table;
	const ModelPart *column;

	if (output->source_count != 1 || !output->sources[0].is_copy)
		return NULL;
	table = model_relation(model, output->sources[0].column.table);
	column = table ? model_part(model, table, DDL_COLUMN, output->sources[0].column.name) : NULL;
	return column != NULL ? column->type : NULL;
}

static bool
has_all_outputs(const SqlAnalysis *query)
{
	for (int i = 0; query != NULL && i < query->unresolved_count; i++)
	{
		if (strchr(query->unresolved[i], '*') != NULL)
			return false;
	}
	for (int i = 0; query != NULL && i < query->output_count; i++)
	{
		if (query->outputs[i].name == NULL)
			return false;
	}
	return query != NULL;
}

/* Whether a query starts with the columns that a view has, as far as we know their types. */
static bool
keeps_columns(SchemaModel *model, const ModelObject *view, const SqlAnalysis *query)
{
	int next = 0;

	for (int i = 0; i < list_length(view->parts); i++)
	{
		const ModelPart *column = list_nth(view->parts, i);
		const char *type;

		if (column->kind != DDL_COLUMN || column->dropped_at != 0)
			continue;
		if (next == query->output_count || strcmp(query->outputs[next].name, column->name) != 0)
			return false;
		type = output_type(model, &query->outputs[next++]);
		if (type != NULL && column->type != NULL && type_change(column->type, type) != TYPE_SAME)
			return false;
	}
	return true;
}

/* Gives an object the outputs of a query as its columns.  Those that it has already are kept. */
static void
take_outputs(SchemaModel *model, ModelObject *object, const SqlAnalysis *query)
{
	StringMap *is_output = map_create();

	object->has_unknown_columns = !has_all_outputs(query);
	if (object->has_unknown_columns)
		return;
	for (int i = 0; i < query->output_count; i++)
	{
		const OutputColumn *output = &query->outputs[i];
		ModelPart *column = model_part(model, object, DDL_COLUMN, output->name);

		if (column == NULL)
			column = model_add_part(model, object, DDL_COLUMN, output->name);
		set_type(model, column, output_type(model, output));
		map_put(is_output, column->name, column);
	}
	for (int i = 0; i < list_length(object->parts); i++)
	{
		ModelPart *part = list_nth(object->parts, i);

		if (part->kind == DDL_COLUMN && part->dropped_at == 0 && !map_get(is_output, part->name))
			model_drop_part(model, part, model->position);
	}
}

static void
replace_view(Migration *migration, ModelObject *view)
{
	SchemaModel *model = &migration->model;
	Finding *finding = finding_add(migration, "replace_view", EFFECT_NONE, view, NULL);
	const SqlAnalysis *query;

	redefine(model, view);
	query = definition_read_statement(migration, "replace_view", view->definition);
	if (model->dialect->tracks_dependencies && has_all_outputs(query) &&
		!keeps_columns(model, view, query))
		finding_raise(migration, finding, SEVERITY_BREAKING,
					  "The source refuses to drop, rename, reorder or retype a view's columns "
					  "in this way.");
	finding_raise(migration, finding, SEVERITY_SAFE, "Its new definition has been read.");
	take_outputs(model, view, query);
	finding_replaces(migration, finding, view);
}

static void
copy_columns(SchemaModel *model, ModelObject *table, const DdlChange *copy)
{
	ModelObject *source = model_find_relation(model, copy->source);

	if (source != NULL && copy->inherits)
		model_add_use(model, &source->uses, table->definition, true);
	if (source == NULL || source == table || source->has_unknown_columns)
	{
		table->has_unknown_columns = true;
		return;
	}
	source = counted_object(source);
	for (int i = 0; i < list_length(source->parts); i++)
	{
		const ModelPart *part = list_nth(source->parts, i);

		if (part->kind == DDL_COLUMN && part->dropped_at == 0 &&
			model_part(model, table, DDL_COLUMN, part->name) == NULL)
			model_add_part(model, table, DDL_COLUMN, part->name)->type = part->type;
	}
}

void
apply_create_relation(Migration *migration, const PointerVector *changes)
{
	SchemaModel *model = &migration->model;
	const DdlChange *change = changes->items[0];
	const char *action = action_name(DDL_CREATE, change->object);
	NamePath path = new_path(migration, change);
	ModelObject *object = path.length > 0 ? model_relation(model, path) : NULL;
	const SqlAnalysis *query = NULL;

	if (path.length == 0 || (object != NULL && !change->or_replace))
		return;
	if (object != NULL && change->object == DDL_VIEW)
	{
		replace_view(migration, object);
		return;
	}
	if (change->is_temporary && model_find_relation(model, change->name) != NULL)
		finding_add_unknown(
			migration, action,
			"It hides a table of the same name, so later statements may mean either.");

	/* A table's query runs once, before the table exists, and leaves no dependency. */
	if (change->has_query && change->object == DDL_TABLE)
		query = definition_read_statement(migration, action, NULL);
	if (object != NULL)
	{
		finding_replaces(
			migration, finding_add(migration, "replace_table", EFFECT_DROP, object, NULL), object);
		model_drop_object(model, object, model->position);
	}
	object = model_add_object(model, change->object, path, "");
	note_created(migration, path);
	if (change->object == DDL_VIEW)
		query = definition_read_statement(migration, action, object->definition);
	if (change->has_query)
		take_outputs(model, object, query);
	for (int i = 1; i < changes->count; i++)
	{
		const DdlChange *element = changes->items[i];

		if (element->action == DDL_COPY_COLUMNS)
			copy_columns(model, object, element);
		else
			apply_create_part(migration, element, object);
	}
}

/* Adds a finding for each routine whose calls also fit a new one, because of its defaults. */
static void
note_shadowed(Migration *migration, const DdlChange *change, const List *overloads)
{
	PointerVector given = change->arguments;

	for (int omitted = 0; overloads != NIL && omitted < change->optional_count; omitted++)
	{
		const char *signature;

		given.count--;
		signature = model_signature(given);
		for (int i = 0; i < list_length(overloads); i++)
		{
			ModelObject *other = list_nth(overloads, i);

			if (other->cataloged_ref != NULL && strcmp(other->signature, signature) == 0)
				finding_add(migration, "create_routine", EFFECT_SHADOWS, other, NULL)
					->is_tentative = true;
		}
	}
}

void
apply_create_routine(Migration *migration, const DdlChange *change)
{
	SchemaModel *model = &migration->model;
	NamePath path = new_path(migration, change);
	const char *signature = model_signature(change->arguments);
	ModelObject *routine = NULL;
	bool has_lost = false;
	List *overloads;

	if (path.length == 0)
		return;
	overloads = model_routines(model, path, &has_lost);
	for (int i = 0; i < list_length(overloads); i++)
	{
		if (strcmp(((ModelObject *) list_nth(overloads, i))->signature, signature) == 0)
			routine = list_nth(overloads, i);
	}
	if (routine == NULL)
	{
		note_shadowed(migration, change, overloads);
		routine = model_add_object(model, DDL_ROUTINE, path, signature);
		routine->returns_table = change->names.count > 0;
		for (int i = 0; i < change->names.count; i++)
			model_add_part(model, routine, DDL_COLUMN, change->names.items[i]);
	}
	else if (change->or_replace)
		redefine(model, routine);
	else
		return;
	note_created(migration, path);
	definition_read_routine(migration, change, routine);
}

/* A new primary key makes its columns NOT NULL. */
static void
require_key_values(Migration *migration, const DdlChange *key, ModelObject *table)
{
	for (int i = 0; i < key->names.count; i++)
	{
		ModelPart *column = model_part(&migration->model, table, DDL_COLUMN, key->names.items[i]);

		if (column == NULL || !column->is_nullable)
			continue;
		column->is_nullable = false;
		if (table->cataloged_ref != NULL)
			finding_add(migration, "set_not_null", EFFECT_REQUIRES_VALUE, table, column);
	}
}

void
apply_create_part(Migration *migration, const DdlChange *change, ModelObject *table)
{
	SchemaModel *model = &migration->model;
	ModelPart *part;

	if (change->object == DDL_COLUMN && model_part(model, table, DDL_COLUMN, change->part) != NULL)
		return;
	if (change->or_replace)
		apply_drop_part(migration, change, table);
	part = model_add_part(model, table, change->object, change->part);
	if (change->object == DDL_INDEX)
	{
		NamePath path = path_copy(table->path);

		path.parts[path.length - 1] = part->name;
		note_created(migration, path);
	}
	set_type(model, part, change->type);
	part->is_nullable = !change->is_not_null;
	if (change->is_not_null && !change->has_default && table->cataloged_ref != NULL)
		finding_add(migration, "add_column", EFFECT_REQUIRES_VALUE, table, part);
	if (change->object == DDL_COLUMN && table->cataloged_ref != NULL)
		finding_add(migration, "add_column", EFFECT_ADDS_COLUMN, table, part)->is_tentative = true;
	if (change->is_primary_key)
		require_key_values(migration, change, table);
	definition_read_part(migration, change, part);
}
