/*
 * ref_key.h
 *		Reading a reference's connection and path part by part, without copying it.  Only authz/
 *		includes this.
 *
 * A "key" is a reference's text from the connection up to one part of the path. The keys of
 * mcp:dataset:(trino,lake,hive.sales.orders) are "lake", "lake,hive", "lake,hive.sales" and
 * "lake,hive.sales.orders". Parts keep their quotes.
 */
#ifndef CATALOG_REF_KEY_H
#define CATALOG_REF_KEY_H

typedef struct RefKey
{
	const char *text; /* points into the reference, and does not end with a NUL */
	size_t length;
	const char *part; /* where the key's last part begins */
	const char *end;  /* the end of the reference */
	bool is_space;	  /* the reference names a space */
} RefKey;

/* Return the first dot, comma or closing parenthesis that is not within quotes. */
static inline const char *
end_of_part(const char *at, const char *end)
{
	bool quoted = false;

	for (; at < end && (quoted || (*at != '.' && *at != ',' && *at != ')')); at++)
		quoted ^= *at == '"';
	return at;
}

/* Return the first key of a reference, which is its connection. */
static inline RefKey
ref_key_begin(const char *ref, size_t length)
{
	const char *end = ref + length;
	const char *opening = memchr(ref, '(', length);
	const char *after_kind = end_of_part(opening != NULL ? opening + 1 : end, end);
	const char *start = after_kind < end ? after_kind + 1 : end;

	return (RefKey){start, end_of_part(start, end) - start, start, end,
					length > strlen("mcp:space:") &&
						memcmp(ref, "mcp:space:", strlen("mcp:space:")) == 0};
}

/*
 * Does another part of the path follow? The first comes after a comma, and the others after
 * dots. A column's name comes after a further comma, and is not a part.
 */
static inline bool
ref_key_has_next(const RefKey *key)
{
	const char *at = key->text + key->length;

	return at < key->end && *at == (key->part == key->text ? ',' : '.');
}

/* Extend the key by the next part. */
static inline void
ref_key_advance(RefKey *key)
{
	key->part = key->text + key->length + 1;
	key->length = end_of_part(key->part, key->end) - key->text;
}

static inline size_t
ref_key_part_length(const RefKey *key)
{
	return key->text + key->length - key->part;
}

/* Compare a key's last part with a name, as strcmp would. */
static inline int
ref_key_compare_part(const RefKey *key, const char *name, size_t length)
{
	size_t own = ref_key_part_length(key);
	int order = memcmp(key->part, name, Min(own, length));

	return order != 0 ? order : (own > length) - (own < length);
}

/* Return the reference of the space or the dataset that has this key. */
static inline char *
ref_of_key(bool is_space, const char *kind, const char *key, size_t length)
{
	return psprintf("mcp:%s:(%s,%.*s)", is_space ? "space" : "dataset", kind, (int) length, key);
}

#endif
