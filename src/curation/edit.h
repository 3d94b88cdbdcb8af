/*
 * edit.h
 *		The write path for all curation.
 *
 * An aspect is one named, versioned value of an entity, such as its description. An edit
 * gathers new values for aspects, each in a "slot", and stores them as one changeset, which can
 * be rolled back as a unit.  A writer calls, in this order:
 *
 *		edit_begin
 *		edit_will_use and edit_will_delete, for the definitions that it refers to or deletes
 *		edit_slot, for each aspect that it will read or change
 *		edit_load, which takes the locks and reads the stored values
 *		slot_set or slot_collection, to change values
 *		edit_changed, then edit_write
 *		edit_end
 *
 * The edit copies every value that it is given into the memory context in which it began, so
 * writers may call it from a scratch context.  The fields that hold those copies are const,
 * which leaves the copying functions as the only way to set them.
 *
 * The writer must check the caller's rights.
 */
#ifndef CATALOG_EDIT_H
#define CATALOG_EDIT_H

#include "utils/snapshot.h"

#include "curation/collection.h"
#include "curation/definition_locks.h"
#include "curation/viewer.h"
#include "json/jsonb_build.h"
#include "lineage/graph.h"

/* A dataset, definition or page whose aspects are edited.  A column's subject is its dataset. */
typedef struct EditSubject
{
	const char *ref;
	int64 id; /* in catalog_store.subject; 0 until loaded, and in a dry run if it has no row */
	bool is_loaded;
	bool is_new; /* it is a definition that this edit creates */
} EditSubject;

static inline bool
subject_is_dataset(const EditSubject *subject)
{
	return ref_names_dataset(subject->ref);
}

/* One aspect of one entity, with its stored value and its new one.  NULL means no value. */
typedef struct AspectSlot
{
	EditSubject *subject;
	const char *column; /* "" for the subject itself */
	const AspectKind *aspect;
	bool is_loaded;

	/* What edit_load read.  All are zero for an aspect that was never written. */
	int64 id;
	int32 version;
	int32 effective_version; /* the version that first wrote the stored value */
	Jsonb *const previous;

	Jsonb *const value;			  /* starts as "previous" */
	AspectCollection *collection; /* if not NULL, this holds the new value until edit_changed */
	bool is_restored;			  /* a rollback restores it, so it is written even if it is equal */
	int32 restored_version;		  /* for a rollback: the version that becomes effective again */
} AspectSlot;

typedef struct CurationEdit
{
	/* These go into the changeset's row. */
	const char *const action;
	const char *const note;
	Jsonb *const effects; /* see edit_set_effects */
	int64 reverts;		  /* the changeset that this one rolls back, or 0 */

	bool only_reads; /* a dry run, which takes no lock and cannot be written */
	Caller caller;
	CurationViewer viewer;
	MemoryContext context; /* holds the edit and all that it owns */
	List *subjects;
	List *slots;
	int loaded_slots;	/* how many of the first slots edit_load has read */
	StringMap *by_name; /* finds both subjects and slots */
	DefinitionLocks *definition_locks;

	/* Only assertions read these, to check the order of calls and locks. */
	Snapshot snapshot; /* the one that the edit pushed; NULL after edit_end */
	bool has_loaded_subjects;
	bool is_written;
} CurationEdit;

/*
 * Begin an edit, and push a snapshot that edit_end pops.  Raises an error if curation is off,
 * that is, if catalog.semantic_provider is "noop".
 */
extern CurationEdit *edit_begin(const char *action, bool only_reads);

/* The same for purges, profiles and checks, which must work even while curation is off. */
extern CurationEdit *edit_begin_maintenance(const char *action);
extern void edit_end(CurationEdit *edit);

extern void edit_set_note(CurationEdit *edit, const char *note);

/*
 * Record what the changeset does besides changing aspects, such as moving grants, so that a
 * rollback can undo that too (see sql/install/curation/maintenance.sql).  A changeset with
 * effects is written even if no aspect changes.
 */
