/*
 * urn.h
 *		Parses DataHub's URNs and field paths.
 *
 * A URN is DataHub's name for an entity, such as urn:li:tag:pii. These functions accept any
 * text, and NULL. They read no table, so a program can link them without the PostgreSQL server.
 */
#ifndef CATALOG_URN_H
#define CATALOG_URN_H

/*
 * A parsed URN of a dataset, or of one of its fields:
 *
 *	urn:li:dataset:(urn:li:dataPlatform:<platform>,<name>,<environment>)
 *	urn:li:schemaField:(<URN of the dataset>,<field path>)
 */
typedef struct DatasetUrn
{
	const char *urn; /* the dataset's URN, also for a field */
	const char *platform;
	const char *name;
	const char *environment;
	const char *field; /* the field's name, or NULL for the dataset itself */
} DatasetUrn;

/* Returns false if the text is not the URN of a dataset or field. */
extern bool urn_parse_dataset(const char *urn, DatasetUrn *parsed);

/* Return what follows "urn:li:<type>:", decoded. Other text is returned as it is. */
extern const char *urn_id(const char *urn);

/* Return the instance that a dataPlatformInstance URN names, or NULL. */
extern const char *urn_instance(const char *urn);

/*
 * Strip the annotations from a field path of version 2, which leaves a column's name or a
 * nested field's dotted name: "[version=2.0].[type=struct].a.[type=int].b" gives "a.b".
 */
extern const char *urn_field_name(const char *path);

#endif
