/*
 * citations.h
 *		Finding references and DataHub URNs in Markdown.
 *
 * A page cites an entity by having its reference, such as mcp:tag:pii, in its text. A URN,
 * which begins with "urn:li:", is the name of an entity in DataHub, another catalog.
 */
#ifndef CATALOG_CITATIONS_H
#define CATALOG_CITATIONS_H

/* A reference or URN that was found in a text. */
typedef struct Citation
{
	size_t start; /* its byte offsets in the text */
	size_t end;
	char *text; /* without Markdown's escapes; its syntax has not been checked */
} Citation;

/*
 * Find the first citation at or after citation->end, which must be 0 for the first call.
 * Returns false if there is none.
 */
extern bool citation_next(const char *markdown, Citation *citation);

#endif
