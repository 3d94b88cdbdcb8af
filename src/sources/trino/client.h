/*
 * client.h
 *		Trino's client protocol.
 */
#ifndef CATALOG_TRINO_CLIENT_H
#define CATALOG_TRINO_CLIENT_H

#include "json/jsonc.h"
#include "sources/source.h"

typedef struct TrinoClient TrinoClient;

typedef struct TrinoQuery
{
	const char *sql;
	int required_texts;	  /* so many leading values of each row must be strings */
	TimestampTz deadline; /* 0 leaves only the connection's read_timeout */

	/* Called for each row, in a memory context that is reset after each page. */
	void (*on_row)(JsonValue *row, void *argument);
	void *argument;
	bool spools_rows; /* on_row does not keep them in memory, so there may be far more */
} TrinoQuery;

typedef enum TrinoOutcome
{
	TRINO_FINISHED,
	TRINO_FAILED,	  /* Trino said that the query failed */
	TRINO_UNANSWERED, /* the server, the network or the time gave out */
} TrinoOutcome;

typedef struct TrinoResult
{
	TrinoOutcome outcome;
	int sqlstate;
	const char *problem; /* NULL if it finished */
} TrinoResult;

/* The client lives as long as the current memory context. */
extern TrinoClient *trino_open(const Connection *connection);

/* A "Name: value" line for all later requests. */
extern void trino_add_header(TrinoClient *client, const char *line);

/*
 * Have each page shown after its rows, as a sign of life.  If the watcher returns
 * false, the query is cancelled and counts as finished.
 */
typedef bool (*PageWatcher)(JsonValue *page, void *argument);
extern void trino_watch(TrinoClient *client, PageWatcher watcher);

/* A query can fail after it gave rows: trust none of them unless it finished. */
extern TrinoResult trino_run(TrinoClient *client, const TrinoQuery *query);

/* The first value of each row, as a list of strings. */
extern TrinoResult trino_run_texts(TrinoClient *client, const char *sql, TimestampTz deadline,
								   List **texts);

/* After a query went unanswered: whether the trouble is with that query alone. */
extern bool trino_still_answers(TrinoClient *client);

extern void trino_raise_unless_finished(TrinoResult result);

extern char *trino_identifier(const char *name);
extern char *trino_table_name(NamePath path); /* of three parts */
extern char *trino_literal(const char *value);

/* A row's value if it is a string, else NULL. */
extern const char *trino_text(JsonValue *row, size_t index);

#endif
