/*
 * ddl.h
 *		The changes that a statement of a migration makes to a schema.
 *
 * A statement gives no change only if it is known to alter nothing that others can depend on.
 * Any other that is not understood gives DDL_UNREAD or a syntax error.
 */
#ifndef CATALOG_SQLPARSE_DDL_H
#define CATALOG_SQLPARSE_DDL_H

#include "ref/path.h"
#include "sqlparse/workspace.h"

typedef enum DdlAction
{
	DDL_CREATE, /* also ADD COLUMN and ADD CONSTRAINT */
	DDL_DROP,
	DDL_RENAME, /* also SET SCHEMA */
	DDL_SET_TYPE,
	DDL_SET_NOT_NULL,
	DDL_DROP_NOT_NULL,
	DDL_COPY_COLUMNS, /* a new table gets the columns of "source" */
	DDL_ATTACH,		  /* "source" becomes a partition of the table */

	/* These have no object. */
	DDL_RUN, /* a query, a change of rows, or DO with a "body": for the parser to read */
	DDL_SET_SEARCH_PATH, /* to "names", or to the default if that is empty */
	DDL_USE,			 /* sets the default schema, or catalog and schema, to "name" */
	DDL_COMMIT,
	DDL_UNREAD /* it may change something, in a way that is not described here */
} DdlAction;

/* Those from DDL_COLUMN on are the "parts" of a table. */
typedef enum DdlObject
{
	DDL_TABLE,
	DDL_VIEW,
	DDL_ROUTINE,
	DDL_SCHEMA,
	DDL_COLUMN,
	DDL_CONSTRAINT,
	DDL_INDEX,
	DDL_TRIGGER,
	DDL_POLICY,
	DDL_RULE,
	DDL_DEFAULT,   /* of a column, after which it is named */
	DDL_EXPRESSION /* of a generated column, likewise */
} DdlObject;

/* A name in a definition that is not parsed further.  It may as well be a keyword. */
typedef struct DdlMention
{
	NamePath name;
	bool is_call;
} DdlMention;

/* Names have the parts that are written, with their case folded. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the fields are grouped by subject */
typedef struct DdlChange
{
	DdlAction action;
	DdlObject object;

	/* The object, or for a part its table.  DROP INDEX and ALTER INDEX name the index here. */
	NamePath name;
	const char *part; /* the name of the part; NULL for a constraint or index without one */

	bool is_conditional; /* IF EXISTS, or IF NOT EXISTS */
	bool or_replace;
	bool cascades;
	bool is_temporary; /* also SET LOCAL */
	bool has_query;	   /* CREATE ... AS, which is for sql_analyze to read */

	/* DDL_RENAME sets one or both. */
	const char *new_name;
	NamePath new_space; /* the schema, after its catalog if that is written */

	/* For a column. */
	const char *type; /* as it is written */
	bool is_not_null;
	bool has_default; /* or is generated */

	bool is_primary_key; /* for a constraint that lists its columns in "names" */

	/* The table that a foreign key references, or whose columns are copied. */
	NamePath source;
	bool inherits; /* the copied columns are those of a parent in INHERITS */

	/* Of char: the columns of a key or of RETURNS TABLE, or the schemas of a search path. */
	PointerVector names;

	PointerVector mentions; /* of DdlMention: what a new part, or a routine's types, may use */
	bool holds_columns;		/* the columns that it mentions cannot be dropped while it exists */

	/* For a routine. */
	bool has_arguments;		  /* a list is written, which may be empty */
	PointerVector arguments;  /* of char: the types of the input parameters, as they are written */
	PointerVector parameters; /* of char: the names of all parameters that have one */
	int optional_count;		  /* how many of the arguments have a default */
	const char *language;
	const char *body;
	bool is_atomic; /* the body is not a string, so the server parses it at once */
	bool returns_trigger;

	const char *reason; /* for DDL_UNREAD: a sentence */
} DdlChange;

/*
 * Returns the DdlChanges of one statement, in order.  They are allocated in the current memory
 * context.  Raises invalid_parameter_value (22023) for text that it cannot parse, and
 * program_limit_exceeded (54000) if the statement is too complex.
 */
extern PointerVector ddl_read(const char *sql, const Dialect *dialect);

#endif
