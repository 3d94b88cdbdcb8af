/*
 * workspace.h
 *		The memory, interned names and work limits of one analysis.
 *
 * A short statement can cause much work: each star copies a whole list of columns.  So the
 * workspace counts all bytes allocated and all steps taken, and raises an error past a
 * limit.
 *
 * Everything is allocated in the caller's memory context, and lasts as long as that does.
 */
#ifndef CATALOG_SQLPARSE_WORKSPACE_H
#define CATALOG_SQLPARSE_WORKSPACE_H

#include "miscadmin.h"

#include "base/compat.h"
#include "base/limits.h"
#include "dialects/dialect.h"

/* An interned string.  Equal texts share one symbol, so symbols are compared by address. */
typedef struct SqlSymbol
{
	uint32 hash;
	int length;
	enum
	{
		SYMBOL_UNKNOWN,
		SYMBOL_UNRESERVED,
		SYMBOL_RESERVED
	} class;						  /* caches the answer of sql_is_reserved */
	char text[FLEXIBLE_ARRAY_MEMBER]; /* ends with NUL */
} SqlSymbol;

/* A piece of the statement's text. */
typedef struct SqlSpan
{
	const char *start;
	int length;
} SqlSpan;

/* A growing array of pointers, whose memory the workspace counts.  All zeroes is an empty one. */
typedef struct PointerVector
{
	void **items;
	int count;
	int capacity;
} PointerVector;

/* Both hash tables use linear probing, and their capacities are powers of two. */
typedef struct SqlWorkspace
{
	const Dialect *dialect;
	size_t bytes; /* allocated so far */
	int64 steps;  /* taken so far */
	uint64 seed;  /* for hashing symbols */
	SqlSymbol **symbols;
	uint32 symbol_count;
	uint32 symbol_capacity;
	struct WorkspaceEntry *map; /* see workspace_get */
	uint32 map_count;
	uint32 map_capacity;
} SqlWorkspace;

extern void workspace_init(SqlWorkspace *work, const Dialect *dialect);

/* Returns zeroed memory, and counts it against the limit. */
extern void *workspace_alloc(SqlWorkspace *work, size_t size);
#define NEW(work, type) ((type *) workspace_alloc(work, sizeof(type)))

/* Raises program_limit_exceeded (54000): "SQL statement has more than <limit> <excess>". */
extern COMPAT_NORETURN void workspace_limit_error(const char *excess, int limit);

/* Counts one step of work against the limit, and checks for a cancel. */
static inline void
workspace_step(SqlWorkspace *work)
{
	CHECK_FOR_INTERRUPTS();
	if (++work->steps > MAX_ANALYSIS_STEPS)
		workspace_limit_error("steps to resolve its names", MAX_ANALYSIS_STEPS);
}

/* These two intern a text exactly as it is. */
extern SqlSymbol *symbol_of_bytes(SqlWorkspace *work, const char *bytes, int length);
extern SqlSymbol *symbol_of(SqlWorkspace *work, const char *text);

/* Interns a quoted name or a name from the catalog, lower-cased if the dialect folds all names. */
extern SqlSymbol *symbol_of_name(SqlWorkspace *work, const char *text);

/*
 * The workspace's map goes from an owner and a name to a pointer.  The owner is any address,
 * so every scope and column list can look up its own names without a hash table of its own.
 * The name may be NULL.
 *
 * workspace_get returns NULL for a missing entry.  workspace_slot adds the entry if it is
 * missing, and returns where its pointer is stored; that address is valid only until the next
 * call of workspace_slot.
 */
extern void *workspace_get(SqlWorkspace *work, const void *owner, const SqlSymbol *name);
extern void **workspace_slot(SqlWorkspace *work, const void *owner, const SqlSymbol *name);

extern void vector_add(SqlWorkspace *work, PointerVector *vector, void *item);

#endif
