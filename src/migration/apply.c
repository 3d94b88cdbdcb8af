/*
 * apply.c
 *		Reads a migration's statements in order, and applies their changes to the model.
 *
 * Renames, changes of a column and settings are handled here; creates.c and drops.c do the rest.
 */
#include "postgres.h"

#include "base/scratch.h"
#include "migration/migration.h"
#include "sqlparse/lexer.h"
#include "text/utf8.h"

/* Commands of psql that run no SQL, and do not change where it runs or which of it does. */
#define HARMLESS_CLIENT_COMMANDS "echo|encoding|g|pset|qecho|restrict|timing|unrestrict|warn"

/* Built-in functions that may write, but change no schema. */
#define HARMLESS_FUNCTIONS                                                                         \
	"nextval|setval|currval|set_config|pg_get_serial_sequence|pg_advisory_lock|"                   \
	"pg_advisory_unlock|pg_advisory_xact_lock|pg_notify|pg_sleep|to_regclass|to_regtype"

#define MAX_SEARCH_PATH_SCHEMAS 100

typedef struct MigrationReading
{
	Migration *migration;
	PointerVector changes; /* of the current statement */
	List *default_path;
	List *session_path; /* the search path after the transaction, without any SET LOCAL */
} MigrationReading;

static void
move_object(Migration *migration, ModelObject *object, NamePath space, const char *name)
{
	SchemaModel *model = &migration->model;
	NamePath path = path_copy(object->path);
	Finding *finding = object->parent != NULL
						   ? partition_add_finding(migration, "rename_partition", object)
						   : finding_add(migration, action_name(DDL_RENAME, object->kind),
										 EFFECT_RENAME, object, NULL);
	bool has_lost = false;

	finding->is_accepted = object->parent != NULL;
	for (int i = 0; i < space.length; i++)
		path.parts[path.length - 1 - space.length + i] = space.parts[i];
	if (name != NULL)
		path.parts[path.length - 1] = name;
	finding_replaces(migration, finding, object);

	/* What the catalog has under the new name must be loaded before it is taken. */
	if (object->kind == DDL_ROUTINE)
		model_routines(model, path, &has_lost);
	else if (model_relation(model, path) != NULL)
		finding_raise(migration, finding, SEVERITY_BREAKING, "The new name is taken.");
	model_rename_object(model, object, path);
}

static void
rename_object(Migration *migration, const DdlChange *change)
{
	if (change->object == DDL_SCHEMA)
	{
		List *objects = named_schema_objects(migration, change);
		const char *schema = change->new_name;

		finding_add_unknown(
			migration, "rename_schema",
			"The schema may hold things that the catalog does not list, such as types.");
		for (int i = 0; schema != NULL && i < list_length(objects); i++)
			move_object(migration, list_nth(objects, i), (NamePath){1, &schema}, NULL);
	}
	else
	{
		ModelObject *object = named_object(migration, change);

		if (object != NULL)
			move_object(migration, object, change->new_space, change->new_name);
	}
}

static void
rename_part(Migration *migration, const DdlChange *change, ModelPart *part)
{
	if (part == NULL || change->new_name == NULL)
		return;
	if (part->kind == DDL_COLUMN)
	{
		Finding *finding =
			finding_add(migration, "rename_column", EFFECT_RENAME, part->owner, part);

		if (model_part(&migration->model, part->owner, DDL_COLUMN, change->new_name) != NULL)
			finding_raise(migration, finding, SEVERITY_BREAKING, "The new name is taken.");
	}
	else if (part->kind == DDL_CONSTRAINT && part->cataloged_name != NULL)
		finding_add(migration, "rename_constraint", EFFECT_RENAME_KEY, part->owner, part)
			->is_tentative = true;
	model_rename_part(&migration->model, part, change->new_name);
}

static void
change_column(Migration *migration, const DdlChange *change, ModelPart *column)
{
	Finding *finding = finding_add(migration, action_name(change->action, DDL_COLUMN), EFFECT_TYPE,
								   column->owner, column);
	bool is_nullable = change->action == DDL_DROP_NOT_NULL;

	if (change->action == DDL_SET_TYPE)
	{
		finding->type_change = type_change(column->type, change->type);
		column->type = MemoryContextStrdup(migration->model.context, change->type);
	}
	else if (column->is_nullable == is_nullable)
	{
		finding->effect = EFFECT_NONE;
		finding_raise(migration, finding, SEVERITY_SAFE, "The column is like that already.");
	}
	else
	{
		finding->effect = is_nullable ? EFFECT_ALLOWS_NULL : EFFECT_REQUIRES_VALUE;
		column->is_nullable = is_nullable;
	}
}

static void
change_part(Migration *migration, const DdlChange *change)
{
	ModelObject *table;
	ModelPart *part;

	if (change->object == DDL_INDEX && change->action == DDL_RENAME)
	{
		rename_part(migration, change, named_index(migration, change));
		return;
	}
	table = named_object(migration, change);
	if (table == NULL || (table->parent != NULL && partition_change_part(migration, change, table)))
		return;
	table = counted_object(table);
	if (change->action == DDL_CREATE)
		apply_create_part(migration, change, table);
	else if (change->action == DDL_DROP)
		apply_drop_part(migration, change, table);
	else
	{
		part = named_part(migration, change, table);
		if (change->action == DDL_RENAME)
			rename_part(migration, change, part);
		else if (part != NULL)
			change_column(migration, change, part);
	}
}

