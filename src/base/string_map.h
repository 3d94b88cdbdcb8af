/*
 * string_map.h
 *		A hash table from C strings to pointers.
 */
#ifndef CATALOG_STRING_MAP_H
#define CATALOG_STRING_MAP_H

typedef struct StringMap StringMap;

/* It lives, and grows, in the current memory context. */
extern StringMap *map_create(void);

/* NULL if the key is absent. */
extern void *map_get(StringMap *map, const char *key);

/* The key is not copied. */
extern void map_put(StringMap *map, const char *key, const void *value);

#endif
