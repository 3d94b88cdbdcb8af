/*
 * dependency_writer.h
 *		Storing the dependencies that a source reports during a scan.
 */
#ifndef CATALOG_DEPENDENCY_WRITER_H
#define CATALOG_DEPENDENCY_WRITER_H

#include "db/spill_file.h"
#include "sources/source.h"

/* What a scan has read so far. */
typedef struct ReadDependencies
{
	SpillFile *records;
	uint64 hash;		   /* of all the records, in any order */
	bool is_complete;	   /* see sink_dependencies_end() */
	int64 unread_routines; /* likewise */
} ReadDependencies;

/* Add a dependency.  If is_excluded, the object's name and dataset are left out. */
extern void dependencies_add(ReadDependencies *read, const Connection *connection,
							 const SourceDependency *dependency, bool is_excluded);

/*
 * Make the connection's stored dependencies match those that were read.  If the reading is not
 * complete, they stay and are marked as outdated.  The caller holds write_lock_connection().
 */
extern void dependencies_write(const ReadDependencies *read, const Connection *connection);

#endif
