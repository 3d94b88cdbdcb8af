/*
 * context.c
 *		The business context of a dataset: its curation, lineage and popularity.
 */
#include "postgres.h"

#include "curation/reading.h"
#include "fetch/context.h"
#include "lineage/neighbours.h"
#include "lineage/popularity.h"
#include "sensitivity/showing.h"

struct BusinessContext
{
	const char *column; /* the fetched column, or "" for the dataset */
	const Curation *curation;
	const Caller *caller;
	StringMap *inheriting; /* see inheriting_columns */
	Jsonb *lineage;
	int64 popularity; /* -1 for a column */
};

BusinessContext *
context_load(const FetchRequest *fetch, const char *dataset_ref)
{
	BusinessContext *context = palloc0(sizeof(BusinessContext));

	context->column = fetch->ref.name != NULL ? fetch->ref.name : "";
	context->curation = curation_of(&fetch->caller, dataset_ref, fetch->ref.name, fetch->as_of);
	context->caller = &fetch->caller;
	context->inheriting = inheriting_columns(&fetch->caller, dataset_ref, fetch->ref.name);
	context->lineage = neighbours_of(&fetch->caller, fetch->ref_text);
	context->popularity = fetch->ref.name == NULL ? popularity_of(dataset_ref) : -1;
	return context;
}

void
context_build(const BusinessContext *context, JsonbBuilder *out, const char *comment)
{
	const char *column = context != NULL ? context->column : "";
	Jsonb *written =
		context != NULL ? curation_value(context->curation, column, ASPECT(DESCRIPTION)) : NULL;

	if (written != NULL)
		build_jsonb(out, "description", written);
	else
		build_string(out, "description", comment);
	context_build_column(context, out, column);
	if (*column != '\0')
		context_build_label(context, out, column);
	build_jsonb(out, "lineage", context != NULL ? context->lineage : neighbours_none());
	if (context != NULL && context->popularity >= 0)
		build_int(out, "popularity", context->popularity);
}

void
context_build_column(const BusinessContext *context, JsonbBuilder *out, const char *column)
{
	curation_build(context != NULL ? context->curation : NULL, column, SCOPE_DATASET, out,
				   "aspects");
}

void
context_build_label(const BusinessContext *context, JsonbBuilder *out, const char *column)
{
	if (context != NULL)
		build_effective_label(
			out, context->caller, curation_value(context->curation, column, ASPECT(CLASSIFICATION)),
			curation_value(context->curation, column, ASPECT(TAGS)),
			context->inheriting != NULL ? map_get(context->inheriting, column) : NULL);
}
