/*
 * syntax.h
 *		The one parser and the one printer of references.
 */
#ifndef CATALOG_SYNTAX_H
#define CATALOG_SYNTAX_H

#include "ref/path.h"

typedef enum RefEntity
{
	REF_DATASET,
	REF_COLUMN,
	REF_SCHEMA_DOCUMENT,
	REF_SPACE,
	REF_TAG,
	REF_GLOSSARY_TERM,
	REF_GLOSSARY_NODE,
	REF_DOMAIN,
	REF_DATA_PRODUCT,
	REF_KNOWLEDGE_PAGE,
	REF_INSIGHT,
	REF_MEMORY,
	REF_CALL,
	REF_SCRIPT,
	REF_RESOURCE,
	REF_ASSET
} RefEntity;

/* What a form lacks is NULL or empty. */
typedef struct Ref
{
	RefEntity entity;
	const char *kind;
	const char *connection;
	NamePath path;
	const char *name; /* the column, the filename, the tag or the id */
} Ref;

extern Ref ref_parse(const char *input);

/* Refuse a text too long to be a reference or a part of one.  ref_parse does this itself. */
extern void ref_check_input(const char *input);

/* The canonical text, however long. */
extern char *ref_print(const Ref *ref);

/* The same, or an error if it is past the limit. */
extern char *ref_print_checked(const Ref *ref);

/* A column's reference, from its dataset's canonical one. */
extern char *ref_of_column(const char *dataset_ref, const char *column);
extern size_t ref_of_column_length(size_t dataset_ref_length, const char *column);

/* A column of the same dataset, or for NULL the dataset itself. */
extern Ref ref_in_column(Ref dataset, const char *column);

/* These take canonical text.  The last gives a column's dataset, and any other as it is. */
extern bool ref_names_dataset(const char *ref);
extern bool ref_names_column(const char *ref);
extern const char *ref_without_column(const char *ref);

extern const char *ref_entity_name(RefEntity entity);

/* Parse "hive.tmp, legacy" into *paths and return how many there are.  Bound the input first. */
extern int ref_parse_path_list(const char *input, NamePath **paths);

#endif
