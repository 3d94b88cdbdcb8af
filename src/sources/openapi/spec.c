/*
 * spec.c
 *		What every step of the OpenAPI reader needs: HTTP methods, warnings and the work
 *		limit.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/limits.h"
#include "sources/openapi/spec.h"

#define MAX_WARNINGS 20

/* What each step of work counts for, in bytes, in addition to the text that it handles. */
#define STEP_COST 8

typedef struct Method
{
	const char *key;
	const char *name;
	SpecVersion since; /* the first version that has this method */
} Method;

/* Swagger 2.0 does not define "trace", but some generators write it, so it is accepted. */
static const Method methods[] = {
	{"get", "GET", SWAGGER_2_0},		 {"put", "PUT", SWAGGER_2_0},
	{"post", "POST", SWAGGER_2_0},		 {"delete", "DELETE", SWAGGER_2_0},
	{"options", "OPTIONS", SWAGGER_2_0}, {"head", "HEAD", SWAGGER_2_0},
	{"patch", "PATCH", SWAGGER_2_0},	 {"trace", "TRACE", SWAGGER_2_0},
	{"query", "QUERY", OPENAPI_3_2},
};

const char *
spec_method_name(const OpenApiSpec *spec, const char *key)
{
	for (size_t i = 0; i < lengthof(methods); i++)
	{
		if (spec->version >= methods[i].since && strcmp(methods[i].key, key) == 0)
			return methods[i].name;
	}
	return NULL;
}

bool
spec_is_method(const OpenApiSpec *spec, const char *key)
{
	return spec_method_name(spec, key) != NULL;
}

void
spec_warn(OpenApiSpec *spec, const char *message)
{
	if (++spec->warning_count <= MAX_WARNINGS)
		sink_warning(spec->sink, message);
	else if (spec->warning_count == MAX_WARNINGS + 1)
		sink_warning(spec->sink, "further warnings are not shown");
}

void
spec_count_work(OpenApiSpec *spec, size_t bytes)
{
	CHECK_FOR_INTERRUPTS();
	spec->work_done += STEP_COST + bytes;
	if (spec->work_done > spec->work_limit)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the document's $refs and aliases expand to more than %d MiB%s",
					   (int) (spec->work_limit / MEBIBYTE), document_at_line(spec->tree.line)));
}
