/*
 * functions.c
 *		Calling the extension's SQL functions by name, with JSON arguments.
 *
 * The view catalog_store.http_function lists the functions, so a new public function is
 * served without a change here. Each process caches that list until pg_proc changes. A call
 * names only the arguments that the client gave, so that the others take their defaults, and
 * each such combination has a prepared plan of its own.
 */
#include "postgres.h"

#include "access/xact.h"
#include "access/xlog.h"
#include "executor/spi.h"
#include "utils/inval.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

#include "base/jsonb_size.h"
#include "base/limits.h"
#include "base/scratch.h"
#include "base/string_map.h"
#include "db/identity.h"
#include "db/sql.h"
#include "json/arguments.h"
#include "server/coerce.h"
#include "server/functions.h"
#include "server/problem.h"
#include "server/settings.h"
#include "text/utf8.h"

#define MAX_ARGUMENTS 32

/*
 * The cache is emptied when it has more plans than this. A function with 13 optional arguments has
 * 8192 combinations, each of which could get a plan.
 */
#define MAX_PLANS 256

/* The plan for calling a function with one combination of its arguments. */
typedef struct CallPlan
{
	bits32 given; /* a bit for each argument that is passed */
	SPIPlanPtr plan;
} CallPlan;

struct HttpFunction
{
	const char *call;	  /* a SELECT, with %s for the arguments */
	const char *left_out; /* why it is not served, or NULL */
	RequestQueue queue;
	bool reads_rows;					  /* "call" gives the function's rows one by one */
	int count;							  /* of its arguments */
	int required;						  /* this many leading arguments have no default */
	const char *names[MAX_ARGUMENTS + 1]; /* ends with NULL */
	Oid types[MAX_ARGUMENTS];
	List *plans; /* of CallPlan */
};

static MemoryContext cache_context;
static StringMap *by_name[2]; /* [false] has those of catalog_http, [true] the public ones */
static List *plans;			  /* those of all functions */
static bool is_current;		  /* the cache can be used */
static bool is_installed;	  /* the database has the extension */
static uint64 generation;
static RequestQueue current_queue;
static RequestQueue needed_queue;

static void
on_function_change(Datum argument, int cache, uint32 hash)
{
	generation++;
	is_current = false;
}

static HttpFunction *
function_of_row(SqlRow row)
{
	static const char *const queue_names[] = {"quick", "read", "write", "source", NULL};
	HttpFunction *function = palloc0(sizeof(HttpFunction));
	const char **names = text_array_elements(row_datum(row, 6), &function->count);

	if (function->count > MAX_ARGUMENTS)
		elog(ERROR, "function \"%s\" has too many arguments", row_text(row, 0));
	function->call = row_text(row, 2);
	function->left_out = row_text(row, 3);
	function->queue = (RequestQueue) choose(row_text(row, 4), queue_names, "queue");
	function->required = row_int4(row, 5);
	function->reads_rows = row_bool(row, 8);
	memcpy(function->names, names, function->count * sizeof(char *));
	memcpy(function->types, ((oidvector *) DatumGetPointer(row_datum(row, 7)))->values,
		   function->count * sizeof(Oid));
	return function;
}

static void
reset_cache(void)
{
	if (cache_context == NULL)
	{
		cache_context =
			AllocSetContextCreate(TopMemoryContext, "catalog functions", ALLOCSET_DEFAULT_SIZES);
		CacheRegisterSyscacheCallback(PROCOID, on_function_change, 0);
	}
	for (int i = 0; i < list_length(plans); i++)
		SPI_freeplan(((CallPlan *) list_nth(plans, i))->plan);
	plans = NIL;
	MemoryContextReset(cache_context);
}

static void
load_cache(void)
{
	uint64 started_at = generation;
	SqlRows rows = {0};
	MemoryContext caller;

	reset_cache();
	is_installed = OidIsValid(extension_owner());
	if (is_installed)
		rows = sql_read("SELECT name, is_public, call, left_out, queue, required, argument_names, "
						"argument_types, reads_rows FROM catalog_store.http_function");

	caller = MemoryContextSwitchTo(cache_context);
	by_name[false] = map_create();
	by_name[true] = map_create();
	for (int64 i = 0; i < rows.count; i++)
	{
		SqlRow row = sql_row(rows, i);

		map_put(by_name[row_bool(row, 1)], row_text(row, 0), function_of_row(row));
	}
	MemoryContextSwitchTo(caller);
	/* If a function changed during the read, the next request reads the list again. */
	is_current = generation == started_at;
}

