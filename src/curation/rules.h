/*
 * rules.h
 *		The rules of data products, and the dataset that each is on.
 *
 * A stored rule has that dataset as its only "reads".  It is checked only while
 * the dataset is among the product's assets.
 */
#ifndef CATALOG_RULES_H
#define CATALOG_RULES_H

#include "curation/renames.h"
#include "sources/sink.h"

/* The rules, each with its dataset among these assets.  Raises 22023 for one that is no rule. */
extern Jsonb *rules_bind(Edit *edit, Jsonb *rules, Jsonb *earlier_rules, Jsonb *assets);

/* The column that a rule means by this name, or NULL.  Letter case only tells two apart. */
extern const SourceColumn *rule_column(const SourceColumn *columns, int count, const char *name);

/* For edit_write: a new or changed rule takes the right to profile its dataset. */
extern void rules_require_right(const Edit *edit, const Slot *slot);

/* For a move: the rules with the new names of their tables and columns. */
extern Jsonb *rules_renamed(Renames *renames, Jsonb *rules);

#endif
