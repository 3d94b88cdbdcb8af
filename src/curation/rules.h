/*
 * rules.h
 *		The quality rules of data products, and the dataset that each applies to.
 *
 * A data product is a named group of datasets, its assets. A rule is a condition on the columns
 * of one of them, such as "orders.total >= 0". To bind a rule is to find that dataset, and
 * store it as the only element of the rule's member "reads".  A rule is run only while the
 * dataset is among the product's assets.
 */
#ifndef CATALOG_RULES_H
#define CATALOG_RULES_H

#include "curation/renames.h"
#include "sources/sink.h"

/*
 * Return the rules, each bound to the one asset that it fits.  Raises SQLSTATE 22023 for a
 * rule that is malformed, or fits no asset or several.
 */
extern Jsonb *rules_bind(CurationEdit *edit, Jsonb *rules, Jsonb *earlier_rules, Jsonb *assets);

/*
 * Return the column that a rule means by a name: the exact match, or else the only one
 * that matches in another letter case.  Returns NULL if there is none.
 */
extern const SourceColumn *rule_column(const SourceColumn *columns, int count, const char *name);

/* Raise an error unless the caller may profile the dataset of each new or changed rule. */
extern void rules_require_right(const CurationEdit *edit, const AspectSlot *slot);

/* Return the rules with the old names of moved tables and columns replaced. */
extern Jsonb *rules_renamed(RenameMap *renames, Jsonb *rules);

#endif
