/*
 * harm.h
 *		Decides whether one use of a changed thing is harmed by the change.
 */
#ifndef CATALOG_MIGRATION_HARM_H
#define CATALOG_MIGRATION_HARM_H

#include "lineage/dependents.h"
#include "migration/migration.h"

/* The argument of harm_skips_step: one search for the dependents of a finding. */
typedef struct HarmSearch
{
	SchemaModel *model;
	const Finding *finding;
	const GraphNode *start;

	/* Output. */
	bool is_refused; /* a step showed that the source refuses the change */
	List *inherited; /* the nodes of the same column in child tables, which change with it */
} HarmSearch;

/* Whether the source refuses to drop this part, or the whole object if it is NULL. */
extern bool dependency_blocks_drop(const Dependency *dependency, const ModelPart *part);

/* Whether the source silently drops the dependency together with this part. */
extern bool dependency_is_dropped_with(const Dependency *dependency, const ModelPart *part);

/* Returns the position at which a cataloged dataset is dropped or redefined, or 0. */
extern int definition_gone_at(const SchemaModel *model, const char *ref);

/* Returns the position at which the migration drops or replaces the dependent object, or 0. */
extern int dependency_gone_at(const SchemaModel *model, const Dependency *dependency);

/* Whether a finding is refused for a reason that no search finds, such as a column's own key. */
extern bool harm_is_refused_by_table(SchemaModel *model, const Finding *finding);

/* The "skips" of an ImpactFilter: true for a step that the change does not harm. */
extern bool harm_skips_step(void *search, const ImpactStep *step);

/* Whether the change harms something that the migration itself creates. */
extern bool harm_reaches_use(const SchemaModel *model, const Finding *finding, const ModelUse *use);

/* Whether the migration removes a dataset or a column, and ends with another of that name. */
extern bool is_made_again(const SchemaModel *model, const char *ref);

#endif
