/*
 * problems.h
 *		Checking that a declared dataset can be stored: its path, its size and its columns.
 *
 * A scan reports a dataset that fails a check, and goes on. A registration raises an error.
 */
#ifndef CATALOG_PROBLEMS_H
#define CATALOG_PROBLEMS_H

#include "sources/sink.h"

typedef struct DatasetProblem
{
	int sqlstate;
	const char *phrase; /* such as "its path is empty"; NULL if there is no problem */
} DatasetProblem;

/* Check a dataset against the limits. "ref_length" is the length of its reference. */
extern DatasetProblem problem_of_path(NamePath path, size_t ref_length);
extern DatasetProblem problem_of_content(const SourceDataset *dataset, size_t ref_length);

/* Drop each column that repeats an earlier name. Returns one such name, or NULL. */
extern const char *drop_repeated_columns(SourceDataset *dataset);

/* Return pointers to the columns, sorted by name and then by position. */
extern const SourceColumn **columns_by_name(const SourceColumn *columns, int count);

#endif
