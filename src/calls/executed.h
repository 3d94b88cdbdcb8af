/*
 * executed.h
 *		Recording a statement that catalog_execute() has run.
 */
#ifndef CATALOG_EXECUTED_H
#define CATALOG_EXECUTED_H

#include "calls/call.h"

/* Store the call, its lineage and the dataset that it created. Call recording_begin() first. */
extern void executed_record(CallRecord *call);

#endif
