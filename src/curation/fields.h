/*
 * fields.h
 *		The fields of definitions.
 */
#ifndef CATALOG_FIELDS_H
#define CATALOG_FIELDS_H

#include "curation/edit.h"

typedef struct Field Field;

typedef struct FieldInput
{
	Edit *edit;
	RefEntity entity;
	const Field *field;
	const JsonbValue *value; /* never a JSON null */
} FieldInput;

struct Field
{
	const char *name;
	int entities;	 /* a bit for each RefEntity */
	AspectId aspect; /* ASPECT_DEFINITION: it is a member of that, and else a whole aspect */
	bool is_list;
	Jsonb *(*read)(const FieldInput *input); /* the value, or one item of the list */
};

/* It ends with a NULL name. */
extern const Field definition_fields[];

static inline bool
field_is_of(const Field *field, RefEntity entity)
{
	return (field->entities & (1 << entity)) != 0;
}

/* As it is stored; NULL for a JSON null or an empty list. */
extern Jsonb *field_read(Edit *edit, RefEntity entity, const Field *field, const JsonbValue *value);

#endif
