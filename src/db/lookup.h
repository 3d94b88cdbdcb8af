/*
 * lookup.h
 *		Reading rows of catalog_store's tables without running a statement.
 *
 * Starting the executor costs several times as much as reading a row through an index, so
 * fetches, lineage walks and search read their rows here.  Reads use the active snapshot, as
 * sql_read does, but check no privilege.
 *
 * A Lookup opens a table and an index once, and then finds rows for any number of keys:
 *
 *		lookup_init(&lookup, "dataset", "dataset_pkey", 1, columns);
 *		for (lookup_start(&lookup, key); lookup_next(&lookup);)
 *			use(lookup.values[0]);
 *		lookup_close(&lookup);
 *
 * lookup_row, lookup_prefix and lookup_all do all of that in one call, and return copies.
 * A key is a Datum of its column's type; an mcp_ref has the layout of text.
 */
#ifndef CATALOG_LOOKUP_H
#define CATALOG_LOOKUP_H

#include "access/genam.h"
#include "executor/tuptable.h"

#include "db/sql.h"

#define LOOKUP_MAX_KEYS 4
#define LOOKUP_MAX_COLUMNS SQL_MAX_ARGS

/* The names of the columns to read.  They are numbered from 0 in this order. */
#define LOOKUP_COLUMNS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Expands to two arguments: an array of the given Datums, and its length. */
#define LOOKUP_KEYS(...)                                                                           \
	(const Datum[]){__VA_ARGS__}, sizeof((const Datum[]){__VA_ARGS__}) / sizeof(Datum)

typedef struct Lookup
{
	/*
	 * The chosen columns of the current row.  Values point into a shared buffer, and are valid
	 * only until this Lookup is next started, advanced or closed.
	 */
	const Datum *values;
	const bool *nulls;

	/* The rest is private to lookup.c.  These are set by lookup_init. */
	const char *table_name;
	const char *index_name;
	const char *const *columns;
	int key_count;
	bool reads_from_last_key; /* see lookup_init_from */
	bool reads_backward;	  /* see lookup_init_back_from */
	MemoryContext context;

	/* These are set at the first use. */
	Relation table;			  /* NULL while it is closed */
	Relation index;			  /* NULL if the whole table is scanned */
	IndexScanDesc index_scan; /* NULL likewise */
	struct TableScanDescData *table_scan;
	TupleTableSlot *slot;
	BlockNumber block_count; /* the table's size, once lookup_at_tid has needed it */
	int column_count;
	AttrNumber last_attribute; /* rows are deformed up to this column of the table */
	bool needs_gathering;	   /* false if the columns are the table's first ones, in order */
	AttrNumber attributes[LOOKUP_MAX_COLUMNS];
	Datum gathered_values[LOOKUP_MAX_COLUMNS];
	bool gathered_nulls[LOOKUP_MAX_COLUMNS];
	ScanKeyData keys[LOOKUP_MAX_KEYS];
} Lookup;

/*
 * Prepare to find rows by the first key_count columns of an index.  Nothing is opened until
 * the first use, which also fixes the snapshot.  The Lookup allocates in the memory context
 * that is current here.  The names are not copied, and "columns" ends with NULL.  Naming the
 * table's first columns in their order is fastest.
 */
extern void lookup_init(Lookup *lookup, const char *table, const char *index, int key_count,
						const char *const *columns);

/* The same, but the last key is a lower bound: the rows at or after it are read, in order. */
extern void lookup_init_from(Lookup *lookup, const char *table, const char *index, int key_count,
							 const char *const *columns);

/* The same, but the last key is an upper bound, and the rows are read in reverse order. */
extern void lookup_init_back_from(Lookup *lookup, const char *table, const char *index,
								  int key_count, const char *const *columns);

/* Begin reading the rows that have these keys.  The keys must last while the rows are read. */
#define lookup_start(lookup, ...) lookup_start_keys(lookup, LOOKUP_KEYS(__VA_ARGS__))
extern void lookup_start_keys(Lookup *lookup, const Datum *keys, int key_count);

/* Move to the next row, in index order.  Returns false if there is none. */
extern bool lookup_next(Lookup *lookup);

/* Move to the first row that has these keys.  Returns false if there is none. */
#define lookup_find(lookup, ...) (lookup_start(lookup, __VA_ARGS__), lookup_next(lookup))

/*
 * Move to the visible row that has this tuple id, or return false.  The id may be stale and
 * then leads to an unrelated row, so the caller must check the row's key.
 */
extern bool lookup_at_tid(Lookup *lookup, ItemPointer tid);

/* Return the tuple id of the current row. */
static inline ItemPointerData
lookup_tid(const Lookup *lookup)
{
	return lookup->slot->tts_tid;
}

/* Close what is open.  A later use opens it again, with the snapshot that is active then. */
extern void lookup_close(Lookup *lookup);

/* Return every row of a small table, in no particular order. */
extern SqlRows lookup_all(const char *table, const char *const *columns);

/* Read the row that has this key in a unique column.  If none, *row is all nulls. */
extern bool lookup_row(const char *table, const char *key_column, Datum key,
					   const char *const *columns, SqlRow *row);

/* Return the rows whose first columns in the named index have these values. */
#define lookup_prefix(table, index, columns, ...)                                                  \
	lookup_rows(table, index, columns, LOOKUP_KEYS(__VA_ARGS__))
extern SqlRows lookup_rows(const char *table, const char *index, const char *const *columns,
						   const Datum *keys, int key_count);

#endif
