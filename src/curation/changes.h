/*
 * changes.h
 *		The change types of catalog_apply.
 */
#ifndef CATALOG_CHANGES_H
#define CATALOG_CHANGES_H

#include "curation/edit.h"

typedef enum Verb
{
	VERB_SET,	 /* the whole value */
	VERB_PUT,	 /* the item with a key; a NULL value drops it */
	VERB_ADD,	 /* the same, unless there is one */
	VERB_APPEND, /* an item that gets an id */
	VERB_AMEND	 /* members of the item with an id, which must exist; NULL drops it */
} Verb;

/* What a change does to one aspect. */
typedef struct Operation
{
	int position; /* of its change, from 0 */
	Slot *slot;
	Verb verb;
	const char *key;
	Jsonb *value;
	int64 expected_version; /* or -1 */
} Operation;

/*
 * Check a change, and append its operations to the list, in the edit's context.
 * It is aimed at "aim" unless it has a "ref"; that may be NULL.
 */
extern void change_plan(Edit *edit, const JsonbValue *change, int position, const char *aim,
						List **operations);

/* Check only that it has the form of a change, and return its "ref" or NULL. */
extern char *change_check_form(const JsonbValue *change);

/* operations.c.  After edit_load.  Returns whether it made a difference. */
extern bool operation_perform(Edit *edit, const Operation *operation);

/* Before edit_load: spell each added tag as its definition does, and define the new ones. */
extern void operations_define_tags(Edit *edit, const List *operations);

/* An owner as the aspect holds it.  The type may be a JSON null. */
extern Jsonb *owner_of(const JsonbValue *id, const JsonbValue *type, const char *what);

/* A tag's name, from that or from its reference. */
extern char *tag_name_of(const JsonbValue *value, const char *what);

/* {"ref"} of a live definition, which the edit keeps from being deleted. */
extern Jsonb *definition_link(Edit *edit, RefEntity entity, const JsonbValue *value,
							  const char *what);

#endif
