/*
 * dataset_class.h
 *		The classes of datasets.
 *
 * Whatever the catalog knows of a source is stored as a dataset, so it can be granted, curated,
 * searched and traced.  Its class says what sort of thing it is.  Lists of tables, and their
 * counts, have only CLASS_DATA.
 */
#ifndef CATALOG_DATASET_CLASS_H
#define CATALOG_DATASET_CLASS_H

typedef enum DatasetClass
{
	CLASS_DATA, /* a table, a view or an API operation */
	CLASS_ROUTINE,
	CLASS_DASHBOARD,
	CLASS_CHART,
	CLASS_PIPELINE
} DatasetClass;

/* Return the name under which a class is stored and shown. */
extern const char *class_name(DatasetClass class);

/* Return the class that has this name.  An unknown name raises an error. */
extern DatasetClass class_named(const char *name);

#endif
