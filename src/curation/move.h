/*
 * move.h
 *		Moving the aspects of some names to others, for catalog_move and catalog_follow_renames.
 */
#ifndef CATALOG_MOVE_H
#define CATALOG_MOVE_H

#include "curation/renames.h"

/* What to do if the new name already has a different value. */
typedef enum OnConflict
{
	CONFLICT_REFUSE,
	CONFLICT_KEEP,
	CONFLICT_OVERWRITE
} OnConflict;

/* Read the option on_conflict. */
extern OnConflict move_on_conflict(const JsonbValue *option);

/*
 * Lock the names, move their aspects, and rewrite the aspects that refer to them.  All pairs move
 * at once, so two names can swap.  Returns the changed slots.  The caller has checked the rights.
 */
extern List *move_aspects(CurationEdit *edit, RenameMap *renames, OnConflict on_conflict);

#endif
