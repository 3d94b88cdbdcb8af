/*
 * batch.h
 *		Writing many rows with few statements.
 *
 * Rows are collected, and then passed to each statement as the array $1, which it reads with
 * "unnest($1) AS r (name type, ...)".  Any fixed arguments follow from $2 on.
 */
#ifndef CATALOG_BATCH_H
#define CATALOG_BATCH_H

#include "db/sql.h"

typedef struct RowBatch RowBatch;

/*
 * batch_begin(statements, fixed arguments...) starts a batch in the current memory context.  The
 * statements end with NULL, and run in order at each flush.  Neither they nor the values of the
 * fixed arguments are copied.
 */
#define batch_begin(...) SQL_CALL(batch_create, __VA_ARGS__, {0})

/* batch_add(batch, values...) adds one row.  Every row must have the same types. */
#define batch_add(...) SQL_CALL(batch_add_row, __VA_ARGS__, {0})

/* What batch_begin calls.  "fixed" ends with a zeroed argument. */
extern RowBatch *batch_create(const char *const *statements, const SqlArg *fixed);

/* A faster variant that plans its statements only once.  Use it if they join no table. */
extern RowBatch *batch_create_inserts(const char *const *statements, const SqlArg *fixed);

/* What batch_add calls.  It copies the values, and flushes once there are enough rows. */
extern void batch_add_row(RowBatch *batch, const SqlArg *values);

/* Run the statements on the collected rows.  Call this after the last row. */
extern void batch_flush(RowBatch *batch);

#endif
