/*
 * rows.h
 *		The TableReader for a PostgreSQL table, in this database or another.
 */
#ifndef CATALOG_PG_ROWS_H
#define CATALOG_PG_ROWS_H

#include "sources/source.h"

extern TableReader *pg_open_table(const Connection *connection, NamePath path);

#endif
