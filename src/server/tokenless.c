/*
 * tokenless.c
 *		The routes that read the database without a token: /readyz and /openapi.json.
 *
 * They run as the server's superuser, so they must take no input and return no cataloged
 * data.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "json/jsonb_build.h"
#include "server/functions.h"
#include "server/problem.h"
#include "server/routes.h"
#include "server/tokenless.h"

ServerResponse
answer_readiness(void)
{
	SqlRows rows = sql_read("SELECT WHERE catalog_store.table_problem('authorization') IS NULL");

	if (rows.count == 0)
		return problem_in_full(503, "authorization cannot be evaluated", NULL,
							   "catalog_health() has the reason.");

	/* After a restore, tokens may be refused until catalog_resume() has found their roles. */
	rows = sql_read("SELECT WHERE catalog_store.awaits_resume()");
	if (rows.count > 0)
		return problem_in_full(503, "the catalog was restored, and is not resumed yet", NULL,
							   "Call catalog_resume() once the restore has finished.");
	return json_response(200, "{\"status\": \"ready\"}");
}

/* Return the table of routes as JSON, for catalog_store.openapi(). */
static Jsonb *
route_list(void)
{
	JsonbBuilder out = {0};

	build_array(&out, NULL);
	for (const Route *route = routes; route->method != NULL; route++)
	{
		build_object(&out, NULL);
		build_string(&out, "method", route->method);
		build_string(&out, "path", route->path);
		build_string(&out, "name", route->name);
		build_int(&out, "status", route->status);
		build_bool(&out, "needs_token", route_needs_token(route));
		build_end(&out);
	}
	return build_finish(&out);
}

/* The document is cached until a function changes, since anyone can request it at any rate. */
ServerResponse
answer_openapi(void)
{
	static char *document;
	static uint64 cached_generation;
	uint64 generation = functions_generation();

	if (document == NULL || cached_generation != generation)
	{
		SqlRows rows = sql_read("SELECT catalog_store.openapi($1)::text", arg_jsonb(route_list()));
		char *fresh = MemoryContextStrdup(TopMemoryContext, row_text(sql_row(rows, 0), 0));

		if (document != NULL)
			pfree(document);
		document = fresh;
		cached_generation = generation;
	}
	return json_response(200, document);
}
