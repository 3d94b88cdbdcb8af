/*
 * jsonb_layout.h
 *		Laying out one jsonb object or array from finished members.
 */
#ifndef CATALOG_JSONB_LAYOUT_H
#define CATALOG_JSONB_LAYOUT_H

#include "utils/jsonb.h"

/* A value as a container holds it. */
typedef struct Piece
{
	JEntry type; /* JENTRY_ISSTRING and so on */
	const void *bytes;
	size_t length;
} Piece;

typedef struct LaidMember
{
	Piece key; /* a string; unused in an array */
	Piece value;
	Jsonb *own; /* the container that "value" points into, if its builder is to free it */
} LaidMember;

/* Each points into its argument. */
extern Piece piece_of_value(JsonbValue *value);
extern Piece piece_of_jsonb(Jsonb *jsonb);

extern Jsonb *layout_array(const LaidMember *members, int count);

/* Of two members with one key the later is kept. */
extern Jsonb *layout_object(const LaidMember *members, int count);

#endif
