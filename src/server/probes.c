/*
 * probes.c
 *		What the database answers without a token: nothing in it is anyone's data.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "json/jsonb_build.h"
#include "server/functions.h"
#include "server/probes.h"
#include "server/problem.h"
#include "server/routes.h"

Response
probe_readiness(void)
{
	SqlRows rows = sql_read("SELECT WHERE catalog_store.trouble_with('authorization') IS NULL");

	if (rows.count == 0)
		return problem_in_full(503, "authorization cannot be evaluated", NULL,
							   "catalog_health() has the reason.");

	/* Its roles are not bound yet, so tokens would be refused. */
	rows = sql_read("SELECT WHERE NOT EXISTS (SELECT FROM catalog_store.activation) "
					"AND EXISTS (SELECT FROM catalog_store.connection)");
	if (rows.count > 0)
		return problem_in_full(503, "the catalog was restored, and is not resumed yet", NULL,
							   "Call catalog_resume() once the restore has finished.");
	return json_response(200, "{\"status\": \"ready\"}");
}

static Jsonb *
route_list(void)
{
	Builder out = {0};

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

/* It is kept, so that a stranger who asks again and again costs little. */
Response
probe_openapi(void)
{
	static char *document;
	static uint64 made_in;
	uint64 generation = functions_generation();

	if (document == NULL || made_in != generation)
	{
		SqlRows rows = sql_read("SELECT catalog_store.openapi($1)::text", arg_jsonb(route_list()));
		char *fresh = MemoryContextStrdup(TopMemoryContext, row_text(sql_row(rows, 0), 0));

		if (document != NULL)
			pfree(document);
		document = fresh;
		made_in = generation;
	}
	return json_response(200, document);
}
