/*
 * edit.h
 *		The one door for curation.
 *
 * A writer names the aspects that it will touch (edit_slot) and the definitions
 * that it will refer to, calls edit_load, sets values, and calls edit_write.
 * It checks the caller's rights itself.
 */
#ifndef CATALOG_EDIT_H
#define CATALOG_EDIT_H

#include "curation/collection.h"
#include "curation/viewer.h"
#include "json/jsonb_build.h"
#include "lineage/graph.h"

typedef struct Subject
{
	const char *ref;
	int64 id; /* 0 until it is loaded, and in a dry run if it has no row */
	bool is_loaded;
	bool is_new; /* a definition that this edit creates */
} Subject;

static inline bool
subject_is_data(const Subject *subject)
{
	return ref_names_dataset(subject->ref);
}

/* One aspect of one entity. */
typedef struct Slot
{
	Subject *subject;
	const char *column; /* "" for the subject itself */
	const Aspect *aspect;

	/* What edit_load found; all zero for an aspect that was never written. */
	int64 id;
	int32 version;
	int32 standing;
	Jsonb *previous;

	Jsonb *value;
	Collection *collection; /* once open, it stands for the value */
	bool is_undoing;		/* written even with an equal value */
	int32 restores;			/* then: the version that stands again */
} Slot;

typedef struct Edit
{
	const char *action;
	const char *note;
	int64 reverts;	/* the changeset that it rolls back, or 0 */
	Jsonb *effects; /* with these, a changeset is written even if no aspect changes */
	bool only_reads;
	Caller caller;
	Viewer viewer;
	MemoryContext context;
	List *subjects;
	List *slots;
	int loaded_slots;
	StringMap *by_name; /* both of those */
	uint32 used_buckets;
	uint32 deleted_buckets;
} Edit;

/* It pushes a snapshot, which edit_end pops.  One that only reads takes no lock. */
extern Edit *edit_begin(const char *action, bool only_reads);
extern Edit *edit_begin_upkeep(const char *action); /* even while curation is switched off */
extern void edit_end(Edit *edit);
extern void edit_set_note(Edit *edit, const JsonbValue *option);

/* The strings are copied.  A subject is locked even if none of its aspects is named. */
extern Subject *edit_subject(Edit *edit, const char *ref);
extern Slot *edit_slot(Edit *edit, const char *subject, const char *column, const Aspect *aspect);

/* A slot for each row of a query that begins like this. */
#define SELECT_SLOTS                                                                               \
	"SELECT s.ref, a.column_name, a.name FROM catalog_store.aspect a "                             \
	"JOIN catalog_store.subject s ON s.id = a.subject_id "
extern List *edit_slots_of(Edit *edit, SqlRows rows);

/* A slot for each aspect that the subject has a value of, in one column or (NULL) in all. */
extern List *edit_written_slots(Edit *edit, const char *subject, const char *only_column);

/* A slot for each aspect that names the entity; with its columns, for a dataset. */
extern List *edit_linking_slots(Edit *edit, const char *ref);

/* Keep a definition from being deleted (NULL: any), or wait for all who use one. */
extern void edit_will_use(Edit *edit, const char *definition_ref);
extern void edit_will_delete(Edit *edit, const char *definition_ref);
extern void edit_lock_definitions(Edit *edit);

/* Lock and read what was named since the last call.  Only definitions may follow datasets. */
extern void edit_load(Edit *edit);

/* See what others have committed, and what this edit has written. */
extern void edit_refresh(Edit *edit);

extern Collection *slot_collection(const Edit *edit, Slot *slot);
extern void slot_set(const Edit *edit, Slot *slot, const Jsonb *value);
extern const char *slot_ref(const Slot *slot);
extern void slot_check_size(const Slot *slot, Jsonb *value);

/* The slots that change, each checked against the limit. */
extern List *edit_changed(Edit *edit);

/* Add "changes": what each of them was and becomes. */
extern void edit_build_changes(Edit *edit, List *changed, Builder *out);

/* write.c.  Returns the changeset, or 0 if there was nothing to write. */
extern int64 edit_write(Edit *edit, List *changed);

/* Add "changeset_id" and "aspects_written". */
extern void edit_build_outcome(Builder *out, int64 changeset, const List *changed);

/* Run an edit and take it back: a dry run that meets every check of the real one. */
extern void edit_rehearse(void (*body)(void *argument), void *argument);

/* integrity.c.  Refuse what these written slots have broken among definitions. */
extern void edit_check_definitions(Edit *edit, List *changed);

/* The slots that keep a definition from being deleted, and the error that says so. */
extern List *edit_uses_of(Edit *edit, const char *definition_ref);
extern COMPAT_NORETURN void edit_refuse_in_use(const Edit *edit, const char *definition_ref,
											   const List *uses, const char *hint);

#endif
