/*
 * keyed.h
 *		Reading rows by one key, with their text left where it lies.
 *
 * A probe whose columns are given by name, and may be null.  They count from 0 in
 * the order given, and their values last until the next row is read.
 */
#ifndef CATALOG_KEYED_H
#define CATALOG_KEYED_H

#include "db/probe.h"
#include "db/sql.h"
#include "search/words.h"

typedef struct Keyed
{
	Probe probe;
	const char *const *columns;
	int places[SQL_MAX_ARGS];
	int width;
} Keyed;

/* It lives in the current context.  The list of columns ends with NULL. */
extern Keyed keyed_begin(const char *name, const char *index, const char *const *columns);
extern void keyed_start(Keyed *table, Datum key);
extern bool keyed_next(Keyed *table);

/* Start, and go to the first row. */
extern bool keyed_find(Keyed *table, Datum key);
extern void keyed_end(Keyed *table);

static inline bool
keyed_is_null(const Keyed *table, int column)
{
	return table->probe.row->tts_isnull[table->places[column]];
}

static inline Datum
keyed_value(const Keyed *table, int column)
{
	return table->probe.row->tts_values[table->places[column]];
}

/* A null is empty, in an array too. */
extern Span keyed_text(const Keyed *table, int column);
extern Span *keyed_texts(const Keyed *table, int column, int *count);

#endif
