/*
 * context.c
 *		The business context of a dataset: its curation and its lineage.
 */
#include "postgres.h"

#include "fetch/context.h"
#include "lineage/neighbours.h"

struct Context
{
	Jsonb *lineage;
};

Context *
context_load(const Fetch *fetch, const char *dataset_ref)
{
	Context *context = palloc0(sizeof(Context));

	context->lineage = neighbours_of(&fetch->caller, fetch->ref_text);
	return context;
}

void
context_build(const Context *context, Builder *out, const char *comment)
{
	context_build_column(context, out, "");
	build_jsonb(out, "lineage", context != NULL ? context->lineage : neighbours_none());
}

void
context_build_column(const Context *context, Builder *out, const char *column)
{
	build_object(out, "aspects");
	build_end(out);
}
