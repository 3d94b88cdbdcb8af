/*
 * registration.h
 *		Reading and checking one dataset of catalog_register()'s JSON argument.
 */
#ifndef CATALOG_REGISTRATION_H
#define CATALOG_REGISTRATION_H

#include "authz/caller.h"
#include "sources/source.h"

typedef struct Registration
{
	SourceDataset dataset;
	const char *ref;
	const char *file_ref; /* the file that it was made from, or NULL */
	bool has_upstream;	  /* the next field was given, and replaces what was given before */
	List *upstream;		  /* the references of datasets, columns and files */
} Registration;

/* Raises an error for anything that could not be stored just as it is given. */
extern Registration registration_read(const Caller *caller, const Connection *connection,
									  const JsonbValue *given);

#endif
