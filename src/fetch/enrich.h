/*
 * enrich.h
 *		Enrichment: the curation of the tables that an SQL statement names.
 *
 * It is returned with a query's result, so that the reader also gets the descriptions, tags and
 * owners of the tables and columns.
 */
#ifndef CATALOG_ENRICH_H
#define CATALOG_ENRICH_H

#include "lineage/statement.h"

/*
 * Return the enrichment of a statement that has already run.  If that fails, the result
 * has no tables and an "error", so that the statement's own result is not lost.
 */
extern Jsonb *enrich_statement(const ConnectionStatement *statement);

#endif
