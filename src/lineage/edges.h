/*
 * edges.h
 *		The one door for lineage.
 */
#ifndef CATALOG_EDGES_H
#define CATALOG_EDGES_H

typedef struct EdgeWriter EdgeWriter;

/*
 * Write edges of one origin, each the only one of that origin into its target:
 * it replaces an earlier one from elsewhere.  References are canonical.
 */
extern EdgeWriter *edges_begin(const char *origin);
extern void edges_set(EdgeWriter *writer, const char *from, const char *to,
					  const char *recorded_by);
extern void edges_end(EdgeWriter *writer);

#endif
