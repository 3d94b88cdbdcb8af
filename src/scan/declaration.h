/*
 * declaration.h
 *		What a source or a registration says about a path, as a sortable record.
 */
#ifndef CATALOG_DECLARATION_H
#define CATALOG_DECLARATION_H

#include "db/sorter.h"
#include "sources/source.h"

/* In the order in which the records of one path sort. */
typedef enum DeclarationKind
{
	DECLARED_UNREAD,
	DECLARED_DOUBT,
	DECLARED_DATASET
} DeclarationKind;

/* Its strings point into the record that it was read from. */
typedef struct Declaration
{
	DeclarationKind kind;
	NamePath path;
	const char *error; /* why this path, or a part of this dataset, is unread */
	const SourceEstimates *estimates;
	int64 hash;		/* of the content */
	Record content; /* for declaration_content, which an unchanged dataset never needs */
} Declaration;

/*
 * Records sort by path, as text[] does in the C collation, then by kind, then
 * by sequence.  Paths must be clean already; other text is cleaned here.
 */
extern void declaration_write_gap(StringInfo buffer, DeclarationKind kind, NamePath path,
								  const char *reason);
extern void declaration_write(StringInfo buffer, const SourceDataset *dataset, int64 sequence);

/* The head is the kind and the path. */
extern Declaration declaration_read_head(Record record);
extern Declaration declaration_read(Record record);
extern SourceDataset declaration_content(const Declaration *declaration);

/* The canonical reference of a connection's dataset, however long. */
extern char *dataset_ref(const Connection *connection, NamePath path);

#endif
