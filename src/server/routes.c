/*
 * routes.c
 *		The table of HTTP routes, and finding the route of a request.
 *
 * Most routes call the function of their name in sql/install/server/, and have
 * the schema of their response in sql/install/server/responses/.  /openapi.json
 * is built from this table.  This file uses no database, so that the fuzzer can
 * link it without a server.
 */
#include "postgres.h"

#include "server/problem.h"
#include "server/routes.h"

#define ADMIN "/api/v1/admin/catalog"
#define CATALOG "/v1/catalog"
#define TABLE CATALOG "/tables/{fqn}"

const Route routes[] = {
	{"POST", "/api/v1/rpc/{name}", HANDLE_RPC, 200, "rpc"},
	{"GET", "/api/v1/views/{name}", HANDLE_VIEW, 200, "page_view"},
	{"GET", "/api/v1/jobs/{id}", HANDLE_FUNCTION, 200, "get_job"},
	{"POST", "/mcp", HANDLE_MCP, 200, "mcp"},

	{"GET", CATALOG "/search", HANDLE_FUNCTION, 200, "search"},
	{"GET", CATALOG "/browse", HANDLE_FUNCTION, 200, "browse"},
	{"GET", CATALOG "/tables", HANDLE_FUNCTION, 200, "list_tables"},
	{"GET", TABLE, HANDLE_FUNCTION, 200, "get_table"},
	{"GET", TABLE "/schema-history", HANDLE_FUNCTION, 200, "get_schema_history"},
	{"GET", TABLE "/profile", HANDLE_FUNCTION, 200, "get_profile"},
	{"POST", TABLE "/profile", HANDLE_FUNCTION, 202, "start_profile"},
	{"GET", TABLE "/grants", HANDLE_FUNCTION, 200, "list_grants"},
	{"POST", TABLE "/grants", HANDLE_FUNCTION, 200, "add_grant"},
	{"DELETE", TABLE "/grants", HANDLE_FUNCTION, 200, "revoke_grant"},
	{"GET", TABLE "/can-manage", HANDLE_FUNCTION, 200, "can_manage"},
	{"POST", TABLE "/access-requests", HANDLE_FUNCTION, 201, "request_access"},
	{"GET", CATALOG "/access-requests", HANDLE_FUNCTION, 200, "list_access_requests"},
	{"POST", CATALOG "/access-requests/{id}/decision", HANDLE_FUNCTION, 200, "decide_access"},
	{"GET", CATALOG "/glossary/terms", HANDLE_FUNCTION, 200, "list_terms"},
	{"POST", CATALOG "/glossary/terms", HANDLE_FUNCTION, 201, "write_term"},
	{"GET", CATALOG "/glossary/terms/{id}", HANDLE_FUNCTION, 200, "get_term"},
	{"PUT", CATALOG "/glossary/terms/{id}", HANDLE_FUNCTION, 200, "write_term"},
	{"DELETE", CATALOG "/glossary/terms/{id}", HANDLE_FUNCTION, 200, "delete_term"},
	{"GET", CATALOG "/data-products", HANDLE_FUNCTION, 200, "list_data_products"},
	{"POST", CATALOG "/data-products", HANDLE_FUNCTION, 201, "write_data_product"},
	{"GET", CATALOG "/data-products/{slug}", HANDLE_FUNCTION, 200, "get_data_product"},
	{"PUT", CATALOG "/data-products/{slug}", HANDLE_FUNCTION, 200, "write_data_product"},
	{"DELETE", CATALOG "/data-products/{slug}", HANDLE_FUNCTION, 200, "delete_data_product"},

	{"GET", ADMIN "/settings", HANDLE_FUNCTION, 200, "get_settings"},
	{"PUT", ADMIN "/settings", HANDLE_FUNCTION, 200, "update_settings"},
	{"GET", ADMIN "/scans", HANDLE_FUNCTION, 200, "list_scans"},
	{"POST", ADMIN "/scans", HANDLE_FUNCTION, 202, "start_scan"},
	{"GET", ADMIN "/documents", HANDLE_FUNCTION, 200, "list_documents"},
	{"GET", ADMIN "/documents/{connection}", HANDLE_DOWNLOAD, 200, "download_document"},
	{"GET", ADMIN "/imports", HANDLE_FUNCTION, 200, "list_imports"},
	{"POST", ADMIN "/imports", HANDLE_IMPORT, 202, "start_import"},
	{"GET", ADMIN "/imports/{id}", HANDLE_FUNCTION, 200, "get_import"},

	{"POST", "/api/v1/lineage", HANDLE_EVENT, 200, "take_openlineage"},
	{"POST", "/api/v1/lineage/batch", HANDLE_EVENT, 200, "take_openlineage_batch"},
	{"POST", "/api/v1/lineage/trino/{connection}", HANDLE_TRINO_EVENT, 200, "take_trino_event"},

	{"GET", "/healthz", HANDLE_HEALTH, 200, "healthz"},
	{"GET", "/readyz", HANDLE_READINESS, 200, "readyz"},
	{"GET", "/metrics", HANDLE_METRICS, 200, "metrics"},
	{"GET", "/openapi.json", HANDLE_OPENAPI, 200, "openapi"},
	{0}};

