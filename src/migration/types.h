/*
 * types.h
 *		Comparing types that are given as text, in any of their spellings.
 */
#ifndef CATALOG_MIGRATION_TYPES_H
#define CATALOG_MIGRATION_TYPES_H

typedef enum TypeChange
{
	TYPE_SAME,
	TYPE_WIDER,	   /* it holds all values of the old type, as bigint does for integer */
	TYPE_NARROWER, /* it holds the same kind of values, but not all of them */
	TYPE_OTHER
} TypeChange;

/* Either type may be NULL if it is not known, which gives TYPE_OTHER. */
extern TypeChange type_change(const char *old_type, const char *new_type);

/* Returns one spelling for a type, without its schema, length or precision. */
extern const char *type_plain_name(const char *type);

#endif
