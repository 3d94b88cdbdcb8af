/*
 * functions.c
 *		Calling the extension's SQL functions by name, with JSON for arguments.
 *
 * The view catalog_store.http_function says which there are, so a new public
 * function is served without a change here.  Each is planned once for each set
 * of arguments that it is given.
 */
#include "postgres.h"

#include "access/xact.h"
#include "access/xlog.h"
#include "executor/spi.h"
#include "utils/inval.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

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

/* A function with 13 optional arguments alone could be given 8192 sets of them. */
#define MAX_VARIANTS 256

typedef struct Variant
{
	bits32 given; /* a bit for each argument */
	SPIPlanPtr plan;
} Variant;

struct Function
{
	const char *call;	  /* a SELECT, with %s for the arguments */
	const char *left_out; /* why it is not served, or NULL */
	Lane lane;
	int count;
	int required;
	const char *names[MAX_ARGUMENTS + 1];
	Oid types[MAX_ARGUMENTS];
	List *variants;
};

static MemoryContext directory_context;
static StringMap *directories[2]; /* by whether they are public */
static List *variants;
static bool is_current;
static bool is_installed;
static uint64 generation;
static Lane this_lane;
static Lane wanted_lane;

static void
on_function_change(Datum argument, int cache, uint32 hash)
{
	generation++;
	is_current = false;
}

static Function *
function_of_row(SqlRow row)
{
	static const char *const lanes[] = {"quick", "read", "write", "source", NULL};
	Function *function = palloc0(sizeof(Function));
	const char **names = text_array_elements(row_datum(row, 6), &function->count);

	if (function->count > MAX_ARGUMENTS)
		elog(ERROR, "function \"%s\" has too many arguments", row_text(row, 0));
	function->call = row_text(row, 2);
	function->left_out = row_text(row, 3);
	function->lane = (Lane) choose(row_text(row, 4), lanes, "lane");
	function->required = row_int4(row, 5);
	memcpy(function->names, names, function->count * sizeof(char *));
	memcpy(function->types, ((oidvector *) DatumGetPointer(row_datum(row, 7)))->values,
		   function->count * sizeof(Oid));
	return function;
}

static void
forget_directory(void)
{
	if (directory_context == NULL)
	{
		directory_context =
			AllocSetContextCreate(TopMemoryContext, "catalog functions", ALLOCSET_DEFAULT_SIZES);
		CacheRegisterSyscacheCallback(PROCOID, on_function_change, 0);
	}
	for (int i = 0; i < list_length(variants); i++)
		SPI_freeplan(((Variant *) list_nth(variants, i))->plan);
	variants = NIL;
	MemoryContextReset(directory_context);
}

static void
read_directory(void)
{
	uint64 started_at = generation;
	SqlRows rows = {0};
	MemoryContext caller;

	forget_directory();
	is_installed = OidIsValid(extension_owner());
	if (is_installed)
		rows = sql_read("SELECT name, is_public, call, left_out, lane, required, argument_names, "
						"argument_types FROM catalog_store.http_function");

	caller = MemoryContextSwitchTo(directory_context);
	directories[false] = map_create();
	directories[true] = map_create();
	for (int64 i = 0; i < rows.count; i++)
	{
		SqlRow row = sql_row(rows, i);

		map_put(directories[row_bool(row, 1)], row_text(row, 0), function_of_row(row));
	}
	MemoryContextSwitchTo(caller);
	is_current = generation == started_at;
}

void
functions_begin(Lane lane)
{
	this_lane = lane;
	wanted_lane = LANE_QUICK;
	if (list_length(variants) > MAX_VARIANTS)
		is_current = false;
	if (!is_current)
		read_directory();
	if (!is_installed)
		ereport(ERROR, errstatus(503),
				errmsg("the catalog is not installed in database \"%s\"", setting_http_database),
				errhint("Run CREATE EXTENSION catalog there, or set catalog.http_database."));
}

