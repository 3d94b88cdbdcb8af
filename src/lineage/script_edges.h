/*
 * script_edges.h
 *		Recording what analyzed statements do to lineage: their edges, drops, creations and renames.
 */
#ifndef CATALOG_SCRIPT_EDGES_H
#define CATALOG_SCRIPT_EDGES_H

#include "lineage/script.h"

/* Whether there is anything to record, so that a query needs no writer. */
extern bool statement_changes_lineage(const ConnectionStatement *statement);
extern bool script_changes_lineage(const ScriptPart *script);

/* Record a statement's DROP, CREATE or RENAME.  Call it before adding the statement's edges. */
extern void statement_record_ddl(const ConnectionStatement *statement, EdgeWriter *writer);

/* The recording of texts that one producer ran one after another. */
typedef struct ScriptRecording
{
	EdgeWriter *writer;
	MemoryContext context;
	StringMap *written; /* the tables that they have written */
} ScriptRecording;

extern ScriptRecording script_recording_begin(EdgeWriter *writer);

/* Record the DDL and the edges of each statement of a text, in order. */
extern void script_record(ScriptRecording *recording, const ScriptPart *script);

/* Add edges from all that the script's statements use to a file. */
extern void script_add_edges(const ScriptPart *script, EdgeWriter *writer, const char *file);

#endif
