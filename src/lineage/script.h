/*
 * script.h
 *		Analyzes a text that may have several statements, DO blocks and temporary tables.
 */
#ifndef CATALOG_LINEAGE_SCRIPT_H
#define CATALOG_LINEAGE_SCRIPT_H

#include "lineage/statement.h"
#include "lineage/temporary.h"

/* One statement; or a text or DO block, with the statements in it. */
typedef struct ScriptPart
{
	/*
	 * It is traced through temporary tables.  If the part is compound, this sums up the statements
	 * in it: it reads all that they read, and has the first of their problems.  If they write one
	 * table, it writes that.  If they write several, those are its analysis.other_writes.
	 */
	ConnectionStatement statement;
	bool is_compound;
	List *parts;

	bool surely_ran; /* false inside a DO block, which may have conditions */
	bool rolls_back; /* it is or has a ROLLBACK */

	/* If its sources are unknown: the temporary tables that it may read, as they then were. */
	List *possible_sources;
} ScriptPart;

/*
 * Analyze a statement's SQL, as statement_analyze and statement_analyze_or_raise do.  Its temporary
 * tables are those of text->temporaries, which are changed as the statements say, or new ones if
 * that is NULL.  A problem with one statement does not keep the others from being analyzed.
 */
extern ScriptPart *script_analyze(const ConnectionStatement *text);
extern ScriptPart *script_analyze_or_raise(const ConnectionStatement *text);

#endif
