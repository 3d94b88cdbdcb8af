/*
 * measure.c
 *		Measuring a table's columns at its source, in as few passes as will work.
 */
#include "postgres.h"

#include <math.h>

#include "jobs/progress.h"
#include "json/jsonb_values.h"
#include "profile/engine.h"
#include "profile/profile.h"
#include "sqlparse/lexer.h"
#include "text/utf8.h"

#define EXACT_ROWS 1000000
#define EXACT_CELLS 50000000
#define COLUMNS_IN_A_PASS 50

static const char *const kind_names[KIND_COUNT] = {"integer",	"float",   "decimal", "date",
												   "timestamp", "instant", "text",	  "boolean",
												   "category",	"opaque",  "nulls"};

typedef struct Measuring
{
	Survey *survey;
	const ProfileOptions *options;
	MemoryContext context;
	Sample sample;
	bool is_sampled;
	const List *pass; /* the columns of the query that is running */
	int done;
} Measuring;

ColumnKind
kind_of_type(const TypeKind *kinds, const char *type)
{
	while (kinds->types != NULL && !sql_word_in(type, kinds->types))
		kinds++;
	return kinds->kind;
}

static double
count_rows(Survey *survey, const char *rows)
{
	return survey_number(
		survey_ask(survey,
				   psprintf("SELECT '{\"n\": ' || CAST(count(*) AS varchar) || '}' FROM %s", rows)),
		"n");
}

/* Counted, since a source's estimate can be absent or far off. */
static void
choose_rows(Measuring *measuring)
{
	Survey *survey = measuring->survey;
	const Engine *engine = survey->engine;
	const char *table = survey->reader->table;
	Sample *sample = &measuring->sample;
	int64 wanted = measuring->options->sample_rows;
	int64 limit = measuring->options->exact_rows;

	if (limit < 0)
		limit = Min(EXACT_ROWS, EXACT_CELLS / Max(survey->column_count, 1));
	limit = Max(limit, wanted);
	sample->rows = psprintf("%s AS t", table);
	sample->row_count =
		count_rows(survey, psprintf("(SELECT 1 AS one FROM %s LIMIT " INT64_FORMAT ") AS t", table,
									limit + 1));
	measuring->is_sampled = sample->row_count > (double) limit;
	if (!measuring->is_sampled ||
		(engine->sample_pages != NULL && engine->sample_pages(survey, wanted, sample)))
		return;
	sample->row_count = count_rows(survey, table);
	sample->rows = psprintf(engine->sample_rows, table,
							100 * (double) wanted / Max(sample->row_count, (double) wanted));
}

static void
count_done(Measuring *measuring, int done)
{
	measuring->done = done;
	if (measuring->options->counts_progress)
		progress_job(done, measuring->survey->column_count);
}

static void
on_figures(const char *row, void *argument)
{
	Measuring *measuring = argument;
	Jsonb *figures = jsonb_of_text(utf8_clean(row));
	double place = JB_ROOT_IS_OBJECT(figures) ? survey_number(figures, "i") : 0;
	MemoryContext caller;

	if (place < 1 || place > list_length(measuring->pass))
		ereport(ERROR, errcode(ERRCODE_PROTOCOL_VIOLATION),
				errmsg("the source gave figures that were not asked for"));
	caller = MemoryContextSwitchTo(measuring->context);
	((Measured *) list_nth(measuring->pass, (int) place - 1))->figures = jsonb_copy(figures);
	MemoryContextSwitchTo(caller);
	count_done(measuring, measuring->done + 1);
}

/* A pass that fails is halved until the column at fault is alone, which is then asked for less. */
static void
run_pass(Measuring *measuring, List *columns)
{
	const Engine *engine = measuring->survey->engine;
	Measured *first = linitial(columns);
	int count = list_length(columns);
	int done = measuring->done;
	const char *problem;

	measuring->pass = columns;
	problem = survey_run(measuring->survey, (TableQuery){engine->query(columns, &measuring->sample),
														 0, on_figures, measuring});
	count_done(measuring, problem == NULL ? done + count : done);
	for (int i = 0; i < count; i++)
	{
		Measured *measured = list_nth(columns, i);

		if (problem != NULL || measured->figures == NULL)
			measured->figures = problem != NULL ? NULL : jsonb_of_text("{}");
	}
	if (problem == NULL)
		return;

	if (count > 1)
	{
		run_pass(measuring, list_truncate(list_copy(columns), count / 2));
		run_pass(measuring, list_copy_tail(columns, count / 2));
	}
	else if (first->kind == KIND_NULLS)
		count_done(measuring, done + 1);
	else
	{
		first->kind =
			first->kind == KIND_FLOAT && engine->floats_overflow ? KIND_DECIMAL : KIND_NULLS;
		first->error = first->kind == KIND_NULLS ? problem : NULL;
		run_pass(measuring, columns);
	}
}

static void
run_passes(Measuring *measuring, Measured *columns)
{
	const Survey *survey = measuring->survey;
	List *waiting[KIND_COUNT] = {NIL};

	for (int i = 0; i < survey->column_count; i++)
	{
		List **pass = &waiting[survey->engine->passes[columns[i].kind]];

		if (columns[i].error == NULL)
			*pass = lappend(*pass, &columns[i]);
		if (list_length(*pass) == COLUMNS_IN_A_PASS)
		{
			run_pass(measuring, *pass);
			*pass = NIL;
		}
	}
	for (int i = 0; i < KIND_COUNT; i++)
	{
		if (waiting[i] != NIL)
			run_pass(measuring, waiting[i]);
	}
}

static Jsonb *
document_of(const Measuring *measuring, const Measured *columns)
{
	const Sample *sample = &measuring->sample;
	Builder out = build_document();

	build_int(&out, "row_count", llround(sample->row_count));
	build_int(&out, "row_count_margin", llround(ceil(sample->row_count_margin)));
	build_int(&out, "pages", llround(sample->pages));
	build_bool(&out, "sampled", measuring->is_sampled);
	build_array(&out, "columns");
	for (int i = 0; i < measuring->survey->column_count; i++)
	{
		build_object(&out, NULL);
		build_members(&out, columns[i].figures);
		build_bool(&out, "was_read", columns[i].figures != NULL);
		build_string(&out, "name", columns[i].column->name);
		build_string(&out, "type", columns[i].column->type);
		build_string(&out, "kind", kind_names[columns[i].kind]);
		build_string(&out, "error", columns[i].error);
		build_end(&out);
	}
	build_end(&out);
	return build_finish(&out);
}

Jsonb *
profile_measure(Survey *survey, const ProfileOptions *options)
{
	Measuring measuring = {.survey = survey, .options = options, .context = CurrentMemoryContext};
	Measured *columns = palloc0(survey->column_count * sizeof(Measured));
	bool read_any = survey->column_count == 0;

	for (int i = 0; i < survey->column_count; i++)
		columns[i].column = &survey->columns[i];
	count_done(&measuring, 0);
	survey->engine->classify(survey, columns);
	choose_rows(&measuring);
	run_passes(&measuring, columns);

	for (int i = 0; i < survey->column_count; i++)
		read_any |= columns[i].figures != NULL;
	if (!read_any)
		ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
				errmsg("could not read any column of \"%s\": %s", survey->ref, columns[0].error));
	return document_of(&measuring, columns);
}
