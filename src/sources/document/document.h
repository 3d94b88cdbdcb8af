/*
 * document.h
 *		The readers of schema documents.
 *
 * A reader takes the bytes of a file however it was saved, lists its datasets
 * into a sink and returns the document to keep.  When the file is not what it
 * should be, the reader raises an error whose message names the cause and the
 * line: ERRCODE_PROGRAM_LIMIT_EXCEEDED past a limit, else
 * ERRCODE_EXTERNAL_ROUTINE_EXCEPTION.
 *
 * Readers touch no table and no network, and link into the fuzzers, so they use
 * only what test/standalone/runtime.c provides of the server.
 */
#ifndef CATALOG_DOCUMENT_H
#define CATALOG_DOCUMENT_H

#include "base/compat.h"
#include "sources/sink.h"

/* Well-formed UTF-8 with no byte order mark and no NUL but the one that ends it. */
typedef struct DocumentText
{
	const char *data;
	size_t length;
} DocumentText;

typedef struct SchemaDocument
{
	const char *media_type; /* from the content, never from a header or a name */
	const char *default_filename;
	DocumentText body;
} SchemaDocument;

/* The option that turns off the checks for a cut. */
#define ASSUME_WHOLE "assume_whole"

/* What helps a reader to tell a file that was cut short from a whole one. */
typedef struct DocumentPrecedent
{
	DocumentText stored; /* the body that the reader last returned; its data may be NULL */
	bool assume_whole;
} DocumentPrecedent;

/* CR LF counts once, at its LF. */
static inline bool
document_ends_line(const char *at)
{
	return at[0] == '\n' || (at[0] == '\r' && at[1] != '\n');
}

/* The line, from 1, of the byte at this offset.  That byte must be readable. */
extern int document_line_at(const char *text, size_t offset);

/* " at line 7" for a message, or "" for line 0. */
extern const char *document_at_line(int line);

/* Undo one layer of gzip, if there is one.  What was inflated is terminated. */
extern DocumentText document_inflate(DocumentText bytes);

/* Undo gzip and the file's encoding.  Refuses an empty or binary file, and a web page. */
extern DocumentText document_decode(const char *bytes, size_t length);

/* False if the text is assumed whole, or was accepted before. */
extern bool document_may_be_cut(const DocumentPrecedent *precedent, DocumentText text);

/* Raise an error if the text ends in the middle of a line of the stored version. */
extern void document_check_last_line(DocumentText stored, DocumentText text);
extern COMPAT_NORETURN void document_refuse_cut(int line, const char *sign);

extern SchemaDocument openapi_read(const char *bytes, size_t length,
								   const DocumentPrecedent *precedent, Sink *sink);
extern SchemaDocument graphql_read(const char *bytes, size_t length,
								   const DocumentPrecedent *precedent, Sink *sink);

#endif
