/*
 * enrich.c
 *		Enrichment: the curation of the tables that an SQL statement names.
 *
 * If lineage shows that a column without a description is a plain copy of another, it
 * inherits that column's description and tags.  They are looked up at each read and never
 * stored, so they follow changes to the upstream column.  Its effective classification and tags
 * follow other rules: see sensitivity/labels.h.
 */
#include "postgres.h"

#include "base/sorted_set.h"
#include "connections/access.h"
#include "curation/reading.h"
#include "db/lookup.h"
#include "db/provider.h"
#include "db/subtransaction.h"
#include "fetch/enrich.h"
#include "json/arguments.h"
#include "json/jsonb_values.h"
#include "lineage/walk.h"
#include "ref/type.h"
#include "sensitivity/showing.h"
#include "sources/source.h"
#include "text/utf8.h"

/* How far upstream to look.  This also ends the search in a cycle of copies. */
#define MAX_INHERITED_HOPS 20

enum
{
	FIELD_PATH,
	FIELD_TYPE,
	FIELD_COMMENT,
	FIELD_REMOVED_AT,
	FIELD_COLUMN_NAMES,
	FIELD_COLUMN_COMMENTS
};

/* A visible dataset, with its curation. */
typedef struct EnrichedTable
{
	const char *ref;
	SqlRow row;
	const Curation *curation;
	const char **columns;
	int column_count;
	StringMap *comments; /* the source's comments, by column name */
} EnrichedTable;

/* The state of one enrichment. */
typedef struct Enrichment
{
	const ConnectionStatement *statement;
	LineageGraph *graph;
	StringMap *tables; /* those that table_of has loaded, by reference */
	Jsonb *result;
} Enrichment;

/* The description and tags of a table or column. */
typedef struct Annotation
{
	const char *description;
	List *tags;
	const char *inherited_from; /* the upstream column that they come from, or NULL */
} Annotation;

/* Load a table, or return NULL if it is not cataloged or is hidden from the caller. */
static const EnrichedTable *
table_of(const Enrichment *enrichment, const char *ref)
{
	const Caller *caller = enrichment->statement->caller;
	EnrichedTable *table = map_get(enrichment->tables, ref);
	const char **comments;
	SqlRow row;

	if (table != NULL || !caller_can_see_ref(caller, ref) ||
		!lookup_row("dataset", "ref", CStringGetTextDatum(ref),
					LOOKUP_COLUMNS("path", "type", "comment", "removed_at", "column_names",
								   "column_comments"),
					&row))
		return table;

	table = palloc(sizeof(EnrichedTable));
	*table =
		(EnrichedTable){ref, row, curation_of(caller, ref, NULL, DT_NOEND), NULL, 0, map_create()};
	table->columns = text_array_elements(row_datum(row, FIELD_COLUMN_NAMES), &table->column_count);
	comments = text_array_elements(row_datum(row, FIELD_COLUMN_COMMENTS), &table->column_count);
	for (int i = 0; i < table->column_count; i++)
	{
		if (comments[i] != NULL)
			map_put(table->comments, table->columns[i], comments[i]);
	}
	map_put(enrichment->tables, ref, table);
	return table;
}

/*
 * Return a column's own description and tags, or the table's if the column is "".  A written
 * description wins over the source's comment.
 */
static Annotation
own_annotation(const EnrichedTable *table, const char *column)
{
	Jsonb *written = curation_value(table->curation, column, ASPECT(DESCRIPTION));
	Annotation annotation = {
		.tags = list_of_jsonb(curation_value(table->curation, column, ASPECT(TAGS)))};

	for (int i = 0; i < list_length(annotation.tags); i++)
		lfirst(list_nth_cell(annotation.tags, i)) = string_of_jsonb(list_nth(annotation.tags, i));
	if (written != NULL)
		annotation.description = string_of_jsonb(written);
	else if (*column == '\0')
		annotation.description = row_text(table->row, FIELD_COMMENT);
	else
		annotation.description = map_get(table->comments, column);
	return annotation;
}

