/*
 * migration.h
 *		The state of one check of a migration, and the functions of its stages.
 *
 * README.md explains the stages.
 */
#ifndef CATALOG_MIGRATION_H
#define CATALOG_MIGRATION_H

#include "migration/model.h"
#include "migration/types.h"
#include "sqlparse/script.h"
#include "utils/jsonb.h"

/* A higher one outweighs a lower one. */
typedef enum Severity
{
	SEVERITY_SAFE,
	SEVERITY_UNKNOWN,
	SEVERITY_BREAKING
} Severity;

/* What a change does to its subject, which decides whose use of it is harmed. */
typedef enum ChangeEffect
{
	EFFECT_NONE, /* there is nothing to search for */
	EFFECT_DROP,
	EFFECT_RENAME,
	EFFECT_TYPE,
	EFFECT_ALLOWS_NULL,
	EFFECT_REQUIRES_VALUE,
	EFFECT_ADDS_COLUMN,
	EFFECT_SHADOWS,		  /* the subject is a routine, whose calls fit a new one too */
	EFFECT_RENAME_KEY,	  /* of a constraint */
	EFFECT_DROP_KEY,	  /* of a constraint or an index */
	EFFECT_DROP_PARTITION /* the subject is its parent */
} ChangeEffect;

typedef struct Finding
{
	int number;	   /* the order in which it was added */
	int statement; /* an index in the script */
	int position;
	const char *action;
	ChangeEffect effect;

	/* The subject: an object, or a part of it.  Both are NULL if it is not known. */
	ModelObject *object;
	ModelPart *part;
	const char *ref;

	bool cascades;
	bool is_tentative;		/* it is left out unless it matters when the migration ends */
	bool is_absent;			/* with IF EXISTS: the object has no such column */
	bool is_accepted;		/* the source allows it, so only what uses it by name can break */
	TypeChange type_change; /* for EFFECT_TYPE */
	List *replaced;			/* the cataloged objects whose name it frees, or that it redefines */

	const char *missing_name; /* the full name of an unknown object in DROP ... IF EXISTS */

	/* What is known before any search.  The note is a sentence, or NULL. */
	Severity severity;
	const char *note;
} Finding;

typedef struct Migration
{
	SchemaModel model;
	SqlScript script;
	int statement;		/* the one that is being read */
	List *findings;		/* of Finding; they are in the model's memory context */
	StringMap *created; /* has the full name of each object and index that it creates */
	bool assumes_new;	/* it creates something that the source may have without our knowing */
	List *routines;		/* those with a body that is checked at the end; see definitions.c */

	/* The results of the searches. */
	Severity verdict;
	List *blind_spots;
	int64 listed; /* how many dependents the findings list */
} Migration;

/* findings.c */

extern const char *const severity_names[];

/* Adds a finding for the current change.  The object and the part may be NULL. */
extern Finding *finding_add(Migration *migration, const char *action, ChangeEffect effect,
							ModelObject *object, ModelPart *part);

/* Raises a finding's severity to at least this one, for the reason in the note. */
extern void finding_raise(Migration *migration, Finding *finding, Severity severity,
						  const char *note);

/* Adds a finding that has no subject, and whose severity is unknown. */
extern Finding *finding_add_unknown(Migration *migration, const char *action, const char *note);

/* Adds an object to finding->replaced, if it is cataloged. */
extern void finding_replaces(Migration *migration, Finding *finding, ModelObject *object);

/* Returns the action of a change, such as "drop_column". */
extern const char *action_name(DdlAction action, DdlObject object);

/* Returns the reference of an object: the cataloged one, if it has one. */
extern const char *object_ref(const SchemaModel *model, const ModelObject *object);

/* Runs a parser.  Returns NULL, or a sentence that says why the text could not be read. */
extern const char *try_parsing(void (*parse)(void *argument), void *argument);

/* definitions.c: these record what new SQL uses, and add a finding if that is gone. */

/* Returns the analysis of the current statement, or NULL if it cannot be parsed. */
extern SqlAnalysis *definition_read_statement(Migration *migration, const char *action,
											  ModelPart *user);

/* Returns the analyses of the statements in a block of PL/pgSQL. */
extern List *definition_read_block(Migration *migration, const char *block);

extern void definition_read_part(Migration *migration, const DdlChange *change, ModelPart *part);
extern void definition_read_routine(Migration *migration, const DdlChange *change,
									ModelObject *routine);
extern void definition_read_attachment(Migration *migration, const DdlChange *change);
extern void definition_check_routines(Migration *migration);

/* creates.c and drops.c: these apply one change to the model. */

extern void apply_create_relation(Migration *migration, const PointerVector *changes);
extern void apply_create_routine(Migration *migration, const DdlChange *change);
extern void apply_create_part(Migration *migration, const DdlChange *change, ModelObject *table);

extern void apply_drop_objects(Migration *migration, const PointerVector *changes);
extern void apply_drop_part(Migration *migration, const DdlChange *change, ModelObject *table);

/* partition_changes.c: these apply a change that names a partition or a chunk. */

extern Finding *partition_add_finding(Migration *migration, const char *action,
									  ModelObject *partition);

/* Returns false if the change is to be applied to the parent instead. */
extern bool partition_change_part(Migration *migration, const DdlChange *change,
								  const ModelObject *partition);

/* names.c: these return what a change names, or else add a finding and return NULL. */

extern ModelObject *named_object(Migration *migration, const DdlChange *change);
extern ModelPart *named_part(Migration *migration, const DdlChange *change, ModelObject *table);
extern ModelPart *named_index(Migration *migration, const DdlChange *change);

/* Returns the visible objects of a schema. */
extern List *named_schema_objects(Migration *migration, const DdlChange *change);

/* apply.c: reads all statements, and adds their findings. */
extern void migration_apply(Migration *migration);

/* judge.c: returns the findings as JSON objects, and sets the results. */
extern List *migration_judge(Migration *migration);

/* report.c */
extern char *migration_report(const Migration *migration, const List *findings);

#endif
