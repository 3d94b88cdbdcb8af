/*
 * execute.h
 *		Running a user's statement on Trino, and collecting its rows as jsonb.
 */
#ifndef CATALOG_TRINO_EXECUTE_H
#define CATALOG_TRINO_EXECUTE_H

#include "sources/source.h"

/* Implements Source.execute (see source.h), for catalog_execute(). */
extern ExecuteResult trino_execute(const Connection *connection, const ExecuteRequest *execution,
								   ExecuteProgress *progress);

#endif
