/*
 * edge_rows.c
 *		Inserting, updating and deleting the rows of lineage nodes and edges.
 *
 * No statement here waits for a row lock, so recording lineage cannot deadlock.
 */
#include "postgres.h"

#include "base/sorted_set.h"
#include "lineage/edge_rows.h"
#include "lineage/past_links.h"
#include "text/utf8.h"

/* clang-format off */
static const char *const node_sql[] = {
	"INSERT INTO catalog_store.lineage_node (id, dataset_id, was_cataloged, ref) "
	"SELECT * FROM unnest($1) AS r (id bigint, dataset_id bigint, was_cataloged boolean, ref text)",
	NULL};

static const char *const edge_sql[] = {
	"INSERT INTO catalog_store.lineage_edge (from_id, to_id, target_id, first_seen_at, "
	"  last_seen_at, unresolved_by, script_id, defines, kind, origin, recorded_by, producer) "
	"SELECT * FROM unnest($1) AS r (from_id bigint, to_id bigint, target_id bigint, "
	"  first_seen_at timestamptz, last_seen_at timestamptz, unresolved_by bigint, "
	"  script_id bigint, defines boolean, kind text, origin text, recorded_by text, "
	"  producer bigint)",
	NULL};
/* clang-format on */

/* The arguments for the columns from last_seen_at to kind. */
#define EDGE_ARGS(edge)                                                                            \
	arg_time((edge)->last_seen_at), arg_int8((edge)->unresolved_by), arg_int8(script_id(edge)),    \
		arg_bool((edge)->defines), arg_text(edge_kind_names[(edge)->kind])

/*
 * Return the value of the column script_id, by which graph_edges_of_script finds the edges
 * that a script recorded between datasets and files.  It is 0 for any other edge.
 */
static int64
script_id(const LineageEdge *edge)
{
	bool is_script = starts_with(edge->recorded_by, "mcp:script:");

	return is_script && edge->kind == EDGE_TABLE ? graph_hash(edge->recorded_by) : 0;
}

EdgeInserts
edge_rows_begin(void)
{
	const SqlArg none[1] = {0};

	return (EdgeInserts){batch_create_inserts(node_sql, none),
						 batch_create_inserts(edge_sql, none)};
}

static void
insert_node(EdgeInserts rows, GraphNode *node)
{
	if (!node->is_stored)
		batch_add(rows.nodes, arg_int8(node->id), arg_int8(node->dataset_id),
				  arg_bool(node->is_cataloged), arg_text(node->ref));
	node->is_stored = true;
}

void
edge_rows_insert(EdgeInserts rows, GraphNode *from, GraphNode *to, const LineageEdge *edge)
{
	insert_node(rows, from);
	insert_node(rows, to);
	batch_add(rows.edges, arg_int8(from->id), arg_int8(to->id), arg_int8(to->dataset_id),
			  arg_time(edge->first_seen_at), EDGE_ARGS(edge), arg_text(edge->origin),
			  arg_text(edge->recorded_by), arg_int8(edge->producer));
}

void
edge_rows_end(EdgeInserts rows)
{
	batch_flush(rows.nodes);
	batch_flush(rows.edges);
}

bool
edge_rows_update(const LineageEdge *stored, const LineageEdge *edge)
{
	return sql_exec("UPDATE catalog_store.lineage_edge "
					"SET (last_seen_at, unresolved_by, script_id, defines, kind, recorded_by, "
					"     producer) = ($6, $7, $8, $9, $10, $11, $12) "
					"WHERE from_id = $1 AND to_id = $2 AND serial = ("
					"  SELECT serial FROM catalog_store.lineage_edge "
					"  WHERE from_id = $1 AND to_id = $2 AND serial = $3 "
					"    AND unresolved_by = $4 AND kind = $5 FOR NO KEY UPDATE SKIP LOCKED)",
					arg_int8(stored->from_id), arg_int8(stored->to_id), arg_int8(stored->serial),
					arg_int8(stored->unresolved_by), arg_text(edge_kind_names[stored->kind]),
					EDGE_ARGS(edge), arg_text(edge->recorded_by), arg_int8(edge->producer))
			   .count > 0;
}

