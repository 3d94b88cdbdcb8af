/*
 * declaration.h
 *		A declaration: what a scan or a registration says about one path, as a sortable record.
 *
 * The path is that of a dataset, or of a part of the source that could not be read. A scan writes
 * these records (db/record.h) while it reads its source, and reconcile.c merges them with the
 * stored datasets.
 */
#ifndef CATALOG_DECLARATION_H
#define CATALOG_DECLARATION_H

#include "db/sorter.h"
#include "sources/source.h"

/* The records of one path sort in this order. */
typedef enum DeclarationKind
{
	DECLARED_UNREAD, /* a part of the source that could not be read */
	DECLARED_EMPTY,	 /* a part that came back empty, and so may be unreadable */
	DECLARED_DATASET
} DeclarationKind;

/* A record, read back. Its strings point into the record. */
typedef struct Declaration
{
	DeclarationKind kind;
	NamePath path;
	const char *error; /* why this part, or some of this dataset, was not read */
	const SourceEstimates *estimates;
	int64 hash;			  /* of the error and the content; the estimates do not count */
	RecordReader content; /* the rest of the record, which an unchanged dataset never needs */
} Declaration;

/*
 * Replace the buffer's content with a record. Records sort by path, as text[] does in the C
 * collation, then by kind, then by "sequence". That is the dataset's position in the source's
 * listing, so the first of two duplicates sorts first. The path must be valid UTF-8 already; other
 * text is made valid here.
 */
extern void declaration_write_unread(StringInfo buffer, DeclarationKind kind, NamePath path,
									 const char *reason);
extern void declaration_write(StringInfo buffer, const SourceDataset *dataset, int64 sequence);

/* Read only the kind and the path, which is enough to order the record. */
extern Declaration declaration_read_head(RecordReader record);

/* Read the record and compute its hash. The content is left for declaration_content(). */
extern Declaration declaration_read(RecordReader record);

/* Read the dataset that a record of the kind DECLARED_DATASET describes. */
extern SourceDataset declaration_content(const Declaration *declaration);

/* Return the canonical reference of a connection's dataset, without checking its length. */
extern char *dataset_ref(const Connection *connection, NamePath path);

#endif
