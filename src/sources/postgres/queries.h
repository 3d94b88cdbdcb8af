/*
 * queries.h
 *		The queries that a scan sends to PostgreSQL, version 12 or later.
 */
#ifndef CATALOG_PG_QUERIES_H
#define CATALOG_PG_QUERIES_H

/*
 * pg_relations_query returns one JSON array for each relation, with these elements. For a
 * relation that cannot be read it returns {"path", "reason", "role"} instead, where the path is the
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
	RELATION_COMMENTS,	   /* {column number: comment} or null; "0" is the relation */
	RELATION_ESTIMATES,	   /* [rows, bytes], either of them null if unknown */
	RELATION_COLUMNS,	   /* an array with the elements COLUMNS_* */
	RELATION_KEYS,		   /* a list of arrays with the elements KEY_* */
	RELATION_PARTITIONING, /* [strategy, columns, has an expression] or null */
	RELATION_ACL,
	RELATION_CREATED_BY,  /* the id of the transaction that created it */
	RELATION_IS_UNALTERED /* no later transaction has changed its row of pg_class */
};

/* The first four are parallel lists. */
enum
{
	COLUMNS_NUMBERS,
	COLUMNS_NAMES,
	COLUMNS_TYPES,
	COLUMNS_NULLABLE,
	COLUMNS_ACLS,		  /* [[name, ACL], ...] */
	COLUMNS_USER_TYPES,	  /* [[type, a domain's base type, an enum's labels], ...], with repeats */
	COLUMNS_ARE_UNALTERED /* as RELATION_IS_UNALTERED, for all their rows of pg_attribute */
};

/* A key is a constraint or a unique index.  A NOT NULL constraint is here only if not valid. */
enum
{
	KEY_CONTYPE, /* as in pg_constraint */
	KEY_NAME,
	KEY_COLUMNS,
	KEY_REFERENCED, /* [schema, table, its columns] */
	KEY_MAY_REPEAT, /* it is an index, or belongs to a part, so it may equal an earlier key */
	KEY_NOT_VALID,
	KEY_SINCE_18, /* [is not enforced, has WITHOUT OVERLAPS or PERIOD], or null */
	KEY_PLAIN_ID  /* its id as a dependency if IS_PLAIN_KEY holds, or null */
};

extern const char *const pg_relations_query;

/* pg_schemas_query returns one JSON array for each schema, with these elements. */
enum
{
	SCHEMA_DATABASE,
	SCHEMA_NAME,
	SCHEMA_COMMENT,
	SCHEMA_IS_USABLE,
	SCHEMA_ROUTINES /* how many of its routines have a body that may use tables */
};

extern const char *const pg_schemas_query;

/* Takes an array of OIDs. Each row is [oid, a view's SQL or a table's partition key]. */
extern const char *const pg_definitions_query;

/* Returns the cluster's system identifier. A server may deny access to it. */
extern const char *const pg_cluster_query;

/* Returns the server's version, the database and the user, for catalog_test_connection. */
extern const char *const pg_probe_query;

#endif
