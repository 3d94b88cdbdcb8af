/*
 * column_text.h
 */
#ifndef CATALOG_COLUMN_TEXT_H
#define CATALOG_COLUMN_TEXT_H

#include "db/lookup.h"
#include "search/text_span.h"

extern TextSpan column_text(const Lookup *row, int column);
extern TextSpan *column_text_array(const Lookup *row, int column, int *count);

#endif
