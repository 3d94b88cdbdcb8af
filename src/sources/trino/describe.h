/*
 * describe.h
 *		A Hive or Iceberg table's location, format and partitioning.
 */
#ifndef CATALOG_TRINO_DESCRIBE_H
#define CATALOG_TRINO_DESCRIBE_H

#include "sources/source.h"

extern Description trino_describe(const Connection *connection, NamePath path,
								  TimestampTz deadline);

#endif
