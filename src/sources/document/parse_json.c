/*
 * parse_json.c
 *		Parses a JSON document, and raises a reader's error if that fails.
 */
#include "postgres.h"

#include "sources/document/parse_json.h"

JsonValue *
document_parse_json(DocumentText text, const char *hint)
{
	JsonValue *root;
	JsonProblem problem;

	if (jsonc_parse(text.data, text.length, &root, &problem))
		return root;
	if (problem.past_limit)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("%s at line %d", problem.cause, problem.line));
	ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
			errmsg("invalid JSON at line %d: %s", problem.line, problem.cause),
			hint != NULL ? errhint("%s", hint) : 0);
}
