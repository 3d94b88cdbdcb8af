/*
 * model.h
 *		The schema as a migration changes it: the cataloged objects that it touches, and those
 *		that it creates.
 *
 * Nothing is deleted from the model.  What is dropped gets the "position" at which that happened,
 * so each change can be judged afterwards, knowing what came before it and what comes after.
 *
 * A dataset that is hidden from the caller is never loaded, so naming it has the same effect as
 * naming one that does not exist.
 */
#ifndef CATALOG_MIGRATION_MODEL_H
#define CATALOG_MIGRATION_MODEL_H

#include "base/string_map.h"
#include "connections/exclusions.h"
#include "lineage/dependencies.h"
#include "lineage/statement.h"
#include "sqlparse/ddl.h"

/* Changes have even positions from 2 on.  What a change drops by CASCADE has the next odd one. */
#define POSITION_STEP 2

/* A column, constraint, trigger or the like, or the definition of a view or routine. */
typedef struct ModelPart
{
	struct ModelObject *owner;
	DdlObject kind;				/* for a definition, that of its owner */
	const char *name;			/* "" if it has none */
	const char *cataloged_name; /* NULL if the migration created it */
	int dropped_at;				/* 0 if it is not dropped */

	/* For a column.  A type is NULL if it is not known. */
	const char *type;
	const char *cataloged_type;
	bool is_nullable;
	bool has_lost_name; /* it was dropped or renamed */
	List *uses;			/* of ModelUse */
} ModelPart;

/* A table, a view or a routine. */
typedef struct ModelObject
{
	DdlObject kind;
	NamePath path;			   /* a routine's has its bare name */
	const char *signature;	   /* a routine's argument types, in parentheses; else "" */
	const char *key;		   /* identifies its path and signature */
	const char *cataloged_key; /* this and the next are NULL if the migration created it */
	const char *cataloged_ref;
	int dropped_at;
	bool has_lost_name;
	bool has_unknown_columns;
	bool returns_table; /* a new routine that lists the columns that it returns */

	/* For a partition or a chunk that the source has: the table whose parts it shares. */
	struct ModelObject *parent;
	ModelPart *as_part; /* what it is in that table, under the name that it has in the catalog */

	List *parts;		   /* of ModelPart; the first is its first definition */
	ModelPart *definition; /* the latest */
	List *lost_columns;	   /* the names that its columns had */
	List *uses;			   /* of ModelUse */

	bool has_dependencies; /* see model_dependencies */
	List *dependencies;
} ModelObject;

/* A use of an object or a column by something that the migration creates. */
typedef struct ModelUse
{
	ModelPart *user;
	int position;
	bool is_certain;
} ModelUse;

typedef struct SchemaModel
{
	const Connection *connection;
	const Dialect *dialect;
	const Caller *caller;
	Exclusions exclusions;
	MemoryContext context; /* the functions below allocate here, whichever context is current */
	int position;		   /* of the change that is being applied */

	/* What completes a name. */
	const char *catalog;
	List *search_path; /* of char */

	StringMap *by_key;			 /* the last object that had each key */
	StringMap *by_cataloged_ref; /* the objects that were loaded */
	StringMap *partitions;		 /* those that were loaded, by their references */
	StringMap *overloads;		 /* see model_routines */
	StringMap *lost_names;		 /* see model_text_has_lost_name */
	bool has_lost_names;
	List *objects;
	int size; /* how many objects, parts and uses it has */
} SchemaModel;

extern SchemaModel model_create(const Connection *connection, const Caller *caller,
								SqlDefaults defaults);

/* Counts one more thing that is kept for the whole check.  Raises 54000 if there are too many. */
extern void model_count(SchemaModel *model);

/*
 * Completes a name with the defaults and, unless it has one, this schema.  Returns an empty path
 * if a default is missing, or if no dataset can have the path.
 */
extern NamePath model_path(const SchemaModel *model, NamePath name, const char *schema);

/* Returns the paths that a name may mean, in the order in which the source tries them. */
extern List *model_candidates(const SchemaModel *model, NamePath name);

/* Whether the caller would see a dataset with this path. */
extern bool model_sees(const SchemaModel *model, NamePath path);

/* Returns the parent of a partition or a chunk, and any other object itself. */
extern ModelObject *counted_object(const ModelObject *object);

/* Returns the object that has this key, or NULL.  The second also returns one that lost it. */
extern ModelObject *model_holder(const SchemaModel *model, const char *key);
extern ModelObject *model_last_relation(SchemaModel *model, NamePath path);

/* Return the table or view that has this full path, or that this name means; or NULL. */
extern ModelObject *model_relation(SchemaModel *model, NamePath path);
extern ModelObject *model_find_relation(SchemaModel *model, NamePath name);

/* Returns the routines that have this full path.  Sets *has_lost if there was another. */
extern List *model_routines(SchemaModel *model, NamePath path, bool *has_lost);

/* Returns the signature for a list of types. */
extern const char *model_signature(PointerVector types);

/* Returns the object that a cataloged dataset has become, or NULL if it is hidden or removed. */
extern ModelObject *model_load(SchemaModel *model, const char *ref);

/* Returns the objects in a schema. */
extern List *model_objects_in(SchemaModel *model, NamePath schema);

/* Returns what the source knows to depend on an object, as a list of Dependency. */
extern List *model_dependencies(SchemaModel *model, ModelObject *object);

/* Gives the kind of part that a Dependency is.  Returns false if it is no part of a table. */
extern bool dependency_part_kind(const Dependency *dependency, DdlObject *kind);

extern ModelObject *model_add_object(SchemaModel *model, DdlObject kind, NamePath path,
									 const char *signature);
extern ModelPart *model_add_part(SchemaModel *model, ModelObject *owner, DdlObject kind,
								 const char *name);
extern void model_add_use(SchemaModel *model, List **uses, ModelPart *user, bool is_certain);

/* Return the part that has this name now, or that has it in the catalog; or NULL. */
extern ModelPart *model_part(const SchemaModel *model, const ModelObject *owner, DdlObject kind,
							 const char *name);
extern ModelPart *model_cataloged_part(const ModelObject *owner, DdlObject kind, const char *name);

/* Like model_cataloged_part, but adds the part if it is missing.  Only columns are loaded. */
extern ModelPart *model_load_part(SchemaModel *model, ModelObject *owner, DdlObject kind,
								  const char *name);

extern void model_drop_object(SchemaModel *model, ModelObject *object, int position);
extern void model_drop_part(SchemaModel *model, ModelPart *part, int position);
extern void model_rename_object(SchemaModel *model, ModelObject *object, NamePath path);
extern void model_rename_part(SchemaModel *model, ModelPart *part, const char *name);

/* Returns the position at which a part or its owner was dropped, or 0. */
extern int part_gone_at(const ModelPart *part);

/*
 * Whether a text has the name of something that is gone.  A column counts only if the text also
 * has its table's name, or if it belongs to "table", or if "is_any_table" is set.
 */
extern bool model_text_has_lost_name(SchemaModel *model, const char *text, const ModelObject *table,
									 bool is_any_table);

#endif
