/*
 * unanalyzed.c
 *		SQL that could not be fully analyzed, and so may read tables without having an edge.
 *
 * Impact analysis searches this SQL for a table's name.  A match creates no edge.  It only
 * lists the view, routine or call as something that may depend on the table, so that the table is
 * not reported as unused.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/limits.h"
#include "db/sql.h"
#include "lineage/routine_names.h"
#include "lineage/unanalyzed.h"
#include "text/utf8.h"

/* A blind spot's sentence names this many routines, and counts up to this many. */
#define NAMED_ROUTINES 5
#define COUNTED_ROUTINES 100

/*
 * Select the scanned views and bodies, and the calls, that were not fully analyzed.  Repeats
 * of one statement have the same hash in unread_as, and only the latest is selected.
 * "unplaced" lists the tables that a view names without a schema and that were not found.
 *
 * The SQL is null once the running total of its size exceeds $1; the last column tells that
 * from a row that has no SQL.  LATERAL with LIMIT 1 makes the planner look each row up by its
 * key.
 */
/* clang-format off */
static const char *const unanalyzed_sql =
	"SELECT ref, name, CASE WHEN sum(octet_length(sql)) OVER (ROWS UNBOUNDED PRECEDING) <= $1 "
	"                  THEN sql END, unplaced, via, sql IS NOT NULL FROM ("
	"SELECT d.ref::text, c.name, CASE WHEN r.problem IS NOT NULL THEN d.definition END, r.unplaced, 'lineage' "
	"FROM catalog_store.view_reading r, "
	"  LATERAL (SELECT * FROM catalog_store.dataset WHERE id = r.dataset_id LIMIT 1) d "
	"JOIN catalog_store.connection c ON c.id = d.connection_id "
	"WHERE (r.problem IS NOT NULL OR r.unplaced <> '{}') AND d.removed_at IS NULL "
	"UNION ALL "
	"SELECT d.ref::text, c.name, r.unread, r.unplaced, "
	"  CASE d.class WHEN 'routine' THEN 'routine' ELSE 'trigger' END "
	"FROM catalog_store.body_reading r, "
	"  LATERAL (SELECT * FROM catalog_store.dataset WHERE id = r.dataset_id LIMIT 1) d "
	"JOIN catalog_store.connection c ON c.id = d.connection_id "
	"WHERE (r.unread IS NOT NULL OR r.unplaced <> '{}') AND d.removed_at IS NULL "
	"UNION ALL "
	"SELECT coalesce(k.writes, 'mcp:call:' || k.id), c.name, k.sql, '{}', 'lineage' "
	"FROM catalog_store.latest_unread_call latest, "
	"  LATERAL (SELECT * FROM catalog_store.call WHERE id = latest.id LIMIT 1) k "
	"JOIN catalog_store.connection c ON c.id = k.connection_id"
	") u (ref, name, sql, unplaced, via)";

/* Select up to $3 routines of connection $1 that have the blind spot $2. */
static const char *const blind_spots_sql =
	"SELECT d.ref::text, d.path FROM catalog_store.body_reading r, "
	"  LATERAL (SELECT * FROM catalog_store.dataset WHERE id = r.dataset_id LIMIT 1) d "
	"WHERE r.connection_id = (SELECT id FROM catalog_store.connection WHERE name = $1) "
	"  AND r.blind_spot = $2 AND d.removed_at IS NULL "
	"ORDER BY r.dataset_id LIMIT $3";
/* clang-format on */

static bool
is_in_word(char c)
{
	return isalnum((unsigned char) c) || c == '_' || IS_HIGHBIT_SET(c);
}

/* Return whether a word occurs in the text, other than inside a longer identifier. */
static bool
has_word(const char *text, const char *word)
{
	size_t length = strlen(word);

	for (const char *at = strstr(text, word); at != NULL; at = strstr(at + 1, word))
	{
		CHECK_FOR_INTERRUPTS();
		if ((at == text || !is_in_word(at[-1])) && !is_in_word(at[length]))
			return true;
	}
	return false;
}

