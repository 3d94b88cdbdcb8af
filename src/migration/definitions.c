/*
 * definitions.c
 *		What the views, routines, triggers and keys that a migration creates use.
 *
 * A new definition may use something that an earlier statement removed, which is a finding at
 * once.  It may also use something that a later statement removes, so its uses are kept in the
 * model.  The body of a routine is usually a string that is resolved when it runs.  Such a body
 * is checked last, against the schema that the whole migration leaves.
 */
#include "postgres.h"

#include "base/scratch.h"
#include "migration/migration.h"
#include "sqlparse/body.h"
#include "sqlparse/lexer.h"
#include "text/utf8.h"

#define USES_LOST_NAME "It uses a table, column or routine that the migration drops or renames."
#define MAY_USE_LOST_NAME                                                                          \
	"It may use a table, column or routine that the migration drops or renames."

/* One run of the parser, on a statement or on a body. */
typedef struct SqlReading
{
	SchemaModel *model;
	const char *sql;
	const SqlBody *body;
	bool sees_lost_names; /* what was dropped or renamed is resolved as if it still existed */

	List *analyses; /* of SqlAnalysis */
	int unresolved_count;
	bool is_partial; /* some of the body could not be analyzed */
} SqlReading;

/* A routine whose body is a string. */
typedef struct NewRoutine
{
	ModelPart *definition;
	int statement;
	const char *language;
	bool returns_trigger;
	SqlBody body;
	List *search_path;
} NewRoutine;

/* The parser's ColumnFinder. */
static bool
find_columns(void *argument, NamePath path, const char ***columns, int *count)
{
	const SqlReading *reading = argument;
	const ModelObject *table = reading->sees_lost_names ? model_last_relation(reading->model, path)
														: model_relation(reading->model, path);
	List *lost;

	if (table == NULL || table->has_unknown_columns)
		return false;
	table = counted_object(table);
	lost = reading->sees_lost_names ? table->lost_columns : NIL;
	*columns = palloc((list_length(table->parts) + list_length(lost)) * sizeof(char *));
	*count = 0;
	for (int i = 0; i < list_length(table->parts); i++)
	{
		const ModelPart *part = list_nth(table->parts, i);

		if (part->kind == DDL_COLUMN && part->dropped_at == 0)
			(*columns)[(*count)++] = part->name;
	}
	for (int i = 0; i < list_length(lost); i++)
	{
		if (model_part(reading->model, table, DDL_COLUMN, list_nth(lost, i)) == NULL)
			(*columns)[(*count)++] = list_nth(lost, i);
	}
	return *count > 0;
}

static SqlSession
session_of(SqlReading *reading)
{
	const SchemaModel *model = reading->model;
	int count = list_length(model->search_path);
	SqlSession session = {.dialect = model->dialect,
						  .server = connection_default_server(model->connection),
						  .catalog = model->catalog,
						  .schema = count > 0 ? linitial(model->search_path) : NULL,
						  .search_path = palloc((count + 1) * sizeof(char *)),
						  .find_columns = find_columns,
						  .argument = reading};

	if (model->dialect->searches_temporary_schema)
		session.search_path[session.search_path_count++] = model->dialect->temporary_schema;
	for (int i = 0; i < count; i++)
		session.search_path[session.search_path_count++] = list_nth(model->search_path, i);
	return session;
}

static void
add_analysis(SqlReading *reading, SqlAnalysis analysis)
{
	SqlAnalysis *copy = palloc(sizeof(SqlAnalysis));

	*copy = analysis;
	reading->analyses = lappend(reading->analyses, copy);
	reading->unresolved_count += analysis.unresolved_count;
}

/* Runs the parser.  It is called through try_parsing. */
static void
analyze(void *argument)
{
	SqlReading *reading = argument;
	SqlSession session = session_of(reading);
	BodyAnalysis body;

	if (reading->body == NULL)
	{
		add_analysis(reading, sql_analyze(reading->sql, &session));
		return;
	}
	body = sql_analyze_body(reading->body, &session);
	for (int i = 0; i < body.statement_count; i++)
		add_analysis(reading, body.statements[i].analysis);
	reading->is_partial = body.unread_count > 0 || body.has_dynamic_sql;
}

