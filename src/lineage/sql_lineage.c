/*
 * sql_lineage.c
 *		The SQL function catalog_sql_lineage, which returns what SQL reads and writes as
 *		JSON, and records nothing.
 */
#include "postgres.h"

#include "connections/access.h"
#include "json/arguments.h"
#include "json/jsonb_build.h"
#include "lineage/script.h"

/* Adds a column as an array: the parts of its table's path, and then its name. */
static void
build_column_name(JsonbBuilder *out, QualifiedColumn column)
{
	build_array(out, NULL);
	for (int i = 0; i < column.table.length; i++)
		build_string(out, NULL, column.table.parts[i]);
	build_string(out, NULL, column.name);
	build_end(out);
}

static int
compare_outputs(const ListCell *left, const ListCell *right)
{
	return strcmp(((const OutputColumn *) lfirst(left))->name,
				  ((const OutputColumn *) lfirst(right))->name);
}

/* Adds the member for one output: its sources, sorted and without duplicates. */
static void
build_sources(JsonbBuilder *out, const char *output, List *sources)
{
	list_sort(sources, compare_column_cells);
	build_array(out, output);
	for (int i = 0; i < list_length(sources); i++)
	{
		if (i == 0 ||
			compare_column_cells(list_nth_cell(sources, i - 1), list_nth_cell(sources, i)) != 0)
			build_column_name(out, *(const QualifiedColumn *) list_nth(sources, i));
	}
	build_end(out);
}

/*
 * Adds the object "columns".  Outputs with the same name share one member, with all their
 * sources.
 */
static void
build_outputs(JsonbBuilder *out, const SqlAnalysis *analysis)
{
	List *outputs = NIL;
	List *sources = NIL;

	for (int i = 0; i < analysis->output_count; i++)
	{
		if (analysis->outputs[i].name != NULL)
			outputs = lappend(outputs, &analysis->outputs[i]);
	}
	list_sort(outputs, compare_outputs);

	build_object(out, "columns");
	for (int i = 0; i < list_length(outputs); i++)
	{
		const OutputColumn *output = list_nth(outputs, i);

		for (int j = 0; j < output->source_count; j++)
			sources = lappend(sources, &output->sources[j].column);
		if (i + 1 == list_length(outputs) ||
			compare_outputs(list_nth_cell(outputs, i), list_nth_cell(outputs, i + 1)) != 0)
		{
			build_sources(out, output->name, sources);
			sources = NIL;
		}
	}
	build_end(out);
}

/* Adds the keys that describe one statement, or the sum of several. */
static void
build_analysis(JsonbBuilder *out, const SqlAnalysis *analysis)
{
	build_array(out, "reads");
	for (int i = 0; i < analysis->read_count; i++)
		build_strings(out, NULL, analysis->reads[i].parts, analysis->reads[i].length);
	build_end(out);
	if (analysis->writes.length > 0)
		build_strings(out, "writes", analysis->writes.parts, analysis->writes.length);
	else
		build_null(out, "writes");
	build_outputs(out, analysis);
	build_array(out, "indirect");
	for (int i = 0; i < analysis->indirect_count; i++)
		build_column_name(out, analysis->indirect[i]);
	build_end(out);
	build_strings(out, "unresolved", analysis->unresolved, analysis->unresolved_count);
}

PG_FUNCTION_INFO_V1(catalog_sql_lineage);
Datum
catalog_sql_lineage(PG_FUNCTION_ARGS)
{
	const char *sql = required_text_argument(fcinfo, 0, "sql");
	const char *name = optional_text_argument(fcinfo, 1);
	Caller caller = caller_load();
	ConnectionStatement statement = statement_create(
		name != NULL ? connection_require_visible(&caller, name) : NULL, &caller, sql,
		(SqlDefaults){optional_text_argument(fcinfo, 2), optional_text_argument(fcinfo, 3)});
	const ScriptPart *script = script_analyze_or_raise(&statement);
	JsonbBuilder out = build_document();

	build_analysis(&out, &script->statement.analysis);
	if (script->is_compound)
	{
		build_array(&out, "statements");
		for (int i = 0; i < list_length(script->parts); i++)
		{
			build_object(&out, NULL);
			build_analysis(&out, &((ScriptPart *) list_nth(script->parts, i))->statement.analysis);
			build_end(&out);
		}
		build_end(&out);
	}
	PG_RETURN_JSONB_P(build_finish(&out));
}