extern void edit_set_effects(CurationEdit *edit, const Jsonb *effects);

/* Find or add a subject.  edit_load locks it even if the edit has no slot for it. */
extern EditSubject *edit_subject(CurationEdit *edit, const char *ref);

/* Find or add the slot for one aspect of a subject, or of one of its columns. */
extern AspectSlot *edit_slot(CurationEdit *edit, const char *subject, const char *column,
							 const AspectKind *aspect);

/*
 * Return a slot for each row of a query that begins with SELECT_SLOTS.  Its condition must select
 * the aspects: OFFSET 0 makes the planner look up the subject of each, and not read all subjects.
 */
#define SELECT_SLOTS                                                                               \
	"SELECT s.ref, a.column_name, a.name FROM catalog_store.aspect a, "                            \
	"LATERAL (SELECT ref FROM catalog_store.subject WHERE id = a.subject_id OFFSET 0) s "
extern List *edit_slots_of(CurationEdit *edit, SqlRows rows);

/* Return a slot for each of a subject's aspects that has a value.  A NULL column means all. */
extern List *edit_written_slots(CurationEdit *edit, const char *subject, const char *only_column);

/* Return a slot for each aspect that refers to an entity, or to a column of it. */
extern List *edit_linking_slots(CurationEdit *edit, const char *ref);

/* Ask for a shared lock, so that nobody deletes this definition.  NULL means all definitions. */
extern void edit_will_use(CurationEdit *edit, const char *definition_ref);

/* Ask for an exclusive lock, so that nobody adds a use of this definition. */
extern void edit_will_delete(CurationEdit *edit, const char *definition_ref);

/*
 * Take the locks that edit_will_use and edit_will_delete asked for.  edit_load does so if the
 * writer has not.
 */
extern void edit_lock_definitions(CurationEdit *edit);

/*
 * Lock the subjects and read the slots that were added since the last call.  To keep the
 * lock order, the first call that locks anything must cover all the datasets.
 */
extern void edit_load(CurationEdit *edit);

/* Take a new snapshot, which sees what others have committed and what this edit has written. */
extern void edit_refresh(CurationEdit *edit);

/* Replace the new value of a loaded slot.  NULL removes the aspect. */
extern void slot_set(const CurationEdit *edit, AspectSlot *slot, const Jsonb *value);

/*
 * For a loaded slot that has no stored value, pretend that "value" was stored. The history then
 * has it as the previous value, and a rollback restores it.
 */
extern void slot_assume_stored(const CurationEdit *edit, AspectSlot *slot, const Jsonb *value);

/* Open the new value of a loaded list or map aspect, to change it item by item. */
extern AspectCollection *slot_collection(const CurationEdit *edit, AspectSlot *slot);

/* Return the reference of the entity that the slot is on: its subject, or a column of that. */
extern const char *slot_ref(const AspectSlot *slot);

/* Raise an error if the value is larger than an aspect may be. */
extern void slot_check_size(const AspectSlot *slot, Jsonb *value);

/* Return the slots whose values have changed, and check their sizes and lowering.h's rule. */
extern List *edit_changed(CurationEdit *edit);

/* Add "changes" to a result: the value of each slot before and after, as the caller sees it. */
extern void edit_build_changes(CurationEdit *edit, List *changed, JsonbBuilder *out);

/* Add "changeset_id" and "aspects_written" to a result. */
extern void edit_build_outcome(JsonbBuilder *out, int64 changeset, const List *changed);

/* Run a whole edit in a subtransaction and roll it back, as a dry run that skips no check. */
extern void edit_run_and_roll_back(void (*body)(void *argument), void *argument);

/* In write.c: store the changed slots.  Returns the changeset's id, or 0 if there is none. */
extern int64 edit_write(CurationEdit *edit, List *changed);

#endif
