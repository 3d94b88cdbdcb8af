/*
 * url.h
 *		http and https addresses, as libcurl reads them.
 */
#ifndef CATALOG_URL_H
#define CATALOG_URL_H

typedef struct Url
{
	const char *origin; /* scheme://host:port, with the port spelled out */
	const char *path;	/* still percent-encoded */
	bool has_query;
	bool has_fragment;
	bool has_credentials;
} Url;

/* False unless it is an absolute http or https address. */
extern bool url_parse(const char *text, Url *url);

/* The last segment of the path, decoded and clean; it may be empty. */
extern char *url_filename(const Url *url);

/* Percent-encode every byte except ASCII letters, digits and "-._~". */
extern char *url_encode(const char *text);

/*
 * Decode the percent escapes, and return the new length: %00 puts a NUL inside the text.  A %
 * that begins no escape stands for itself.
 */
extern size_t url_decode_in_place(char *text);

#endif
