/*
 * rename_changes.c
 *		Telling a rename from the other changes that the same scan finds.
 *
 * The schema history compares by name.  So it misses that a renamed column was also narrowed, and
 * has a key as changed if only a name in it is new.  Events need neither mistake.
 */
#include "postgres.h"

#include "db/sql.h"
#include "scan/history.h"
#include "scan/rename_changes.h"

/* clang-format off */

/* A dataset without columns may only have been unreadable, so it is not compared. */
static const char *const differences_sql =
	"WITH renamed AS ("
	"  SELECT from_column, to_column FROM catalog_store.rename WHERE from_id = $1 AND to_id = $2 AND detected_at = $3), "
	"before AS ("
	"  SELECT c.*, coalesce(r.to_column, CASE WHEN c.name NOT IN (SELECT to_column FROM renamed) THEN c.name END) AS becomes "
	"  FROM catalog_store.dataset d "
	"  LEFT JOIN catalog_store.dataset_version v ON $1 = $2 AND v.dataset_id = $1 AND v.version = d.version "
	"  CROSS JOIN unnest(coalesce(v.previous_names, d.column_names), coalesce(v.previous_types, d.column_types), "
	"                    coalesce(v.previous_nullable, d.column_nullable)) WITH ORDINALITY AS c (name, type, nullable, place) "
	"  LEFT JOIN renamed r ON r.from_column = c.name WHERE d.id = $1), "
	"after AS ("
	"  SELECT c.* FROM catalog_store.dataset d, "
	"    unnest(d.column_names, d.column_types, d.column_nullable) WITH ORDINALITY AS c (name, type, nullable, place) "
	"  WHERE d.id = $2) "
	"SELECT b.name, b.type, coalesce(b.nullable, false), a.name, a.type, coalesce(a.nullable, false) "
	"FROM before b FULL JOIN after a ON a.name = b.becomes "
	"WHERE (b.type, b.nullable) IS DISTINCT FROM (a.type, a.nullable) AND ($1 <> $2 OR a.name <> b.name) "
	"  AND EXISTS (SELECT FROM before) AND EXISTS (SELECT FROM after) "
	"ORDER BY a.place, b.place";

/* A foreign key that stays with a table whose name another has taken does point elsewhere. */
static const char *const renamed_key_sql =
	"SELECT $3 || jsonb_strip_nulls(jsonb_build_object("
	"  'columns', (SELECT jsonb_agg(coalesce(("
	"      SELECT to_column FROM catalog_store.rename "
	"      WHERE from_id = $1 AND to_id = $1 AND from_column = c.name AND detected_at = $2 LIMIT 1), c.name) ORDER BY c.place) "
	"    FROM jsonb_array_elements_text($3 -> 'columns') WITH ORDINALITY AS c (name, place)), "
	"  'references', (SELECT to_ref FROM catalog_store.rename "
	"    WHERE catalog_store.same_ref(from_ref, catalog_store.ref_bound($3 ->> 'references')) "
	"      AND detected_at = $2 AND NOT name_reused LIMIT 1)))";
/* clang-format on */

static ColumnState
column_state(SqlRow row, int first)
{
	return (ColumnState){row_text(row, first), row_text(row, first + 1), row_bool(row, first + 2)};
}

List *
columns_changed_with_rename(int64 from_id, int64 to_id, TimestampTz at)
{
	SqlRows rows = sql_exec(differences_sql, arg_int8(from_id), arg_int8(to_id), arg_time(at));
	List *differences = NIL;

	for (int i = 0; i < rows.count; i++)
	{
		ColumnDifference *difference = palloc(sizeof(ColumnDifference));

		difference->old = column_state(sql_row(rows, i), 0);
		difference->new = column_state(sql_row(rows, i), 3);
		differences = lappend(differences, difference);
	}
	return differences;
}

/* Return the change that adds this key under its new names, or NULL. */
static HistoryChange *
addition_of(int64 id, TimestampTz at, Jsonb *key, const List *changes)
{
	Jsonb *renamed = row_jsonb(
		sql_row(sql_exec(renamed_key_sql, arg_int8(id), arg_time(at), arg_jsonb(key)), 0), 0);

	for (int i = 0; i < list_length(changes); i++)
	{
		HistoryChange *change = list_nth(changes, i);

		if (strcmp(change->type, "KEY_ADDED") == 0 &&
			compareJsonbContainers(&change->key->root, &renamed->root) == 0)
			return change;
	}
	return NULL;
}

List *
without_renamed_keys(int64 id, TimestampTz at, List *changes)
{
	List *kept = list_copy(changes);

	for (int i = 0; i < list_length(changes); i++)
	{
		HistoryChange *change = list_nth(changes, i);
		HistoryChange *addition = strcmp(change->type, "KEY_REMOVED") == 0
									  ? addition_of(id, at, change->key, kept)
									  : NULL;

		if (addition != NULL)
			kept = list_delete_ptr(list_delete_ptr(kept, change), addition);
	}
	return kept;
}
