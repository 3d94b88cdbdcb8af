/*
 * inverter.h
 *		Making segments' images from entries.
 */
#ifndef CATALOG_SEGMENT_BUILDER_H
#define CATALOG_SEGMENT_BUILDER_H

#include "search/format.h"
#include "search/keys.h"

/* The image lasts only during the call. */
typedef void (*ImageCallback)(void *argument, const SegmentHeader *image);

/* Read the entries of these sorted keys with the active snapshot, and make as many as it takes. */
extern void segments_build(const Keys *keys, ImageCallback callback, void *argument);

#endif
