/*
 * measure.c
 *		Computing the "figures" of a table's columns: statistics such as nulls, distinct values
 *		and histograms. The source does the work, in queries that the dialect prints.
 *
 * Columns are measured in batches of one query each, so that the table is read only a few
 * times.  A column that makes its query fail is isolated, and the others keep their figures.
 */
#include "postgres.h"

#include <math.h>

#include "base/string_map.h"
#include "dialects/profile_sql.h"
#include "jobs/progress.h"
#include "json/jsonb_values.h"
#include "profile/query.h"
#include "profile/results.h"
#include "profile/sample.h"
#include "text/utf8.h"

#define BATCH_COLUMNS 50

/* The names by which the functions in figures.sql know each ColumnKind. */
static const char *const kind_names[KIND_COUNT] = {"integer",	"float",   "decimal", "date",
												   "timestamp", "instant", "text",	  "boolean",
												   "category",	"opaque",  "nulls"};

typedef struct MeasuredColumn
{
	ProfiledColumn profiled;
	Jsonb *figures;	   /* NULL unless a query for it succeeded */
	const char *error; /* why some or all of its figures are missing */
} MeasuredColumn;

typedef struct Measurement
{
	ProfileTarget *target;
	const ProfileOptions *options;
	MemoryContext context; /* outlives the rows of a query */
	ProfileSample sample;
	StringMap *types;  /* by column name, if the dialect queries them */
	const List *batch; /* the MeasuredColumns of the running query */
	int columns_done;
} Measurement;

static void
on_column_type(const char *const *row, void *argument)
{
	const Measurement *measurement = argument;
	MemoryContext row_context = MemoryContextSwitchTo(measurement->context);

	if (row[0] != NULL && row[1] != NULL)
		map_put(measurement->types, pstrdup(utf8_clean(row[0])), pstrdup(row[1]));
	MemoryContextSwitchTo(row_context);
}

/* Return an array that parallels the target's columns, with each one's kind or its error. */
static MeasuredColumn *
classify_columns(Measurement *measurement)
{
	ProfileTarget *target = measurement->target;
	MeasuredColumn *columns = palloc0(target->column_count * sizeof(MeasuredColumn));

	if (target->sql->column_types_query != NULL)
	{
		TableQuery query = {.sql = target->sql->column_types_query(target->reader->table),
							.column_count = 2,
							.on_row = on_column_type,
							.argument = measurement};

		measurement->types = map_create();
		profile_raise_if_failed(target, profile_query(target, query));
	}
	for (int i = 0; i < target->column_count; i++)
	{
		const SourceColumn *column = &target->columns[i];
		const char *type =
			measurement->types != NULL ? map_get(measurement->types, column->name) : column->type;

		if (type == NULL)
			columns[i].error = "the table no longer has this column";
		else
			columns[i].profiled = (ProfiledColumn){profile_column_sql(target, column), type,
												   target->sql->kind_of_type(type)};
	}
	return columns;
}

static void
set_progress(Measurement *measurement, int columns_done)
{
	measurement->columns_done = columns_done;
	if (measurement->options->counts_progress)
		progress_job(columns_done, measurement->target->column_count);
}

static void
on_figures(const char *const *row, void *argument)
{
	Measurement *measurement = argument;
	double position = result_number(row[FIGURE_POSITION]);
	Jsonb *figures = result_figures(row);
	MeasuredColumn *column;
	MemoryContext row_context;

	if (!(position >= 1 && position <= list_length(measurement->batch)))
		ereport(ERROR, errcode(ERRCODE_PROTOCOL_VIOLATION),
				errmsg("the source gave figures that were not asked for"));
	column = list_nth(measurement->batch, (int) position - 1);
	row_context = MemoryContextSwitchTo(measurement->context);
	column->figures = jsonb_copy(figures);
	MemoryContextSwitchTo(row_context);
	set_progress(measurement, measurement->columns_done + 1);
}

