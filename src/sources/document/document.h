/*
 * document.h
 *		The readers of OpenAPI and GraphQL documents, and the helpers that they share.
 *
 * A reader takes the raw bytes of a file, reports its datasets (the API's operations) to a sink
 * (see sink.h), and returns the schema document to store. For a bad file it raises an error that
 * names the cause and the line: ERRCODE_PROGRAM_LIMIT_EXCEEDED if a limit was passed, and
 * otherwise ERRCODE_EXTERNAL_ROUTINE_EXCEPTION.
 *
 * Readers use no table and no network.  They also link into the fuzzers, so they may call
 * only the server functions that test/standalone/runtime.c provides.
 */
#ifndef CATALOG_DOCUMENT_H
#define CATALOG_DOCUMENT_H

#include "base/compat.h"
#include "sources/sink.h"

/*
 * A document's content.  Before document_decode it is any bytes.  Afterwards it is
 * well-formed UTF-8 with no byte order mark, and its only NUL is the terminator.
 */
typedef struct DocumentText
{
	const char *data;
	size_t length;
} DocumentText;

/* What a reader returns, to be stored as the connection's schema document. */
typedef struct SchemaDocument
{
	const char *media_type; /* decided by the content, not by a header or file name */
	const char *default_filename;
	DocumentText body;
} SchemaDocument;

/* The connection option that turns off the checks for a truncated file. */
#define ASSUME_WHOLE "assume_whole"

/* What a reader needs in order to tell whether a file is truncated. */
typedef struct DocumentBaseline
{
	DocumentText stored; /* the version that the last scan stored; data is NULL if none */
	bool assume_whole;
} DocumentBaseline;

/* Whether this byte ends a line.  A CR LF pair counts once, at its LF. */
static inline bool
document_ends_line(const char *at)
{
	return at[0] == '\n' || (at[0] == '\r' && at[1] != '\n');
}

/* Return the line number, from 1, of the byte at this offset.  That byte must be readable. */
extern int document_line_at(const char *text, size_t offset);

/* Return a phrase such as " at line 7" for a message, or "" if the line is 0 (unknown). */
extern const char *document_at_line(int line);

/* Decompress gzip or zlib data once, and NUL-terminate it.  Other bytes are returned as is. */
extern DocumentText document_inflate(DocumentText bytes);

/* Decompress a file and convert it to UTF-8.  Refuses empty, binary and HTML files. */
extern DocumentText document_decode(const char *bytes, size_t length);

/* Whether to check for truncation: not if assume_whole is set or the text is the stored one. */
extern bool document_may_be_truncated(const DocumentBaseline *baseline, DocumentText text);

/* Raise an error if the text ends in the middle of a line of the stored version. */
extern void document_check_last_line(DocumentText stored, DocumentText text);

/* Raise the error for a truncated file.  "evidence" is a phrase that says what shows it. */
extern COMPAT_NORETURN void document_refuse_truncated(int line, const char *evidence);

/* The two readers. */
extern SchemaDocument openapi_read(const char *bytes, size_t length,
								   const DocumentBaseline *baseline, Sink *sink);
extern SchemaDocument graphql_read(const char *bytes, size_t length,
								   const DocumentBaseline *baseline, Sink *sink);

#endif