bool
unanalyzed_may_write(const char *sql)
{
	static const char *const verbs[] = {"create", "delete", "insert", "into", "merge", "update"};
	const char *lower = utf8_lower(sql);

	for (size_t i = 0; i < lengthof(verbs); i++)
	{
		if (has_word(lower, verbs[i]))
			return true;
	}
	return false;
}

bool
unanalyzed_may_execute(const char *body)
{
	return has_word(utf8_lower(body), "execute");
}

List *
unanalyzed_load(bool *is_truncated)
{
	SqlRows rows = sql_read(unanalyzed_sql, arg_int4(MAX_UNANALYZED_BYTES));
	List *all = NIL;

	for (int64 i = 0; i < rows.count; i++)
	{
		SqlRow row = sql_row(rows, i);
		UnanalyzedSql *unanalyzed = palloc(sizeof(UnanalyzedSql));

		*unanalyzed = (UnanalyzedSql){row_text(row, 0), row_text(row, 1),
									  row_is_null(row, 2) ? NULL : utf8_lower(row_text(row, 2)),
									  row_datum(row, 3), row_text(row, 4)};
		*is_truncated = *is_truncated || (unanalyzed->sql == NULL && row_bool(row, 5));
		all = lappend(all, unanalyzed);
	}
	return all;
}

const char *
unanalyzed_may_read(const UnanalyzedSql *unanalyzed, const Ref *dataset, const char *lower_name)
{
	if (strcmp(unanalyzed->connection, dataset->connection) != 0)
		return NULL;

	/* SQL calls a routine by its name alone, without the types of its arguments. */
	if (*lower_name != '(' && strchr(lower_name, '(') != NULL)
		lower_name = routine_bare_name(lower_name);
	if (unanalyzed->sql != NULL && has_word(unanalyzed->sql, lower_name))
		return "its SQL holds the table's name, and not all that it reads or writes could be told";
	if (text_array_has(unanalyzed->unresolved_tables,
					   dataset->path.parts[dataset->path.length - 1]))
		return "it reads a table of this name, in a schema that is not known";
	return NULL;
}

/* Append the sentence about one kind of blind spot, if any routine has it. */
static List *
add_blind_spot(List *sentences, const Caller *caller, const char *connection, const char *kind,
			   const char *opening)
{
	SqlRows rows =
		sql_read(blind_spots_sql, arg_text(connection), arg_text(kind), arg_int4(COUNTED_ROUTINES));
	StringInfo sentence = makeStringInfo();
	int named = 0;

	if (rows.count == 0)
		return sentences;
	appendStringInfo(sentence, "%s " INT64_FORMAT "%s %s", opening, rows.count,
					 rows.count == COUNTED_ROUTINES ? " or more" : "",
					 rows.count == 1 ? "routine" : "routines");
	for (int64 i = 0; i < rows.count && named < NAMED_ROUTINES; i++)
	{
		SqlRow row = sql_row(rows, i);
		NamePath path;

		if (!caller_can_see_ref(caller, row_text(row, 0)))
			continue;
		path.parts = text_array_elements(row_datum(row, 1), &path.length);
		appendStringInfo(sentence, "%s %s",
						 named++ > 0	  ? ","
						 : rows.count > 1 ? ", such as"
										  : ":",
						 path_text(path));
	}
	appendStringInfoChar(sentence, '.');
	return lappend(sentences, sentence->data);
}

List *
unanalyzed_blind_spots(const Caller *caller, const char *connection)
{
	List *sentences = add_blind_spot(NIL, caller, connection, "dynamic_sql",
									 "SQL that is built at run time may name any table, in");

	return add_blind_spot(sentences, caller, connection, "unread_code",
						  "Code that is neither SQL nor PL/pgSQL may use any table, in");
}
