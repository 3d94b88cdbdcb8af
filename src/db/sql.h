/*
 * sql.h
 *		Running parameterized SQL on our own tables, with cached plans.
 *
 * A statement must be a string constant, because its address is the key of its plan.  It runs as
 * the current user under the current search_path.  The caller must therefore be a SECURITY
 * DEFINER function with a pinned path, or be inside identity_enter().
 */
#ifndef CATALOG_SQL_H
#define CATALOG_SQL_H

#include "access/htup.h"
#include "access/tupdesc.h"
#include "catalog/pg_type.h"
#include "datatype/timestamp.h"
#include "utils/builtins.h"
#include "utils/jsonb.h"
#include "utils/portal.h"

#include "base/jsonb_size.h"
#include "db/arrays.h"

#define SQL_MAX_ARGS 24

/* An argument of a statement.  The arg_* functions below make one. */
typedef struct SqlArg
{
	Datum value;
	Oid type;
	bool isnull;
} SqlArg;

/* A statement's result.  It lives in the memory context that was current when it was read. */
typedef struct SqlRows
{
	int64 count; /* rows returned, or changed by a statement that returns none */
	HeapTuple *tuples;
	TupleDesc description;
} SqlRows;

typedef struct SqlRow
{
	HeapTuple tuple;
	TupleDesc description;
} SqlRow;

typedef struct SqlCursor SqlCursor;

/*
 * The macros below take a statement and its arguments, and append a zeroed argument as an end
 * mark.  That also lets a statement have no arguments.
 */
#define SQL_CALL(function, statement, ...) function(statement, (const SqlArg[]){__VA_ARGS__})

/* Run a read-only statement with the active snapshot, as a STABLE function does. */
#define sql_read(...) SQL_CALL(sql_run_read, __VA_ARGS__, {0})

/* Run a statement with a new snapshot, which sees this transaction's earlier writes. */
#define sql_exec(...) SQL_CALL(sql_run_exec, __VA_ARGS__, {0})

/* Like sql_exec, but with the active snapshot, which may be later than the transaction's. */
#define sql_exec_active(...) SQL_CALL(sql_run_exec_active, __VA_ARGS__, {0})

/* Like sql_exec, but planned at each run for the tables' current sizes.  Use it for many rows. */
#define sql_bulk(...) SQL_CALL(sql_run_bulk, __VA_ARGS__, {0})

/* Like sql_bulk, but returns a cursor, which fetches a few rows at a time. */
#define sql_cursor(...) SQL_CALL(sql_run_cursor, __VA_ARGS__, {0})

extern SqlRows sql_run_read(const char *statement, const SqlArg *args);
extern SqlRows sql_run_exec(const char *statement, const SqlArg *args);
extern SqlRows sql_run_exec_active(const char *statement, const SqlArg *args);
extern SqlRows sql_run_bulk(const char *statement, const SqlArg *args);
extern SqlCursor *sql_run_cursor(const char *statement, const SqlArg *args);

/*
 * Fetch the next row, or return false at the end, where the cursor closes itself.  The row, and
 * any Datum or jsonb that was read from it, is valid only until the next call.
 */
extern bool sql_cursor_next(SqlCursor *cursor, SqlRow *row);

static inline SqlArg
arg_datum(Oid type, Datum value)
{
	return (SqlArg){.type = type, .value = value};
}

static inline SqlArg
arg_null(Oid type)
{
	return (SqlArg){.type = type, .isnull = true};
}

static inline SqlArg
arg_bool(bool value)
{
	return arg_datum(BOOLOID, BoolGetDatum(value));
}

static inline SqlArg
arg_int4(int32 value)
{
	return arg_datum(INT4OID, Int32GetDatum(value));
}

static inline SqlArg
arg_int8(int64 value)
{
	return arg_datum(INT8OID, Int64GetDatum(value));
}

/* Make a bigint argument from a count.  A negative count means unknown, and gives null. */
static inline SqlArg
arg_count(int64 value)
{
	return value < 0 ? arg_null(INT8OID) : arg_int8(value);
}

static inline SqlArg
arg_time(TimestampTz value)
{
	return arg_datum(TIMESTAMPTZOID, Int64GetDatum(value));
}

static inline SqlArg
arg_text(const char *value)
{
	return value == NULL ? arg_null(TEXTOID) : arg_datum(TEXTOID, CStringGetTextDatum(value));
}

/* Only for an aspect's value, which has a limit of its own, and may be oversized from 0.1.0. */
static inline SqlArg
arg_unchecked_jsonb(const Jsonb *value)
{
	return value == NULL ? arg_null(JSONBOID) : arg_datum(JSONBOID, PointerGetDatum(value));
}

/* Raises an error for a value that is too large or too deep to store. */
static inline SqlArg
arg_jsonb(const Jsonb *value)
{
	if (value != NULL)
		jsonb_require_storable(value);
	return arg_unchecked_jsonb(value);
}

static inline SqlArg
arg_texts(const char *const *strings, int count)
{
	return arg_datum(TEXTARRAYOID, text_array(strings, count));
}

static inline SqlRow
sql_row(SqlRows rows, int64 index)
{
	Assert(index >= 0 && index < rows.count && rows.tuples != NULL);
	return (SqlRow){rows.tuples[index], rows.description};
}

/*
 * Read a column, counting from 0.  A null gives 0, false or NULL.  row_text returns a copy, but
 * the results of row_datum and row_jsonb may point into the row.
 */
extern bool row_is_null(SqlRow row, int column);
extern Datum row_datum(SqlRow row, int column);
extern bool row_bool(SqlRow row, int column);
extern int32 row_int4(SqlRow row, int column);
extern int64 row_int8(SqlRow row, int column); /* bigint or timestamptz */
extern char *row_text(SqlRow row, int column); /* text or mcp_ref */
extern Jsonb *row_jsonb(SqlRow row, int column);

/* Push a new active snapshot that sees this transaction's writes so far.  The caller pops it. */
extern void snapshot_push_fresh(void);

#endif
