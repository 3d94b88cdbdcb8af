/*
 * openlineage_event.h
 *		Reading the datasets and the column lineage of an OpenLineage event.
 */
#ifndef CATALOG_OPENLINEAGE_EVENT_H
#define CATALOG_OPENLINEAGE_EVENT_H

#include "import/namespaces.h"
#include "lineage/graph.h"

typedef struct EventDataset
{
	const char *namespace;
	const char *name;
	List *matches; /* of Match; empty if no connection sees it */
} EventDataset;

typedef struct ColumnUse
{
	const EventDataset *from;
	const char *from_column;
	const char *to_column; /* NULL for EDGE_INDIRECT */
	EdgeKind kind;
} ColumnUse;

typedef struct EventOutput
{
	const EventDataset *dataset;
	List *uses;

	/* Its producer tells kinds of use apart, and so lists filters and joins too. */
	bool lists_all_uses;
} EventOutput;

typedef struct LineageEvent
{
	List *datasets; /* of EventDataset: all that it names, each once */
	List *inputs;	/* of those */
	List *outputs;	/* of EventOutput */
} LineageEvent;

extern LineageEvent openlineage_read(JsonbContainer *event, const List *namespaces);

#endif
