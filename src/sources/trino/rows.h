/*
 * rows.h
 *		The TableReader for a Trino table.
 */
#ifndef CATALOG_TRINO_ROWS_H
#define CATALOG_TRINO_ROWS_H

#include "sources/source.h"

extern TableReader *trino_open_table(const Connection *connection, NamePath path);

#endif