/* Run one query, and set the figures of all its columns or of none.  Returns NULL or its error. */
static const char *
query_batch(Measurement *measurement, const List *batch)
{
	ProfiledColumn profiled[BATCH_COLUMNS] = {0};
	int count = list_length(batch);
	int done_before = measurement->columns_done;
	TableQuery query = {
		.column_count = FIGURE_COLUMN_COUNT, .on_row = on_figures, .argument = measurement};
	const char *problem;

	Assert(count > 0 && count <= BATCH_COLUMNS);
	for (int i = 0; i < count; i++)
		profiled[i] = ((const MeasuredColumn *) list_nth(batch, i))->profiled;
	query.sql = measurement->target->sql->figures_query(profiled, count, measurement->sample.rows);
	measurement->batch = batch;
	problem = profile_query(measurement->target, query);

	set_progress(measurement, problem == NULL ? done_before + count : done_before);
	for (int i = 0; i < count; i++)
	{
		MeasuredColumn *column = list_nth(batch, i);

		if (problem != NULL)
			column->figures = NULL;
		else if (column->figures == NULL)
			column->figures = jsonb_of_text("{}"); /* an empty table */
	}
	return problem;
}

/*
 * A batch that fails is split in half until the failing column is alone.  That column is tried
 * again with exact arithmetic if it is a float, and finally with only its nulls counted.
 */
static void
measure_batch(Measurement *measurement, List *batch)
{
	const char *problem = query_batch(measurement, batch);
	MeasuredColumn *first = linitial(batch);
	int count = list_length(batch);

	if (problem == NULL)
		return;
	if (count > 1)
	{
		measure_batch(measurement, list_truncate(list_copy(batch), count / 2));
		measure_batch(measurement, list_copy_tail(batch, count / 2));
	}
	else if (first->profiled.kind == KIND_FLOAT && measurement->target->sql->floats_overflow)
	{
		first->profiled.kind = KIND_DECIMAL;
		measure_batch(measurement, batch);
	}
	else if (first->profiled.kind != KIND_NULLS)
	{
		first->profiled.kind = KIND_NULLS;
		first->error = problem;
		measure_batch(measurement, batch);
	}
	else
		set_progress(measurement, measurement->columns_done + 1);
}

static void
measure_columns(Measurement *measurement, MeasuredColumn *columns)
{
	const ProfileTarget *target = measurement->target;
	List *batches[KIND_COUNT] = {NIL};

	for (int i = 0; i < target->column_count; i++)
	{
		int group = target->sql->query_group[columns[i].profiled.kind];

		Assert(group >= 0 && group < KIND_COUNT);
		if (columns[i].error == NULL)
			batches[group] = lappend(batches[group], &columns[i]);
		if (list_length(batches[group]) == BATCH_COLUMNS)
		{
			measure_batch(measurement, batches[group]);
			batches[group] = NIL;
		}
	}
	for (int group = 0; group < KIND_COUNT; group++)
	{
		if (batches[group] != NIL)
			measure_batch(measurement, batches[group]);
	}
}

/* Build the argument "measures" of catalog_store.store_profile(). */
static Jsonb *
measures_document(const Measurement *measurement, const MeasuredColumn *columns)
{
	const ProfileTarget *target = measurement->target;
	const ProfileSample *sample = &measurement->sample;
	JsonbBuilder out = build_document();

	build_int(&out, "row_count", llround(sample->row_count));
	build_int(&out, "row_count_margin", llround(ceil(sample->row_count_margin)));
	build_int(&out, "pages", llround(sample->pages));
	build_bool(&out, "sampled", sample->is_sampled);
	build_array(&out, "columns");
	for (int i = 0; i < target->column_count; i++)
	{
		build_object(&out, NULL);
		build_members(&out, columns[i].figures);
		build_bool(&out, "was_read", columns[i].figures != NULL);
		build_string(&out, "name", target->columns[i].name);
		build_string(&out, "type", target->columns[i].type);
		build_string(&out, "kind", kind_names[columns[i].profiled.kind]);
		build_string(&out, "error", columns[i].error);
		build_end(&out);
	}
	build_end(&out);
	return build_finish(&out);
}

Jsonb *
profile_measure(ProfileTarget *target, const ProfileOptions *options)
{
	Measurement measurement = {
		.target = target, .options = options, .context = CurrentMemoryContext};
	bool read_any = target->column_count == 0;
	MeasuredColumn *columns;

	set_progress(&measurement, 0);
	columns = classify_columns(&measurement);
	measurement.sample = sample_choose(target, options);
	measure_columns(&measurement, columns);

	for (int i = 0; i < target->column_count; i++)
		read_any |= columns[i].figures != NULL;
	if (!read_any)
		ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
				errmsg("could not read any column of \"%s\": %s", target->ref, columns[0].error));
	return measures_document(&measurement, columns);
}
