/*
 * lowering.c
 *		Checking the right to lower a classification that a column inherits.
 */
#include "postgres.h"

#include "base/scratch.h"
#include "curation/lowering.h"
#include "json/jsonb_values.h"
#include "ref/syntax.h"
#include "sensitivity/marks.h"
#include "text/utf8.h"

/* "action" completes the message "permission denied to ...".  A hidden origin is not named. */
static void
require_origins(const Caller *caller, const List *origins, const char *action)
{
	for (int i = 0; i < list_length(origins); i++)
	{
		const char *origin = list_nth(origins, i);

		if (caller_may_on_ref(caller, "curate", ref_without_column(origin)))
			continue;
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied to %s", action),
				caller_can_see_ref(caller, origin)
					? errdetail("It takes the right to curate \"%s\", where the classification "
								"comes from.",
								origin)
					: errdetail("It takes the right to curate the data that the classification "
								"comes from."));
	}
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

/* Return whether a copy edge was moved in a way that leaves no data without its level. */
static bool
is_harmless_move(LabelReader *labels, const LabeledColumn *target, Jsonb *after,
				 Classification level)
{
	return is_copy(after) &&
		   (map_get(target->dataset->live, target->name) == NULL || target->label.level >= level ||
			is_former_name_of(target, labels_column(labels, member_string(after, "to"))));
}

/*
 * It makes no difference whether the target has the same level for another reason, because the
 * caller might be able to remove that reason afterwards.
 */
static void
check_source(LabelReader *labels, const Caller *caller, const char *source, Jsonb *before,
			 Jsonb *after)
{
	const LabeledColumn *target = labels_column(labels, member_string(before, "to"));
	Classification level = labels_column(labels, source)->label.level;

	if (level <= CLASSIFIED_PUBLIC || is_harmless_move(labels, target, after, level))
		return;

	/* The edge carries nothing if the target's level was lowered already. */
	if (target->written.level != UNCLASSIFIED && target->label.level < level)
		return;
	require_origins(caller, labels_origins_above(labels, source, CLASSIFIED_PUBLIC),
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
