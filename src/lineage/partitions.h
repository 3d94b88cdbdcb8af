/*
 * partitions.h
 *		Counting a partition or a chunk as the table that it is a part of.
 *
 * A chunk is a table that inherits from one other table and has no column of its own, as those of
 * TimescaleDB do.  Neither is a dataset.  Their parent is the topmost table, at any depth.
 */
#ifndef CATALOG_PARTITIONS_H
#define CATALOG_PARTITIONS_H

#include "authz/caller.h"
#include "sources/source.h"
#include "sqlparse/analysis.h"

/* Return the parent's reference if this is a partition's or a chunk's, and otherwise NULL. */
extern const char *partition_parent(const char *ref);

/*
 * Return the parent's path if the table is a part of one that the caller may see, and otherwise the
 * table's own.  A NULL caller sees everything.
 */
extern NamePath partition_counted_path(const Connection *connection, const Caller *caller,
									   NamePath table);

/*
 * Put those paths in place of the parts that a statement reads, or whose rows it changes.  A part
 * that it creates, alters or drops keeps its name.
 */
extern void partitions_replace(const Connection *connection, const Caller *caller,
							   SqlAnalysis *analysis);

#endif
