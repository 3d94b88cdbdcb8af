/*
 * segment_builder.h
 *		Building the images of index segments from search entries.
 */
#ifndef CATALOG_SEGMENT_BUILDER_H
#define CATALOG_SEGMENT_BUILDER_H

#include "search/format.h"
#include "search/keys.h"

/* Receives a finished image, which is freed after the call. */
typedef void (*ImageCallback)(void *argument, const SegmentHeader *image);

/*
 * Index the entries of these sorted keys, as the active snapshot sees them, in as many segments
 * as they need.  Keys that have no entry are skipped.
 */
extern void segments_build(const EntryKeys *keys, ImageCallback callback, void *argument);

#endif
