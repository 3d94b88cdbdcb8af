/*
 * parse_json.h
 *		Parses a JSON document, and raises a reader's error if that fails.
 *
 * The readers are those of OpenAPI and GraphQL documents. document.h says which errors they
 * raise.
 */
#ifndef CATALOG_DOCUMENT_PARSE_JSON_H
#define CATALOG_DOCUMENT_PARSE_JSON_H

#include "json/jsonc.h"
#include "sources/document/document.h"

/* Return the root value.  "hint", which may be NULL, is added to a syntax error. */
extern JsonValue *document_parse_json(DocumentText text, const char *hint);

#endif
