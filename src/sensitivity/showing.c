/*
 * showing.c
 *		Showing labels: in a fetch, an enrichment, a profile and catalog.sensitive_columns.
 *
 * A hidden origin lends its level and its tags, but is never named.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/xact.h"
#include "funcapi.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "db/arrays.h"
#include "ref/type.h"
#include "sensitivity/marks.h"
#include "sensitivity/showing.h"

static const char *
shown_origin(const Caller *caller, const LabeledColumn *column)
{
	const char *origin = column_inherits_from(column);

	return origin != NULL && caller_can_see_ref(caller, origin) ? origin : NULL;
}

StringMap *
inheriting_columns(const Caller *caller, const char *dataset_ref, const char *only_column)
{
	MarkTable *marks = marks_open();
	List *refs = marks_in_dataset(marks, dataset_ref);
	StringMap *columns;
	LabelReader *reader;

	marks_close(marks);
	if (refs == NIL)
		return NULL;
	if (only_column != NULL)
		refs = list_make1(ref_of_column(dataset_ref, only_column));

	columns = map_create();
	reader = labels_open(caller);
	for (int i = 0; i < list_length(refs); i++)
	{
		const LabeledColumn *column = labels_column(reader, list_nth(refs, i));

		if (column_inherits_from(column) != NULL)
			map_put(columns, column->name, column);
	}
	labels_close(reader);
	return columns;
}

/* Return a column's label without its own tags, since a fetch of the past has other ones. */
static Label
without_own_tags(const LabeledColumn *column)
{
	Label label = column->label;

	label.tags = list_copy_tail(label.tags, list_length(sensitive_tags_in(column->written.tags)));
	return label;
}

void
build_effective_label(JsonbBuilder *out, const Caller *caller, Jsonb *classification, Jsonb *tags,
					  const LabeledColumn *inheriting)
{
	Label label = {0};
	List *names = NIL;

	/* In a fetch of the past, a column may have a classification that it has lost since. */
	if (inheriting != NULL && classification != NULL && inheriting->written.level == UNCLASSIFIED)
		inheriting = NULL;
	if (inheriting != NULL)
		label = without_own_tags(inheriting);
	if (tags != NULL || inheriting != NULL)
		names = tags_with_inherited(tags, &label);
	build_array(out, "effective_tags");
	for (int i = 0; i < list_length(names); i++)
		build_string(out, NULL, list_nth(names, i));
	build_end(out);
	if (inheriting == NULL)
	{
		build_jsonb(out, "effective_classification", classification);
		return;
	}
	build_string(out, "sensitivity_from", shown_origin(caller, inheriting));
	build_string(out, "effective_classification", classification_name(label.level));
}

/* What catalog.sensitive_label() keeps between the rows of one query, since they share their
 * origins. */
typedef struct RowCache
{
	MemoryContext context;
	TimestampTz statement; /* these three tell whether it is still valid */
	CommandId command;
	uint64 rights_version;
	Caller caller;
	LabelReader *reader;
} RowCache;

static RowCache *
row_cache(FunctionCallInfo fcinfo, const Caller *caller)
{
	RowCache *cache = fcinfo->flinfo->fn_extra;
	RowCache wanted = {.statement = GetCurrentStatementStartTimestamp(),
					   .command = GetActiveSnapshot()->curcid,
					   .rights_version = caller_rights_version(caller)};
	MemoryContext previous;

	if (cache != NULL && cache->statement == wanted.statement && cache->command == wanted.command &&
		cache->rights_version == wanted.rights_version)
		return cache;
	fcinfo->flinfo->fn_extra = NULL;
	if (cache != NULL)
		MemoryContextDelete(cache->context);
	wanted.context =
		AllocSetContextCreate(fcinfo->flinfo->fn_mcxt, "catalog label rows", ALLOCSET_SMALL_SIZES);
	previous = MemoryContextSwitchTo(wanted.context);
	cache = memcpy(palloc(sizeof(RowCache)), &wanted, sizeof(RowCache));
	cache->caller = caller_load();
	cache->reader = labels_open(&cache->caller);
	MemoryContextSwitchTo(previous);
	return cache;
}

static Datum
row_of_label(FunctionCallInfo fcinfo, const Caller *caller, const LabeledColumn *column)
{
	const char *level = classification_name(column->label.level);
	const char *origin = shown_origin(caller, column);
	Datum values[] = {level != NULL ? CStringGetTextDatum(level) : 0,
					  text_array_of_list(tags_with_inherited(column->written.tags, &column->label)),
					  origin != NULL ? CStringGetTextDatum(origin) : 0,
					  BoolGetDatum(column_inherits_from(column) != NULL)};
	bool nulls[] = {level == NULL, false, origin == NULL, false};
	TupleDesc description;

	get_call_result_type(fcinfo, NULL, &description);
	return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(description), values, nulls));
}

/* The cache is unset during the call, so that an error leaves none with open tables behind. */
PG_FUNCTION_INFO_V1(catalog_sensitive_label);
Datum
catalog_sensitive_label(PG_FUNCTION_ARGS)
{
	const char *ref = PG_GETARG_REF_TEXT(0);
	Caller caller = caller_load();
	const LabeledColumn *column;
	RowCache *cache;

	if (!ref_names_column(ref) || !caller_can_see_ref(&caller, ref))
		PG_RETURN_NULL();
	cache = row_cache(fcinfo, &caller);
	fcinfo->flinfo->fn_extra = NULL;
	labels_trim(cache->reader);
	column = labels_column(cache->reader, ref);
	labels_close(cache->reader);
	fcinfo->flinfo->fn_extra = cache;

	if (!column_is_listed(column))
		PG_RETURN_NULL();
	return row_of_label(fcinfo, &caller, column);
}

/* This does not rely on marks, so values stay withheld even where one is missing. */
PG_FUNCTION_INFO_V1(catalog_store_withheld_columns);
Datum
catalog_store_withheld_columns(PG_FUNCTION_ARGS)
{
	const char *ref = PG_GETARG_REF_TEXT(0);
	int count;
	const char **names = text_array_elements(PG_GETARG_DATUM(1), &count);
	LabelReader *reader = labels_open(NULL);
	List *withheld = NIL;

	for (int i = 0; i < count; i++)
	{
		labels_trim(reader);
		if (labels_column(reader, ref_of_column(ref, names[i]))->label.withholds_values)
			withheld = lappend(withheld, unconstify(char *, names[i]));
	}
	labels_close(reader);
	return text_array_of_list(withheld);
}