/* Is the path under a prefix of the API?  An unknown one there gets a 404, and not the portal. */
static bool
is_api_path(const RequestTarget *target)
{
	static const char *const prefixes[] = {"api", "v1", "mcp", ".well-known"};

	for (size_t i = 0; i < lengthof(prefixes) && target->segment_count > 0; i++)
	{
		if (strcmp(target->segments[0], prefixes[i]) == 0)
			return true;
	}
	return false;
}

/* Does the URL match a route's path?  If so, *placeholder is the segment that its {name} took. */
static bool
path_matches(const char *path, const RequestTarget *target, RequestParameter *placeholder)
{
	*placeholder = (RequestParameter){0};
	for (int i = 0; i < target->segment_count; i++)
	{
		const char *segment = target->segments[i];
		size_t length;

		if (*path++ != '/')
			return false;
		length = strcspn(path, "/");
		if (*path == '{')
		{
			Assert(length > 2 && path[length - 1] == '}');
			Assert(placeholder->name == NULL);
			*placeholder = (RequestParameter){pnstrdup(path + 1, length - 2), segment};
		}
		else if (strncmp(path, segment, length) != 0 || segment[length] != '\0')
			return false;
		path += length;
	}
	return *path == '\0';
}

/* The 405 for a path that exists, but only with these methods. */
static ServerResponse
refuse_method(const char *allowed)
{
	ServerResponse refusal = problem(405, psprintf("this path takes only %s", allowed));

	refusal.header_name = "Allow";
	refusal.header_value = allowed;
	return refusal;
}

bool
route_match(const ServerRequest *request, RouteMatch *match, ServerResponse *refusal)
{
	const char *syntax_error = target_parse(request->target, &match->target);
	const char *allowed = NULL;

	for (match->route = routes; syntax_error == NULL && match->route->method != NULL;
		 match->route++)
	{
		const char *method = match->route->method;

		if (!path_matches(match->route->path, &match->target, &match->placeholder))
			continue;
		if (strcmp(method, request->method) == 0)
			return true;
		allowed = allowed == NULL ? method : psprintf("%s, %s", allowed, method);
	}

	match->route = NULL;
	if (syntax_error != NULL)
		*refusal = problem(400, syntax_error);
	else if (allowed != NULL)
		*refusal = refuse_method(allowed);
	else if (is_api_path(&match->target) || strcmp(request->method, "GET") != 0)
		*refusal =
			problem_in_full(404, "there is no such route", NULL, "/openapi.json lists them.");
	else
		return true;
	return false;
}
