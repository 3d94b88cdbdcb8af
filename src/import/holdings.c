/*
 * holdings.c
 *		The datasets that an import may land on, by the names that a source has for them.
 *
 * DataHub joins a name's parts with dots and often lowers its case, so the index
 * is by that lossy form.  Only where it leaves a choice are the parts compared.
 */
#include "postgres.h"

#include "base/scratch.h"
#include "db/lookup.h"
#include "import/holdings.h"
#include "json/arguments.h"
#include "ref/syntax.h"
#include "text/utf8.h"

List *
holdings_read_mapping(const JsonbValue *option)
{
	List *members =
		option->type == jbvNull ? NIL : object_members(value_as_object(option, "catalog_mapping"));

	for (int i = 0; i < list_length(members); i++)
		value_as_string(&((Member *) list_nth(members, i))->value, "catalog_mapping");
	return members;
}

static char *
folded_name(NamePath path)
{
	StringInfoData name;

	initStringInfo(&name);
	for (int i = 0; i < path.length; i++)
	{
		if (i > 0)
			appendStringInfoChar(&name, '.');
		appendStringInfoString(&name, path.parts[i]);
	}
	return utf8_lower(name.data);
}

static void
add_holding(Holdings *holdings, SqlRow row, MemoryContext context)
{
	const char *ref = row_text(row, 1);
	const char *name = folded_name(ref_parse(ref).path);
	Holding *last = map_get(holdings->by_name, name);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Holding *added = palloc(sizeof(Holding));

	*added = (Holding){.id = row_int8(row, 0),
					   .ref = pstrdup(ref),
					   .connection_id = row_int4(row, 2),
					   .position = list_length(holdings->all),
					   .is_removed = row_bool(row, 3),
					   .is_target = row_bool(row, 4)};
	holdings->all = lappend(holdings->all, added);
	while (last != NULL && last->namesake != NULL)
		last = last->namesake;
	if (last == NULL)
		map_put(holdings->by_name, pstrdup(name), added);
	else
		last->namesake = added;
	MemoryContextSwitchTo(caller);
}

Holdings
holdings_load(int32 connection_id, List *mapping, const char *source, const char *scope)
{
	Holdings holdings = {NIL, map_create(), mapping};
	SqlCursor *cursor = sql_cursor(
		"SELECT d.id, d.ref, c.id, d.removed_at IS NOT NULL, t.dataset_id IS NOT NULL "
		"FROM catalog_store.connection c JOIN catalog_store.dataset d ON d.connection_id = c.id "
		"LEFT JOIN catalog_store.import_target t "
		"  ON (t.dataset_id, t.source, t.scope) = (d.id, $2, $3) "
		"WHERE c.dropped_at IS NULL AND (c.id = $1 OR ($1 = 0 AND c.kind = 'trino')) "
		"ORDER BY c.name COLLATE \"C\", d.id",
		arg_int4(connection_id), arg_text(source), arg_text(scope));
	MemoryContext scratch = scratch_begin();

	for (SqlRow row; sql_cursor_next(cursor, &row); scratch_reset(scratch))
		add_holding(&holdings, row, MemoryContextGetParent(scratch));
	scratch_end(scratch);
	return holdings;
}

/* What was written without quotes is in lower case, which breaks a tie. */
static int
fitness(const Holding *holding, NamePath wanted)
{
	NamePath path = ref_parse(holding->ref).path;
	NamePath lower = path_lower(wanted);

	return 8 * (path_compare(path_lower(path), lower) == 0) + 4 * !holding->is_removed +
		   2 * (path_compare(path, wanted) == 0) + (path_compare(path, lower) == 0);
}

static List *
add_namesakes(List *found, const Holdings *holdings, NamePath path)
{
	Holding *best = NULL;

	for (Holding *next = map_get(holdings->by_name, folded_name(path)); next != NULL;
		 next = next->namesake)
	{
		if (best == NULL || fitness(next, path) > fitness(best, path))
			best = next;
		if (next->namesake == NULL || next->namesake->connection_id != next->connection_id)
		{
			found = list_append_unique_ptr(found, best);
			best = NULL;
		}
	}
	return found;
}

List *
holdings_find(const Holdings *holdings, NamePath path)
{
	List *found = NIL;
	bool is_mapped = false;

	for (int i = 0; i < list_length(holdings->mapping); i++)
	{
		const Member *pair = list_nth(holdings->mapping, i);
		NamePath mapped;

		if (strcmp(utf8_lower(value_as_string(&pair->value, pair->key)),
				   utf8_lower(path.parts[0])) != 0)
			continue;
		mapped = path_copy(path);
		mapped.parts[0] = pair->key;
		found = add_namesakes(found, holdings, mapped);
		is_mapped = true;
	}
	return is_mapped ? found : add_namesakes(NIL, holdings, path);
}

Holding *
holdings_get(const Holdings *holdings, const char *ref)
{
	Holding *holding = map_get(holdings->by_name, folded_name(ref_parse(ref).path));

	while (holding != NULL && strcmp(holding->ref, ref) != 0)
		holding = holding->namesake;
	return holding;
}

List *
holdings_near(const Holding *dataset, List *found)
{
	List *near = NIL;

	for (int i = 0; i < list_length(found); i++)
	{
		if (((Holding *) list_nth(found, i))->connection_id == dataset->connection_id)
			near = lappend(near, list_nth(found, i));
	}
	return near != NIL ? near : found;
}

Columns *
columns_of(const Holding *dataset)
{
	Columns *columns = palloc(sizeof(Columns));
	const char **names = NULL;
	int count = 0;
	SqlRow row;

	*columns = (Columns){map_create(), map_create()};
	if (lookup_row("dataset", "id", Int64GetDatum(dataset->id), LOOKUP_COLUMNS("column_names"),
				   &row))
		names = text_array_elements(row_datum(row, 0), &count);
	for (int i = 0; i < count; i++)
	{
		const char *folded = utf8_lower(names[i]);

		map_put(columns->exact, names[i], names[i]);
		if (strcmp(folded, names[i]) == 0 || map_get(columns->folded, folded) == NULL)
			map_put(columns->folded, folded, names[i]);
	}
	return columns;
}

const char *
columns_find(const Columns *columns, const char *name)
{
	const char *exact = map_get(columns->exact, name);

	return exact != NULL ? exact : map_get(columns->folded, utf8_lower(name));
}