/* Returns the routines that a call may mean.  Sets *has_lost if the migration removed one. */
static List *
routines_meant(SchemaModel *model, NamePath name, bool *has_lost)
{
	List *paths = model_candidates(model, name);
	List *routines = NIL;

	for (int i = 0; i < list_length(paths); i++)
		routines = list_concat(routines,
							   model_routines(model, *(NamePath *) list_nth(paths, i), has_lost));
	return routines;
}

static bool
calls_lost_routine(SchemaModel *model, NamePath name)
{
	bool has_lost = false;

	return routines_meant(model, name, &has_lost) == NIL && has_lost;
}

static bool
names_lost_object(SchemaModel *model, const SqlAnalysis *analysis)
{
	for (int i = 0; i < analysis->named_count; i++)
	{
		NamePath path = analysis->named[i];
		bool is_created = analysis->kind != STATEMENT_QUERY && analysis->kind < STATEMENT_INSERT &&
						  path_compare(path, analysis->writes) == 0;

		if (!is_created && model_last_relation(model, path) != NULL &&
			model_relation(model, path) == NULL)
			return true;
	}
	for (int i = 0; i < analysis->call_count; i++)
	{
		if (calls_lost_routine(model, analysis->calls[i].name))
			return true;
	}
	return false;
}

/* Whether the SQL needs a name that is gone.  It is read again as if nothing were, and compared. */
static bool
uses_lost_name(const SqlReading *reading)
{
	SqlReading again = {reading->model, reading->sql, reading->body, .sees_lost_names = true};

	if (!reading->model->has_lost_names)
		return false;

	/* The first reading succeeded, so only a lost name can make this one fail. */
	if (try_parsing(analyze, &again) != NULL)
		return true;
	for (int i = 0; i < list_length(again.analyses); i++)
	{
		if (names_lost_object(reading->model, list_nth(again.analyses, i)))
			return true;
	}
	return again.unresolved_count < reading->unresolved_count;
}

static void
use_column(SchemaModel *model, ModelObject *table, const char *name, ModelPart *user,
		   bool is_certain)
{
	ModelPart *column = table != NULL ? model_part(model, table, DDL_COLUMN, name) : NULL;

	if (column != NULL && column != user)
		model_add_use(model, &column->uses, user, is_certain);
}

static void
use_table(SchemaModel *model, ModelObject *table, ModelPart *user, bool is_certain)
{
	model_add_use(model, &table->uses, user, is_certain);
	if (table->parent != NULL)
		model_add_use(model, &table->parent->uses, user, is_certain);
}

/* Records that any of the table's columns may be used. */
static void
use_any_column(SchemaModel *model, ModelObject *table, ModelPart *user)
{
	const List *parts = table != NULL ? counted_object(table)->parts : NIL;

	for (int i = 0; i < list_length(parts); i++)
	{
		ModelPart *part = list_nth(parts, i);

		if (part->kind == DDL_COLUMN)
			model_add_use(model, &part->uses, user, false);
	}
}

static void
use_routines(SchemaModel *model, NamePath name, ModelPart *user)
{
	bool has_lost = false;
	List *routines = routines_meant(model, name, &has_lost);

	for (int i = 0; i < list_length(routines); i++)
		model_add_use(model, &((ModelObject *) list_nth(routines, i))->uses, user,
					  list_length(routines) == 1);
}

static void
record_uses(SchemaModel *model, const SqlAnalysis *analysis, ModelPart *user)
{
	for (int i = 0; i < analysis->named_count; i++)
	{
		ModelObject *table = model_relation(model, analysis->named[i]);

		if (table != NULL && table != user->owner)
			use_table(model, table, user, true);
	}
	for (int i = 0; i < analysis->output_count; i++)
	{
		const OutputColumn *output = &analysis->outputs[i];

		for (int j = 0; j < output->source_count; j++)
			use_column(model, model_relation(model, output->sources[j].column.table),
					   output->sources[j].column.name, user, true);
		if (analysis->kind >= STATEMENT_INSERT && analysis->writes.length > 0)
			use_column(model, model_relation(model, analysis->writes), output->name, user, true);
	}
	for (int i = 0; i < analysis->indirect_count; i++)
		use_column(model, model_relation(model, analysis->indirect[i].table),
				   analysis->indirect[i].name, user, true);
	for (int i = 0; i < analysis->uncertain_count; i++)
		use_any_column(model, model_relation(model, analysis->uncertain[i]), user);
	for (int i = 0; i < analysis->call_count; i++)
		use_routines(model, analysis->calls[i].name, user);
}

