/*
 * queries.h
 *		The queries that a scan sends to PostgreSQL, version 12 or later.
 */
#ifndef CATALOG_PG_QUERIES_H
#define CATALOG_PG_QUERIES_H

/*
 * pg_relations_query returns one JSON array for each relation, with these elements. For a
 * relation that cannot be read it returns {"path", "reason"} instead, where the path is the
 * relation's or its schema's.
 */
enum
{
	RELATION_OID,
	RELATION_DATABASE_OID,
	RELATION_DATABASE,
	RELATION_SCHEMA,
	RELATION_NAME,
	RELATION_TYPE,
	RELATION_COMMENTS,	/* {column number: comment} or null; "0" is the relation */
	RELATION_ESTIMATES, /* [rows, bytes], either of them null if unknown */
	RELATION_COLUMNS,	/* [[number...], [name...], [type...], [nullable...], [[name, ACL]...]] */
	RELATION_KEYS,		/* [[contype, name, columns, [schema, table, its columns]], ...] */
	RELATION_PARTITIONING, /* [strategy, columns, has an expression] or null */
	RELATION_ACL
};

extern const char *const pg_relations_query;

/* Takes an array of OIDs. Each row is [oid, a view's SQL or a table's partition key]. */
extern const char *const pg_definitions_query;

/* Returns the cluster's system identifier. A server may deny access to it. */
extern const char *const pg_cluster_query;

/* Returns the server's version, the database and the user, for catalog_test_connection. */
extern const char *const pg_probe_query;

#endif
