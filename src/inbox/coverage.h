/*
 * coverage.h
 *		Finding the datasets and spaces that the caller's watches cover, and adding their streams.
 */
#ifndef CATALOG_INBOX_COVERAGE_H
#define CATALOG_INBOX_COVERAGE_H

#include "inbox/streams.h"

/* Returns false if the watches cover more than MAX_INBOX_SOURCES, and some were left out. */
extern bool coverage_add_streams(EventStreams *streams);

#endif
