/*
 * url.c
 *		Parses, encodes and decodes http and https URLs, using libcurl.
 *
 * The origin found here decides whether a request may carry credentials.  It must come
 * from the parser that libcurl uses to send the request, or a crafted URL could send them
 * to another host.
 */
#include "postgres.h"

#include <curl/curl.h>

#include "net/url.h"
#include "text/utf8.h"

#define MAX_URL_BYTES 8192

/*
 * Copy one part of the URL into a buffer of MAX_URL_BYTES, and return whether it is
 * present.  The caller allocates the buffer beforehand, so that no error can leak
 * libcurl's memory.
 */
static bool
get_part(CURLU *parsed, CURLUPart part, char *buffer)
{
	char *value = NULL;
	bool found = curl_url_get(parsed, part, &value, CURLU_DEFAULT_PORT) == CURLUE_OK;

	strlcpy(buffer, found ? value : "", MAX_URL_BYTES);
	curl_free(value);
	return found;
}

bool
url_parse(const char *text, Url *url)
{
	char *scheme = palloc(MAX_URL_BYTES);
	char *host = palloc(MAX_URL_BYTES);
	char *port = palloc(MAX_URL_BYTES);
	char *path = palloc(MAX_URL_BYTES);
	CURLU *parsed = curl_url();
	bool valid = parsed != NULL && strlen(text) < MAX_URL_BYTES &&
				 curl_url_set(parsed, CURLUPART_URL, text, 0) == CURLUE_OK;

	if (valid)
	{
		url->has_query = strchr(text, '?') != NULL; /* libcurl ignores an empty query */
		url->has_fragment = strchr(text, '#') != NULL;

		/* "path" serves as a scratch buffer here, before it receives the real path. */
		url->has_credentials =
			get_part(parsed, CURLUPART_USER, path) || get_part(parsed, CURLUPART_PASSWORD, path);
		valid = get_part(parsed, CURLUPART_SCHEME, scheme) &&
				get_part(parsed, CURLUPART_HOST, host) && get_part(parsed, CURLUPART_PORT, port) &&
				get_part(parsed, CURLUPART_PATH, path);
	}
	curl_url_cleanup(parsed);
	if (!valid || (strcmp(scheme, "http") != 0 && strcmp(scheme, "https") != 0))
		return false;

	for (char *c = host; *c != '\0'; c++)
		*c = (char) pg_ascii_tolower(*c);
	url->origin = psprintf("%s://%s:%s", scheme, host, port);
	url->path = path;
	return true;
}

char *
url_filename(const Url *url)
{
	const char *slash = strrchr(url->path, '/');
	char *name = pstrdup(slash != NULL ? slash + 1 : url->path);

	return utf8_excerpt(name, url_decode_in_place(name), MAX_URL_BYTES);
}

char *
url_encode(const char *text)
{
	/* Allocated first, so that an error cannot leak libcurl's result. */
	size_t capacity = 3 * strlen(text) + 1;
	char *copy = palloc(capacity);
	char *encoded = curl_easy_escape(NULL, text, 0);

	if (encoded == NULL)
		ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"));
	strlcpy(copy, encoded, capacity);
	curl_free(encoded);
	return copy;
}

size_t
url_decode_in_place(char *text)
{
	int length;
	char *decoded = curl_easy_unescape(NULL, text, 0, &length);

	if (decoded == NULL)
		ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"));
	Assert((size_t) length <= strlen(text));
	memcpy(text, decoded, length + 1);
	curl_free(decoded);
	return length;
}
