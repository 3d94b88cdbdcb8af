/*
 * file_names.h
 *		The references of the files that OpenLineage events name.
 */
#ifndef CATALOG_FILE_NAMES_H
#define CATALOG_FILE_NAMES_H

/*
 * Returns a reference such as mcp:resource:"s3://bucket/key".  Returns NULL if the namespace is not
 * that of a file system, a bucket or a message broker, or if the reference would be too long.
 */
extern const char *file_ref_of(const char *namespace, const char *name);

#endif
