/*
 * source.h
 *		The source interface.
 *
 * A new kind of connection is one Source and one line in registry.c.
 */
#ifndef CATALOG_SOURCE_H
#define CATALOG_SOURCE_H

#include "datatype/timestamp.h"
#include "nodes/pg_list.h"
#include "utils/jsonb.h"

#include "dialects/dialect.h"
#include "net/http.h"
#include "ref/syntax.h"
#include "sources/sink.h"
#include "sources/table_reader.h"

typedef enum OptionType
{
	OPTION_TEXT, /* one line */
	OPTION_BOOL,
	OPTION_DURATION,
	OPTION_BUDGET,	 /* a duration that may be zero */
	OPTION_FILE,	 /* on the server, so for superusers only */
	OPTION_DOCUMENT, /* long text, stored apart from the other options */
	OPTION_URL,		 /* an address: changing one clears the secrets */
	OPTION_ADDRESS	 /* the same, in a form that the source checks */
} OptionType;

typedef struct SourceOption
{
	const char *name;
	OptionType type;
} SourceOption;

typedef struct Source Source;

typedef struct Connection
{
	int32 id;
	int32 revision;
	const char *name;
	const Source *source;
	Jsonb *options;
	Jsonb *secrets;
	const char *document;	/* the option of that name, or NULL */
	const char *exclusions; /* or NULL */
	Oid role;				/* who reads this database; InvalidOid if nobody or dropped */
	bool trusted;			/* may use the server's own identity and files */
	bool governed;
	bool dropped;
} Connection;

/* What describe() found out: members for the dataset's structure. */
typedef struct Description
{
	Jsonb *structure;
	bool incomplete; /* worth asking again another day */
} Description;

/* Where a table's name without a catalog or a schema is looked for.  Either may be NULL. */
typedef struct SqlDefaults
{
	const char *catalog;
	const char *schema;
} SqlDefaults;

/* The URL scheme in the OpenLineage namespaces of a kind of source. */
typedef struct NamespaceScheme
{
	const char *name;
	const char *alias;		  /* another spelling that producers use, or NULL */
	const char *default_port; /* assumed where a namespace has none, or NULL */
} NamespaceScheme;

/* A user's statement. */
typedef struct Execution
{
	const char *sql;
	SqlDefaults defaults;
	const char *role; /* for the source's own log */
	int64 timeout_ms;
	int64 max_rows;
	bool only_reads; /* so it may be cancelled once there are enough rows */
} Execution;

typedef struct Executed
{
	const char *problem; /* NULL if it succeeded */
	int sqlstate;
	const char *query_id;
	Jsonb *columns; /* [{name, type}] */
	Jsonb *rows;	/* an array of arrays */
	int64 row_count;
	int64 update_count; /* negative unless the source tells */
	bool truncated;
} Executed;

/* Any function may be NULL.  They run in a memory context that is freed afterwards. */
struct Source
{
	const char *kind;
	const SourceOption *options; /* beside the common ones; ends with a NULL name */
	const char *const *secrets;	 /* ends with NULL */
	bool folds_case;			 /* its names are all lower case, and look-ups ignore case */
	bool has_one_catalog;		 /* a connection reaches only its default catalog */
	const SqlDialect *dialect;	 /* NULL if it has no SQL; see connection_dialect */
	const struct Engine *profile_engine; /* set if and only if open_table is */
	NamespaceScheme namespace_scheme;	 /* set only if its namespaces have several spellings */

	/* Refuse options and secrets that do not go together. */
	void (*check)(const Connection *connection);

	/* True if the connection reads this database, and so needs a role. */
	bool (*is_local)(const Connection *connection);

	/*
	 * List what the connection sees, or raise an error.  NULL: the kind is never scanned.
	 * A worker calls it with no snapshot, so push one around any SQL.
	 */
	void (*list)(const Connection *connection, Sink *sink);

	/* Say in a phrase what answered, or raise an error.  NULL: a test lists it all. */
	const char *(*probe)(const Connection *connection);

	/*
	 * Read what costs a query for each dataset, or raise an error.  After
	 * ERRCODE_CONNECTION_FAILURE the remaining datasets wait for the next scan.
	 */
	Description (*describe)(const Connection *connection, NamePath path, TimestampTz deadline);

	/* NULL: the kind has no SQL, unless it is never scanned either. */
	SqlDefaults (*sql_defaults)(const Connection *connection);

	/* The first part of a table's name, in a dialect with four-part names. */
	const char *(*default_server)(const Connection *connection);

	/* The namespaces by which OpenLineage's producers know its address, as a list of strings. */
	List *(*namespaces)(const Connection *connection);

	/* Run a statement, and raise no error but a cancel. */
	Executed (*execute)(const Connection *connection, const Execution *execution);

	/* List one dataset alone, or raise an error. */
	void (*list_one)(const Connection *connection, NamePath path, Sink *sink);

	/* Reach a table's rows, or raise an error.  It lasts as the memory context does. */
	TableReader *(*open_table)(const Connection *connection, NamePath path);
};

extern const Source postgres_source;
extern const Source trino_source;
extern const Source openapi_source;
extern const Source graphql_source;

/* An error that names the nearest kind if there is none such. */
extern const Source *source_of_kind(const char *kind);

/* Returns the namespace scheme that has this name or alias, or NULL. */
extern const NamespaceScheme *source_namespace_scheme(const char *name);

/* The dialect for a connection's SQL.  It is Trino's if "connection" is NULL or names none. */
extern const SqlDialect *connection_dialect(const Connection *connection);

/* Returns NULL if "connection" is NULL or its kind has no default_server. */
extern const char *connection_default_server(const Connection *connection);

/* Fold a reference's names if its kind of source does. */
extern Ref source_stored_form(Ref ref);

/* Options and secrets.  Strings are NULL when not given. */
extern const char *connection_option(const Connection *connection, const char *name);
extern const char *connection_secret(const Connection *connection, const char *name);
extern int64 connection_connect_timeout(const Connection *connection);
extern int64 connection_read_timeout(const Connection *connection);
extern int64 connection_detail_budget(const Connection *connection);

/* The named secret, or else the first line of password_file. */
extern const char *connection_password(const Connection *connection, const char *secret);

/* A client that sends the credentials ("Name: value" lines) to this address's origin only. */
extern HttpClient *connection_http(const Connection *connection, const char *url,
								   List *credentials);

#endif