bool
edge_rows_delete(const LineageEdge *edge)
{
	bool was_deleted =
		sql_exec("DELETE FROM catalog_store.lineage_edge "
				 "WHERE from_id = $1 AND to_id = $2 AND serial = ANY (ARRAY("
				 "  SELECT serial FROM catalog_store.lineage_edge "
				 "  WHERE from_id = $1 AND to_id = $2 AND origin = $3 FOR UPDATE SKIP LOCKED))",
				 arg_int8(edge->from_id), arg_int8(edge->to_id), arg_text(edge->origin))
			.count > 0;

	if (was_deleted && edge->kind == EDGE_TABLE)
		past_link_add_edge(edge);
	return was_deleted;
}

void
edge_rows_announce(const List *targets)
{
	List *datasets = NIL;

	/* The columns of one dataset mostly come together. */
	for (int i = 0; i < list_length(targets); i++)
	{
		const GraphNode *node = list_nth(targets, i);

		if (i == 0 || node->dataset_id != ((GraphNode *) list_nth(targets, i - 1))->dataset_id)
			datasets = lappend(datasets, unconstify(char *, ref_without_column(node->ref)));
	}
	if (datasets != NIL)
		sql_exec("SELECT catalog_store.follow_labels(changed => $1)",
				 arg_datum(TEXTARRAYOID, text_array_of_list(sorted_set(datasets))));
}

/* The arguments that find an edge's rows in removed_edge. */
#define REMOVAL_ARGS(edge)                                                                         \
	arg_int8((edge)->from_id), arg_int8((edge)->to_id), arg_int8((edge)->producer),                \
		arg_text((edge)->origin)

bool
edge_rows_insert_removal(const LineageEdge *edge)
{
	return sql_exec("INSERT INTO catalog_store.removed_edge (from_id, to_id, producer, origin) "
					"SELECT $1, $2, $3, $4 WHERE NOT EXISTS ("
					"  SELECT FROM catalog_store.removed_edge "
					"  WHERE (from_id, to_id, producer, origin) = ($1, $2, $3, $4))",
					REMOVAL_ARGS(edge))
			   .count > 0;
}

bool
edge_rows_delete_removal(const LineageEdge *edge)
{
	return sql_exec("DELETE FROM catalog_store.removed_edge "
					"WHERE from_id = $1 AND to_id = $2 AND serial = ANY (ARRAY("
					"  SELECT serial FROM catalog_store.removed_edge "
					"  WHERE (from_id, to_id, producer, origin) = ($1, $2, $3, $4) "
					"  FOR UPDATE SKIP LOCKED))",
					REMOVAL_ARGS(edge))
			   .count > 0;
}

void
edge_rows_set_dropped(int64 node_id, TimestampTz at)
{
	sql_exec("UPDATE catalog_store.lineage_node SET dropped_at = $2 "
			 "WHERE id = $1 AND serial = ANY (ARRAY("
			 "  SELECT serial FROM catalog_store.lineage_node "
			 "  WHERE id = $1 FOR NO KEY UPDATE SKIP LOCKED))",
			 arg_int8(node_id), arg_time(at));
}

TimestampTz
edge_rows_clear_dropped(int64 node_id, TimestampTz at)
{
	SqlRows rows = sql_exec("WITH noted AS ("
							"  SELECT serial, dropped_at FROM catalog_store.lineage_node "
							"  WHERE id = $1 AND dropped_at <= $2 FOR NO KEY UPDATE SKIP LOCKED"
							"), cleared AS ("
							"  UPDATE catalog_store.lineage_node SET dropped_at = NULL "
							"  WHERE id = $1 AND serial = ANY (ARRAY(SELECT serial FROM noted))) "
							"SELECT max(dropped_at) FROM noted",
							arg_int8(node_id), arg_time(at));

	return row_int8(sql_row(rows, 0), 0);
}
