/*
 * flaws.h
 *		What keeps a dataset from being stored as it was declared.
 *
 * A scan reports a flaw and goes on; a registration is refused for it.
 */
#ifndef CATALOG_FLAWS_H
#define CATALOG_FLAWS_H

#include "sources/sink.h"

typedef struct Flaw
{
	int sqlstate;
	const char *phrase; /* NULL when there is no flaw */
} Flaw;

/* "ref_length" is that of the dataset's reference. */
extern Flaw flaw_of_path(NamePath path, size_t ref_length);
extern Flaw flaw_of_content(const SourceDataset *dataset, size_t ref_length);

/* Keep the first column of each name.  Returns a name that was repeated, or NULL. */
extern const char *drop_repeated_columns(SourceDataset *dataset);

/* The columns' addresses, by name and then by position. */
extern const SourceColumn **columns_by_name(const SourceColumn *columns, int count);

#endif
