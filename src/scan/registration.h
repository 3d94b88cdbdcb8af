/*
 * registration.h
 *		Reading and checking one dataset of catalog_register()'s JSON argument.
 */
#ifndef CATALOG_REGISTRATION_H
#define CATALOG_REGISTRATION_H

#include "sources/source.h"

typedef struct Registration
{
	SourceDataset dataset;
	const char *ref;
	const char *file_ref; /* the file that it was made from, or NULL */
} Registration;

/* Raises an error for anything that could not be stored just as it is given. */
extern Registration registration_read(const Connection *connection, const JsonbValue *given);

#endif
