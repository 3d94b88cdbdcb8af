/*
 * suspects.c
 *		SQL that a change may break, although that SQL is no dependent of the changed thing.
 *
 * Edges say where data comes from.  They do not show that a statement needs its own target, a
 * unique key, or a certain number of columns.  So the text of the routines and calls that use a
 * table is searched here, with regular expressions.  A match makes a finding unknown at most.
 */
#include "postgres.h"

#include "access/xact.h"
#include "datatype/timestamp.h"

#include "base/limits.h"
#include "db/sql.h"
#include "migration/harm.h"
#include "migration/sql_patterns.h"
#include "migration/suspects.h"
#include "sqlparse/lexer.h"
#include "text/utf8.h"

#define INSERTS_ALL_COLUMNS "insert\\s+into[^;]*(select\\s*|\\.)\\*"
#define NAMES_CONSTRAINT "on\\s+constraint\\s+\"?%s"

/* What follows a table's name if a list of aliases takes its columns by their positions. */
#define ALIAS_LIST                                                                                 \
	"\"?\\s+(as\\s+)?(?!(and|as|on|or|set|using|values|where|select|returning|join|union)\\M)\\w+\\s*\\("

static TimestampTz
start_of_recent_writes(void)
{
	return GetCurrentTransactionStartTimestamp() - MIGRATION_WRITER_DAYS * USECS_PER_DAY;
}

/*
 * Whether the text of a recent call that wrote to the table matches.  A call does not count if it
 * created the table, or read one of the datasets in "retired".
 */
static bool
writing_call_matches(const ModelObject *table, const char *pattern, const List *retired)
{
	return sql_read("SELECT FROM (SELECT sql, reads FROM catalog_store.call "
					"  WHERE writes = $1 COLLATE \"C\" AND succeeded AND called_at > $2 "
					"  ORDER BY called_at DESC LIMIT $3) c "
					"WHERE NOT reads && $5 COLLATE \"C\" "
					"  AND coalesce(sql ~* $4 AND sql !~* '^\\s*create[^;]*;?\\s*$', true) LIMIT 1",
					arg_text(table->cataloged_ref), arg_time(start_of_recent_writes()),
					arg_int8(MAX_MIGRATION_WRITING_CALLS), arg_text(pattern),
					arg_datum(TEXTARRAYOID, text_array_of_list(retired)))
			   .count > 0;
}

bool
table_has_writing_calls(const ModelObject *table)
{
	return writing_call_matches(table, "", NIL);
}

/* Whether the text of the routine or call that gave an edge matches, unless that is replaced. */
static bool
producer_matches(const SchemaModel *model, const LineageEdge *edge, const char *pattern)
{
	if (edge_is_from_body(edge))
		return definition_gone_at(model, edge->recorded_by) == 0 &&
			   definition_matches(edge->recorded_by, pattern);
	return starts_with(edge->recorded_by, "mcp:call:") &&
		   sql_read("SELECT FROM catalog_store.call WHERE id = $1::bigint AND sql ~* $2",
					arg_text(ref_parse(edge->recorded_by).name), arg_text(pattern))
				   .count > 0;
}

/*
 * Whether a recent call or job wrote to what the finding removes.  If the migration drops its
 * source as well, we take it to be retired.
 */
static bool
is_written(const SchemaModel *model, LineageGraph *graph, const Finding *finding)
{
	const ModelPart *column = finding->part;
	int64 id = graph_hash(finding->ref);
	List *retired = NIL;
	List *edges = graph_edges_into_dataset(graph, graph_hash(finding->object->cataloged_ref));

	for (int i = 0; i < list_length(edges); i++)
	{
		const LineageEdge *edge = list_nth(edges, i);
		const GraphNode *from = graph_node(graph, edge->from_id);
		const ModelObject *source =
			from != NULL ? map_get(model->by_cataloged_ref, ref_without_column(from->ref)) : NULL;

		if (source != NULL && source != finding->object && source->dropped_at != 0)
			retired = lappend(retired, unconstify(char *, source->cataloged_ref));
		else if (sql_word_in(edge->origin, "sql|script|openlineage") &&
				 edge->last_seen_at > start_of_recent_writes() &&
				 (edge->to_id == id || edge->unresolved_by != 0))
			return true;
	}
	return writing_call_matches(
		finding->object, column != NULL ? pattern_of_name(column->cataloged_name) : "", retired);
}

/* Returns a pattern for SQL that needs a constraint or an index, or NULL if none can. */
static const char *
pattern_of_key_use(SchemaModel *model, const ModelPart *key)
{
	List *dependencies = model_dependencies(model, key->owner);

	if (key->owner->kind == DDL_VIEW)
		return "view\\s+concurrently";
	for (int i = 0; i < list_length(dependencies); i++)
	{
		const Dependency *dependency = list_nth(dependencies, i);
		const List *columns = dependency->dropping_columns;
		StringInfo pattern;

		if (!same_text(dependency->name, key->cataloged_name) ||
			!sql_word_in(dependency->kind, "index|primary_key|unique_key"))
			continue;
		pattern = makeStringInfo();
		appendStringInfo(pattern, "on\\s+conflict\\s*(" NAMES_CONSTRAINT,
						 pattern_of_name(key->cataloged_name));
		for (int j = 0; j < list_length(columns); j++)
			appendStringInfo(pattern, "|\\([^)]*%s", pattern_of_name(list_nth(columns, j)));
		appendStringInfoChar(pattern, ')');
		return pattern->data;
	}
	return NULL;
}

