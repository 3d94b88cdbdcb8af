/*
 * batch.h
 *		Writing many rows with few statements.
 *
 * The rows reach each statement as $1, to be read with
 * "unnest($1) AS r (name type, ...)".  The fixed arguments follow from $2 on.
 */
#ifndef CATALOG_BATCH_H
#define CATALOG_BATCH_H

#include "db/sql.h"

typedef struct Batch Batch;

/* The statements end with NULL, and run in order on each lot of rows. */
#define batch_begin(...) SQL_CALL(batch_create, __VA_ARGS__, {0})
#define batch_add(...) SQL_CALL(batch_add_row, __VA_ARGS__, {0})

extern Batch *batch_create(const char *const *statements, const SqlArg *fixed);

/* Quicker, for statements that join no table, so that one plan suits any size. */
extern Batch *batch_create_inserts(const char *const *statements, const SqlArg *fixed);

/* The values are copied.  It flushes by itself once enough rows have gathered. */
extern void batch_add_row(Batch *batch, const SqlArg *values);
extern void batch_flush(Batch *batch);

#endif