static bool
is_harmless_call(const Migration *migration, NamePath name)
{
	const Dialect *dialect = migration->model.dialect;
	const char *function = name.parts[name.length - 1];
	const char *sql = migration->script.statements[migration->statement].sql;

	/* ddl_read follows a change of the search path only if the query does nothing else. */
	if (strcmp(function, "set_config") == 0 && strstr(utf8_lower(sql), "search_path") != NULL)
		return false;
	if (name.length > 1 && !same_text(name.parts[name.length - 2], dialect->system_schema))
		return false;
	return sql_word_in(function, HARMLESS_FUNCTIONS) ||
		   sql_word_in_sorted(function, dialect->read_only_functions);
}

/* A query in a migration is there for what its functions do. */
static bool
has_unknown_effect(const Migration *migration, const SqlAnalysis *analysis)
{
	if (analysis->writes.length == 0 && migration->model.dialect->functions_may_write)
	{
		for (int i = 0; i < analysis->call_count; i++)
		{
			if (!is_harmless_call(migration, analysis->calls[i].name))
				return true;
		}
	}
	return analysis->calls_table_function;
}

/* Reads a query or a change of rows, or those of a block. */
static void
run_statement(Migration *migration, const char *block)
{
	List *analyses = block != NULL ? definition_read_block(migration, block)
								   : list_make1(definition_read_statement(migration, "run", NULL));

	for (int i = 0; i < list_length(analyses); i++)
	{
		const SqlAnalysis *analysis = list_nth(analyses, i);

		if (analysis != NULL && has_unknown_effect(migration, analysis))
		{
			finding_add_unknown(migration, "unread",
								"It calls a function, whose changes are only known when it runs.");
			return;
		}
	}
}

static void
set_search_path(MigrationReading *reading, const DdlChange *change)
{
	SchemaModel *model = &reading->migration->model;
	MemoryContext outer = MemoryContextSwitchTo(model->context);

	model->search_path = change->names.count == 0 ? reading->default_path : NIL;
	for (int i = 0; i < Min(change->names.count, MAX_SEARCH_PATH_SCHEMAS); i++)
	{
		const char *schema = change->names.items[i];

		if (*schema != '\0' && strcmp(schema, "$user") != 0)
			model->search_path = lappend(model->search_path, pstrdup(schema));
	}
	if (change->action == DDL_USE)
	{
		NamePath name = path_copy(change->name);

		model->search_path = list_make1(unconstify(char *, name.parts[name.length - 1]));
		if (name.length > 1)
			model->catalog = name.parts[name.length - 2];
	}
	if (!change->is_temporary)
		reading->session_path = model->search_path;
	MemoryContextSwitchTo(outer);
}

static void
apply_change(MigrationReading *reading, const DdlChange *change)
{
	Migration *migration = reading->migration;

	if (change->action == DDL_UNREAD)
		finding_add_unknown(migration, "unread", change->reason);
	else if (change->action == DDL_RUN)
		run_statement(migration, change->body);
	else if (change->action == DDL_SET_SEARCH_PATH || change->action == DDL_USE)
		set_search_path(reading, change);
	else if (change->action == DDL_COMMIT)
		migration->model.search_path = reading->session_path;
	else if (change->action == DDL_ATTACH)
		definition_read_attachment(migration, change);
	else if (change->object >= DDL_COLUMN)
		change_part(migration, change);
	else if (change->action == DDL_RENAME)
		rename_object(migration, change);
	else if (change->object == DDL_ROUTINE)
		apply_create_routine(migration, change);
}

/* Whether a change defines a part of the table that "create" makes.  They share one name. */
static bool
is_element_of(const DdlChange *change, const DdlChange *create)
{
	return change->name.parts == create->name.parts;
}

static void
apply_changes(MigrationReading *reading)
{
	Migration *migration = reading->migration;
	PointerVector all = reading->changes;

	for (int i = 0; i < all.count;)
	{
		const DdlChange *change = all.items[i];
		PointerVector group = {all.items + i, 1, 0};

		migration->model.position += POSITION_STEP;
		if (change->action == DDL_DROP && change->part == NULL)
		{
			group.count = all.count - i;
			apply_drop_objects(migration, &group);
		}
		else if (change->action == DDL_CREATE && change->object <= DDL_VIEW)
		{
			while (i + group.count < all.count && is_element_of(group.items[group.count], change))
				group.count++;
			apply_create_relation(migration, &group);
		}
		else
			apply_change(reading, change);
		i += group.count;
	}
}

/* Runs the parser on the current statement.  It is called through try_parsing. */
static void
read_changes(void *argument)
{
	MigrationReading *reading = argument;
	const Migration *migration = reading->migration;

	reading->changes =
		ddl_read(migration->script.statements[migration->statement].sql, migration->model.dialect);
}

static bool
is_harmless_client_command(const char *line)
{
	if (strchr(line + 1, '\\') != NULL || strchr(line, '`') != NULL)
		return false;
	return starts_with(line, "\\set ON_ERROR_STOP") ||
		   sql_word_in(pnstrdup(line + 1, strcspn(line + 1, " \t\r\n")), HARMLESS_CLIENT_COMMANDS);
}

void
migration_apply(Migration *migration)
{
	MigrationReading reading = {.migration = migration,
								.default_path = migration->model.search_path,
								.session_path = migration->model.search_path};
	MemoryContext scratch = scratch_begin();

	for (int i = 0; i < migration->script.count; i++)
	{
		const ScriptStatement *statement = &migration->script.statements[i];
		const char *problem = NULL;

		migration->statement = i;
		if (!statement->is_client_command)
			problem = try_parsing(read_changes, &reading);
		else if (!is_harmless_client_command(statement->sql))
			problem = "What this command of psql does is only known when it runs.";

		if (problem != NULL)
			finding_add_unknown(migration, "unread", problem);
		else if (!statement->is_client_command)
			apply_changes(&reading);
		scratch_reset(scratch);
	}
	scratch_end(scratch);
	definition_check_routines(migration);
}
