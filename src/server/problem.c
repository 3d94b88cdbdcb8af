/*
 * problem.c
 *		Error responses in the format of RFC 9457, and the HTTP status of each SQLSTATE.
 */
#include "postgres.h"

#include <microhttpd.h>

#include "json/jsonc.h"
#include "server/problem.h"
#include "text/utf8.h"

/* An entry is for one SQLSTATE or for a whole class. The first match applies. */
static const struct
{
	int code;
	int status;
} statuses[] = {
	{ERRCODE_UNDEFINED_OBJECT, 404},
	{ERRCODE_INSUFFICIENT_PRIVILEGE, 403},
	{ERRCODE_LOCK_NOT_AVAILABLE, 503},
	{ERRCODE_QUERY_CANCELED, 504},
	{ERRCODE_SYNTAX_ERROR, 400},
	{ERRCODE_DUPLICATE_OBJECT, 409},
	{ERRCODE_UNIQUE_VIOLATION, 409},
	{ERRCODE_READ_ONLY_SQL_TRANSACTION, 409},
	{ERRCODE_DATA_EXCEPTION, 400},
	{ERRCODE_FEATURE_NOT_SUPPORTED, 400},
	{ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE, 409},
	{MAKE_SQLSTATE('7', '2', '0', '0', '0'), 410}, /* a cursor of the event log has expired */
	{ERRCODE_PROGRAM_LIMIT_EXCEEDED, 413},
	{ERRCODE_CONNECTION_EXCEPTION, 502},
	{ERRCODE_EXTERNAL_ROUTINE_EXCEPTION, 502},
	{ERRCODE_TRANSACTION_ROLLBACK, 503},
	{ERRCODE_INSUFFICIENT_RESOURCES, 503},
};

bool
problem_has_sqlstate(int sqlerrcode)
{
	return ERRCODE_TO_CATEGORY(sqlerrcode) != MAKE_SQLSTATE('H', 'T', '0', '0', '0');
}

int
problem_status(int sqlerrcode)
{
	int status = 0;

	if (!problem_has_sqlstate(sqlerrcode))
	{
		/* The last three characters of the code are the digits of the status. */
		for (int i = 2; i < 5; i++)
			status = status * 10 + PGUNSIXBIT(sqlerrcode >> (6 * i)) - '0';
		return status;
	}
	for (size_t i = 0; i < lengthof(statuses); i++)
	{
		if (statuses[i].code == sqlerrcode || statuses[i].code == ERRCODE_TO_CATEGORY(sqlerrcode))
			return statuses[i].status;
	}
	return 500;
}

static void
append_member(StringInfo out, const char *key, const char *text)
{
	if (text == NULL)
		return;
	appendStringInfo(out, ", \"%s\": ", key);
	jsontext_string(out, utf8_clean(text));
}

ServerResponse
problem_in_full(int status, const char *detail, const char *sqlstate, const char *hint)
{
	ServerResponse response = {.status = status, .type = PROBLEM_TYPE};
	StringInfoData out;

	initStringInfo(&out);
	appendStringInfo(&out, "{\"type\": \"about:blank\", \"status\": %d", status);
	append_member(&out, "title", MHD_get_reason_phrase_for(status));
	append_member(&out, "detail", detail);
	append_member(&out, "sqlstate", sqlstate);
	append_member(&out, "hint", hint);
	appendStringInfoChar(&out, '}');
	response.body = out.data;

	if (status == 401)
	{
		response.header_name = "WWW-Authenticate";
		response.header_value = "Bearer realm=\"catalog\"";
	}
	else if (status == 429 || status == 503)
	{
		response.header_name = "Retry-After";
		response.header_value = "1";
	}
	return response;
}

ServerResponse
problem(int status, const char *detail)
{
	return problem_in_full(status, detail, NULL, NULL);
}
