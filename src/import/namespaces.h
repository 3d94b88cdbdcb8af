/*
 * namespaces.h
 *		Finds the connections and datasets that OpenLineage's names refer to.
 *
 * OpenLineage is a standard for the events in which jobs report what they read and write. It
 * names a dataset by a namespace, such as "trino://host:8080", and a dotted name.
 */
#ifndef CATALOG_NAMESPACES_H
#define CATALOG_NAMESPACES_H

#include "authz/caller.h"
#include "base/string_map.h"
#include "sources/source.h"

/* The dataset that an OpenLineage name means on one connection.  It need not be cataloged. */
typedef struct NamespaceMatch
{
	const Connection *connection;
	NamePath path;
	const char *ref;
	bool is_cataloged;	/* and visible to the caller */
	StringMap *columns; /* private to namespaces_column */
} NamespaceMatch;

/* Returns the namespaces of all connections that the caller has access to, for namespaces_match. */
extern List *namespaces_load(const Caller *caller);

/* Returns a list with one match for each connection through which the dataset can be read. */
extern List *namespaces_match(const List *namespaces, const char *namespace, const char *name);

/* Returns the name of one of a match's columns as the catalog spells it.  NULL gives NULL. */
extern const char *namespaces_column(NamespaceMatch *match, const char *name);

#endif
