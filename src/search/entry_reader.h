/*
 * entry_reader.h
 */
#ifndef CATALOG_ENTRY_READER_H
#define CATALOG_ENTRY_READER_H

#include "search/entry.h"

typedef struct EntryReader EntryReader;

/* It reads with the active snapshot. */
extern EntryReader *entry_reader_begin(bool with_factors);

/* False if there is none.  It lasts until the next call, and as the current context does. */
extern bool entry_read(EntryReader *reader, int64 key, bool may_be_curated, SearchEntry *entry);
extern void entry_reader_end(EntryReader *reader);

#endif
