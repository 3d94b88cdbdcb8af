/*
 * sink.h
 *		The sink: the interface through which a source reports what it finds during a scan.
 *
 * A sink copies what it is given, replaces ill-formed text, drops the paths that the connection
 * excludes, and reports a dataset that exceeds a limit as unread. A source that cannot list the
 * connection at all raises an error instead, and the sink is discarded.
 *
 * A scan removes the datasets that the source did not report. So a source must declare every
 * part that it could not read as "unread", which protects the datasets in it.
 *
 * Scans implement the sink in scan/spool.c. The fuzzers have one that needs no server.
 */
#ifndef CATALOG_SINK_H
#define CATALOG_SINK_H

#include "nodes/pg_list.h"

#include "ref/path.h"
#include "sources/dataset_class.h"

typedef struct Sink Sink;

typedef struct SourceColumn
{
	const char *name;
	const char *type;
	const char *comment; /* or NULL */
	bool nullable;
	int16 number; /* positive if the source gives the column a number that survives a rename */
} SourceColumn;

/* Parts of a dataset that could not be read. They keep their stored value. */
#define UNKNOWN_TYPE 0x01
#define UNKNOWN_COMMENT 0x02
#define UNKNOWN_DEFINITION 0x04
#define UNKNOWN_STRUCTURE 0x08
#define UNKNOWN_COLUMNS 0x10
#define UNKNOWN_PRIVILEGES 0x20
#define UNKNOWN_URL 0x40
#define UNKNOWN_ALL 0x7F

/* These are for registrations.  With the second, the members that "structure" lacks are kept. */
#define UNKNOWN_CLASS 0x80
#define UNKNOWN_OTHER_MEMBERS 0x100

/*
 * Figures that change often, and the identity, which changes whenever a table is rebuilt. They are
 * stored separately, so that the dataset is not rewritten.
 */
typedef struct SourceEstimates
{
	int64 source_id;	/* an id that survives a rename at the source */
	int64 source_birth; /* tells apart datasets that were given the same id; 0 if unknown */
	int64 row_count;	/* negative if unknown */
	int64 size_bytes;	/* negative if unknown */

	/* The source can tell that these were never renamed.  This is not stored. */
	bool has_first_name;
	bool has_first_column_names;
} SourceEstimates;

/* One dataset, such as a table, a routine or an API operation, as the source describes it. */
typedef struct SourceDataset
{
	NamePath path;
	DatasetClass class;
	const char *type;		/* table, view, operation, ... */
	const char *comment;	/* or NULL */
	const char *definition; /* the SQL of a view or a routine, or NULL */
	const char *url;		/* where people open it in a browser, or NULL */
	const char *structure;	/* keys, partitioning etc. as a JSON object, or NULL */
	const char *privileges; /* see privileges.h; or NULL */
	int column_count;
	const SourceColumn *columns;
	int unknown;					  /* UNKNOWN_* bits */
	const char *error;				  /* why a part is unknown; the scan then lists it as unread */
	bool describable;				  /* the source's describe() can add details */
	const SourceEstimates *estimates; /* or NULL */
} SourceDataset;

/*
 * An object that the source knows to depend on a dataset.  lineage/dependencies.h has the kinds,
 * and explains the fields.  The lists have strings, sorted and without repeats.
 */
typedef struct SourceDependency
{
	NamePath used;	  /* the dataset that it depends on */
	NamePath owner;	  /* the dataset that it is or belongs to, or else the space that it is in */
	bool has_dataset; /* "owner" is a dataset */
	const char *kind;
	const char *name;
	int64 object_id;
	List *blocking_columns;
	List *dropping_columns;
	List *named_columns;
	List *used_parts;
	bool blocks_drop;
	bool uses_rows;
} SourceDependency;

/* An implementation embeds this as the first member of its own struct. Use the functions below. */
struct Sink
{
	void (*dataset)(Sink *sink, const SourceDataset *dataset);
	void (*unread)(Sink *sink, NamePath path, const char *reason);
	void (*unread_if_known)(Sink *sink, NamePath path, const char *reason);
	void (*unread_where)(Sink *sink, const char *key, const char *value, const char *reason);
	void (*warning)(Sink *sink, const char *message);
	void (*document)(Sink *sink, const char *filename, const char *media_type, const char *body,
					 size_t length);
	void (*space_comment)(Sink *sink, NamePath path, const char *comment);
	void (*dependency)(Sink *sink, const SourceDependency *dependency);
	void (*dependencies_end)(Sink *sink, int64 unread_routines);
	bool (*excludes)(const Sink *sink, NamePath path);
};

static inline void
sink_dataset(Sink *sink, const SourceDataset *dataset)
{
	sink->dataset(sink, dataset);
}

/* Report a path as unread. The scan removes no dataset at or under it. */
static inline void
sink_unread(Sink *sink, NamePath path, const char *reason)
{
	sink->unread(sink, path, reason);
}

/*
 * Like sink_unread(), for a path that looks empty and may really be. It is reported only if the
 * catalog already has datasets at or under it.
 */
static inline void
sink_unread_if_known(Sink *sink, NamePath path, const char *reason)
{
	sink->unread_if_known(sink, path, reason);
}

/*
 * Like sink_unread(), for the datasets whose "structure" has key = value. For example, the
 * OpenAPI operations of one URL have unrelated names, but the same "path" in their structure.
 */
static inline void
sink_unread_where(Sink *sink, const char *key, const char *value, const char *reason)
{
	sink->unread_where(sink, key, value, reason);
}

/* Add a warning to the scan's result. It protects no dataset from removal. */
static inline void
sink_warning(Sink *sink, const char *message)
{
	sink->warning(sink, message);
}

/* Report the connection's schema document. The body must be well-formed UTF-8. */
static inline void
sink_document(Sink *sink, const char *filename, const char *media_type, const char *body,
			  size_t length)
{
	sink->document(sink, filename, media_type, body, length);
}

/* Report the comment on a database or a schema. */
static inline void
sink_space_comment(Sink *sink, NamePath path, const char *comment)
{
	sink->space_comment(sink, path, comment);
}

static inline void
sink_dependency(Sink *sink, const SourceDependency *dependency)
{
	sink->dependency(sink, dependency);
}

/*
 * Say that all dependencies have been reported; otherwise the stored ones stay.  unread_routines
 * counts the routines that may use tables, but that the scan was not allowed to read.
 */
static inline void
sink_dependencies_end(Sink *sink, int64 unread_routines)
{
	sink->dependencies_end(sink, unread_routines);
}

/* True if everything at or under this path is excluded, so the source need not read it. */
static inline bool
sink_excludes(const Sink *sink, NamePath path)
{
	return sink->excludes(sink, path);
}

#endif
