/*
 * url.h
 *		Parses, encodes and decodes http and https URLs, using libcurl.
 */
#ifndef CATALOG_URL_H
#define CATALOG_URL_H

typedef struct Url
{
	const char *origin; /* scheme://host:port, even if the port is the default */
	const char *path;	/* still percent-encoded */
	bool has_query;
	bool has_fragment;
	bool has_credentials; /* a user name or password precedes the host */
} Url;

/* Fill *url.  Returns false unless the text is an absolute http or https URL. */
extern bool url_parse(const char *text, Url *url);

/* Return the last segment of the path, decoded and valid as UTF-8.  It may be empty. */
extern char *url_filename(const Url *url);

/* Percent-encode every byte except ASCII letters, digits and "-._~". */
extern char *url_encode(const char *text);

/*
 * Decode the percent escapes, and return the new length: %00 puts a NUL inside the text.  A %
 * that begins no escape stands for itself.
 */
extern size_t url_decode_in_place(char *text);

#endif
