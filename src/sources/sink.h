/*
 * sink.h
 *		Where a source lists what it sees.
 *
 * A sink copies what it is given, replaces ill-formed text, applies the
 * exclusions and reports as unread a dataset that is past a limit.  A source
 * that cannot list the connection at all raises an error instead, and the sink
 * is thrown away.  Scans implement the sink in scan/spool.c; the fuzzers have
 * one that needs no server.
 */
#ifndef CATALOG_SINK_H
#define CATALOG_SINK_H

#include "ref/path.h"

typedef struct Sink Sink;

typedef struct SourceColumn
{
	const char *name;
	const char *type;
	const char *comment; /* or NULL */
	bool nullable;
} SourceColumn;

/* Parts of a dataset that could not be read.  Unknown is not empty: they keep their value. */
#define UNKNOWN_TYPE 0x01
#define UNKNOWN_COMMENT 0x02
#define UNKNOWN_DEFINITION 0x04
#define UNKNOWN_STRUCTURE 0x08
#define UNKNOWN_COLUMNS 0x10
#define UNKNOWN_PRIVILEGES 0x20
#define UNKNOWN_ALL 0x3F

/* Figures that drift.  They are kept apart, so that a change rewrites no dataset. */
typedef struct SourceEstimates
{
	int64 source_id;  /* survives a rename at the source */
	int64 row_count;  /* negative if unknown */
	int64 size_bytes; /* negative if unknown */
} SourceEstimates;

typedef struct SourceDataset
{
	NamePath path;
	const char *type;		/* table, view, operation, ... */
	const char *comment;	/* or NULL */
	const char *definition; /* a view's SQL, or NULL */
	const char *structure;	/* the text of a JSON object, or NULL */
	const char *privileges; /* see privileges.h; or NULL */
	int column_count;
	const SourceColumn *columns;
	int unknown;	   /* UNKNOWN_* bits */
	const char *error; /* why a part is unknown: the scan lists the dataset as unread */
	bool describable;  /* the source's describe() can tell more */
	const SourceEstimates *estimates; /* or NULL */
} SourceDataset;

extern void sink_dataset(Sink *sink, const SourceDataset *dataset);

/* Nothing at or under this path is removed, and the scan lists it as unread. */
extern void sink_unread(Sink *sink, NamePath path, const char *reason);

/* The same for a part that came back empty: it is listed only if it had datasets before. */
extern void sink_doubt(Sink *sink, NamePath path, const char *reason);

/* The same for a part that no path names: the datasets whose structure has key = value. */
extern void sink_unread_where(Sink *sink, const char *key, const char *value, const char *reason);

/* Something the administrator should know, which protects no dataset. */
extern void sink_warning(Sink *sink, const char *message);

/* The connection's schema document, in well-formed UTF-8. */
extern void sink_document(Sink *sink, const char *filename, const char *media_type,
						  const char *body, size_t length);

/* True if all at or under this path is excluded, so that reading it would be wasted. */
extern bool sink_excludes(const Sink *sink, NamePath path);

#endif
