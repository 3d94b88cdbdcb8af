/*
 * spelling.c
 *		Finds how the catalog spells a name that a statement or an event spells in another way.
 *
 * An edge joins two references, so it is of no use unless they are exactly those of the datasets.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "db/lookup.h"
#include "lineage/live_table.h"
#include "lineage/spelling.h"
#include "text/utf8.h"

/* A table of a statement, as the catalog spells it. */
typedef struct SpelledTable
{
	NamePath path;
	StringMap *columns; /* see spelling_load_columns; empty if the table is not cataloged */
} SpelledTable;

/* The state of spelling_apply. */
typedef struct Respelling
{
	const Connection *connection;
	const Caller *caller;
	StringMap *tables; /* SpelledTable by the parser's path */
} Respelling;

static char *
dataset_ref(const Connection *connection, NamePath path)
{
	return ref_print(&(Ref){REF_DATASET, connection->source->kind, connection->name, path, NULL});
}

const char *
spelling_of_catalog(const Connection *connection, const char *catalog)
{
	const Source *source = connection != NULL ? connection->source : NULL;
	SqlRows rows;

	if (catalog == NULL || source == NULL || !source->has_one_catalog ||
		(source->is_local != NULL && source->is_local(connection)) ||
		!same_text(catalog, source->sql_defaults(connection).catalog))
		return catalog;

	/* All live datasets that a scan has seen are in the one database. */
	rows = sql_read("SELECT path[1] FROM catalog_store.dataset "
					"WHERE connection_id = $1 AND removed_at IS NULL AND scanned "
					"ORDER BY path LIMIT 1",
					arg_int4(connection->id));
	return rows.count > 0 ? row_text(sql_row(rows, 0), 0) : catalog;
}

static bool
is_visible(const Caller *caller, const char *ref)
{
	return caller == NULL || caller_can_see_ref(caller, ref);
}

static bool
has_dataset(const Connection *connection, const Caller *caller, NamePath path)
{
	const char *ref = dataset_ref(connection, path);

	return is_visible(caller, ref) && table_is_live(ref);
}

/*
 * Looks among the datasets that have capitals from A to Z, through the index dataset_capitals.
 * Fails if several match, since the name could then mean any of them.
 */
static bool
find_with_capitals(const Connection *connection, const Caller *caller, NamePath *path)
{
	SqlRows rows = sql_read("SELECT ref, path FROM catalog_store.dataset "
							"WHERE lower(ref::text COLLATE \"C\") = lower($1 COLLATE \"C\") "
							"  AND lower(ref::text COLLATE \"C\") <> ref::text "
							"  AND connection_id + 0 = $2 AND removed_at IS NULL",
							arg_text(dataset_ref(connection, *path)), arg_int4(connection->id));
	NamePath found = EMPTY_PATH;

	for (int64 i = 0; i < rows.count; i++)
	{
		if (!is_visible(caller, row_text(sql_row(rows, i), 0)))
			continue;
		if (found.length > 0)
			return false;
		found.parts = text_array_elements(row_datum(sql_row(rows, i), 1), &found.length);
	}
	if (found.length > 0)
		*path = found;
	return found.length > 0;
}

bool
spelling_find_dataset(const Connection *connection, const Caller *caller, NamePath *path)
{
	NamePath lower;

	if (has_dataset(connection, caller, *path))
		return true;
	lower = path_lower(*path);
	if (path_compare(lower, *path) != 0 && has_dataset(connection, caller, lower))
	{
		*path = lower;
		return true;
	}
	return !connection->source->folds_case && find_with_capitals(connection, caller, path);
}

/* The map has each column under its own name, and also in lower case unless that key is taken. */
StringMap *
spelling_load_columns(const char *ref)
{
	StringMap *columns = map_create();
	const char **names;
	int count;
	SqlRow row;

	if (!lookup_row("dataset", "ref", CStringGetTextDatum(ref), LOOKUP_COLUMNS("column_names"),
					&row))
		return columns;
	names = text_array_elements(row_datum(row, 0), &count);
	for (int i = 0; i < count; i++)
		map_put(columns, utf8_lower(names[i]), names[i]);
	for (int i = 0; i < count; i++)
		map_put(columns, names[i], names[i]);
	return columns;
}

const char *
spelling_of_column(StringMap *columns, const char *name)
{
	const char *found = map_get(columns, name);

	if (found == NULL)
	{
		char *lower = utf8_lower(name);

		found = map_get(columns, lower);
		pfree(lower);
	}
	return found != NULL ? found : name;
}

static bool
parser_loses_case(const Connection *connection)
{
	return connection != NULL && !connection->source->folds_case &&
		   connection_dialect(connection)->case_folding == FOLD_ALL_NAMES;
}

NamePath
spelling_of_parsed_path(const Connection *connection, const Caller *caller, NamePath path)
{
	if (parser_loses_case(connection) && path_is_complete(path))
		spelling_find_dataset(connection, caller, &path);
	return path;
}

/* Respells a table's path, and the name of one of its columns unless "column" is NULL. */
static void
respell(Respelling *respelling, NamePath *path, const char **column)
{
	SpelledTable *table;
	char *key;

	CHECK_FOR_INTERRUPTS();
	if (!path_is_complete(*path))
		return;
	key = path_text(*path);
	table = map_get(respelling->tables, key);
	if (table != NULL)
		pfree(key);
	else
	{
		table = palloc(sizeof(SpelledTable));
		table->path = *path;
		table->columns =
			spelling_find_dataset(respelling->connection, respelling->caller, &table->path)
				? spelling_load_columns(dataset_ref(respelling->connection, table->path))
				: map_create();
		map_put(respelling->tables, key, table);
	}
	*path = table->path;
	if (column != NULL)
		*column = spelling_of_column(table->columns, *column);
}

static void
respell_tables(Respelling *respelling, NamePath *paths, int count)
{
	for (int i = 0; i < count; i++)
		respell(respelling, &paths[i], NULL);
}

void
spelling_apply(const Connection *connection, const Caller *caller, SqlAnalysis *analysis)
{
	Respelling respelling = {.connection = connection, .caller = caller};

	if (!parser_loses_case(connection))
		return;
	respelling.tables = map_create();
	respell_tables(&respelling, analysis->reads, analysis->read_count);
	respell_tables(&respelling, analysis->named, analysis->named_count);
	respell_tables(&respelling, analysis->other_writes, analysis->other_write_count);
	respell_tables(&respelling, analysis->uncertain, analysis->uncertain_count);
	respell(&respelling, &analysis->writes, NULL);
	respell(&respelling, &analysis->renamed, NULL);
	respell(&respelling, &analysis->renamed_to, NULL);

	for (int i = 0; i < analysis->indirect_count; i++)
		respell(&respelling, &analysis->indirect[i].table, &analysis->indirect[i].name);
	for (int i = 0; i < analysis->output_count; i++)
	{
		OutputColumn *output = &analysis->outputs[i];

		respell(&respelling, &analysis->writes, &output->name);
		for (int j = 0; j < output->source_count; j++)
			respell(&respelling, &output->sources[j].column.table, &output->sources[j].column.name);
	}
}
