/*
 * facts.h
 *		Reading what labels are derived from: a dataset's columns, curation and renames.
 *
 * All reads use the active snapshot, and check no access.
 */
#ifndef CATALOG_LABEL_FACTS_H
#define CATALOG_LABEL_FACTS_H

#include "base/string_map.h"
#include "datatype/timestamp.h"
#include "sensitivity/levels.h"

/* What people have written on one column, or on a dataset. */
typedef struct WrittenLabel
{
	Classification level;
	TimestampTz classified_at; /* only known for the present */
	Jsonb *tags;			   /* all of them, sensitive or not; or NULL */
} WrittenLabel;

/* A name that a column had before a rename at its source. */
typedef struct FormerName
{
	const char *dataset;
	const char *column;
	TimestampTz renamed_at;
	bool is_followed; /* its curation was moved to the new name */
} FormerName;

/* A dataset, which need not be cataloged.  The column "" stands for the dataset itself. */
typedef struct DatasetFacts
{
	const char *ref;
	int64 id; /* 0 if it is not cataloged */
	TimestampTz created_at;
	int64 subject_id;	  /* 0 if it has no curation */
	bool has_successor;	  /* it, or one of its columns, was renamed */
	bool has_lost_column; /* only known if it has curation */
	List *columns;		  /* their names */
	StringMap *live;	  /* has those names as keys, unless the dataset is removed */
	List *curated;		  /* the names of the columns that have a WrittenLabel */
	StringMap *written;	  /* WrittenLabel by column */
	StringMap *former;	  /* for each column, a list of FormerName */
	List *predecessors;	  /* the references of the other datasets that were renamed to it */
} DatasetFacts;

typedef struct FactReader FactReader;

/* Facts are cached in the current memory context, which must be current for each read. */
extern FactReader *facts_open(void);

/* Close the tables.  The cache remains, and a later read opens them again. */
extern void facts_close(FactReader *reader);

extern const DatasetFacts *facts_of(FactReader *reader, const char *dataset_ref);

/* Return what is written on a column now, or what was at an earlier time. */
extern WrittenLabel facts_written(const DatasetFacts *dataset, const char *column);
extern WrittenLabel facts_written_at(const DatasetFacts *dataset, const char *column,
									 TimestampTz at);

/* Return the references of the other datasets that this one became by renames. */
extern List *facts_successors(const DatasetFacts *dataset);

/* Return the references of the live columns that were renamed from this one since a time. */
extern List *facts_later_names(FactReader *reader, const DatasetFacts *dataset, const char *column,
							   TimestampTz since);

/* Return the references of the generated columns that use this one, or of those that it uses. */
extern const List *facts_generated_from(FactReader *reader, const DatasetFacts *dataset,
										const char *column);
extern const List *facts_inputs_of(FactReader *reader, const DatasetFacts *dataset,
								   const char *column);

/* Return whether a column may be a RESTRICTED one under a new name, as far as history tells. */
extern bool facts_suggest_restricted(FactReader *reader, const DatasetFacts *dataset,
									 const char *column);

#endif
