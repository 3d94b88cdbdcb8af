/*
 * fields.h
 *		The fields of definitions: the keys that catalog_define takes and a fetch
 *		returns.
 *
 * A definition is a tag, glossary term or node, domain or data product. Some fields, such as
 * "owners", are stored as aspects of their own. The others, such as "synonyms", are members of
 * one JSON object, the aspect "definition".
 */
#ifndef CATALOG_FIELDS_H
#define CATALOG_FIELDS_H

#include "curation/edit.h"

typedef struct DefinitionField DefinitionField;

/* The argument of a field's read function. */
typedef struct FieldInput
{
	CurationEdit *edit;
	RefEntity entity;
	const DefinitionField *field;
	const JsonbValue *value; /* never a JSON null */
} FieldInput;

struct DefinitionField
{
	const char *name;
	int entities;	 /* a bit for each RefEntity that has the field */
	AspectId aspect; /* the aspect that holds it */
	bool is_list;
	Jsonb *(*read)(const FieldInput *input); /* checks the value, or one item of a list */
};

/* All the fields.  The last has a NULL name. */
extern const DefinitionField definition_fields[];

static inline bool
field_is_of(const DefinitionField *field, RefEntity entity)
{
	return (field->entities & (1 << entity)) != 0;
}

/* Check a given value and return its stored form, which is NULL for a null or an empty list. */
extern Jsonb *field_read(CurationEdit *edit, RefEntity entity, const DefinitionField *field,
						 const JsonbValue *value);

#endif
