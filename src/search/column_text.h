/*
 * column_text.h
 *		Reading the text columns of a Lookup's current row as spans.
 *
 * The text is not copied unless it must be detoasted.  It is valid only while the Lookup stays
 * on that row, and the current memory context is not reset.
 */
#ifndef CATALOG_COLUMN_TEXT_H
#define CATALOG_COLUMN_TEXT_H

#include "db/lookup.h"
#include "search/text_span.h"

/* Read a text or mcp_ref column.  A null gives an empty span. */
extern TextSpan column_text(const Lookup *row, int column);

/* Read a text[] column that is not null.  A null element gives an empty span. */
extern TextSpan *column_text_array(const Lookup *row, int column, int *count);

#endif
