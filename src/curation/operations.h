/*
 * operations.h
 *		Operations: the few ways in which a change can alter the value of one aspect.
 *
 * changes.c turns each change that is given to catalog_apply into operations. For example,
 * add_tag becomes VERB_ADD on the aspect "tags", with the tag's name in lower case as its key.
 */
#ifndef CATALOG_CURATION_OPERATIONS_H
#define CATALOG_CURATION_OPERATIONS_H

#include "curation/edit.h"

typedef enum OperationVerb
{
	VERB_SET,	 /* replace the whole value */
	VERB_PUT,	 /* set the item with this key, or remove it if the value is NULL */
	VERB_ADD,	 /* add the item, unless one has this key already */
	VERB_APPEND, /* add an item, and give it an id */
	VERB_AMEND	 /* set members of the existing item with this id; NULL removes the item */
} OperationVerb;

/* One step of a change, checked and ready to perform. */
typedef struct AspectOperation
{
	int position; /* the index of the change that it comes from */
	AspectSlot *slot;
	OperationVerb verb;
	const char *key;
	Jsonb *value;
	int64 expected_version; /* the version that the aspect must have, or -1 for any */
} AspectOperation;

/* Perform an operation on its loaded slot.  Returns whether the value changed. */
extern bool operation_perform(CurationEdit *edit, const AspectOperation *operation);

/*
 * Create the tags that these operations add and that do not exist, and make each operation
 * use its tag's stored spelling.  To keep the lock order, call it before edit_load.
 */
extern void operations_define_tags(CurationEdit *edit, const List *operations);

#endif
