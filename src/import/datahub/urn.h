/*
 * urn.h
 *		DataHub's URNs and field paths.
 */
#ifndef CATALOG_URN_H
#define CATALOG_URN_H

/* A dataset, or one of its fields.  Its parts are decoded. */
typedef struct DatasetUrn
{
	const char *urn; /* the dataset's own */
	const char *platform;
	const char *name;
	const char *environment;
	const char *field; /* NULL for the dataset; see field_name */
} DatasetUrn;

/* These take NULL, and any text. */
extern bool urn_parse_dataset(const char *urn, DatasetUrn *parsed);

/* All that follows "urn:li:<type>:", decoded.  What is no URN is its own id. */
extern const char *urn_id(const char *urn);

/* The instance that a dataPlatformInstance URN names, or NULL. */
extern const char *urn_instance(const char *urn);

/* A field path without the tokens of version 2: a column's name, or a nested field's dotted one. */
extern const char *field_name(const char *path);

#endif
