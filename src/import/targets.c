/*
 * targets.c
 *		The cataloged datasets that an import may write to, indexed by name.
 *
 * DataHub joins the parts of a name with dots and often lowers their case, so the index is
 * keyed by the dotted name in lower case. The parts themselves are compared only when several
 * datasets of one connection share a key.
 */
#include "postgres.h"

#include "base/scratch.h"
#include "db/lookup.h"
#include "import/targets.h"
#include "json/arguments.h"
#include "ref/syntax.h"
#include "text/utf8.h"

List *
targets_read_mapping(const JsonbValue *option)
{
	List *members =
		option->type == jbvNull ? NIL : object_members(value_as_object(option, "catalog_mapping"));

	for (int i = 0; i < list_length(members); i++)
		value_as_string(&((JsonbMember *) list_nth(members, i))->value, "catalog_mapping");
	return members;
}

/* Return the index key of a path: its parts joined by dots, in lower case. */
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

/* Add a row of the query below to the list and the index, copying it into the context. */
static void
add_target(ImportTargets *targets, SqlRow row, MemoryContext context)
{
	const char *ref = row_text(row, 1);
	const char *name = folded_name(ref_parse(ref).path);
	ImportTarget *last = map_get(targets->by_name, name);
	MemoryContext caller = MemoryContextSwitchTo(context);
	ImportTarget *added = palloc(sizeof(ImportTarget));

	*added = (ImportTarget){.id = row_int8(row, 0),
							.ref = pstrdup(ref),
							.connection_id = row_int4(row, 2),
							.position = list_length(targets->all),
							.is_removed = row_bool(row, 3),
							.was_imported = row_bool(row, 4)};
	targets->all = lappend(targets->all, added);
	while (last != NULL && last->same_name != NULL)
		last = last->same_name;
	if (last == NULL)
		map_put(targets->by_name, pstrdup(name), added);
	else
		last->same_name = added;
	MemoryContextSwitchTo(caller);
}

ImportTargets
targets_load(int32 connection_id, List *mapping, const char *source, const char *scope)
{
	ImportTargets targets = {NIL, map_create(), mapping};
	SqlCursor *cursor = sql_cursor(
		"SELECT d.id, d.ref, c.id, d.removed_at IS NOT NULL, t.dataset_id IS NOT NULL "
		"FROM catalog_store.connection c JOIN catalog_store.dataset d ON d.connection_id = c.id "
		"LEFT JOIN catalog_store.import_target t "
		"  ON (t.dataset_id, t.source, t.scope) = (d.id, $2, $3) "
		"WHERE c.dropped_at IS NULL AND (c.id = $1 OR ($1 = 0 AND c.kind = 'trino')) "
		"  AND d.class = 'data' "
		"ORDER BY c.name COLLATE \"C\", d.id",
		arg_int4(connection_id), arg_text(source), arg_text(scope));
	MemoryContext scratch = scratch_begin();

	for (SqlRow row; sql_cursor_next(cursor, &row); scratch_reset(scratch))
		add_target(&targets, row, MemoryContextGetParent(scratch));
	scratch_end(scratch);
	return targets;
}

/*
 * Score how well a target matches a path. In order of weight: it splits into the same parts,
 * it is not removed, its letter case is the same, and it is in lower case, as a name that was
 * written without quotes would be.
 */
static int
match_score(const ImportTarget *target, NamePath wanted)
{
	NamePath path = ref_parse(target->ref).path;
	NamePath lower = path_lower(wanted);

	return 8 * (path_compare(path_lower(path), lower) == 0) + 4 * !target->is_removed +
		   2 * (path_compare(path, wanted) == 0) + (path_compare(path, lower) == 0);
}

/*
 * Append the best match on each connection. The targets of one connection are adjacent in the
 * chain, because they were loaded in that order.
 */
static List *
add_best_matches(List *found, const ImportTargets *targets, NamePath path)
{
	ImportTarget *best = NULL;

	for (ImportTarget *next = map_get(targets->by_name, folded_name(path)); next != NULL;
		 next = next->same_name)
	{
		if (best == NULL || match_score(next, path) > match_score(best, path))
			best = next;
		if (next->same_name == NULL || next->same_name->connection_id != next->connection_id)
		{
			found = list_append_unique_ptr(found, best);
			best = NULL;
		}
	}
	return found;
}

List *
targets_find(const ImportTargets *targets, NamePath path)
{
	List *found = NIL;
	bool is_mapped = false;

	Assert(path.length > 0);
	for (int i = 0; i < list_length(targets->mapping); i++)
	{
		const JsonbMember *pair = list_nth(targets->mapping, i);
		NamePath mapped;

		if (strcmp(utf8_lower(value_as_string(&pair->value, pair->key)),
				   utf8_lower(path.parts[0])) != 0)
			continue;
		mapped = path_copy(path);
		mapped.parts[0] = pair->key;
		found = add_best_matches(found, targets, mapped);
		is_mapped = true;
	}
	return is_mapped ? found : add_best_matches(NIL, targets, path);
}

ImportTarget *
targets_get(const ImportTargets *targets, const char *ref)
{
	ImportTarget *target = map_get(targets->by_name, folded_name(ref_parse(ref).path));

	while (target != NULL && strcmp(target->ref, ref) != 0)
		target = target->same_name;
	return target;
}

List *
targets_prefer_same_connection(const ImportTarget *dataset, List *found)
{
	List *same_connection = NIL;

	for (int i = 0; i < list_length(found); i++)
	{
		if (((ImportTarget *) list_nth(found, i))->connection_id == dataset->connection_id)
			same_connection = lappend(same_connection, list_nth(found, i));
	}
	return same_connection != NIL ? same_connection : found;
}

TargetColumns *
target_columns_load(const ImportTarget *dataset)
{
	TargetColumns *columns = palloc(sizeof(TargetColumns));
	const char **names = NULL;
	int count = 0;
	SqlRow row;

	*columns = (TargetColumns){map_create(), map_create()};
	if (lookup_row("dataset", "id", Int64GetDatum(dataset->id), LOOKUP_COLUMNS("column_names"),
				   &row))
		names = text_array_elements(row_datum(row, 0), &count);
	for (int i = 0; i < count; i++)
	{
		const char *folded = utf8_lower(names[i]);

		map_put(columns->exact, names[i], names[i]);

		/* Of columns that differ only in case, prefer the one in lower case, then the first. */
		if (strcmp(folded, names[i]) == 0 || map_get(columns->folded, folded) == NULL)
			map_put(columns->folded, folded, names[i]);
	}
	return columns;
}

const char *
target_columns_find(const TargetColumns *columns, const char *name)
{
	const char *exact = map_get(columns->exact, name);

	return exact != NULL ? exact : map_get(columns->folded, utf8_lower(name));
}
