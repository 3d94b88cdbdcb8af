/*
 * source.h
 *		The interface that each kind of source implements, and the connection that it is given.
 *
 * A connection is one system that the catalog describes. Its source is the system at the other
 * end, and its kind, such as "trino", says how that is read. To add a kind, define a Source in a
 * folder of its own and list it in registry.c.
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
	OPTION_DURATION_OR_ZERO,
	OPTION_FILE,	 /* a path on the server, so only superusers may set it */
	OPTION_DOCUMENT, /* long text, stored in Connection.document */
	OPTION_SAME_AS,	 /* an object; see connections/same_as.h */
	OPTION_URL,		 /* an http or https address; changing it clears the secrets */
	OPTION_ADDRESS	 /* like OPTION_URL, but the source checks its syntax */
} OptionType;

typedef struct SourceOption
{
	const char *name;
	OptionType type;
} SourceOption;

typedef struct Source Source;

/* One configured system that the catalog describes. connections/store.c loads it. */
typedef struct Connection
{
	int32 id;
	int32 revision; /* grows with each change that needs a new scan */
	const char *name;
	const Source *source;
	Jsonb *options;
	Jsonb *secrets;			/* NULL unless loaded by connection_load() */
	const char *document;	/* the option "document", or NULL */
	const char *exclusions; /* the prefixes that scans leave out, or NULL */

	/*
	 * A connection to this database reads with this role's rights. It is InvalidOid for a remote
	 * connection, or if the role was dropped.
	 */
	Oid role;
	bool trusted;  /* a superuser set it up, so it may use the server's identity and files */
	bool governed; /* a caller also needs a grant on each dataset */
	bool dropped;
} Connection;

/* The result of describe(). */
typedef struct DatasetDetails
{
	Jsonb *structure; /* keys to add to the dataset's structure */
	bool incomplete;  /* something is missing, so ask again after a day */
} DatasetDetails;

/* The catalog and schema of a table whose name omits them. Either may be NULL. */
typedef struct SqlDefaults
{
	const char *catalog;
	const char *schema;
} SqlDefaults;

/*
 * OpenLineage events identify a server by a "namespace" such as postgres://host:5432. This
 * describes the URL scheme in the namespaces of one kind of source.
 */
typedef struct NamespaceScheme
{
	const char *name;
	const char *alias;		  /* another spelling that producers use, or NULL */
	const char *default_port; /* assumed where a namespace has none, or NULL */
} NamespaceScheme;

/* A user's statement, for catalog_execute. */
typedef struct ExecuteRequest
{
	const char *sql;
	SqlDefaults defaults;
	const char *role; /* the caller, for the source's own log */
	int64 timeout_ms;
	int64 max_rows;
	bool only_reads; /* it may be cancelled once it has returned max_rows */
} ExecuteRequest;

/* How far a statement has come. The source updates this as it goes, so an error loses nothing. */
typedef struct ExecuteProgress
{
	bool was_sent;		  /* the source may have received it */
	const char *query_id; /* the source's id for it, or NULL */
} ExecuteProgress;

typedef struct ExecuteResult
{
	const char *problem; /* NULL if it succeeded */
	int sqlstate;
	bool is_unknown; /* despite the problem, the source may have run it */
	Jsonb *columns;	 /* [{name, type}] */
	Jsonb *rows;	 /* an array of arrays */
	int64 row_count;
	int64 update_count; /* negative if the source reports none */
	bool truncated;		/* rows were left out because of a limit */
} ExecuteResult;

/*
 * A kind of source. Only "kind" is required, so callers must test a member before they use it.
 * registry.c asserts which members require others. The functions run in a memory context that
 * is freed afterwards.
 */
