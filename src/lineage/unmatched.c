/*
 * unmatched.c
 *		Edges with an end that matches no dataset: telling their sender, and storing those that
 *		the lineage graph cannot hold.
 *
 * Like the rest of lineage, this never waits for a row lock.  Concurrent events may therefore store
 * one edge twice, and readers count it once.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/limits.h"
#include "base/string_map.h"
#include "db/batch.h"
#include "db/lookup.h"
#include "db/settings.h"
#include "lineage/unmatched.h"
#include "ref/type.h"
#include "text/utf8.h"

/* A key is this prefix, the namespace, a line break and the name. */
#define KEY_PREFIX "unmatched:"

#define NOTIFIED_REFS 5

struct UnmatchedEdges
{
	const Caller *caller;
	const char *recorded_by;
	StringMap *is_added; /* by the ids of an edge's two ends */
	int count;
	RowBatch *rows; /* NULL until the first edge */
};

/* clang-format off */
static const char *const write_sql[] = {
	"WITH given AS ("
	"  SELECT * FROM unnest($1) AS r (from_id bigint, to_id bigint, end_id bigint, "
	"                                 namespace text, name text) "
	"), touched AS ("
	"  UPDATE catalog_store.unmatched_edge "
	"  SET last_seen_at = now(), recorded_by = catalog_store.ref_bound($2) "
	"  WHERE ctid = ANY (ARRAY("
	"    SELECT s.ctid FROM given g, LATERAL ("
	"      SELECT ctid FROM catalog_store.unmatched_edge "
	"      WHERE from_id = g.from_id AND to_id = g.to_id AND end_id = g.end_id "
	"      FOR NO KEY UPDATE SKIP LOCKED) s))) "
	"INSERT INTO catalog_store.unmatched_edge (from_id, to_id, end_id, namespace, name, recorded_by) "
	"SELECT *, catalog_store.ref_bound($2) FROM given g WHERE NOT EXISTS ("
	"  SELECT FROM catalog_store.unmatched_edge "
	"  WHERE from_id = g.from_id AND to_id = g.to_id AND end_id = g.end_id OFFSET 0)",
	NULL};
/* clang-format on */

/* Temporary tables and a source's own system tables are never cataloged, so they are no mistake. */
static bool
is_system_table(const char *ref)
{
	NamePath path = ref_parse(ref).path;
	const char *schema = path.length > 1 ? path.parts[path.length - 2] : "";

	return starts_with(schema, "pg_") || strcmp(schema, "information_schema") == 0;
}

PG_FUNCTION_INFO_V1(catalog_store_is_system_table);
Datum
catalog_store_is_system_table(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(is_system_table(PG_GETARG_REF_TEXT(0)));
}

static void
append_if_unmatched(List **refs, GraphNode *node)
{
	if (!node->is_cataloged && !node->is_reported && !is_system_table(node->ref))
		*refs = lappend(*refs, pstrdup(node->ref));
	node->is_reported = true;
}

void
unmatched_append(List **refs, GraphNode *from, GraphNode *to, MemoryContext context)
{
	MemoryContext caller = MemoryContextSwitchTo(context);

	append_if_unmatched(refs, from);
	append_if_unmatched(refs, to);
	MemoryContextSwitchTo(caller);
}

void
unmatched_build(JsonbBuilder *out, const List *refs)
{
	build_string_list(out, "unmatched", refs);
}

void
unmatched_notify(const List *refs)
{
	StringInfoData names;

	if (refs == NIL)
		return;
	initStringInfo(&names);
	for (int i = 0; i < Min(list_length(refs), NOTIFIED_REFS); i++)
		appendStringInfo(&names, "%s%s", i > 0 ? ", " : "", (const char *) list_nth(refs, i));
	if (list_length(refs) > NOTIFIED_REFS)
		appendStringInfo(&names, " and %d more", list_length(refs) - NOTIFIED_REFS);
	ereport(NOTICE, errmsg("the call has lineage with tables that are not cataloged"),
			errdetail("No dataset matches %s.", names.data),
			errhint("The edges are stored, and appear once the tables are scanned or registered."));
}

