/*
 * blind_spots.h
 *		What impact analysis cannot see in a connection.
 */
#ifndef CATALOG_BLIND_SPOTS_H
#define CATALOG_BLIND_SPOTS_H

#include "nodes/pg_list.h"

/*
 * Return a sentence for each reason why the connection may have dependents that the catalog does
 * not know.  The sentences name nothing but the connection, so any caller who sees it may read
 * them.
 */
extern List *blind_spots_of_connection(const char *name);

#endif
