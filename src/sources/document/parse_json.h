/*
 * parse_json.h
 *		Parsing a document that is JSON, or saying where it is not.
 */
#ifndef CATALOG_DOCUMENT_PARSE_JSON_H
#define CATALOG_DOCUMENT_PARSE_JSON_H

#include "json/jsonc.h"
#include "sources/document/document.h"

/* The hint, which may be NULL, goes with a syntax error. */
extern JsonValue *document_parse_json(DocumentText text, const char *hint);

#endif
