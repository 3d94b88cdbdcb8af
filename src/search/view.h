/*
 * view.h
 *		The index as the active snapshot has it.
 */
#ifndef CATALOG_VIEW_H
#define CATALOG_VIEW_H

#include "search/numbering.h"
#include "search/segment.h"

typedef struct View
{
	List *segments;	  /* each entry is live in one of them */
	Numbering values; /* of facets, across the segments */
} View;

/* It is the backend's own, and lasts until the next call. */
extern View *view_open(void);

#endif