static void
report(Migration *migration, const char *action, ModelPart *user, Severity severity,
	   const char *note)
{
	finding_raise(
		migration,
		finding_add(migration, action, EFFECT_NONE, user != NULL ? user->owner : NULL, user),
		severity, note);
}

SqlAnalysis *
definition_read_statement(Migration *migration, const char *action, ModelPart *user)
{
	SqlReading reading = {.model = &migration->model,
						  .sql = migration->script.statements[migration->statement].sql};
	const char *problem = try_parsing(analyze, &reading);

	if (problem != NULL)
	{
		finding_add_unknown(migration, "unread", problem);
		return NULL;
	}
	if (uses_lost_name(&reading))
		report(migration, action, user, SEVERITY_BREAKING, USES_LOST_NAME);
	if (user != NULL)
		record_uses(&migration->model, linitial(reading.analyses), user);
	return linitial(reading.analyses);
}

List *
definition_read_block(Migration *migration, const char *block)
{
	SqlBody body = {.language = BODY_PLPGSQL, .text = block};
	SqlReading reading = {.model = &migration->model, .body = &body};
	const char *problem = try_parsing(analyze, &reading);

	if (problem != NULL)
		finding_add_unknown(migration, "unread", problem);
	else if (uses_lost_name(&reading))
		report(migration, "run", NULL, SEVERITY_UNKNOWN, MAY_USE_LOST_NAME);
	return reading.analyses;
}

/* Records what a foreign key references.  Returns false if some of that is gone. */
static bool
use_referenced_key(SchemaModel *model, const DdlChange *change, ModelPart *key)
{
	ModelObject *table = model_find_relation(model, change->source);
	List *paths = model_candidates(model, change->source);
	bool has_key = change->names.count > 0;
	List *dependencies;

	if (table == NULL)
		return paths == NIL || model_last_relation(model, *(NamePath *) linitial(paths)) == NULL;
	use_table(model, table, key, true);
	for (int i = 0; i < change->names.count; i++)
	{
		if (model_part(model, table, DDL_COLUMN, change->names.items[i]) == NULL &&
			model_cataloged_part(table, DDL_COLUMN, change->names.items[i]) != NULL)
			return false;
		use_column(model, table, change->names.items[i], key, true);
	}

	/* Without a list of columns, it references the primary key. */
	dependencies = has_key ? NIL : model_dependencies(model, table);
	for (int i = 0; i < list_length(dependencies); i++)
	{
		const Dependency *dependency = list_nth(dependencies, i);

		if (strcmp(dependency->kind, "primary_key") != 0)
			continue;
		for (int j = 0; j < list_length(dependency->dropping_columns); j++)
			use_column(model, table, list_nth(dependency->dropping_columns, j), key, true);
		has_key = true;
	}
	if (!has_key)
		use_any_column(model, table, key);
	return true;
}

void
definition_read_part(Migration *migration, const DdlChange *change, ModelPart *part)
{
	SchemaModel *model = &migration->model;
	const char *action = action_name(change->action, change->object);
	List *tables = list_make1(part->owner);
	StringInfo words = makeStringInfo();

	if (change->source.length > 0 && !use_referenced_key(model, change, part))
		report(migration, action, part, SEVERITY_BREAKING, USES_LOST_NAME);

	/* Its expressions are not parsed, so any name in them may mean a table or a column. */
	for (int i = 0; i < change->mentions.count; i++)
	{
		const DdlMention *mention = change->mentions.items[i];
		ModelObject *table = model_find_relation(model, mention->name);

		if (mention->is_call)
			use_routines(model, mention->name, part);
		if (table != NULL && !list_member_ptr(tables, table))
		{
			use_table(model, table, part, false);
			tables = lappend(tables, table);
		}
		appendStringInfo(words, " %s", mention->name.parts[mention->name.length - 1]);
	}
	for (int i = 0; change->holds_columns && i < change->mentions.count; i++)
	{
		NamePath name = ((const DdlMention *) change->mentions.items[i])->name;

		for (int j = 0; j < list_length(tables); j++)
			use_column(model, list_nth(tables, j), name.parts[name.length - 1], part, false);
	}
	if (change->holds_columns && model_text_has_lost_name(model, words->data, part->owner, false))
		report(migration, action, part, SEVERITY_UNKNOWN, MAY_USE_LOST_NAME);
}

