/*
 * routine_names.c
 *		Finding the cataloged routines that a name or a call may mean.
 */
#include "postgres.h"

#include "db/lookup.h"
#include "json/arguments.h"
#include "lineage/routine_names.h"
#include "text/utf8.h"

static const char *const columns[] = {"path", "structure", NULL};

const char *
routine_bare_name(const char *name)
{
	return pnstrdup(name, strcspn(name, "("));
}

static int64
count_in(JsonbContainer *routine, const char *key, int64 fallback)
{
	const JsonbValue *value = object_get(routine, key);

	return value != NULL ? option_count(value, key, fallback, PG_INT32_MAX) : fallback;
}

/* A registered routine does not say which arguments it takes, and so accepts any. */
static bool
accepts(Jsonb *structure, int argument_count)
{
	const JsonbValue *value = structure != NULL ? object_get(&structure->root, "routine") : NULL;
	JsonbContainer *routine;

	if (value == NULL || argument_count < 0)
		return true;
	routine = value_as_object(value, "routine");
	return argument_count >= count_in(routine, "min_arguments", 0) &&
		   argument_count <= count_in(routine, "max_arguments", PG_INT32_MAX);
}

List *
routines_called(const Connection *connection, NamePath name, int argument_count)
{
	const char *schema = name.parts[1];
	const char *prefix = psprintf("%s(", name.parts[2]);
	Datum keys[] = {Int32GetDatum(connection->id), CStringGetTextDatum(routine_bare_name(prefix)),
					schema != NULL ? CStringGetTextDatum(schema) : (Datum) 0};
	SqlRows rows = lookup_rows("dataset", "dataset_routine", columns, keys, schema != NULL ? 3 : 2);
	List *paths = NIL;

	Assert(name.length == 3);
	for (int64 i = 0; i < rows.count; i++)
	{
		SqlRow row = sql_row(rows, i);
		NamePath *path = palloc(sizeof(NamePath));

		path->parts = text_array_elements(row_datum(row, 0), &path->length);
		if (path->length == 3 && same_text(path->parts[0], name.parts[0]) &&
			starts_with(path->parts[2], prefix) && accepts(row_jsonb(row, 1), argument_count))
			paths = lappend(paths, path);
	}
	return paths;
}
