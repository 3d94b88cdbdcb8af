/*
 * entry_reader.h
 *		Reading search entries from the tables.
 *
 * The reader uses the active snapshot, and makes no access check.
 */
#ifndef CATALOG_ENTRY_READER_H
#define CATALOG_ENTRY_READER_H

#include "search/entry.h"

typedef struct EntryReader EntryReader;

/* Begin reading. "with_factors" also reads the inputs of the score in static_score.h. */
extern EntryReader *entry_reader_begin(bool with_factors);

/*
 * Read the entry that has this key, or return false if there is none.  "indexed" is what the index
 * has for the entry, or NULL.  The entry is valid until the next call, or until the current memory
 * context is reset.
 */
extern bool entry_read(EntryReader *reader, int64 key, const EntryRows *indexed,
					   SearchEntry *entry);
extern void entry_reader_end(EntryReader *reader);

#endif
