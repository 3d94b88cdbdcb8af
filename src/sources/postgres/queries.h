/*
 * queries.h
 *		What we ask a PostgreSQL database, of version 12 or later.
 */
#ifndef CATALOG_PG_QUERIES_H
#define CATALOG_PG_QUERIES_H

/*
 * The fields of a row of pg_relations_query, which is a JSON array.  The row of
 * a relation that cannot be read is {"path": its own or its schema's, "reason"}.
 */
enum
{
	RELATION_OID,
	RELATION_DATABASE_OID,
	RELATION_DATABASE,
	RELATION_SCHEMA,
	RELATION_NAME,
	RELATION_TYPE,
	RELATION_COMMENTS,	/* {column number: comment}, where "0" is the relation itself, or null */
	RELATION_ESTIMATES, /* [rows, bytes], either of them null if unknown */
	RELATION_COLUMNS, /* [numbers, names, types, nullable], side by side, then [[name, ACL], ...] */
	RELATION_KEYS,	  /* [[contype, name, columns, [schema, table, its columns]], ...] */
	RELATION_PARTITIONING, /* [strategy, columns, has an expression] or null */
	RELATION_ACL
};

extern const char *const pg_relations_query;

/* For an array of OIDs, rows of [oid, a view's SQL or a table's partition key]. */
extern const char *const pg_definitions_query;

/* What tells this cluster from others.  A hardened server may refuse it. */
extern const char *const pg_cluster_query;

extern const char *const pg_probe_query;

#endif
