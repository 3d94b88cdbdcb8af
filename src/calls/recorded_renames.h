/*
 * recorded_renames.h
 *		Noting the renames in statements that have run, for sources whose scans cannot see a rename.
 */
#ifndef CATALOG_RECORDED_RENAMES_H
#define CATALOG_RECORDED_RENAMES_H

#include "datatype/timestamp.h"

#include "lineage/script.h"

/*
 * Note what a statement or a script that succeeded at this time has renamed.  The statement's
 * caller must see the old name.  Unless "capability" is NULL, it must have that on both names.
 */
extern void recorded_renames_of_statement(const ConnectionStatement *statement, TimestampTz at,
										  const char *capability);
extern void recorded_renames_of_script(const ScriptPart *script, TimestampTz at,
									   const char *capability);

#endif
