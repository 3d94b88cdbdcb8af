/*
 * patterns.h
 *		The formats that a profile looks for in text.
 */
#ifndef CATALOG_PATTERNS_H
#define CATALOG_PATTERNS_H

#include "nodes/pg_list.h"

#include "sqlparse/analysis.h"

/* An expression that gives the name of the format of the text v, or NULL. */
extern char *patterns_sql(Dialect dialect);
extern List *patterns_names(void);

#endif
