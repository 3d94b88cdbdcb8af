/*
 * labels.h
 *		Working out the label of a column: its classification and its sensitive tags.
 *
 * A column that has no classification of its own inherits from its "sources": the columns that it
 * copies, those that same_as makes it equal to, and its names before a rename.  It also has the
 * level of its dataset.  The highest level wins, and the tags add up.  The "origin" of a level or
 * a tag is the column or dataset on which it is written.
 *
 * Labels are not stored.  They are worked out with the active snapshot, through hidden columns too.
 */
#ifndef CATALOG_LABELS_H
#define CATALOG_LABELS_H

#include "authz/caller.h"
#include "sensitivity/facts.h"

typedef struct LabelTag
{
	const char *name;
	const char *origin;
} LabelTag;

typedef struct Label
{
	Classification level;
	const char *origin; /* of the level; NULL if there is none */
	List *tags;			/* a LabelTag for each sensitive tag, its own first */

	/*
	 * Profiles must not have its values.  Unlike the level, this also passes to a column that is
	 * computed from this one.  Only a LabelReader without a caller sets it in every case.
	 */
	bool withholds_values;
} Label;

/* A column with its label.  A dataset is treated as its column "", which has no sources. */
typedef struct LabeledColumn
{
	const char *ref;
	const DatasetFacts *dataset;
	const char *name;
	WrittenLabel written;
	Label label;
} LabeledColumn;

static inline bool
label_is_empty(const Label *label)
{
	return label->level == UNCLASSIFIED && label->tags == NIL && !label->withholds_values;
}

static inline bool
label_is_sensitive(const Label *label)
{
	return label->level >= CLASSIFIED_CONFIDENTIAL || label->tags != NIL;
}

/* Whether catalog.sensitive_columns lists the column. */
static inline bool
column_is_listed(const LabeledColumn *column)
{
	return label_is_sensitive(&column->label) &&
		   map_get(column->dataset->live, column->name) != NULL;
}

typedef struct LabelReader LabelReader;

/*
 * Begin reading labels.  All results are cached, in a new child of the current memory context.  Of
 * two equal origins, one that is visible to the caller is preferred.  The caller may be NULL.
 */
extern LabelReader *labels_open(const Caller *caller);

/* Close the tables.  The cache remains, and a later read opens them again. */
extern void labels_close(LabelReader *reader);

/* Empty the cache if it has grown large.  All earlier results may then be invalid. */
extern void labels_trim(LabelReader *reader);

extern const DatasetFacts *labels_dataset(LabelReader *reader, const char *ref);
extern const LabeledColumn *labels_column(LabelReader *reader, const char *ref);

/* Return the combined labels of the columns that this one is computed from. */
extern Label labels_of_inputs(LabelReader *reader, const char *ref);

/*
 * Return the references of all origins that give a column a level above this one, or that would do
 * so if the classifications between them and the column were removed.
 */
extern List *labels_origins_above(LabelReader *reader, const char *ref, Classification level);

/* Return the references of the columns that may inherit from this one, or are computed from it. */
extern List *labels_heirs(LabelReader *reader, const char *ref);

/* Return the references of the live columns that were renamed from this one. */
extern List *labels_later_names(LabelReader *reader, const LabeledColumn *column);

/* Return the other references that same_as gives a dataset or a column. */
extern List *labels_other_names(LabelReader *reader, const char *ref);

/* Return the origin of a column's inherited level, or else of an inherited tag, or else NULL. */
extern const char *column_inherits_from(const LabeledColumn *column);

/* Return the names of the tags in a value of the aspect "tags", and then the label's other tags. */
extern List *tags_with_inherited(Jsonb *written, const Label *label);

#endif
