/*
 * dependencies.h
 *		Reading the objects that a source knows to depend on a dataset.
 *
 * A dependency is not an edge: no data need flow along it.  A PostgreSQL scan reads them from
 * pg_depend, and any dataset's foreign keys count too.  Nothing here checks access.
 *
 * The kinds are:
 *	view, routine		a view of either sort, or a function or procedure
 *	generated_column	a column that is computed from others of its table
 *	column				a column that has the dataset's row type
 *	child_table			a table that inherits from it, and has further columns or parents
 *	partition, chunk	a table that counts as a part of it (see partitions.h)
 *	partition_key, inherited_column, typed_table
 *						the reasons why a table cannot lose one of its own columns
 * and foreign_key, primary_key, unique_key, constraint, default, index, statistics, trigger, rule,
 * policy, publication, extension, or PostgreSQL's word for any other object, such as type or cast.
 */
#ifndef CATALOG_DEPENDENCIES_H
#define CATALOG_DEPENDENCIES_H

#include "nodes/pg_list.h"

#include "ref/path.h"

typedef struct Dependency
{
	const char *kind;

	/*
	 * The object's name without a schema, and the dataset that it is or belongs to.  An object such
	 * as a type has no dataset, and a registered key may have no name.  One that the connection
	 * excludes has neither.  For a default, the name is that of its column.
	 */
	const char *name;
	const char *dataset;
	int64 object_id; /* tells apart the objects that have no dataset */

	/* These lists have names. */
	List *blocking_columns; /* the used columns that the source refuses to drop because of it */
	List *dropping_columns; /* those that it is dropped along with */
	List *named_columns;	/* those in a trigger's arguments, which the source does not protect */
	List *used_parts; /* the used dataset's indexes, constraints, sequences and partitions in use */

	bool blocks_drop; /* the source refuses to drop the used dataset, instead of dropping both */
	bool uses_rows;	  /* it uses the dataset's row type */
} Dependency;

/* Whether a dependency, which may be NULL, is of this kind. */
static inline bool
dependency_is(const Dependency *dependency, const char *kind)
{
	return dependency != NULL && strcmp(dependency->kind, kind) == 0;
}

/* Return each Dependency on a dataset, including those of its own keys, indexes and triggers. */
extern List *dependencies_on(const char *dataset);

/*
 * Return the reference of the table that has a PostgreSQL index, given the index's database, schema
 * and name.  It is NULL if there is no such index, or if the index belongs to a constraint.
 */
extern const char *index_table(const char *connection_name, NamePath index);

/* Return whether one of a Dependency's lists has this name. */
extern bool names_include(const List *names, const char *name);

#endif