/*
 * Return the column that this one is a copy of, or NULL. All its incoming lineage edges must be
 * copies, and from the same column.
 */
static GraphNode *
original_of(LineageGraph *graph, const GraphNode *column)
{
	List *edges = column->is_stored ? graph_edges_into(graph, column) : NIL;

	for (int i = 0; i < list_length(edges); i++)
	{
		const LineageEdge *edge = list_nth(edges, i);

		if (edge->kind != EDGE_COPY ||
			edge->from_id != ((const LineageEdge *) linitial(edges))->from_id)
			return NULL;
	}
	return edges != NIL ? graph_node(graph, ((const LineageEdge *) linitial(edges))->from_id)
						: NULL;
}

/* Follow copies upstream, collecting tags, until a column has a description or is hidden. */
static void
inherit(const Enrichment *enrichment, const char *column_ref, Annotation *annotation)
{
	const GraphNode *start = graph_node_named(enrichment->graph, column_ref);
	const GraphNode *column = start;

	for (int hops = 0; hops < MAX_INHERITED_HOPS && annotation->description == NULL; hops++)
	{
		GraphNode *original = original_of(enrichment->graph, column);
		const EnrichedTable *table;
		Annotation upstream;

		if (original == NULL || original == start ||
			!graph_node_is_visible(enrichment->statement->caller, original))
			return;
		column = original;
		table = table_of(enrichment, ref_without_column(original->ref));
		if (table == NULL)
			continue;

		upstream = own_annotation(table, ref_parse(original->ref).name);
		if (upstream.description != NULL || upstream.tags != NIL)
		{
			annotation->description = upstream.description;
			annotation->tags = sorted_set(list_concat(annotation->tags, upstream.tags));
			annotation->inherited_from = original->ref;
		}
	}
}

static void
build_list_aspect(JsonbBuilder *out, const EnrichedTable *table, const char *column,
				  const AspectKind *aspect)
{
	Jsonb *value = curation_value(table->curation, column, aspect);

	build_jsonb(out, aspect->name, value != NULL ? value : jsonb_of_text("[]"));
}

static void
build_annotation(JsonbBuilder *out, const EnrichedTable *table, const char *column,
				 Annotation annotation)
{
	build_string(out, "description", annotation.description);
	build_string_list(out, "tags", annotation.tags);
	build_list_aspect(out, table, column, ASPECT(GLOSSARY_TERMS));
	build_jsonb(out, "classification",
				curation_value(table->curation, column, ASPECT(CLASSIFICATION)));
}

/* Add the columns that have a description, a tag, a term or a classification, own or inherited. */
static void
build_columns(JsonbBuilder *out, const Enrichment *enrichment, const EnrichedTable *table)
{
	const Caller *caller = enrichment->statement->caller;
	bool has_lineage = graph_has_node(table->ref);
	StringMap *inheriting = inheriting_columns(caller, table->ref, NULL);

	build_array(out, "columns");
	for (int i = 0; i < table->column_count; i++)
	{
		const char *column = table->columns[i];
		Annotation annotation = own_annotation(table, column);
		const LabeledColumn *labeled = inheriting != NULL ? map_get(inheriting, column) : NULL;
		Jsonb *classification = curation_value(table->curation, column, ASPECT(CLASSIFICATION));

		if (annotation.description == NULL && has_lineage)
			inherit(enrichment, ref_of_column(table->ref, column), &annotation);
		if (annotation.description == NULL && annotation.tags == NIL &&
			curation_value(table->curation, column, ASPECT(GLOSSARY_TERMS)) == NULL &&
			classification == NULL && labeled == NULL)
			continue;

		build_object(out, NULL);
		build_string(out, "name", column);
		build_annotation(out, table, column, annotation);
		build_effective_label(out, caller, classification,
							  curation_value(table->curation, column, ASPECT(TAGS)), labeled);
		build_bool(out, "inherited", annotation.inherited_from != NULL);
		if (annotation.inherited_from != NULL)
			build_string(out, "inherited_from", annotation.inherited_from);
		build_end(out);
	}
	build_end(out);
}

