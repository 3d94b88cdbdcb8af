/*
 * recorded_renames.c
 *		Noting the renames in statements that have run, for sources whose scans cannot see a rename.
 *
 * A note is listed as a rename once the catalog has the new name: see
 * sql/install/scan/recorded_renames.sql.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "base/scratch.h"
#include "calls/recorded_renames.h"
#include "db/sql.h"
#include "scan/rename_finder.h"
#include "sqlparse/ddl.h"

/* The state of noting one statement or script. */
typedef struct RenameNoting
{
	const Connection *connection;
	const Caller *caller;
	const char *capability;
	TimestampTz at;
	ArrayBuildState *noted; /* the ids of the datasets that have got a note */
} RenameNoting;

/* The input and the result of read_changes. */
typedef struct DdlReading
{
	const ConnectionStatement *statement;
	PointerVector changes;
} DdlReading;

static bool
may_note(const RenameNoting *noting, const char *ref)
{
	return ref != NULL && caller_can_see_ref(noting->caller, ref) &&
		   (noting->capability == NULL ||
			caller_may_on_ref(noting->caller, noting->capability, ref));
}

/* "result" has the id of the dataset that has got a note, or null. */
static void
add_noted(RenameNoting *noting, SqlRows result)
{
	SqlRow row = sql_row(result, 0);

	if (!row_is_null(row, 0))
		accumArrayResult(noting->noted, row_datum(row, 0), false, INT8OID, noting->noted->mcontext);
}

/* The new name is NULL for a table that was dropped. */
static void
note_table(RenameNoting *noting, const char *from, const char *to)
{
	if (may_note(noting, from) &&
		(to == NULL || noting->capability == NULL || may_note(noting, to)))
		add_noted(noting, sql_exec("SELECT catalog_store.note_table_rename($1, $2, $3, $4)",
								   arg_int4(noting->connection->id), arg_text(from), arg_text(to),
								   arg_time(noting->at)));
}

static const char *
stored_column_name(const char *table, const char *name)
{
	return source_stored_form(ref_in_column(ref_parse(table), name)).name;
}

static void
note_column(RenameNoting *noting, const char *table, const DdlChange *change)
{
	if (may_note(noting, table))
		add_noted(noting, sql_exec("SELECT catalog_store.note_column_rename($1, $2, $3, $4, $5)",
								   arg_int4(noting->connection->id), arg_text(table),
								   arg_text(stored_column_name(table, change->part)),
								   arg_text(stored_column_name(table, change->new_name)),
								   arg_time(noting->at)));
}

/* Note a rename of each table in a schema. */
static void
note_schema(RenameNoting *noting, const ConnectionStatement *statement, const DdlChange *change)
{
	const Connection *connection = noting->connection;
	NamePath space = change->name;
	SqlCursor *tables;
	MemoryContext scratch;
	SqlRow row;
	Ref new;

	if (space.length == 1 && statement->defaults.catalog != NULL)
		space = path_copy(NAME_PATH(statement->defaults.catalog, space.parts[0]));
	if (table_ref(connection, space) == NULL || change->new_name == NULL)
		return;
	space = source_stored_form(
				(Ref){REF_SPACE, connection->source->kind, connection->name, space, NULL})
				.path;
	tables = sql_cursor("SELECT catalog_store.present_tables($1, $2)", arg_int4(connection->id),
						arg_texts(space.parts, space.length));
	for (scratch = scratch_begin(); sql_cursor_next(tables, &row); scratch_reset(scratch))
	{
		const char *old = row_text(row, 0);

		new = ref_parse(old);
		new.path.parts[space.length - 1] = change->new_name;
		new = source_stored_form(new);
		if (table_ref(connection, new.path) != NULL)
			note_table(noting, old, ref_print(&new));
	}
	scratch_end(scratch);
}

static bool
mentions_rename(const char *sql)
{
	for (; *sql != '\0'; sql++)
	{
		if (pg_strncasecmp(sql, "rename", strlen("rename")) == 0)
			return true;
	}
	return false;
}

static void
read_changes(void *argument)
{
	DdlReading *reading = argument;

	reading->changes =
		ddl_read(reading->statement->sql, connection_dialect(reading->statement->connection));
}

/* The analysis of a statement has the rename of a table, but not that of a column or a schema. */
static void
note_other_renames(RenameNoting *noting, const ConnectionStatement *statement)
{
	ConnectionStatement copy = *statement; /* a failure to parse is stored in this */
	DdlReading reading = {.statement = statement};

	if (!mentions_rename(statement->sql) || !statement_try(&copy, read_changes, &reading))
		return;
	for (int i = 0; i < reading.changes.count; i++)
	{
		const DdlChange *change = reading.changes.items[i];

		if (change->action != DDL_RENAME)
			continue;
		if (change->object == DDL_COLUMN && list_length(statement->named) == 1)
			note_column(noting, linitial(statement->named), change);
		else if (change->object == DDL_SCHEMA)
			note_schema(noting, statement, change);
	}
}

static void
note_statement(RenameNoting *noting, const ConnectionStatement *statement)
{
	const SqlAnalysis *analysis = &statement->analysis;
	const char *to = table_ref(noting->connection, analysis->renamed_to);

	if (analysis->drops)
	{
		for (int i = 0; i < list_length(statement->named); i++)
			note_table(noting, list_nth(statement->named, i), NULL);
	}
	else if (to != NULL)
		note_table(noting, table_ref(noting->connection, analysis->renamed), to);
	else if (analysis->kind == STATEMENT_OTHER)
		note_other_renames(noting, statement);
}

static void
note_part(RenameNoting *noting, const ScriptPart *part)
{
	if (!part->is_compound && part->surely_ran)
	{
		MemoryContext scratch = scratch_begin();

		note_statement(noting, &part->statement);
		scratch_end(scratch);
	}
	for (int i = 0; i < list_length(part->parts); i++)
		note_part(noting, list_nth(part->parts, i));
}

void
recorded_renames_of_script(const ScriptPart *script, TimestampTz at, const char *capability)
{
	const ConnectionStatement *whole = &script->statement;
	RenameNoting noting = {whole->connection, whole->caller, capability, at, NULL};

	if (script->rolls_back || whole->connection == NULL ||
		whole->connection->source->reports_identities)
		return;
	noting.noted = initArrayResult(INT8OID, CurrentMemoryContext, false);
	note_part(&noting, script);
	if (noting.noted->nelems > 0)
		renames_list_late(whole->connection, makeArrayResult(noting.noted, CurrentMemoryContext));
}

void
recorded_renames_of_statement(const ConnectionStatement *statement, TimestampTz at,
							  const char *capability)
{
	recorded_renames_of_script(&(ScriptPart){.statement = *statement, .surely_ran = true}, at,
							   capability);
}
