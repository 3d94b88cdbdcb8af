/*
 * describe.h
 *		Reading the location, format and partitioning of a Hive or Iceberg table.
 */
#ifndef CATALOG_TRINO_DESCRIBE_H
#define CATALOG_TRINO_DESCRIBE_H

#include "sources/source.h"

/* Implements Source.describe (see source.h). */
extern DatasetDetails trino_describe(const Connection *connection, NamePath path,
									 TimestampTz deadline);

#endif
