/*
 * citations.h
 *		Finding references and DataHub URNs in Markdown.
 */
#ifndef CATALOG_CITATIONS_H
#define CATALOG_CITATIONS_H

typedef struct Citation
{
	size_t start; /* its bytes in the text */
	size_t end;
	char *text; /* without Markdown's escapes; it may yet be malformed */
} Citation;

/* The first one that begins at or after citation->end, which is 0 at first.  False if none. */
extern bool citation_next(const char *markdown, Citation *citation);

#endif
