/*
 * url.c
 *		http and https addresses, as libcurl reads them.
 *
 * The parser that decides where credentials may go must be the one that
 * decides where the request goes, or the two could be made to disagree.
 */
#include "postgres.h"

#include <ctype.h>
#include <curl/curl.h>

#include "lib/stringinfo.h"

#include "net/url.h"
#include "text/utf8.h"

#define MAX_URL_BYTES 8192

/* Into a fixed buffer, so that no error can be raised while libcurl's memory is held. */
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
		url->has_query = strchr(text, '?') != NULL; /* libcurl overlooks an empty one */
		url->has_fragment = strchr(text, '#') != NULL;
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
	int length = 0;
	char *decoded = curl_easy_unescape(NULL, name, 0, &length);

	if (decoded != NULL)
		memcpy(name, decoded, length);
	curl_free(decoded);
	return utf8_excerpt(name, length, MAX_URL_BYTES);
}

char *
url_encode(const char *text)
{
	StringInfoData out;

	initStringInfo(&out);
	for (const unsigned char *c = (const unsigned char *) text; *c != '\0'; c++)
		appendStringInfo(&out, *c < 0x80 && (isalnum(*c) || strchr("-._", *c)) ? "%c" : "%%%02X",
						 *c);
	return out.data;
}
