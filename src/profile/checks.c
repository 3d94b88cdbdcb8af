/*
 * checks.c
 *		Running the rules that are on a table, and keeping the results.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "curation/rules.h"
#include "db/subtransaction.h"
#include "json/jsonb_values.h"
#include "profile/checks.h"
#include "profile/incidents.h"
#include "sqlparse/rule.h"

#define RULES_IN_A_PASS 40

typedef struct Check
{
	const char *rule;
	const char *severity;
	const char *sql;
	Jsonb *counts; /* the table's rows and those that fail, once it has run */
	int place;	   /* in the counts */
	const char *error;
} Check;

struct CheckRun
{
	Survey *survey;
	List *checks;
	Check *current;
	TimestampTz ran_at;
	bool reached;
	const char *error;
};

CheckRun *
checks_load(Survey *survey)
{
	CheckRun *run = palloc0(sizeof(CheckRun));
	SqlRows rows =
		sql_exec("SELECT rule, severity FROM catalog_store.rules_of($1)", arg_text(survey->ref));

	run->survey = survey;
	for (int64 i = 0; i < rows.count; i++)
	{
		Check *check = palloc0(sizeof(Check));

		check->rule = row_text(sql_row(rows, i), 0);
		check->severity = row_text(sql_row(rows, i), 1);
		run->checks = lappend(run->checks, check);
	}
	return run;
}

static const char *
name_column(void *argument, RuleColumn *use)
{
	CheckRun *run = argument;
	const SourceColumn *column =
		rule_column(run->survey->columns, run->survey->column_count, use->name);

	if (column == NULL)
		run->current->error = psprintf("the table no longer has a column \"%s\"", use->name);
	return column != NULL ? survey_column_sql(column) : "";
}

/* As with a CHECK constraint, a row for which the rule is null does not fail. */
static void
count_failures(Survey *survey, const List *checks)
{
	StringInfoData sql;
	const char *problem;
	Jsonb *counts;

	initStringInfo(&sql);
	appendStringInfoString(&sql, "SELECT '{\"0\": ' || CAST(count(*) AS varchar)");
	for (int i = 0; i < list_length(checks); i++)
		appendStringInfo(&sql,
						 " || ', \"%d\": ' || CAST(count(*) FILTER (WHERE NOT %s) AS varchar)",
						 i + 1, ((Check *) list_nth(checks, i))->sql);
	appendStringInfo(&sql, " || '}' FROM %s AS t", survey->reader->table);
	counts = survey_try(survey, sql.data, &problem);

	for (int i = 0; i < list_length(checks); i++)
	{
		Check *check = list_nth(checks, i);

		check->counts = counts;
		check->place = i + 1;
		check->error = list_length(checks) == 1 ? problem : NULL;
		if (counts == NULL && list_length(checks) > 1)
			count_failures(survey, list_make1(check));
	}
}

static void
evaluate(void *argument)
{
	CheckRun *run = argument;
	Survey *survey = run->survey;
	const SqlDialect *dialect = connection_dialect(survey->connection);
	List *pass = NIL;

	survey_connect(survey, 0);
	run->reached = true;
	if (survey->look == NULL)
		survey_look(survey);
	for (int i = 0; i < list_length(run->checks); i++)
	{
		run->current = list_nth(run->checks, i);
		run->current->sql = rule_translate(run->current->rule, dialect, name_column, run);
		if (run->current->error == NULL)
			pass = lappend(pass, run->current);
		if (pass != NIL &&
			(list_length(pass) == RULES_IN_A_PASS || i + 1 == list_length(run->checks)))
		{
			count_failures(survey, pass);
			pass = NIL;
		}
	}
}

void
checks_evaluate(CheckRun *run)
{
	const ErrorData *error;

	run->ran_at = GetCurrentTimestamp();
	error = run_in_subtransaction(evaluate, run, SUBTRANSACTION_ROLL_BACK);
	survey_disconnect(run->survey);
	if (error == NULL)
		return;
	run->error = survey_error_text(run->survey, error);
	if (ERRCODE_TO_CATEGORY(error->sqlerrcode) == ERRCODE_CONNECTION_EXCEPTION)
		run->reached = false;
}

static Jsonb *
result_of(const CheckRun *run, const Check *check)
{
	Builder out = build_document();

	build_string(&out, "rule", check->rule);
	build_string(&out, "severity", check->severity);
	build_time(&out, "checked_at", run->ran_at);
	if (check->counts != NULL)
	{
		int64 failing = (int64) survey_number(check->counts, psprintf("%d", check->place));

		build_string(&out, "status", failing == 0 ? "passed" : "failed");
		build_int(&out, "failing_rows", failing);
		build_int(&out, "total_rows", (int64) survey_number(check->counts, "0"));
	}
	else
	{
		build_string(&out, "status", run->reached ? "error" : "unreachable");
		build_null(&out, "failing_rows");
		build_null(&out, "total_rows");
		build_string(&out, "error", check->error != NULL ? check->error : run->error);
	}
	return build_finish(&out);
}

static Jsonb *
keep_run(Edit *edit, const CheckRun *run)
{
	List *results = NIL;

	for (int i = 0; i < list_length(run->checks); i++)
		results = lappend(results, result_of(run, list_nth(run->checks, i)));
	incidents_follow(edit, run->survey->ref, results);
	survey_keep_look(run->survey);
	return row_jsonb(
		sql_row(sql_exec("SELECT to_jsonb(catalog_store.keep_checks($1, $2, $3, $4, $5))",
						 arg_int8(run->survey->id), arg_time(run->ran_at), arg_bool(run->reached),
						 arg_text(run->error), arg_jsonb(jsonb_of_list(results))),
				0),
		0);
}

Jsonb *
checks_keep(const List *runs)
{
	Edit *edit = edit_begin_upkeep("check");
	List *claimed = NIL;
	List *ids = NIL;

	for (int i = 0; i < list_length(runs); i++)
	{
		CheckRun *run = list_nth(runs, i);

		if (!survey_claim(run->survey, edit))
			continue;
		edit_slot(edit, run->survey->ref, "", ASPECT(INCIDENTS));
		claimed = lappend(claimed, run);
	}
	edit_load(edit);
	for (int i = 0; i < list_length(claimed); i++)
		ids = lappend(ids, keep_run(edit, list_nth(claimed, i)));
	edit_write(edit, edit_changed(edit));
	edit_end(edit);
	return jsonb_of_list(ids);
}
