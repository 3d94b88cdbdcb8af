/*
 * enrich.h
 *		What people have written about the tables that a statement names.
 */
#ifndef CATALOG_ENRICH_H
#define CATALOG_ENRICH_H

#include "lineage/statement.h"

/* For a statement that has run: should this fail, the result has no tables, and an "error". */
extern Jsonb *enrich_or_explain(const Statement *statement);

#endif