void
functions_begin(RequestQueue queue)
{
	current_queue = queue;
	needed_queue = QUEUE_QUICK;
	if (list_length(plans) > MAX_PLANS)
		is_current = false;
	if (!is_current && extension_has_other_version())
		ereport(ERROR, errstatus(503),
				errmsg("the catalog library is version %s, but database \"%s\" has another version",
					   CATALOG_VERSION, setting_http_database),
				errhint("If the library is the newer, run ALTER EXTENSION catalog UPDATE."));
	if (!is_current)
		load_cache();
	if (!is_installed)
		ereport(ERROR, errstatus(503),
				errmsg("the catalog is not installed in database \"%s\"", setting_http_database),
				errhint("Run CREATE EXTENSION catalog there, or set catalog.http_database."));
}

RequestQueue
functions_needed_queue(void)
{
	return needed_queue;
}

bool
functions_need_later_queue(void)
{
	return needed_queue > current_queue;
}

uint64
functions_generation(void)
{
	return generation;
}

HttpFunction *
function_named(const char *name)
{
	HttpFunction *function = map_get(by_name[false], name);

	if (function == NULL)
		elog(ERROR, "function catalog_http.%s is missing", name);
	return function;
}

HttpFunction *
function_public(const char *name)
{
	HttpFunction *function = map_get(by_name[true], name);

	if (function == NULL)
		ereport(
			ERROR, errstatus(404),
			errmsg("there is no function \"%s\"", utf8_excerpt(name, strlen(name), NAMEDATALEN)),
			errhint("Leave \"catalog_\" off its name.  /openapi.json lists them all."));
	if (function->left_out != NULL)
		ereport(ERROR, errstatus(404), errmsg("function \"%s\" is not served over HTTP", name),
				errhint("%s", function->left_out));
	return function;
}

RequestQueue
function_queue(const HttpFunction *function)
{
	return function->queue;
}

bool
function_takes(const HttpFunction *function, const char *argument)
{
	for (int i = 0; i < function->count; i++)
	{
		if (strcmp(function->names[i], argument) == 0)
			return true;
	}
	return false;
}

void
functions_require_queue(RequestQueue queue)
{
	if (queue >= QUEUE_WRITE && RecoveryInProgress())
		ereport(ERROR, errcode(ERRCODE_READ_ONLY_SQL_TRANSACTION),
				errmsg("this server is a standby, and answers only reads"),
				errhint("Send the request to the primary."));
	needed_queue = Max(needed_queue, queue);
	if (queue > current_queue)
		ereport(ERROR, errstatus(503), errmsg("the request belongs in another queue"));
}

/*
 * Find or prepare the plan for the given arguments. The caller is connected to SPI. Argument
 * i is always parameter i + 1, and the parameters of the others are unused.
 */
static SPIPlanPtr
plan_for(HttpFunction *function, bits32 given)
{
	const char *placeholder = strstr(function->call, "%s");
	const char *separator = "";
	MemoryContext caller;
	StringInfoData sql;
	CallPlan *call_plan;
	SPIPlanPtr plan;

	for (int i = 0; i < list_length(function->plans); i++)
	{
		call_plan = list_nth(function->plans, i);
		if (call_plan->given == given)
			return call_plan->plan;
	}

	Assert(placeholder != NULL);
	initStringInfo(&sql);
	appendBinaryStringInfo(&sql, function->call, (int) (placeholder - function->call));
	for (int i = 0; i < function->count; i++)
	{
		if ((given & (1U << i)) == 0)
			continue;
		appendStringInfo(&sql, "%s%s => $%d", separator, quote_identifier(function->names[i]),
						 i + 1);
		separator = ", ";
	}
	appendStringInfoString(&sql, placeholder + 2);
	plan = SPI_prepare_cursor(sql.data, function->count, function->types,
							  CURSOR_OPT_GENERIC_PLAN | CURSOR_OPT_NO_SCROLL);
	if (plan == NULL || SPI_keepplan(plan) != 0)
		elog(ERROR, "could not prepare \"%s\"", sql.data);

	caller = MemoryContextSwitchTo(cache_context);
	call_plan = palloc(sizeof(CallPlan));
	*call_plan = (CallPlan){given, plan};
	plans = lappend(plans, call_plan);
	function->plans = lappend(function->plans, call_plan);
	MemoryContextSwitchTo(caller);
	return plan;
}