Lane
functions_wanted_lane(void)
{
	return wanted_lane;
}

bool
functions_are_in_wrong_lane(void)
{
	return wanted_lane > this_lane;
}

uint64
functions_generation(void)
{
	return generation;
}

Function *
function_named(const char *name)
{
	Function *function = map_get(directories[false], name);

	if (function == NULL)
		elog(ERROR, "function catalog_http.%s is missing", name);
	return function;
}

Function *
function_public(const char *name)
{
	Function *function = map_get(directories[true], name);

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

bool
function_takes(const Function *function, const char *argument)
{
	for (int i = 0; i < function->count; i++)
	{
		if (strcmp(function->names[i], argument) == 0)
			return true;
	}
	return false;
}

void
functions_enter_lane(Lane lane)
{
	if (lane >= LANE_WRITE && RecoveryInProgress())
		ereport(ERROR, errcode(ERRCODE_READ_ONLY_SQL_TRANSACTION),
				errmsg("this server is a standby, and answers only reads"),
				errhint("Send the request to the primary."));
	wanted_lane = Max(wanted_lane, lane);
	if (lane > this_lane)
		ereport(ERROR, errstatus(503), errmsg("the request belongs in another lane"));
}

/* Within SPI.  Every argument is a parameter, and those that were not given go unused. */
static SPIPlanPtr
plan_for(Function *function, bits32 given)
{
	const char *hole = strstr(function->call, "%s");
	const char *separator = "";
	MemoryContext caller;
	StringInfoData sql;
	Variant *variant;
	SPIPlanPtr plan;

	for (int i = 0; i < list_length(function->variants); i++)
	{
		variant = list_nth(function->variants, i);
		if (variant->given == given)
			return variant->plan;
	}

	initStringInfo(&sql);
	appendBinaryStringInfo(&sql, function->call, (int) (hole - function->call));
	for (int i = 0; i < function->count; i++)
	{
		if ((given & (1U << i)) == 0)
			continue;
		appendStringInfo(&sql, "%s%s => $%d", separator, quote_identifier(function->names[i]),
						 i + 1);
		separator = ", ";
	}
	appendStringInfoString(&sql, hole + 2);
	plan = SPI_prepare_cursor(sql.data, function->count, function->types, CURSOR_OPT_GENERIC_PLAN);
	if (plan == NULL || SPI_keepplan(plan) != 0)
		elog(ERROR, "could not prepare \"%s\"", sql.data);

	caller = MemoryContextSwitchTo(directory_context);
	variant = palloc(sizeof(Variant));
	*variant = (Variant){given, plan};
	variants = lappend(variants, variant);
	function->variants = lappend(function->variants, variant);
	MemoryContextSwitchTo(caller);
	return plan;
}

static bits32
bind(const Function *function, Jsonb *arguments, Datum *values, char *nulls)
{
	List *members = object_members(&arguments->root);
	bits32 given = 0;

	memset(nulls, 'n', function->count);
	for (int i = 0; i < list_length(members); i++)
	{
		Member *member = list_nth(members, i);
		int at = choose(member->key, function->names, "argument");

		/* Clients send a null for what they mean to leave out. */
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
function_call(Function *function, Jsonb *arguments)
{
	Datum values[MAX_ARGUMENTS] = {0};
	char nulls[MAX_ARGUMENTS];
	bool only_reads = function->lane < LANE_WRITE;
	bits32 given;
	Datum result;
	bool isnull;

	functions_enter_lane(function->lane);
	given = bind(function, arguments, values, nulls);

	SPI_connect();
	if (SPI_execute_plan(plan_for(function, given), values, nulls, only_reads, 0) != SPI_OK_SELECT)
		elog(ERROR, "could not run \"%s\"", function->call);
	result = SPI_getbinval(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1, &isnull);
	if (!isnull)
		result = SPI_datumTransfer(result, false, -1);
	SPI_finish();
	return isnull ? NULL : DatumGetJsonbP(result);
}