static void
build_open_incidents(JsonbBuilder *out, const EnrichedTable *table)
{
	List *incidents = list_of_jsonb(curation_value(table->curation, "", ASPECT(INCIDENTS)));

	build_array(out, "incidents");
	for (int i = 0; i < list_length(incidents); i++)
	{
		if (!same_text(member_string(list_nth(incidents, i), "status"), "resolved"))
			build_jsonb(out, NULL, list_nth(incidents, i));
	}
	build_end(out);
}

static void
build_table(JsonbBuilder *out, const Enrichment *enrichment, const EnrichedTable *table)
{
	NamePath path = path_from_array(row_datum(table->row, FIELD_PATH));

	build_object(out, NULL);
	build_string(out, "ref", table->ref);
	build_strings(out, "path", path.parts, path.length);
	build_string(out, "name", path.parts[path.length - 1]);
	build_column(out, "type", table->row, FIELD_TYPE);
	build_bool(out, "removed", !row_is_null(table->row, FIELD_REMOVED_AT));
	build_annotation(out, table, "", own_annotation(table, ""));
	build_list_aspect(out, table, "", ASPECT(OWNERS));
	build_jsonb(out, "domain", curation_value(table->curation, "", ASPECT(DOMAIN)));
	build_open_incidents(out, table);
	build_columns(out, enrichment, table);
	build_end(out);
}

static void
enrich(void *argument)
{
	Enrichment *enrichment = argument;
	const ConnectionStatement *statement = enrichment->statement;
	List *refs = provider_is_on() ? statement->named : NIL;
	JsonbBuilder out = build_document();

	enrichment->graph = graph_open();
	enrichment->tables = map_create();
	build_array(&out, "tables");
	for (int i = 0; i < list_length(refs); i++)
	{
		const EnrichedTable *table = table_of(enrichment, list_nth(refs, i));

		if (table != NULL)
			build_table(&out, enrichment, table);
	}
	graph_close(enrichment->graph);
	enrichment->result = build_finish(&out);
}

Jsonb *
enrich_statement(const ConnectionStatement *statement)
{
	Enrichment enrichment = {.statement = statement};
	ErrorData *error = run_in_subtransaction(enrich, &enrichment, SUBTRANSACTION_COMMIT);

	if (error == NULL && statement->problem == NULL)
		return enrichment.result;

	/* The error could name something that is hidden from the caller, so it is only logged. */
	if (error != NULL)
		ereport(LOG_SERVER_ONLY, errmsg("could not enrich a result: %s", error_as_line(error)));
	return jsonb_with(jsonb_of_text("{\"tables\": []}"), "error",
					  jsonb_of_string(error == NULL
										  ? statement->problem
										  : "enrichment failed; the server log says why"));
}

PG_FUNCTION_INFO_V1(catalog_enrich);
Datum
catalog_enrich(PG_FUNCTION_ARGS)
{
	const char *name = required_text_argument(fcinfo, 0, "connection");
	const char *sql = required_text_argument(fcinfo, 1, "sql");
	Caller caller = caller_load();
	ConnectionStatement statement = statement_create(
		connection_require_visible(&caller, name), &caller, sql,
		(SqlDefaults){optional_text_argument(fcinfo, 2), optional_text_argument(fcinfo, 3)});
	Enrichment enrichment = {.statement = &statement};

	statement_analyze_or_raise(&statement);
	enrich(&enrichment);
	PG_RETURN_JSONB_P(enrichment.result);
}

PG_FUNCTION_INFO_V1(catalog_enrich_dataset);
Datum
catalog_enrich_dataset(PG_FUNCTION_ARGS)
{
	Ref ref = source_stored_form(PG_GETARG_REF(0));
	Caller caller = caller_load();
	ConnectionStatement statement = {.caller = &caller, .named = list_make1(ref_print(&ref))};
	Enrichment enrichment = {.statement = &statement};

	if (ref.entity != REF_DATASET)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("only a dataset can be enriched"));
	enrich(&enrichment);
	PG_RETURN_JSONB_P(enrichment.result);
}
