/*
 * yaml_compat.h
 *		Rewrites YAML 1.2 text so that libyaml, which implements YAML 1.1, can parse it.
 *
 * The functions that take a whole text return that same text if they change nothing.
 */
#ifndef CATALOG_OPENAPI_YAML_COMPAT_H
#define CATALOG_OPENAPI_YAML_COMPAT_H

#include "sources/document/document.h"

/* Replace the characters and escapes that libyaml rejects or misreads by placeholders. */
extern DocumentText spec_yaml_insert_placeholders(DocumentText text);

/*
 * Replace or remove the tabs that libyaml rejects, in a text that has its placeholders.
 * This guesses from each line alone, and may change white space inside a scalar, so use it
 * only after a syntax error.  Line numbers do not change.
 */
extern DocumentText spec_yaml_repair_tabs(DocumentText text);

/* Mask the bytes that libyaml rejects in the names of anchors and aliases: write them in hex. */
extern DocumentText spec_yaml_mask_anchors(DocumentText text);

/* Undo the masking in a NUL-terminated piece of text, in place.  Returns its new length. */
extern size_t spec_yaml_unmask(char *text, size_t length);

/* Copy a piece of text for a message, and unmask the copy if "masked" is set. */
extern const char *spec_yaml_as_written(const char *text, size_t length, bool masked);

/*
 * Return a copy of a NUL-terminated scalar with its placeholders turned back into
 * characters, and valid as UTF-8.  Returns NULL if the scalar needs no change.
 */
extern char *spec_yaml_restore(const char *scalar, size_t length, bool double_quoted);

#endif