const char *
unmatched_key(const char *namespace, const char *name)
{
	return psprintf(KEY_PREFIX "%s\n%s",
					utf8_excerpt(namespace, strlen(namespace), MAX_LABEL_BYTES),
					utf8_excerpt(name, strlen(name), MAX_REF_BYTES));
}

bool
unmatched_is_key(const char *end)
{
	return starts_with(end, KEY_PREFIX);
}

UnmatchedEdges *
unmatched_begin(const Caller *caller, const char *recorded_by)
{
	UnmatchedEdges *edges = palloc(sizeof(UnmatchedEdges));

	*edges = (UnmatchedEdges){.caller = caller, .recorded_by = recorded_by};
	return edges;
}

/* Adds the row for one end of an edge, if that end is a key. */
static void
add_row(UnmatchedEdges *edges, int64 from_id, int64 to_id, const char *end)
{
	const char *namespace;
	const char *line_break;

	if (!unmatched_is_key(end))
		return;
	namespace = end + strlen(KEY_PREFIX);
	line_break = strchr(namespace, '\n');
	Assert(line_break != NULL);
	batch_add(edges->rows, arg_int8(from_id), arg_int8(to_id), arg_int8(graph_hash(end)),
			  arg_text(pnstrdup(namespace, line_break - namespace)), arg_text(line_break + 1));
}

void
unmatched_add(UnmatchedEdges *edges, const char *from, const char *to)
{
	const char *other = unmatched_is_key(from) ? to : from;
	int64 from_id = graph_hash(from);
	int64 to_id = graph_hash(to);
	char *ids = psprintf(INT64_FORMAT " " INT64_FORMAT, from_id, to_id);

	Assert(unmatched_is_key(from) || unmatched_is_key(to));
	CHECK_FOR_INTERRUPTS();
	if (edges->rows == NULL)
	{
		edges->rows = batch_begin(write_sql, arg_text(edges->recorded_by));
		edges->is_added = map_create();
	}
	if (from_id == to_id || map_get(edges->is_added, ids) != NULL ||
		!(unmatched_is_key(other) || caller_can_see_ref(edges->caller, other)))
	{
		pfree(ids);
		return;
	}
	if (++edges->count > MAX_RECORDED_EDGES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("cannot record more than %d edges at once", MAX_RECORDED_EDGES));
	map_put(edges->is_added, ids, ids);
	add_row(edges, from_id, to_id, from);
	add_row(edges, from_id, to_id, to);
}

void
unmatched_end(UnmatchedEdges *edges, const List *matched_keys)
{
	Datum *ids = palloc((list_length(matched_keys) + 1) * sizeof(Datum));

	if (edges->rows != NULL)
		batch_flush(edges->rows);
	if (matched_keys == NIL)
		return;
	for (int i = 0; i < list_length(matched_keys); i++)
		ids[i] = Int64GetDatum(graph_hash(list_nth(matched_keys, i)));
	sql_exec("DELETE FROM catalog_store.unmatched_edge WHERE ctid = ANY (ARRAY("
			 "  SELECT ctid FROM catalog_store.unmatched_edge "
			 "  WHERE end_id = ANY ($1) AND recorded_by::text = $2 FOR UPDATE SKIP LOCKED))",
			 arg_datum(INT8ARRAYOID,
					   PointerGetDatum(construct_array(ids, list_length(matched_keys), INT8OID,
													   sizeof(int64), true, TYPALIGN_DOUBLE))),
			 arg_text(edges->recorded_by));
}

bool
unmatched_is_fed_by(int64 node_id)
{
	Lookup edges;
	bool found;

	lookup_init(&edges, "unmatched_edge", "unmatched_edge_pkey", 1, LOOKUP_COLUMNS("from_id"));
	found = lookup_find(&edges, Int64GetDatum(node_id));
	lookup_close(&edges);
	return found;
}

int64
unmatched_expire(int batch_size)
{
	return sql_exec("DELETE FROM catalog_store.unmatched_edge WHERE ctid = ANY (ARRAY("
					"  SELECT ctid FROM catalog_store.unmatched_edge "
					"  WHERE last_seen_at < now() - make_interval(mins => $1) "
					"  LIMIT $2 FOR UPDATE SKIP LOCKED))",
					arg_int4(setting_call_retention_minutes), arg_int4(batch_size))
		.count;
}
