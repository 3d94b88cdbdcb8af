/*
 * syntax.h
 *		Parsing and printing references.
 *
 * A reference is the text that names an entity of the catalog, such as mcp:tag:pii or
 * mcp:dataset:(trino,warehouse,hive.sales.orders). Its canonical form has no needless quotes or
 * spaces.
 */
#ifndef CATALOG_SYNTAX_H
#define CATALOG_SYNTAX_H

#include "ref/path.h"

/* The kinds of entity that a reference can name. */
typedef enum RefEntity
{
	REF_DATASET,
	REF_COLUMN,
	REF_SCHEMA_DOCUMENT,
	REF_SPACE, /* a database, a Trino catalog or a schema */
	REF_TAG,
	REF_GLOSSARY_TERM,
	REF_GLOSSARY_NODE,
	REF_DOMAIN,
	REF_DATA_PRODUCT,
	REF_KNOWLEDGE_PAGE,
	REF_INSIGHT,
	REF_MEMORY,
	REF_CALL, /* an SQL statement that ran on a source */
	REF_SCRIPT,
	REF_RESOURCE, /* a file, as is REF_ASSET; lineage can lead to and from both */
	REF_ASSET
} RefEntity;

/* A parsed reference. A part that its kind of entity does not have is NULL, or an empty path. */
typedef struct Ref
{
	RefEntity entity;
	const char *kind; /* the connection's kind, such as "trino" */
	const char *connection;
	NamePath path;
	const char *name; /* the column, the filename, the tag or the id */
} Ref;

/* Raise an error, with the position of the mistake, if the input is malformed. */
extern Ref ref_parse(const char *input);

/* Raise an error if a text is too long to be a reference. ref_parse does this itself. */
extern void ref_check_input(const char *input);

/* Return the canonical text, without checking any limit. */
extern char *ref_print(const Ref *ref);

/* The same, but raise an error if it is too long or its path has too many parts. */
extern char *ref_print_checked(const Ref *ref);

/* Return a column's reference, or just its length, given its dataset's canonical reference. */
extern char *ref_of_column(const char *dataset_ref, const char *column);
extern size_t ref_of_column_length(size_t dataset_ref_length, const char *column);

/*
 * Given a dataset's reference or one of its columns', return the reference of the named column of
 * that dataset. If "column" is NULL, return the dataset's.
 */
extern Ref ref_in_column(Ref dataset, const char *column);

/*
 * These take a reference's canonical text. ref_without_column() turns a column's reference into
 * its dataset's, and returns any other reference unchanged.
 */
extern bool ref_names_dataset(const char *ref);
extern bool ref_names_column(const char *ref);
extern const char *ref_without_column(const char *ref);

extern const char *ref_entity_name(RefEntity entity);

/*
 * Parse a list such as "hive.tmp, legacy" into *paths, and return how many there are. The
 * caller must limit the input's length.
 */
extern int ref_parse_path_list(const char *input, NamePath **paths);

#endif