/* An attached table follows the later changes of its parent, and its own dependents are not sought.
 */
void
definition_read_attachment(Migration *migration, const DdlChange *change)
{
	SchemaModel *model = &migration->model;
	ModelObject *parent = model_find_relation(model, change->name);
	const ModelObject *table = model_find_relation(model, change->source);
	ModelPart *user;

	if (parent == NULL || (table != NULL && table->cataloged_ref == NULL))
		return;
	user = table != NULL ? table->definition : parent->definition;
	use_table(model, parent, user, false);
	use_any_column(model, parent, user);
}

static SqlBody
body_of(const DdlChange *change)
{
	SqlBody body = {.language = strcmp(change->language, "plpgsql") == 0 ? BODY_PLPGSQL : BODY_SQL,
					.text = pstrdup(change->body),
					.name = pstrdup(change->name.parts[change->name.length - 1]),
					.parameters = palloc(change->parameters.count * sizeof(char *)),
					.parameter_count = change->parameters.count};

	for (int i = 0; i < body.parameter_count; i++)
		body.parameters[i] = pstrdup(change->parameters.items[i]);
	return body;
}

static void
read_atomic_body(Migration *migration, const DdlChange *change, ModelPart *definition)
{
	SqlBody body = body_of(change);
	SqlReading reading = {.model = &migration->model, .body = &body};
	const char *problem = try_parsing(analyze, &reading);

	if (problem != NULL)
		finding_add_unknown(migration, "unread", problem);
	else if (uses_lost_name(&reading))
		report(migration, "create_routine", definition, SEVERITY_BREAKING, USES_LOST_NAME);
	for (int i = 0; problem == NULL && i < list_length(reading.analyses); i++)
		record_uses(&migration->model, list_nth(reading.analyses, i), definition);
}

void
definition_read_routine(Migration *migration, const DdlChange *change, ModelObject *routine)
{
	MemoryContext outer;
	NewRoutine *later;

	/* The type of a parameter or of the result may be a table's. */
	for (int i = 0; i < change->mentions.count; i++)
	{
		const DdlMention *mention = change->mentions.items[i];
		ModelObject *table = model_find_relation(&migration->model, mention->name);

		if (table != NULL)
			use_table(&migration->model, table, routine->definition, false);
	}
	if (change->is_atomic)
	{
		read_atomic_body(migration, change, routine->definition);
		return;
	}
	outer = MemoryContextSwitchTo(migration->model.context);
	later = palloc(sizeof(NewRoutine));
	*later =
		(NewRoutine){routine->definition,	  migration->statement, pstrdup(change->language),
					 change->returns_trigger, body_of(change),		migration->model.search_path};
	migration->routines = lappend(migration->routines, later);
	MemoryContextSwitchTo(outer);
}

static void
check_routine(Migration *migration, const NewRoutine *routine)
{
	SqlReading reading = {.model = &migration->model, .body = &routine->body};
	bool is_parsed =
		sql_word_in(routine->language, "sql|plpgsql") && try_parsing(analyze, &reading) == NULL;

	/* The columns of NEW and OLD are not resolved, because any table may get the trigger. */
	if (is_parsed && uses_lost_name(&reading))
		report(migration, "create_routine", routine->definition, SEVERITY_BREAKING, USES_LOST_NAME);
	else if ((!is_parsed || reading.is_partial || reading.unresolved_count > 0 ||
			  routine->returns_trigger) &&
			 model_text_has_lost_name(&migration->model, routine->body.text, NULL,
									  routine->returns_trigger))
		report(migration, "create_routine", routine->definition, SEVERITY_UNKNOWN,
			   MAY_USE_LOST_NAME);
}

void
definition_check_routines(Migration *migration)
{
	MemoryContext scratch = scratch_begin();

	for (int i = 0; migration->model.has_lost_names && i < list_length(migration->routines); i++)
	{
		const NewRoutine *routine = list_nth(migration->routines, i);

		migration->statement = routine->statement;
		migration->model.search_path = routine->search_path;
		if (part_gone_at(routine->definition) == 0)
			check_routine(migration, routine);
		scratch_reset(scratch);
	}
	scratch_end(scratch);
}
