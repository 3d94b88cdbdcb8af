/*
 * declared_keys.h
 *		Reading the primary key and the foreign keys of a registration.
 */
#ifndef CATALOG_DECLARED_KEYS_H
#define CATALOG_DECLARED_KEYS_H

#include "authz/caller.h"
#include "sources/source.h"

/*
 * Return the dataset's "structure" with these keys, each of which may be a JSON null if it is not
 * given.  Their columns must be among the dataset's, unless those are unknown.
 */
extern const char *declared_keys_read(const Caller *caller, const Connection *connection,
									  const SourceDataset *dataset, const JsonbValue *primary_key,
									  const JsonbValue *foreign_keys);

/* Return a name as it is stored: in lower case, if the source ignores case. */
extern const char *declared_name(const Connection *connection, const JsonbValue *value,
								 const char *what);

/* Return the stored form of a reference.  Raises an error if the caller may not know of it. */
extern Ref declared_ref(const Caller *caller, const JsonbValue *value, const char *what);

#endif
