/*
 * pipelines.h
 *		Cataloging OpenLineage jobs as pipelines, and keeping their last runs.
 */
#ifndef CATALOG_PIPELINES_H
#define CATALOG_PIPELINES_H

#include "lineage/edges.h"

/*
 * Record an event that has a job.  "inputs" and "outputs" are the references that the events of
 * its run have named so far.  Returns the pipeline's reference, or NULL if the job has none.
 */
extern const char *pipeline_record(const Caller *caller, JsonbContainer *event,
								   const EdgeProducer *producer, const List *inputs,
								   const List *outputs);

/* Register a batch of the pipelines whose events came while their connection was being written. */
extern void pipelines_register_pending(void);

#endif
