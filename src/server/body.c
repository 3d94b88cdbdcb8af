/*
 * body.c
 *		Turning a request's body into text that is safe to parse.
 *
 * The Content-Type is ignored, since every route takes JSON. It need not be checked against
 * cross-site form posts either, because a browser adds no bearer token to those.
 *
 * This file links without a server, for the fuzzer.
 */
#include "postgres.h"

#include "base/limits.h"
#include "json/jsonc.h"
#include "net/gzip.h"
#include "server/body.h"
#include "server/problem.h"
#include "text/utf8.h"

static void
decompress(const char *encoding, const char **text, size_t *length)
{
	StringInfoData plain;
	const char *gzip_problem;

	if (encoding == NULL || pg_strcasecmp(encoding, "identity") == 0)
		return;
	if (pg_strcasecmp(encoding, "gzip") != 0 && pg_strcasecmp(encoding, "x-gzip") != 0 &&
		pg_strcasecmp(encoding, "deflate") != 0)
		ereport(ERROR, errstatus(415), errmsg("the Content-Encoding must be gzip or deflate"));

	gzip_problem = gzip_inflate(*text, *length, MAX_HTTP_BODY_BYTES, &plain);
	if (plain.len > MAX_HTTP_BODY_BYTES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("%s once it is inflated", BODY_TOO_LARGE));
	if (gzip_problem != NULL)
		ereport(ERROR, errstatus(400), errmsg("the compressed body is %s", gzip_problem));
	*text = plain.data;
	*length = plain.len;
}

const char *
body_text(const ServerRequest *request)
{
	const char *text = request->body;
	size_t length = request->length;
	JsonProblem excess;
	size_t parsed_size;
	size_t valid_length;

	decompress(request->headers[HEADER_CONTENT_ENCODING], &text, &length);
	valid_length = utf8_valid_prefix(text, length);
	if (valid_length < length)
		ereport(ERROR, errstatus(400),
				errmsg("the body is not UTF-8 text: see byte %zu", valid_length + 1));
	if (!json_within_limits(text, length, &parsed_size, &excess))
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("in the body, %s", excess.cause));
	return after_byte_order_mark(text);
}
