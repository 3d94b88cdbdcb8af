/*
 * spill_file.h
 *		Records put aside in order, on disk once they are many.
 */
#ifndef CATALOG_SPILL_FILE_H
#define CATALOG_SPILL_FILE_H

#include "db/record.h"

typedef struct SpillFile SpillFile;

/* It may be filled inside a later subtransaction, even one that is rolled back. */
extern SpillFile *spill_begin(void);
extern void spill_put(SpillFile *file, Datum record);

/* After the last put.  The record is valid until the next call. */
extern bool spill_next(SpillFile *file, Datum *record);
extern void spill_end(SpillFile *file);

#endif
