/*
 * operations.h
 *		What a change does to one aspect, and performing it.
 */
#ifndef CATALOG_CURATION_OPERATIONS_H
#define CATALOG_CURATION_OPERATIONS_H

#include "curation/edit.h"

typedef enum Verb
{
	VERB_SET,	 /* the whole value */
	VERB_PUT,	 /* the item with a key; a NULL value drops it */
	VERB_ADD,	 /* the same, unless there is one */
	VERB_APPEND, /* an item that gets an id */
	VERB_AMEND	 /* members of the item with an id, which must exist; NULL drops it */
} Verb;

typedef struct Operation
{
	int position; /* of its change, from 0 */
	Slot *slot;
	Verb verb;
	const char *key;
	Jsonb *value;
	int64 expected_version; /* or -1 */
} Operation;

/* After edit_load.  Returns whether it made a difference. */
extern bool operation_perform(Edit *edit, const Operation *operation);

/* Before edit_load: spell each added tag as its definition does, and define the new ones. */
extern void operations_define_tags(Edit *edit, const List *operations);

#endif
