/*
 * resolve.h
 *		Host name lookups that obey a deadline and a cancel.
 */
#ifndef CATALOG_RESOLVE_H
#define CATALOG_RESOLVE_H

#include "datatype/timestamp.h"
#include "nodes/pg_list.h"

/* Return the host's numeric addresses as strings, or NIL with the cause in *problem. */
extern List *resolve_host(const char *host, TimestampTz deadline, const char **problem);

#endif
