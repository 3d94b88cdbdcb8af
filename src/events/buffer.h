/*
 * buffer.h
 *		The records that a transaction has set aside for its commit.
 *
 * The rollback of a subtransaction discards the records that it added.  All but the last few are in
 * a temporary file, so memory does not grow with their number.
 */
#ifndef CATALOG_EVENTS_BUFFER_H
#define CATALOG_EVENTS_BUFFER_H

#include "db/record.h"

typedef struct CommitBuffer CommitBuffer;

/* Begin a buffer that lasts until the transaction ends.  Call buffer_close before a commit. */
extern CommitBuffer *buffer_begin(void);
extern void buffer_close(CommitBuffer *buffer);

extern void buffer_add(CommitBuffer *buffer, Datum record);

/* Discard what this subtransaction added, and what those inside it added. */
extern void buffer_roll_back(CommitBuffer *buffer, SubTransactionId subtransaction);

extern int64 buffer_count(const CommitBuffer *buffer);

/* Return whether the records have outgrown memory, which takes about a thousand events. */
extern bool buffer_is_large(const CommitBuffer *buffer);

/* Call "visit" with each record in order, in a memory context that is reset after each. */
extern void buffer_read(const CommitBuffer *buffer,
						void (*visit)(void *argument, RecordReader record), void *argument);

#endif
