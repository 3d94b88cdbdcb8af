/*
 * checks.c
 *		Running the quality rules of a table at its source, and storing the results.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "curation/rules.h"
#include "db/subtransaction.h"
#include "json/jsonb_values.h"
#include "profile/checks.h"
#include "profile/incidents.h"
#include "profile/query.h"
#include "profile/results.h"
#include "sqlparse/rule.h"

/* The most rules that one query checks. */
#define BATCH_RULES 40

/* One rule, and its result. */
typedef struct Check
{
	const char *rule;
	const char *severity;
	const char *sql; /* the rule in the source's dialect */
	bool is_counted; /* the next two fields are set */
	int64 total_rows;
	int64 failing_rows;
	const char *error;
} Check;

struct CheckRun
{
	ProfileTarget *target;
	List *checks;
	Check *current; /* the one that is being translated */
	TimestampTz ran_at;
	bool reached;	   /* the source answered */
	const char *error; /* a failure of the whole run, or NULL */
};

List *
checks_load(const List *targets)
{
	StringMap *run_by_ref = map_create();
	List *refs = NIL;
	List *runs = NIL;
	SqlRows rows;

	for (int i = 0; i < list_length(targets); i++)
	{
		CheckRun *run = palloc0(sizeof(CheckRun));

		run->target = list_nth(targets, i);
		map_put(run_by_ref, run->target->ref, run);
		refs = lappend(refs, unconstify(char *, run->target->ref));
		runs = lappend(runs, run);
	}
	rows = sql_exec("SELECT dataset, rule, severity FROM catalog_store.rules_of($1)",
					arg_datum(TEXTARRAYOID, text_array_of_list(refs)));
	for (int64 i = 0; i < rows.count; i++)
	{
		CheckRun *run = map_get(run_by_ref, row_text(sql_row(rows, i), 0));
		Check *check = palloc0(sizeof(Check));

		check->rule = row_text(sql_row(rows, i), 1);
		check->severity = row_text(sql_row(rows, i), 2);
		run->checks = lappend(run->checks, check);
	}
	return runs;
}

/* Return the SQL for a column that the current rule names. This is a RuleNamer. */
static const char *
name_column(void *argument, RuleColumn *use)
{
	CheckRun *run = argument;
	const SourceColumn *column =
		rule_column(run->target->columns, run->target->column_count, use->name);

	if (column == NULL)
		run->current->error = psprintf("the table no longer has a column \"%s\"", use->name);
	return column != NULL ? profile_column_sql(run->target, column) : "";
}

/*
 * Count the failing rows of several rules with one query.  As with a CHECK constraint, a row
 * for which a rule is null does not fail.  If the query fails, each rule is run alone.
 */
static void
count_failures(ProfileTarget *target, const List *checks)
{
	int count = list_length(checks);
	StringInfoData sql;
	const char *problem;
	const char **counts;

	initStringInfo(&sql);
	appendStringInfoString(&sql, "SELECT count(*)");
	for (int i = 0; i < count; i++)
	{
		const Check *check = list_nth(checks, i);

		appendStringInfoString(&sql, ", ");
		appendStringInfo(&sql, target->sql->count_where_format, psprintf("NOT %s", check->sql));
	}
	appendStringInfo(&sql, " FROM %s AS t", target->reader->table);
	counts = profile_try_row(target, sql.data, 1 + count, &problem);

	for (int i = 0; i < count; i++)
	{
		Check *check = list_nth(checks, i);

		if (counts != NULL)
		{
			check->total_rows = (int64) result_number(counts[0]);
			check->failing_rows = (int64) result_number(counts[1 + i]);
			check->is_counted = true;
		}
		else if (count > 1)
			count_failures(target, list_make1(check));
		else
			check->error = problem;
	}
}

/* Translate the rules and run them in batches. The caller provides a subtransaction. */
static void
evaluate(void *argument)
{
	CheckRun *run = argument;
	ProfileTarget *target = run->target;
	const Dialect *dialect = connection_dialect(target->connection);
	List *batch = NIL;

	profile_target_connect(target, 0);
	run->reached = true;
	if (target->status == NULL)
		profile_target_read_status(target);
	for (int i = 0; i < list_length(run->checks); i++)
	{
		run->current = list_nth(run->checks, i);
		run->current->sql = rule_translate(run->current->rule, dialect, name_column, run);
		if (run->current->error == NULL)
			batch = lappend(batch, run->current);
		if (batch != NIL &&
			(list_length(batch) == BATCH_RULES || i + 1 == list_length(run->checks)))
		{
			count_failures(target, batch);
			batch = NIL;
		}
	}
}

void
checks_evaluate(CheckRun *run)
{
	const ErrorData *error;

	run->ran_at = GetCurrentTimestamp();
	error = run_in_subtransaction(evaluate, run, SUBTRANSACTION_ROLL_BACK);
	profile_target_disconnect(run->target);
	if (error == NULL)
		return;
	run->error = profile_target_error_text(run->target, error);
	if (ERRCODE_TO_CATEGORY(error->sqlerrcode) == ERRCODE_CONNECTION_EXCEPTION)
		run->reached = false;
}

static Jsonb *
result_of(const CheckRun *run, const Check *check)
{
	JsonbBuilder out = build_document();

	build_string(&out, "rule", check->rule);
	build_string(&out, "severity", check->severity);
	build_time(&out, "checked_at", run->ran_at);
	if (check->is_counted)
	{
		build_string(&out, "status", check->failing_rows == 0 ? "passed" : "failed");
		build_int(&out, "failing_rows", check->failing_rows);
		build_int(&out, "total_rows", check->total_rows);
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
store_run(CurationEdit *edit, const CheckRun *run)
{
	List *results = NIL;

	for (int i = 0; i < list_length(run->checks); i++)
		results = lappend(results, result_of(run, list_nth(run->checks, i)));
	incidents_update(edit, run->target->ref, results);
	profile_target_store_status(run->target);
	return row_jsonb(
		sql_row(sql_exec("SELECT to_jsonb(catalog_store.store_checks($1, $2, $3, $4, $5))",
						 arg_int8(run->target->id), arg_time(run->ran_at), arg_bool(run->reached),
						 arg_text(run->error), arg_jsonb(jsonb_of_list(results))),
				0),
		0);
}

Jsonb *
checks_store(const List *runs)
{
	CurationEdit *edit = edit_begin_maintenance("check");
	List *locked = NIL;
	List *ids = NIL;

	for (int i = 0; i < list_length(runs); i++)
	{
		CheckRun *run = list_nth(runs, i);

		if (!profile_target_claim(run->target, edit))
			continue;
		/* Ask edit_load to read the incidents. "" means the dataset itself, not a column. */
		edit_slot(edit, run->target->ref, "", ASPECT(INCIDENTS));
		locked = lappend(locked, run);
	}
	edit_load(edit);
	for (int i = 0; i < list_length(locked); i++)
		ids = lappend(ids, store_run(edit, list_nth(locked, i)));
	edit_write(edit, edit_changed(edit));
	edit_end(edit);
	return jsonb_of_list(ids);
}
