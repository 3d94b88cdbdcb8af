/*
 * yaml_faults.h
 *		Saying what is wrong with a YAML text, so that its author can find it.
 */
#ifndef CATALOG_OPENAPI_YAML_FAULTS_H
#define CATALOG_OPENAPI_YAML_FAULTS_H

#include <yaml.h>

#include "sources/document/document.h"

/* An error if the key that this event begins is indented with what only looks like a space. */
extern void spec_yaml_check_key(const yaml_event_t *event);

/* Raise the error at which the parser stopped.  "masked" is as for spec_yaml_as_written. */
extern COMPAT_NORETURN void spec_yaml_refuse(const yaml_parser_t *parser, DocumentText text,
											 bool masked);

#endif
