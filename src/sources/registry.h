/*
 * registry.h
 *		The list of all kinds of source, with the words that a form shows for each.
 *
 * The form is the one in which the web portal adds a connection. connections/source_kinds.c
 * passes these labels and hints to it.
 */
#ifndef CATALOG_SOURCES_REGISTRY_H
#define CATALOG_SOURCES_REGISTRY_H

#include "sources/source.h"

/* How a form shows an option or a secret.  Only the name is required. */
typedef struct FormField
{
	const char *name;
	const char *label; /* by default, the name with a capital and with spaces for underscores */
	const char *hint;
	const char *placeholder;
	bool is_hidden; /* the form leaves it out */
} FormField;

typedef struct SourceKind
{
	const Source *source;
	const char *label;
	const FormField *fields; /* those that need more than the defaults; ends with a NULL name */
} SourceKind;

/* In the order in which a form lists them.  The list ends with a NULL source. */
extern const SourceKind source_kinds[];

#endif
