/*
 * producers.c
 *		Fetching recorded calls, scripts and files, which are known mainly by their
 *		lineage.
 *
 * A call is the record of one SQL statement that ran on a source. A file is a "resource" or an
 * "asset": one that a script exported, or from which a table was registered.
 */
#include "postgres.h"

#include "fetch/fetch.h"
#include "json/arguments.h"
#include "lineage/neighbours.h"

/* The view catalog.calls decides whether the call is visible. */
static bool
fetch_call(const FetchRequest *fetch, JsonbBuilder *out)
{
	const char *id = fetch->ref.name;
	const char **reads;
	int read_count;
	SqlRows rows;
	SqlRow row;

	if (id[strspn(id, "0123456789")] != '\0' || strlen(id) > 18)
		return false;
	rows = sql_read("SELECT reads::text[], writes, connection, called_at, author, via, status, "
					"  sql, error, parse_error, duration_ms, row_count, source_user, query_id "
					"FROM catalog.calls WHERE id = $1",
					arg_int8(pg_strtoint64(id)));
	if (rows.count == 0)
		return false;

	row = sql_row(rows, 0);
	reads = text_array_elements(row_datum(row, 0), &read_count);
	build_strings(out, "reads", reads, read_count);
	for (int i = 1; i < rows.description->natts; i++)
		build_column(out, NameStr(TupleDescAttr(rows.description, i)->attname), row, i);
	build_jsonb(out, "lineage",
				neighbours_of_call(&fetch->caller, reads, read_count, row_text(row, 1)));
	return true;
}

static bool
shows_edges(Jsonb *lineage, const char *direction)
{
	return JsonContainerSize(object_get(&lineage->root, direction)->val.binary.data) > 0;
}

/* A file or script is visible only if it has an edge to or from a visible dataset. */
bool
fetch_producer(const FetchRequest *fetch, JsonbBuilder *out)
{
	Jsonb *lineage;

	build_string(out, "name", fetch->ref.name);
	if (fetch->ref.entity == REF_CALL)
		return fetch_call(fetch, out);

	lineage = fetch->ref.entity == REF_SCRIPT
				  ? neighbours_of_script(&fetch->caller, fetch->ref_text)
				  : neighbours_of(&fetch->caller, fetch->ref_text);
	build_jsonb(out, "lineage", lineage);
	return shows_edges(lineage, "upstream") || shows_edges(lineage, "downstream");
}