struct Source
{
	const char *kind;
	const SourceOption *options;	  /* besides the common ones; ends with a NULL name */
	const char *const *secrets;		  /* ends with NULL */
	bool folds_case;				  /* its names are all lower case, and look-ups ignore case */
	bool has_one_catalog;			  /* a connection sees one database, as in PostgreSQL */
	bool reports_dependencies;		  /* list() calls sink_dependency() */
	bool reports_identities;		  /* list() gives each table an id that survives a rename */
	const Dialect *dialect;			  /* NULL if it has no SQL; see connection_dialect */
	NamespaceScheme namespace_scheme; /* set only if its namespaces have several spellings */

	/* Raise an error if the options and secrets do not go together. */
	void (*check)(const Connection *connection);

	/* True if the connection reads this database, and so needs a role. */
	bool (*is_local)(const Connection *connection);

	/*
	 * Report every dataset to the sink, or raise an error. If this is NULL, the kind is never
	 * scanned. A worker calls it without a snapshot, so push one around any SQL.
	 */
	void (*list)(const Connection *connection, Sink *sink);

	/*
	 * Reach the source and return a phrase that identifies it, or raise an error. If this is
	 * NULL, catalog_test_connection runs list() instead.
	 */
	const char *(*probe)(const Connection *connection);

	/*
	 * Read details that take a query for each dataset, or raise an error. After
	 * ERRCODE_CONNECTION_FAILURE, the remaining datasets wait for the next scan.
	 */
	DatasetDetails (*describe)(const Connection *connection, NamePath path, TimestampTz deadline);

	/*
	 * Return the catalog and schema to assume for a table name that omits them. If a kind has
	 * list() but not this, it has no SQL, and recording a statement for its connections is
	 * refused.
	 */
	SqlDefaults (*sql_defaults)(const Connection *connection);

	/* Return the server to assume, in a dialect with names like server.catalog.schema.table. */
	const char *(*default_server)(const Connection *connection);

	/* The OpenLineage namespaces that stand for the connection's address, as strings. */
	List *(*namespaces)(const Connection *connection);

	/* Run a user's statement. A failure at the source is returned, not raised. */
	ExecuteResult (*execute)(const Connection *connection, const ExecuteRequest *execution,
							 ExecuteProgress *progress);

	/* Report the one dataset that a statement has just created, or raise an error. */
	void (*list_one)(const Connection *connection, NamePath path, Sink *sink);

	/*
	 * Connect for profiles and checks, or raise an error. Freeing the current memory context
	 * disconnects.
	 */
	TableReader *(*open_table)(const Connection *connection, NamePath path);
};

extern const Source postgres_source;
extern const Source trino_source;
extern const Source openapi_source;
extern const Source graphql_source;

/* Raises an error, which suggests the nearest name, if there is no such kind. */
extern const Source *source_of_kind(const char *kind);

/* Returns the namespace scheme that has this name or alias, or NULL. */
extern const NamespaceScheme *source_namespace_scheme(const char *name);

/*
 * The dialect for a connection's SQL. It is Trino's if "connection" is NULL or its kind has no
 * dialect.
 */
extern const Dialect *connection_dialect(const Connection *connection);

/* Returns NULL if "connection" is NULL or its kind has no default_server. */
extern const char *connection_default_server(const Connection *connection);

/* Return a reference as it is stored: with its names in lower case if its source folds case. */
extern Ref source_stored_form(Ref ref);

/* These return NULL for an option or secret that is not set. Durations are in milliseconds. */
extern const char *connection_option(const Connection *connection, const char *name);
extern const char *connection_secret(const Connection *connection, const char *name);
extern int64 connection_connect_timeout(const Connection *connection);
extern int64 connection_read_timeout(const Connection *connection);

/* The time that a scan may spend on queries about single tables, such as those of describe(). */
extern int64 connection_detail_budget(const Connection *connection);

/* The named secret, or else the first line of password_file. */
extern const char *connection_password(const Connection *connection, const char *secret);

/* An HTTP client that sends the credentials ("Name: value" lines) only to this URL's origin. */
extern HttpClient *connection_http(const Connection *connection, const char *url,
								   List *credentials);

#endif
