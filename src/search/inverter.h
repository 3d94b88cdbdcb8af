/*
 * inverter.h
 *		Making segments' images from entries.
 */
#ifndef CATALOG_INVERTER_H
#define CATALOG_INVERTER_H

#include "search/format.h"
#include "search/keys.h"

/* The image lasts only during the call. */
typedef void (*ImageTaker)(void *argument, const Header *image);

/* Read the entries of these sorted keys with the active snapshot, and make as many as it takes. */
extern void invert_entries(const Keys *keys, ImageTaker take, void *argument);

#endif
