/*
 * page.h
 *		Parsing one page of Trino's answer to a query into its rows and its other members.
 */
#ifndef CATALOG_TRINO_PAGE_H
#define CATALOG_TRINO_PAGE_H

#include "json/jsonc.h"

/* What a scan needs of one value in a row. */
typedef struct TrinoValue
{
	const char *text; /* valid UTF-8, or NULL if the value is not a string */
	int64 integer;	  /* 0 if the value is not an integer */
} TrinoValue;

typedef struct TrinoRow
{
	const TrinoValue *values;
	size_t count;
	JsonValue *tree; /* the whole row; use it only if trees were asked for */
} TrinoRow;

typedef struct TrinoPage
{
	JsonValue *root; /* the page's members, which may lack "data" */
	size_t row_count;

	/* The rest is private to page.c.  It is set if "root" lacks the rows. */
	TrinoValue *values;
	uint32 *row_starts; /* the position of each row's first value, and then the last row's end */
} TrinoPage;

/*
 * Parse a page, or return false and fill *problem.  The result lasts as long as the current memory
 * context.  It is the same with and without "needs_trees", apart from TrinoRow.tree.
 */
extern bool trino_page_parse(const char *text, size_t length, bool needs_trees, TrinoPage *page,
							 JsonProblem *problem);

extern TrinoRow trino_page_row(const TrinoPage *page, size_t number);

/* Return a row's value if it is a string, and else NULL. */
static inline const char *
trino_text(const TrinoRow *row, size_t index)
{
	return index < row->count ? row->values[index].text : NULL;
}

/* Return a row's value if it is an integer, and else 0. */
static inline int64
trino_integer(const TrinoRow *row, size_t index)
{
	return index < row->count ? row->values[index].integer : 0;
}

#endif
