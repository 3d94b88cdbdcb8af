/*
 * spill_file.h
 *		A sequence of records (see record.h) that is written once and read once, and spills to disk.
 */
#ifndef CATALOG_SPILL_FILE_H
#define CATALOG_SPILL_FILE_H

#include "db/record.h"

typedef struct SpillFile SpillFile;

/*
 * Begin in the current memory context and resource owner.  Records may be added inside a later
 * subtransaction, and they survive its rollback.
 */
extern SpillFile *spill_begin(void);
extern void spill_put(SpillFile *file, Datum record);

/* Return true only if the records were added in the order of sorter.h. */
extern bool spill_is_sorted(const SpillFile *file);

/* Read the next record, once all are added.  It is valid until the next call. */
extern bool spill_next(SpillFile *file, Datum *record);
extern void spill_end(SpillFile *file);

#endif