/* Convert the arguments into values and nulls for SPI, and return which were given. */
static bits32
bind_arguments(const HttpFunction *function, Jsonb *arguments, Datum *values, char *nulls)
{
	List *members = object_members(&arguments->root);
	bits32 given = 0;

	/* The functions of catalog_http may print an argument before any public function checks it. */
	if (jsonb_size(arguments).bytes > MAX_HTTP_ARGUMENTS_BYTES)
		ereport(
			ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("the arguments are larger than %d MiB, with their numbers written out in full",
				   MAX_HTTP_ARGUMENTS_BYTES / MEBIBYTE));

	memset(nulls, 'n', function->count);
	for (int i = 0; i < list_length(members); i++)
	{
		JsonbMember *member = list_nth(members, i);
		int at = choose(member->key, function->names, "argument");

		/* A null for an optional argument means its default: clients send null for "not set". */
		if (member->value.type == jbvNull && at >= function->required)
			continue;
		given |= 1U << at;
		if (member->value.type != jbvNull)
		{
			values[at] = coerce_argument(&member->value, function->types[at], member->key);
			nulls[at] = ' ';
		}
	}
	for (int i = 0; i < function->required; i++)
	{
		if ((given & (1U << i)) == 0)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("the argument \"%s\" is missing", function->names[i]));
	}
	return given;
}

Jsonb *
function_call(HttpFunction *function, Jsonb *arguments)
{
	Datum values[MAX_ARGUMENTS] = {0};
	char nulls[MAX_ARGUMENTS];
	bool only_reads = function->queue < QUEUE_WRITE;
	bits32 given;
	Datum result;
	bool isnull;

	Assert(!function->reads_rows);
	functions_require_queue(function->queue);
	given = bind_arguments(function, arguments, values, nulls);

	SPI_connect();
	if (SPI_execute_plan(plan_for(function, given), values, nulls, only_reads, 0) != SPI_OK_SELECT)
		elog(ERROR, "could not run \"%s\"", function->call);
	Assert(SPI_processed == 1);
	result = SPI_getbinval(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1, &isnull);
	if (!isnull)
		result = SPI_datumTransfer(result, false, -1);
	SPI_finish();
	return isnull ? NULL : DatumGetJsonbP(result);
}

bool
function_reads_rows(const HttpFunction *function)
{
	return function->reads_rows;
}

void
function_read_rows(HttpFunction *function, Jsonb *arguments, RowReceiver receive, void *argument)
{
	Datum values[MAX_ARGUMENTS] = {0};
	char nulls[MAX_ARGUMENTS];
	MemoryContext scratch;
	bits32 given;
	Portal rows;

	Assert(function->reads_rows);
	functions_require_queue(function->queue);
	given = bind_arguments(function, arguments, values, nulls);

	SPI_connect();
	rows = SPI_cursor_open(NULL, plan_for(function, given), values, nulls, true);
	scratch = scratch_begin();
	for (SPI_cursor_fetch(rows, true, 1); SPI_processed > 0; SPI_cursor_fetch(rows, true, 1))
	{
		SPITupleTable *fetched = SPI_tuptable;
		bool isnull;
		Datum row = SPI_getbinval(fetched->vals[0], fetched->tupdesc, 1, &isnull);

		MemoryContextSwitchTo(scratch);
		receive(argument, isnull ? NULL : DatumGetJsonbP(row));
		SPI_freetuptable(fetched);
		scratch_reset(scratch);
	}
	scratch_end(scratch);
	SPI_cursor_close(rows);
	SPI_finish();
}
