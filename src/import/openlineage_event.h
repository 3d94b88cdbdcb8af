/*
 * openlineage_event.h
 *		Reads the datasets and the column lineage of an OpenLineage event.
 *
 * A facet is OpenLineage's name for an optional JSON object of metadata on a dataset or job.
 */
#ifndef CATALOG_OPENLINEAGE_EVENT_H
#define CATALOG_OPENLINEAGE_EVENT_H

#include "import/namespaces.h"
#include "lineage/graph.h"

/* A dataset as the event names it. */
typedef struct EventDataset
{
	const char *namespace;
	const char *name;
	List *matches; /* one for each connection that has it; see namespaces_match */
} EventDataset;

/* A use of an input column by an output. */
typedef struct ColumnUse
{
	const EventDataset *from;
	const char *from_column;
	const char *to_column; /* NULL for EDGE_INDIRECT */
	EdgeKind kind;
} ColumnUse;

/* An output dataset, with its columnLineage facet. */
typedef struct EventOutput
{
	const EventDataset *dataset;
	List *uses; /* of ColumnUse */

	/*
	 * Whether "uses" is complete. We assume so if the facet says how columns are used, because
	 * a sender that gives that detail also lists the columns that only filter or join.
	 */
	bool lists_all_uses;
} EventOutput;

typedef struct LineageEvent
{
	List *datasets; /* of EventDataset: each one that the event names, once */
	List *inputs;	/* of EventDataset */
	List *outputs;	/* of EventOutput */
} LineageEvent;

/* Read an event, and match its datasets against the result of namespaces_load. */
extern LineageEvent openlineage_read(JsonbContainer *event, const List *namespaces);

#endif
