/*
 * string_map.h
 *		A hash table from C strings to pointers.
 */
#ifndef CATALOG_STRING_MAP_H
#define CATALOG_STRING_MAP_H

typedef struct StringMap StringMap;

/* Create a map. All its memory, including what it needs later, is in the current context. */
extern StringMap *map_create(void);

/* Return a key's value, or NULL if the key is absent. */
extern void *map_get(StringMap *map, const char *key);

/* Set a key's value.  Neither is copied, so both must last as long as the map. */
extern void map_put(StringMap *map, const char *key, const void *value);

#endif
