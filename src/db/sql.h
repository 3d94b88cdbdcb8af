/*
 * sql.h
 *		Short, parameterised SQL on our own tables, planned once.
 *
 * The statement must be a string constant: its address is the key of its plan.
 * It runs as the current user under the current search_path, so the caller is a
 * SECURITY DEFINER function with a pinned path, or inside identity_enter().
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

#include "db/arrays.h"

#define SQL_MAX_ARGS 24

typedef struct SqlArg
{
	Datum value;
	Oid type;
	bool isnull;
} SqlArg;

/* Rows live in the memory context that was current when they were read. */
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

/* The arguments end with a zeroed one, which also lets a statement have none. */
#define SQL_CALL(function, statement, ...) function(statement, (const SqlArg[]){__VA_ARGS__})

/* With the caller's snapshot, as a STABLE function reads. */
#define sql_read(...) SQL_CALL(sql_run_read, __VA_ARGS__, {0})

/* With a new snapshot that sees our own writes: for any statement of a writer. */
#define sql_exec(...) SQL_CALL(sql_run_exec, __VA_ARGS__, {0})

/* The same for many rows: planned at each run, for the size that the tables have by then. */
#define sql_bulk(...) SQL_CALL(sql_run_bulk, __VA_ARGS__, {0})
#define sql_cursor(...) SQL_CALL(sql_run_cursor, __VA_ARGS__, {0})

extern SqlRows sql_run_read(const char *statement, const SqlArg *args);
extern SqlRows sql_run_exec(const char *statement, const SqlArg *args);
extern SqlRows sql_run_bulk(const char *statement, const SqlArg *args);
extern SqlCursor *sql_run_cursor(const char *statement, const SqlArg *args);

/* The row is valid until the next call.  The cursor closes itself at its end. */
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

/* A count, where a negative one is unknown. */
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

static inline SqlArg
arg_jsonb(const Jsonb *value)
{
	return value == NULL ? arg_null(JSONBOID) : arg_datum(JSONBOID, PointerGetDatum(value));
}

static inline SqlArg
arg_texts(const char *const *strings, int count)
{
	return arg_datum(TEXTARRAYOID, text_array(strings, count));
}

static inline SqlRow
sql_row(SqlRows rows, int64 index)
{
	return (SqlRow){rows.tuples[index], rows.description};
}

/* Columns count from 0.  A null gives 0, false or NULL. */
extern bool row_is_null(SqlRow row, int column);
extern Datum row_datum(SqlRow row, int column);
extern bool row_bool(SqlRow row, int column);
extern int32 row_int4(SqlRow row, int column);
extern int64 row_int8(SqlRow row, int column); /* bigint or timestamptz */
extern char *row_text(SqlRow row, int column); /* text or mcp_ref */
extern Jsonb *row_jsonb(SqlRow row, int column);

/* For a writer: make the active snapshot one that sees all that is written by now. */
extern void snapshot_push_fresh(void);

#endif
