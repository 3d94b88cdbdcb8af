/*
 * name_locks.h
 *		Exclusive locks on names, of which a transaction may hold any number.
 *
 * A name, such as a dataset's reference, need not belong to any row.  Each is within the class and
 * the id of an advisory lock (see locks.h), but does not conflict with that lock.
 */
#ifndef CATALOG_NAME_LOCKS_H
#define CATALOG_NAME_LOCKS_H

#include "access/transam.h"
#include "nodes/pg_list.h"

#include "db/locks.h"

/* Lock these strings until the transaction ends.  Two single calls cannot deadlock. */
extern void names_lock(LockClass class, int32 id, const List *names);

/*
 * Return another transaction that has locked this name, or InvalidTransactionId if there is none.
 * A NULL name stands for every name.
 */
extern TransactionId name_holder(LockClass class, int32 id, const char *name);

#endif
