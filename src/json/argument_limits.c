/*
 * argument_limits.c
 *		The limit of each text, text[] and jsonb argument of the public functions.
 *
 * These limits are the outer ones, which keep memory and error messages small.  A function may have
 * a tighter rule of its own, such as 128 bytes for the name of a new connection.  docs/limits.md
 * lists both kinds, and test/t/argument_limits.t checks every argument against that page.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "access/htup_details.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "utils/builtins.h"
#include "utils/syscache.h"

#include "base/compat.h"
#include "base/jsonb_size.h"
#include "base/limits.h"
#include "json/argument_limits.h"
#include "text/utf8.h"

typedef struct ArgumentLimit
{
	Oid type;
	const char *name;	  /* NULL for any */
	const char *function; /* NULL for any */
	int bytes;
	int depth;
} ArgumentLimit;

/* The first row that matches applies. */
static const ArgumentLimit limits[] = {
	{TEXTOID, "sql", NULL, MAX_STATEMENT_BYTES, 0},
	{TEXTOID, "query", NULL, MAX_PROSE_BYTES, 0},
	{TEXTOID, "note", NULL, MAX_PROSE_BYTES, 0},
	{TEXTOID, "description", NULL, MAX_PROSE_BYTES, 0},
	{TEXTOID, NULL, NULL, MAX_TEXT_ARGUMENT_BYTES, 0},

	{TEXTARRAYOID, NULL, NULL, MAX_ARRAY_ARGUMENT_BYTES, 0},

	{JSONBOID, "record", NULL, MAX_CAPTURE_BYTES, MAX_CURATION_NESTING},
	{JSONBOID, "changes", NULL, MAX_BULK_ARGUMENT_BYTES, MAX_NESTING},
	{JSONBOID, "datasets", NULL, MAX_BULK_ARGUMENT_BYTES, MAX_NESTING},
	{JSONBOID, "event", NULL, MAX_BULK_ARGUMENT_BYTES, MAX_NESTING},
	{JSONBOID, "manifest", NULL, MAX_BULK_ARGUMENT_BYTES, MAX_NESTING},
	{JSONBOID, "run", NULL, MAX_BULK_ARGUMENT_BYTES, MAX_NESTING},

	/* A connection's options may hold a schema document. */
	{JSONBOID, "options", "catalog_add_connection", MAX_BULK_ARGUMENT_BYTES, MAX_NESTING},
	{JSONBOID, "options", "catalog_alter_connection", MAX_BULK_ARGUMENT_BYTES, MAX_NESTING},
	{JSONBOID, NULL, NULL, MAX_JSON_ARGUMENT_BYTES, MAX_NESTING},
};

static const ArgumentLimit *
find_limit(Oid type, const char *name, const char *function)
{
	for (size_t i = 0; i < lengthof(limits); i++)
	{
		const ArgumentLimit *limit = &limits[i];

		if (limit->type == type && (limit->name == NULL || same_text(limit->name, name)) &&
			(limit->function == NULL || same_text(limit->function, function)))
		{
			Assert(limit->bytes >= MAX_TEXT_ARGUMENT_BYTES);
			return limit;
		}
	}
	elog(ERROR, "arguments of type %u have no limit", type);
}

/* A text or an array is measured without being fetched or decompressed.  JSON may be overestimated.
 */
static JsonbSize
size_bound(Oid type, Datum value)
{
	if (type == JSONBOID)
		return jsonb_size_bound(DatumGetJsonbP(value));
	return (JsonbSize){.bytes = (int64) (toast_raw_datum_size(value) - VARHDRSZ)};
}

/* Whether a value is within even the smallest limits.  Nearly all are, and need no look-up. */
static bool
is_small(JsonbSize size)
{
	return size.bytes <= MAX_TEXT_ARGUMENT_BYTES && size.depth <= MAX_CURATION_NESTING;
}

static void
require_within(const ArgumentLimit *limit, Datum value, JsonbSize size, const char *name)
{
	/* "size" is only a bound.  Measure exactly before refusing. */
	if (limit->type == JSONBOID && (size.bytes > limit->bytes || size.depth > limit->depth))
		size = jsonb_size(DatumGetJsonbP(value));
	if (size.bytes > limit->bytes)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("\"%s\" is too long: it has %lld bytes, and the limit is %d", name,
					   (long long) size.bytes, limit->bytes),
				limit->type == JSONBOID
					? errdetail("JSON is measured with its numbers written out in full.")
					: 0);
	if (size.depth > limit->depth)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("\"%s\" is nested too deeply: it has %d levels, and the limit is %d", name,
					   size.depth, limit->depth));
}

void
argument_require_limit(FunctionCallInfo fcinfo, int number, Oid type, Datum value)
{
	JsonbSize size = size_bound(type, value);
	HeapTuple function;
	Oid *types;
	char **names;
	char *modes;

	if (is_small(size))
		return;

	function = SearchSysCache1(PROCOID, ObjectIdGetDatum(fcinfo->flinfo->fn_oid));
	if (!HeapTupleIsValid(function) ||
		get_func_arg_info(function, &types, &names, &modes) <= number || names == NULL)
		elog(ERROR, "argument %d of function %u has no name", number + 1, fcinfo->flinfo->fn_oid);
	require_within(
		find_limit(type, names[number], NameStr(((Form_pg_proc) GETSTRUCT(function))->proname)),
		value, size, names[number]);
	ReleaseSysCache(function);
}

void
named_value_require_limit(const char *name, Oid type, Datum value)
{
	JsonbSize size = size_bound(type, value);

	if (!is_small(size))
		require_within(find_limit(type, name, NULL), value, size, name);
}

/* Lets SQL functions check an argument.  A value of a type that has no limit is just returned. */
PG_FUNCTION_INFO_V1(catalog_store_limited);
Datum
catalog_store_limited(PG_FUNCTION_ARGS)
{
	Oid type = get_fn_expr_argtype(fcinfo->flinfo, 0);

	if (type == TEXTOID || type == TEXTARRAYOID || type == JSONBOID)
		named_value_require_limit(text_to_cstring(PG_GETARG_TEXT_PP(1)), type, PG_GETARG_DATUM(0));
	return PG_GETARG_DATUM(0);
}
