/*
 * lowering.c
 *		Checking the right to lower a classification that a column inherits.
 */
#include "postgres.h"

#include "fmgr.h"
#include "utils/builtins.h"

#include "base/scratch.h"
#include "curation/lowering.h"
#include "json/jsonb_values.h"
#include "ref/syntax.h"
#include "sensitivity/marks.h"
#include "text/utf8.h"

/* Return the first of these origins that the caller may not curate, or NULL. */
static const char *
forbidden_origin(const Caller *caller, const List *origins)
{
	for (int i = 0; i < list_length(origins); i++)
	{
		if (!caller_may_on_ref(caller, "curate", ref_without_column(list_nth(origins, i))))
			return list_nth(origins, i);
	}
	return NULL;
}

/* "action" completes the message "permission denied to ...".  A hidden origin is not named. */
static void
require_origins(const Caller *caller, const List *origins, const char *action)
{
	const char *origin = forbidden_origin(caller, origins);

	if (origin != NULL)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied to %s", action),
				caller_can_see_ref(caller, origin)
					? errdetail("It takes the right to curate \"%s\", where the classification "
								"comes from.",
								origin)
					: errdetail("It takes the right to curate the data that the classification "
								"comes from."));
}

void
lowering_check_level(LabelReader *labels, const Caller *caller, const char *column_ref,
					 Classification level)
{
	require_origins(caller, labels_origins_above(labels, column_ref, level),
					psprintf("lower the classification that \"%s\" inherits", column_ref));
}

static bool
is_copy(Jsonb *edge)
{
	return same_text(member_string(edge, "kind"), "copy") && member_of(edge, "removal") == NULL;
}

static bool
is_former_name_of(const LabeledColumn *column, const LabeledColumn *renamed)
{
	List *names = map_get(renamed->dataset->former, renamed->name);

	for (int i = 0; i < list_length(names); i++)
	{
		const FormerName *name = list_nth(names, i);

		if (strcmp(name->dataset, column->dataset->ref) == 0 &&
			strcmp(name->column, column->name) == 0)
			return true;
	}
	return false;
}

/* Return whether the columns that were renamed from this one have a level, or else their own. */
static bool
later_names_have(LabelReader *labels, const LabeledColumn *column, Classification level)
{
	List *refs = labels_later_names(labels, column);

	for (int i = 0; i < list_length(refs); i++)
	{
		const LabeledColumn *later = labels_column(labels, list_nth(refs, i));

		if (later->written.level == UNCLASSIFIED && later->label.level < level)
			return false;
	}
	return true;
}

/* Return whether a copy edge was moved in a way that leaves no data without its level. */
static bool
is_harmless_move(LabelReader *labels, const LabeledColumn *target, Jsonb *after,
				 Classification level)
{
	return is_copy(after) && later_names_have(labels, target, level) &&
		   (map_get(target->dataset->live, target->name) == NULL || target->label.level >= level ||
			is_former_name_of(target, labels_column(labels, member_string(after, "to"))));
}

/*
 * Return the origins of the level that a copy edge carries.  It makes no difference whether the
 * target has the same level for another reason, because the caller might be able to remove that
 * reason afterwards.
 */
static List *
carried_origins(LabelReader *labels, const char *source, const LabeledColumn *target)
{
	/* The edge carries nothing if the target's level was lowered already. */
	if (target->written.level != UNCLASSIFIED &&
		target->label.level < labels_column(labels, source)->label.level)
		return NIL;
	return labels_origins_above(labels, source, CLASSIFIED_PUBLIC);
}

static void
check_source(LabelReader *labels, const Caller *caller, const char *source, Jsonb *before,
			 Jsonb *after)
{
	const LabeledColumn *target = labels_column(labels, member_string(before, "to"));

	if (!is_harmless_move(labels, target, after, labels_column(labels, source)->label.level))
		require_origins(
			caller, carried_origins(labels, source, target),
			psprintf("remove the edge that gives \"%s\" its classification", target->ref));
}

void
lowering_check_edges(const Caller *caller, Jsonb *steps)
{
	MemoryContext scratch;
	LabelReader *labels;
	List *all;

	if (steps == NULL || caller->admin || !marks_exist())
		return;
	all = list_of_jsonb(steps);
	labels = labels_open(caller);
	scratch = scratch_begin();
	for (int i = 0; i < list_length(all); i++, scratch_reset(scratch))
	{
		Jsonb *before = member_of(list_nth(all, i), "before");
		Jsonb *after = member_of(list_nth(all, i), "after");

		if (!is_copy(before))
			continue;
		labels_trim(labels);
		check_source(labels, caller, member_string(before, "from"), before, after);

		/* The source may have moved too, together with its curation. */
		if (is_copy(after))
			check_source(labels, caller, member_string(after, "from"), before, after);
	}
	scratch_end(scratch);
	labels_close(labels);
}

/*
 * lineage/edges.c asks this through SQL, since it may not use this folder.  An edge may always go
 * once its target is gone and passes nothing on, so that a changed pipeline's lineage catches up.
 */
PG_FUNCTION_INFO_V1(catalog_store_may_drop_copy);
Datum
catalog_store_may_drop_copy(PG_FUNCTION_ARGS)
{
	const char *source = text_to_cstring(PG_GETARG_TEXT_PP(0));
	Caller caller = caller_load();
	LabelReader *labels = labels_open(&caller);
	const LabeledColumn *target = labels_column(labels, text_to_cstring(PG_GETARG_TEXT_PP(1)));
	bool has_data = map_get(target->dataset->live, target->name) != NULL ||
					labels_later_names(labels, target) != NIL ||
					labels_heirs(labels, target->ref) != NIL;
	bool is_allowed =
		!has_data || forbidden_origin(&caller, carried_origins(labels, source, target)) == NULL;

	labels_close(labels);
	PG_RETURN_BOOL(is_allowed);
}
