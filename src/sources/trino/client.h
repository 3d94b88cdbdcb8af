/*
 * client.h
 *		A client for Trino's HTTP protocol.
 */
#ifndef CATALOG_TRINO_CLIENT_H
#define CATALOG_TRINO_CLIENT_H

#include "sources/source.h"
#include "sources/trino/page.h"

typedef struct TrinoClient TrinoClient;

typedef struct TrinoQuery
{
	const char *sql;
	int required_texts;	  /* how many leading values of each row must be strings */
	TimestampTz deadline; /* 0 if only the connection's read_timeout applies */

	/* Called for each row, in a memory context that is reset after each page. */
	void (*on_row)(const TrinoRow *row, void *argument);
	void *argument;
	bool spools_rows; /* on_row keeps no rows in memory, so a larger result is allowed */
	bool needs_trees; /* on_row reads TrinoRow.tree, which is slow to build */
} TrinoQuery;

typedef enum TrinoOutcome
{
	TRINO_FINISHED,
	TRINO_FAILED,	  /* Trino said that the query failed */
	TRINO_UNANSWERED, /* no valid answer: a network error, a timeout or a limit */
} TrinoOutcome;

typedef struct TrinoResult
{
	TrinoOutcome outcome;
	int sqlstate;
	const char *problem; /* NULL if it finished */
} TrinoResult;

/* The client lives as long as the current memory context. */
extern TrinoClient *trino_open(const Connection *connection);

/* Add a "Name: value" header to all later requests. */
extern void trino_add_header(TrinoClient *client, const char *line);

/*
 * Set a callback that gets each page, after its rows. If it returns false, the query is
 * cancelled and counts as finished. With a callback, even a page without rows restarts
 * read_timeout.
 */
typedef bool (*TrinoPageCallback)(JsonValue *page, void *argument);
extern void trino_watch(TrinoClient *client, TrinoPageCallback on_page);

/* Run a query. It can fail after returning rows, so use them only if it finished. */
extern TrinoResult trino_run(TrinoClient *client, const TrinoQuery *query);

/* Run a query and collect the first value of each row. *texts is NIL if it did not finish. */
extern TrinoResult trino_run_texts(TrinoClient *client, const char *sql, TimestampTz deadline,
								   List **texts);

/* After TRINO_UNANSWERED, test whether the server answers a trivial query. */
extern bool trino_still_answers(TrinoClient *client);

extern void trino_raise_unless_finished(TrinoResult result);

/* Quoting for Trino's SQL. */
extern char *trino_identifier(const char *name);
extern char *trino_table_name(NamePath path); /* the path has three parts */
extern char *trino_literal(const char *value);

#endif
