/*
 * temporary.c
 *		The temporary tables of one script, session or user, and what was put into each.
 *
 * A table of an earlier call is loaded when a statement first names it.  A change gives a table a
 * new content and leaves the old one in memory, so a copy of a TemporaryTable stays valid.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "authz/caller.h"
#include "lineage/temporary.h"
#include "text/utf8.h"

TemporaryTables *
temporaries_begin(const Connection *connection)
{
	TemporaryTables *all = palloc(sizeof(TemporaryTables));

	*all = (TemporaryTables){.dialect = connection_dialect(connection),
							 .context = CurrentMemoryContext,
							 .by_path = map_create(),
							 .owner.connection_id = connection != NULL ? connection->id : 0};
	return all;
}

void
temporaries_resume(TemporaryTables *all, const char *session, const char *user)
{
	Assert(all->tables == NIL && all->owner.connection_id != 0);
	all->is_stored = true;
	all->is_one_session = session != NULL;
	all->owner.id = temporary_owner_id(caller_name(), session, user);
}

void
temporaries_store(const TemporaryTables *all)
{
	Assert(all->is_stored);
	for (int i = 0; i < list_length(all->tables); i++)
	{
		const TemporaryTable *table = list_nth(all->tables, i);
		StoredTemporary stored = {table->has_all_columns, table->content};

		if (table->is_changed)
			temporary_rows_replace(all->owner, table->path, table->exists ? &stored : NULL);
	}
}

bool
is_temporary_path(const TemporaryTables *all, NamePath path)
{
	return path.length >= 2 &&
		   same_text(path.parts[path.length - 2], all->dialect->temporary_schema);
}

/* Return a table's entry, and add one that does not exist yet if there is none. */
static TemporaryTable *
entry_for(TemporaryTables *all, NamePath path)
{
	TemporaryTable *table = map_get(all->by_path, path_text(path));

	if (table == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(all->context);

		table = palloc0(sizeof(TemporaryTable));
		table->path = path_copy(path);
		map_put(all->by_path, path_text(path), table);
		all->tables = lappend(all->tables, table);
		MemoryContextSwitchTo(caller);
	}
	return table;
}

static void
add_content(TemporaryTables *all, TemporaryTable *table, const SqlAnalysis *added)
{
	AnalysisBuilder builder = builder_begin(&all->bytes);

	builder_add_uses(&builder, &table->content);
	builder_add_outputs(&builder, &table->content);
	builder_add_uses(&builder, added);
	builder_add_outputs(&builder, added);
	table->content = builder_finish(&builder, &(SqlAnalysis){0}, all->context);
	table->exists = true;
}

/* Return a table of an earlier call, or NULL. */
static TemporaryTable *
load_table(TemporaryTables *all, NamePath path)
{
	List *rows = temporary_rows_load(all->owner, path);
	TemporaryTable *table = rows != NIL ? entry_for(all, path) : NULL;

	for (int i = 0; i < list_length(rows); i++)
	{
		const StoredTemporary *stored = list_nth(rows, i);

		add_content(all, table, &stored->content);
		table->has_all_columns = i == 0 && stored->has_all_columns;
		table->is_from_earlier_call = true;
	}
	return table;
}

TemporaryTable *
temporary_find(TemporaryTables *all, NamePath path)
{
	TemporaryTable *table;

	if (!is_temporary_path(all, path))
		return NULL;
	table = map_get(all->by_path, path_text(path));
	if (table == NULL && all->is_stored)
		table = load_table(all, path);
	return table != NULL && table->exists ? table : NULL;
}

List *
temporaries_named_in(TemporaryTables *all, const char *sql)
{
	List *stored = all->is_stored ? temporary_rows_named_in(all->owner, sql) : NIL;
	const char *lower = utf8_lower(sql);
	List *named = NIL;

	for (int i = 0; i < list_length(stored); i++)
		temporary_find(all, *(NamePath *) list_nth(stored, i));
	for (int i = 0; i < list_length(all->tables); i++)
	{
		TemporaryTable *table = list_nth(all->tables, i);

		CHECK_FOR_INTERRUPTS();
		if (table->exists && strstr(lower, utf8_lower(table->path.parts[table->path.length - 1])))
			named = lappend(named, table);
	}
	return named;
}

bool
temporary_columns(const TemporaryTable *table, const char ***columns, int *count)
{
	*count = 0;
	*columns = palloc(table->content.output_count * sizeof(char *));
	for (int i = 0; i < table->content.output_count; i++)
	{
		if (table->content.outputs[i].name == NULL)
			return false;
		(*columns)[(*count)++] = table->content.outputs[i].name;
	}
	return table->has_all_columns && *count > 0;
}

void
temporary_create(TemporaryTables *all, NamePath path, bool has_all_columns)
{
	TemporaryTable *table = entry_for(all, path);

	*table = (TemporaryTable){.path = table->path,
							  .exists = true,
							  .has_all_columns = has_all_columns,
							  .is_changed = true};
}

void
temporary_fill(TemporaryTables *all, NamePath path, const SqlAnalysis *filling)
{
	TemporaryTable *table;

	if (temporary_find(all, path) == NULL)
		temporary_create(all, path, false);
	table = entry_for(all, path);
	add_content(all, table, filling);
	table->is_changed = true;
}

void
temporary_truncate(TemporaryTables *all, TemporaryTable *table)
{
	AnalysisBuilder builder = builder_begin(&all->bytes);

	for (int i = 0; i < table->content.output_count; i++)
		builder_output(&builder, table->content.outputs[i].name);
	table->content = builder_finish(&builder, &(SqlAnalysis){0}, all->context);
	table->is_changed = true;
}
