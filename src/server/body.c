/*
 * body.c
 *		A request's body as text that is safe to parse.
 *
 * The Content-Type is not asked for: every route takes JSON, and no browser
 * adds a bearer token to a form that another site submits.  Nothing here needs a
 * running server.
 */
#include "postgres.h"

#include "base/limits.h"
#include "json/jsonc.h"
#include "net/gzip.h"
#include "server/body.h"
#include "server/problem.h"
#include "text/utf8.h"

static void
undo_encoding(const char *encoding, const char **text, size_t *length)
{
	StringInfoData plain;
	const char *flaw;

	if (encoding == NULL || pg_strcasecmp(encoding, "identity") == 0)
		return;
	if (pg_strcasecmp(encoding, "gzip") != 0 && pg_strcasecmp(encoding, "x-gzip") != 0 &&
		pg_strcasecmp(encoding, "deflate") != 0)
		ereport(ERROR, errstatus(415), errmsg("the Content-Encoding must be gzip or deflate"));

	flaw = gzip_inflate(*text, *length, MAX_HTTP_BODY_BYTES, &plain);
	if (plain.len > MAX_HTTP_BODY_BYTES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("%s once it is inflated", BODY_TOO_LARGE));
	if (flaw != NULL)
		ereport(ERROR, errstatus(400), errmsg("the compressed body is %s", flaw));
	*text = plain.data;
	*length = plain.len;
}

const char *
body_text(const Request *request)
{
	const char *text = request->body;
	size_t length = request->length;
	JsonProblem excess;
	size_t good;

	undo_encoding(request->headers[HEADER_CONTENT_ENCODING], &text, &length);
	good = utf8_valid_prefix(text, length);
	if (good < length)
		ereport(ERROR, errstatus(400),
				errmsg("the body is not UTF-8 text: see byte %zu", good + 1));
	if (!json_within_limits(text, length, &good, &excess))
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("in the body, %s", excess.cause));
	return after_byte_order_mark(text);
}
