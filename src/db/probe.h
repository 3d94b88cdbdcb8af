/*
 * probe.h
 *		Looking one index up many times, without a statement.
 *
 * It reads with the active snapshot, and checks no privilege.
 */
#ifndef CATALOG_PROBE_H
#define CATALOG_PROBE_H

#include "access/genam.h"
#include "executor/tuptable.h"

#define MAX_PROBE_KEYS 2

/* Give it the names of a table of catalog_store and of its index.  They open at the first use. */
typedef struct Probe
{
	const char *table_name;
	const char *index_name;
	int key_count;		   /* so many leading columns of the index are compared for equality */
	MemoryContext context; /* where it lives: unless it is given, where it was first used */
	Relation table;
	Relation index;
	IndexScanDesc scan;
	TupleTableSlot *row;
	BlockNumber blocks; /* of the table, once probe_at has asked */
	ScanKeyData keys[MAX_PROBE_KEYS];
} Probe;

extern void probe_start(Probe *probe, Datum first_key, Datum second_key);

/* The columns of the next row, none of which may be null, until the next call; or NULL. */
extern const Datum *probe_next(Probe *probe, int column_count);

/* The same for the row at a place, which may be stale and then has none, or any other. */
extern const Datum *probe_at(Probe *probe, ItemPointer place, int column_count);
extern void probe_close(Probe *probe);

#endif
