/*
 * namespaces.h
 *		Matching OpenLineage's names of datasets to connections.
 */
#ifndef CATALOG_NAMESPACES_H
#define CATALOG_NAMESPACES_H

#include "authz/caller.h"
#include "sources/source.h"

typedef struct Match
{
	const Connection *connection;
	NamePath path;
	const char *ref;
} Match;

/* The namespaces of all connections that the caller reaches. */
extern List *namespaces_load(const Caller *caller);

/* A list of Match, with one for each connection that sees this dataset. */
extern List *namespaces_match(const List *namespaces, const char *namespace, const char *name);

#endif
