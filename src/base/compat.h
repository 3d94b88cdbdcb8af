/*
 * compat.h
 *		Macros that hide the differences between PostgreSQL 15, 16, 17 and 18.
 */
#ifndef CATALOG_COMPAT_H
#define CATALOG_COMPAT_H

#if PG_VERSION_NUM < 150000
#error "catalog needs PostgreSQL 15 or later"
#endif

#if PG_VERSION_NUM >= 160000
#include "varatt.h"

#define compat_backend_entry(index) pgstat_get_local_beentry_by_index(index)
#define compat_can_set_role(member, role) member_can_set_role(member, role)
#else
#define compat_backend_entry(index) pgstat_fetch_stat_local_beentry(index)
#define compat_can_set_role(member, role) is_member_of_role(member, role)
#endif

/* Fetch a copy of the next sorted Datum.  From 16 on, the copy must be asked for. */
#if PG_VERSION_NUM >= 160000
#define compat_sorted_copy(sort, value, isnull)                                                    \
	tuplesort_getdatum(sort, true, true, value, isnull, NULL)
#else
#define compat_sorted_copy(sort, value, isnull) tuplesort_getdatum(sort, true, value, isnull, NULL)
#endif

/*
 * compat_ended_transactions increases whenever a transaction that wrote ends, on a standby too.
 * compat_lasting_wait_set creates a WaitEventSet that outlives the transaction.
 */
#if PG_VERSION_NUM >= 170000
#define compat_ended_transactions() (TransamVariables->xactCompletionCount)
#define compat_lasting_wait_set(events) CreateWaitEventSet(NULL, events)
#define compat_lock_held_by_me(tag, mode) LockHeldByMe(tag, mode, false)
#else
#define compat_ended_transactions() (ShmemVariableCache->xactCompletionCount)
#define compat_lasting_wait_set(events) CreateWaitEventSet(TopMemoryContext, events)
#define compat_lock_held_by_me(tag, mode) LockHeldByMe(tag, mode)
#endif

#if PG_VERSION_NUM >= 180000
#define compat_is_descending(pathkey) ((pathkey)->pk_cmptype == COMPARE_GT)
#define compat_all_columns(entry, position, columns)                                               \
	expandRTE(entry, position, 0, VAR_RETURNING_DEFAULT, -1, true, NULL, columns)
#define COMPAT_NORETURN pg_noreturn
#define compat_index_beginscan(table, index, snapshot, keys)                                       \
	index_beginscan(table, index, snapshot, NULL, keys, 0)
#else
#define compat_is_descending(pathkey) ((pathkey)->pk_strategy == BTGreaterStrategyNumber)
#define compat_all_columns(entry, position, columns)                                               \
	expandRTE(entry, position, 0, -1, true, NULL, columns)
#define COMPAT_NORETURN pg_attribute_noreturn()
#define compat_index_beginscan(table, index, snapshot, keys)                                       \
	index_beginscan(table, index, snapshot, keys, 0)
#endif

#endif
