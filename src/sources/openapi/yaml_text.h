/*
 * yaml_text.h
 *		Carries through libyaml, which reads YAML 1.1, what only YAML 1.2 allows.
 */
#ifndef CATALOG_OPENAPI_YAML_TEXT_H
#define CATALOG_OPENAPI_YAML_TEXT_H

#include "sources/document/document.h"

/* Put stand-ins for the characters and escapes that libyaml rejects or misreads. */
extern DocumentText spec_yaml_disguise(DocumentText text);

/*
 * Mend, in a disguised text, the tabs that libyaml rejects.  This goes by the
 * look of each line and may change white space inside a scalar, so it is only
 * for a text that was refused.  Lines keep their numbers.
 */
extern DocumentText spec_yaml_mend_tabs(DocumentText text);

/* Mask the bytes of anchors' and aliases' names that libyaml rejects. */
extern DocumentText spec_yaml_mask_anchors(DocumentText text);

/* Undo that in a terminated piece of such a text, in place.  Returns its new length. */
extern size_t spec_yaml_unmask(char *text, size_t length);

/* A copy of a piece of a text that may be masked, for a message. */
extern const char *spec_yaml_as_written(const char *text, size_t length, bool masked);

/* A terminated scalar without its stand-ins and fit to store, or NULL if it is so already. */
extern char *spec_yaml_restore(const char *scalar, size_t length, bool double_quoted);

#endif
