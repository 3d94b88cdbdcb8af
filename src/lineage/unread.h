/*
 * unread.h
 *		Views and calls that may read tables from which they have no edge.
 */
#ifndef CATALOG_UNREAD_H
#define CATALOG_UNREAD_H

#include "nodes/pg_list.h"

#include "ref/syntax.h"

typedef struct UnanalyzedSql
{
	const char *ref; /* the view, what the call wrote, or else the call */
	const char *connection;
	const char *sql;		 /* in lower case; NULL if only "unplaced" is in doubt */
	Datum unresolved_tables; /* names of tables whose schema is not known */
} UnanalyzedSql;

/* Of a text that could not be parsed. */
extern bool unread_may_write(const char *sql);

/* Sets "is_cut" if their SQL is too much to hold. */
extern List *unanalyzed_load(bool *is_truncated);

/* Why it may read the dataset, or NULL. */
extern const char *unanalyzed_may_read(const UnanalyzedSql *unanalyzed, const Ref *dataset,
									   const char *lower_name);

#endif
