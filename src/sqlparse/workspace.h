/*
 * workspace.h
 *		The memory, the names and the allowance of work of one analysis.
 *
 * A short text can ask for much: a star copies a whole row each time it is
 * written.  So all that is allocated or visited is counted, and the count has
 * a limit.  Nothing is freed before the caller's memory context is.
 */
#ifndef CATALOG_SQLPARSE_WORKSPACE_H
#define CATALOG_SQLPARSE_WORKSPACE_H

#include "miscadmin.h"

#include "base/compat.h"
#include "base/limits.h"
#include "sqlparse/analysis.h"

/* There is one for each distinct text, so names are compared by address. */
typedef struct Symbol
{
	uint32 hash;
	int length;
	enum
	{
		SYMBOL_UNCLASSED,
		SYMBOL_FREE,
		SYMBOL_RESERVED
	} class;
	char text[FLEXIBLE_ARRAY_MEMBER];
} Symbol;

/* A stretch of the statement. */
typedef struct Span
{
	const char *start;
	int length;
} Span;

typedef struct Vector
{
	void **items;
	int count;
	int capacity;
} Vector;

typedef struct Workspace
{
	const SqlDialect *dialect;
	size_t bytes;
	int64 steps;
	uint64 seed;
	Symbol **symbols;
	uint32 symbol_count;
	uint32 symbol_capacity;
	struct IndexEntry *index;
	uint32 index_count;
	uint32 index_capacity;
} Workspace;

extern void workspace_init(Workspace *work, const SqlDialect *dialect);

/* Zeroed. */
extern void *workspace_alloc(Workspace *work, size_t size);
#define NEW(work, type) ((type *) workspace_alloc(work, sizeof(type)))

extern COMPAT_NORETURN void workspace_refuse(const char *excess, int limit);

static inline void
workspace_step(Workspace *work)
{
	CHECK_FOR_INTERRUPTS();
	if (++work->steps > MAX_ANALYSIS_STEPS)
		workspace_refuse("steps to resolve its names", MAX_ANALYSIS_STEPS);
}

extern Symbol *symbol_of_bytes(Workspace *work, const char *bytes, int length);
extern Symbol *symbol_of(Workspace *work, const char *text);

/* A name that was quoted, or that a table gave: Trino folds even those. */
extern Symbol *symbol_of_name(Workspace *work, const char *text);

/* One hash table holds what every owner keeps under a name.  A slot is valid until the next. */
extern void *index_get(Workspace *work, const void *owner, const Symbol *name);
extern void **index_slot(Workspace *work, const void *owner, const Symbol *name);

extern void vector_add(Workspace *work, Vector *vector, void *item);

#endif
