/*
 * jsonb_layout.h
 *		Laying out one jsonb object or array in PostgreSQL's stored format.
 */
#ifndef CATALOG_JSONB_LAYOUT_H
#define CATALOG_JSONB_LAYOUT_H

#include "utils/jsonb.h"

/* A key or value as a jsonb container stores it: the type bits of its JEntry, and its data. */
typedef struct JsonbChild
{
	JEntry type; /* JENTRY_ISSTRING and so on */
	const void *bytes;
	size_t length;
} JsonbChild;

/* An element of an array, or a key and its value. */
typedef struct LayoutMember
{
	JsonbChild key; /* a string; unused in an array */
	JsonbChild value;
	Jsonb *owned; /* the nested container that "value" points into, if the builder must free it */
} LayoutMember;

/* Describe a value as a child.  The result points into the argument. */
extern JsonbChild child_of_value(JsonbValue *value);
extern JsonbChild child_of_jsonb(Jsonb *jsonb);

extern Jsonb *layout_array(const LayoutMember *members, int count);

/* The members may come in any order.  Of two with the same key, the later is kept. */
extern Jsonb *layout_object(const LayoutMember *members, int count);

#endif
