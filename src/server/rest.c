/*
 * rest.c
 *		What each kind of route does.
 */
#include "postgres.h"

#include "server/body.h"
#include "server/functions.h"
#include "server/problem.h"
#include "server/rest.h"
#include "support/jsonb_build.h"
#include "support/jsonb_values.h"

static Response
jsonb_response(int status, Jsonb *value)
{
	return json_response(
		status, value == NULL ? "null" : JsonbToCString(NULL, &value->root, (int) VARSIZE(value)));
}

static Response
found_response(int status, Jsonb *value)
{
	if (value == NULL)
		return problem_in_full(404, "there is no such entity", "42704", NULL);
	return jsonb_response(status, value);
}

/* An empty body is an empty object. */
static Jsonb *
body_json(const Request *request)
{
	const char *text = body_text(request);

	return jsonb_of_text(*text == '\0' ? "{}" : text);
}

/* A name that is given more than once has an array for its value. */
static void
build_parameters(Builder *out, const Target *target)
{
	for (int i = 0; i < target->parameter_count; i++)
	{
		const char *name = target->parameters[i].name;
		const char **values = palloc(target->parameter_count * sizeof(char *));
		int count = 0;

		for (int j = 0; j < target->parameter_count; j++)
		{
			if (strcmp(target->parameters[j].name, name) == 0)
				values[count++] = target->parameters[j].value;
		}
		if (count == 1)
			build_string(out, name, values[0]);
		else
			build_strings(out, name, values, count);
	}
}

static Response
page_view(const Match *match)
{
	Builder arguments = build_document();

	build_string(&arguments, "name", match->placeholder.value);
	build_object(&arguments, "parameters");
	build_parameters(&arguments, &match->target);
	build_end(&arguments);
	return jsonb_response(200,
						  function_call(function_named("page_view"), build_finish(&arguments)));
}

static Response
call_public(const Request *request, const char *name)
{
	Function *function = function_public(name);
	Jsonb *arguments = body_json(request);
	Jsonb *result;

	if (!JB_ROOT_IS_OBJECT(arguments))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("the body must be a JSON object of named arguments"));
	result = function_call(function, arguments);
	return strcmp(name, "fetch") == 0 ? found_response(200, result) : jsonb_response(200, result);
}

Response
rest_answer(const Request *request, const Match *match)
{
	if (match->route->handler == HANDLE_VIEW)
		return page_view(match);
	return call_public(request, match->placeholder.value);
}
