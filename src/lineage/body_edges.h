/*
 * body_edges.h
 *		Turning the body of a routine, or the rules of a table, into lineage edges.
 *
 * What a routine reads or calls gets an edge to the routine.  What it only writes or names gets an
 * indirect edge to it: the routine would break without it, but takes no data from it.  A statement
 * that loads one table from another gives the edge between those two.
 */
#ifndef CATALOG_BODY_EDGES_H
#define CATALOG_BODY_EDGES_H

#include "lineage/statement.h"

/* A scanned routine, or a table or view that has rules. */
typedef struct BodyOwner
{
	const Connection *connection;
	const char *ref;
	NamePath path;
	const char *definition; /* or NULL */
	Jsonb *structure;		/* see sources/postgres/routines.h and rules.h */
	const char **columns;
	int column_count;
} BodyOwner;

/* What is stored in catalog_store.body_reading.  Each list is a sorted set of strings. */
typedef struct BodyReading
{
	List *uses;		/* the references of the datasets that it names */
	List *targets;	/* those of the datasets that it gave edges into */
	List *names;	/* the bare names of the tables that it names and the routines that it calls */
	List *unplaced; /* the names of tables whose schema is not known */
	StringInfo unread;		/* text that may name further tables */
	const char *blind_spot; /* why it may use tables that it does not name, or NULL */
} BodyReading;

/* Analyze the owner's bodies, and add their edges as seen at this time. */
extern BodyReading body_add_edges(const BodyOwner *owner, EdgeWriter *writer, TimestampTz at);

#endif
