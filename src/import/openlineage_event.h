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
	const char *key; /* see unmatched_key */

	/*
	 * One NamespaceMatch for each connection that has it.  If none has, there is one without a
	 * connection, whose "ref" is that of a file, or else the key.
	 */
	List *matches;
} EventDataset;

/* A use of an input column by an output. */
typedef struct ColumnUse
{
	const EventDataset *from;
	const char *from_column;
	const char *to_column; /* NULL for EDGE_INDIRECT */
	EdgeKind kind;
} ColumnUse;

/* An output dataset, with what the facets "columnLineage" and "lineage" say about it. */
typedef struct EventOutput
{
	const EventDataset *dataset;
	List *uses; /* of ColumnUse */

	/*
	 * Whether "uses" is complete. We assume so if the facet says how columns are used, because
	 * a sender that gives that detail also lists the columns that only filter or join.
	 */
	bool lists_all_uses;

	/* The rest is set only if the facet "lineage" declares where the output comes from. */
	bool comes_from_job; /* it is made from the event's job_inputs */
	List *sources;		 /* of EventDataset: those that it names without a column */
} EventOutput;

typedef struct LineageEvent
{
	List *datasets; /* of EventDataset: each one that the event names, once */
	List *inputs;	/* of EventDataset */
	List *outputs;	/* of EventOutput */

	/* It has the facet "lineage", so an output comes only from what is declared for it. */
	bool declares_lineage;
	List *job_inputs; /* of EventDataset: what that facet gives to the job, or else "inputs" */
} LineageEvent;

/* Read an event, and match its datasets against the result of namespaces_load. */
extern LineageEvent openlineage_read(JsonbContainer *event, const List *namespaces);

#endif
