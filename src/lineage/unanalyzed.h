/*
 * unanalyzed.h
 *		SQL that could not be fully analyzed, and so may read tables without having an edge.
 */
#ifndef CATALOG_LINEAGE_UNANALYZED_H
#define CATALOG_LINEAGE_UNANALYZED_H

#include "nodes/pg_list.h"

#include "authz/caller.h"
#include "ref/syntax.h"

/* A view, a routine, or a call (one recorded statement), whose SQL could not be fully analyzed. */
typedef struct UnanalyzedSql
{
	const char *ref; /* the dataset, or the one that the call wrote, or else the call */
	const char *connection;
	const char *sql;		 /* in lower case; NULL if it was analyzed, or is over the size limit */
	Datum unresolved_tables; /* a text[] of the table names whose schema is not known */
	const char *via;		 /* see Dependent */
} UnanalyzedSql;

/* Guess from its keywords whether a statement that could not be parsed may write. */
extern bool unanalyzed_may_write(const char *sql);

/* Guess whether a routine's body that could not be parsed may run a string as SQL. */
extern bool unanalyzed_may_execute(const char *body);

/*
 * Return a list of every UnanalyzedSql.  Sets *is_truncated if the text of some was left out,
 * because the total exceeds MAX_UNANALYZED_BYTES.
 */
extern List *unanalyzed_load(bool *is_truncated);

/*
 * Return the reason why this SQL may read a dataset, or NULL if nothing suggests that it does.
 * "lower_name" is the last part of the dataset's path, in lower case.
 */
extern const char *unanalyzed_may_read(const UnanalyzedSql *unanalyzed, const Ref *dataset,
									   const char *lower_name);

/*
 * Return sentences about the connection's routines that may use a table without naming it.  Those
 * that are hidden from the caller are only counted.
 */
extern List *unanalyzed_blind_spots(const Caller *caller, const char *connection);

#endif
