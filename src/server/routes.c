/*
 * routes.c
 *		Which path and method lead where.
 *
 * Nothing here needs a running server.
 */
#include "postgres.h"

#include "server/problem.h"
#include "server/routes.h"

const Route routes[] = {{"POST", "/api/v1/rpc/{name}", HANDLE_RPC, 200, "rpc"},
						{"GET", "/api/v1/views/{name}", HANDLE_VIEW, 200, "page_view"},

						{"GET", "/healthz", HANDLE_HEALTH, 200, "healthz"},
						{0}};

/* A client that asks for one of these wants no web page for an answer. */
static bool
is_reserved(const Target *target)
{
	static const char *const prefixes[] = {"api", "v1", "mcp", ".well-known"};

	for (size_t i = 0; i < lengthof(prefixes) && target->segment_count > 0; i++)
	{
		if (strcmp(target->segments[0], prefixes[i]) == 0)
			return true;
	}
	return false;
}

static bool
path_fits(const char *path, const Target *target, Parameter *placeholder)
{
	*placeholder = (Parameter){0};
	for (int i = 0; i < target->segment_count; i++)
	{
		const char *segment = target->segments[i];
		size_t length;

		if (*path++ != '/')
			return false;
		length = strcspn(path, "/");
		if (*path == '{')
			*placeholder = (Parameter){pnstrdup(path + 1, length - 2), segment};
		else if (strncmp(path, segment, length) != 0 || segment[length] != '\0')
			return false;
		path += length;
	}
	return *path == '\0';
}

static Response
refuse_method(const char *allowed)
{
	Response refusal = problem(405, psprintf("this path takes only %s", allowed));

	refusal.header_name = "Allow";
	refusal.header_value = allowed;
	return refusal;
}

bool
route_match(const Request *request, Match *match, Response *refusal)
{
	const char *flaw = target_parse(request->target, &match->target);
	const char *allowed = NULL;

	for (match->route = routes; flaw == NULL && match->route->method != NULL; match->route++)
	{
		const char *method = match->route->method;

		if (!path_fits(match->route->path, &match->target, &match->placeholder))
			continue;
		if (strcmp(method, request->method) == 0)
			return true;
		allowed = allowed == NULL ? method : psprintf("%s, %s", allowed, method);
	}

	match->route = NULL;
	if (flaw != NULL)
		*refusal = problem(400, flaw);
	else if (allowed != NULL)
		*refusal = refuse_method(allowed);
	else if (is_reserved(&match->target) || strcmp(request->method, "GET") != 0)
		*refusal =
			problem_in_full(404, "there is no such route", NULL, "/openapi.json lists them.");
	else
		return true;
	return false;
}
