/*
 * yaml_errors.h
 *		Error messages for invalid YAML that point its author to the mistake.
 */
#ifndef CATALOG_OPENAPI_YAML_ERRORS_H
#define CATALOG_OPENAPI_YAML_ERRORS_H

#include <yaml.h>

#include "sources/document/document.h"

/* Raise an error if the key at this event is indented with a no-break or full-width space. */
extern void spec_yaml_check_key(const yaml_event_t *event);

/*
 * Raise the parser's syntax error.  "masked" says that spec_yaml_mask_anchors() has escaped the
 * names of anchors in the text, which is undone in a line that the message quotes.
 */
extern COMPAT_NORETURN void spec_yaml_refuse(const yaml_parser_t *parser, DocumentText text,
											 bool masked);

#endif
