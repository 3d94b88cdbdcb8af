/*
 * suspects.h
 *		SQL that a change may break, although that SQL is no dependent of the changed thing.
 */
#ifndef CATALOG_MIGRATION_SUSPECTS_H
#define CATALOG_MIGRATION_SUSPECTS_H

#include "lineage/graph.h"
#include "migration/migration.h"

/* Returns a sentence that says what a finding about a cataloged object may break, or NULL. */
extern const char *suspicion_about(SchemaModel *model, LineageGraph *graph, const Finding *finding);

/* Whether a recent call wrote to a cataloged table. */
extern bool table_has_writing_calls(const ModelObject *table);

#endif