/* Whether the text of a routine that uses the table, or of a call that wrote to it, matches. */
static bool
user_matches(SchemaModel *model, LineageGraph *graph, const ModelObject *table, const char *pattern)
{
	List *edges = graph_edges_from(graph, graph_hash(table->cataloged_ref));

	for (int i = 0; i < list_length(edges); i++)
	{
		const LineageEdge *edge = list_nth(edges, i);

		if (edge_is_from_body(edge) && producer_matches(model, edge, pattern))
			return true;
	}
	return writing_call_matches(table, pattern, NIL);
}

static bool
is_key_needed(SchemaModel *model, LineageGraph *graph, const Finding *finding)
{
	const ModelPart *key = finding->part;
	const char *pattern = finding->effect == EFFECT_RENAME_KEY
							  ? psprintf(NAMES_CONSTRAINT, pattern_of_name(key->cataloged_name))
							  : pattern_of_key_use(model, key);

	return pattern != NULL && user_matches(model, graph, key->owner, pattern);
}

/* Whether SQL may need a column that it does not read: as "excluded.name", or by its position. */
static bool
is_needed_unread(SchemaModel *model, LineageGraph *graph, const Finding *finding)
{
	NamePath path = ref_parse(finding->object->cataloged_ref).path;
	const char *pattern =
		psprintf("excluded\\.\"?%s", pattern_of_name(finding->part->cataloged_name));

	if (finding->effect == EFFECT_DROP)
		pattern =
			psprintf("%s|%s" ALIAS_LIST, pattern, pattern_of_name(path.parts[path.length - 1]));
	return user_matches(model, graph, finding->object, pattern);
}

/* Whether something inserts all columns of a table into another, which lacks the new column. */
static bool
is_copied_by_star(SchemaModel *model, LineageGraph *graph, const ModelPart *column)
{
	List *edges = graph_edges_from(graph, graph_hash(column->owner->cataloged_ref));

	for (int i = 0; i < list_length(edges); i++)
	{
		const LineageEdge *edge = list_nth(edges, i);
		const GraphNode *to = graph_node(graph, edge->to_id);
		const ModelObject *target;

		if (to == NULL || strcmp(to->ref, edge->recorded_by) == 0 ||
			!producer_matches(model, edge, INSERTS_ALL_COLUMNS))
			continue;
		target = ref_names_dataset(to->ref) ? model_load(model, to->ref) : NULL;
		if (target == NULL || model_part(model, target, DDL_COLUMN, column->name) == NULL)
			return true;
	}
	return false;
}

/* Whether a routine returns the table's row type, and builds it from a fixed list of values. */
static bool
is_returned_by_list(SchemaModel *model, ModelObject *table)
{
	List *dependencies = model_dependencies(model, table);

	for (int i = 0; i < list_length(dependencies); i++)
	{
		const Dependency *dependency = list_nth(dependencies, i);

		if (strcmp(dependency->kind, "routine") == 0 && dependency->uses_rows &&
			dependency->dataset != NULL && dependency_gone_at(model, dependency) == 0 &&
			sql_read("SELECT FROM catalog_store.dataset r, catalog_store.dataset t "
					 "WHERE catalog_store.same_ref(r.ref, $1) "
					 "  AND catalog_store.same_ref(t.ref, $2) AND r.column_names = t.column_names "
					 "  AND r.definition !~* '(select|returning|\\.)\\s*\\*' AND "
					 "  (r.structure ->> 'language' = 'sql' OR r.definition ~* 'return\\s+query')",
					 arg_text(dependency->dataset), arg_text(table->cataloged_ref))
					.count > 0)
			return true;
	}
	return false;
}

const char *
suspicion_about(SchemaModel *model, LineageGraph *graph, const Finding *finding)
{
	bool is_added = finding->effect == EFFECT_ADDS_COLUMN;
	bool is_removed = (finding->effect == EFFECT_DROP || finding->effect == EFFECT_RENAME) &&
					  !finding->is_absent && finding->ref != NULL &&
					  !is_made_again(model, finding->ref);

	if ((finding->effect == EFFECT_DROP_KEY || finding->effect == EFFECT_RENAME_KEY) &&
		is_key_needed(model, graph, finding))
		return "A routine or a recorded call may need it for ON CONFLICT or a concurrent refresh.";
	if (is_removed && finding->object->kind == DDL_TABLE && is_written(model, graph, finding))
		return "A recorded call or job has lately written to it, and may fail without it.";
	if (is_removed && finding->part != NULL && is_needed_unread(model, graph, finding))
		return "A routine or a recorded call may need it in ON CONFLICT, or for a list of aliases.";
	if (is_added && is_copied_by_star(model, graph, finding->part))
		return "Something inserts all of the table's columns into a table that lacks this one.";
	if ((is_added || (is_removed && finding->effect == EFFECT_DROP && finding->part != NULL)) &&
		is_returned_by_list(model, finding->object))
		return "A routine returns the table's rows, and may give a fixed number of columns.";
	return NULL;
}
