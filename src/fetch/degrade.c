/*
 * degrade.c
 *		Fetching without the business context when it is switched off, or fails.
 *
 * The caller's rights were loaded before this, so no failure of authorization is
 * ever taken for one of enrichment.
 */
#include "postgres.h"

#include "access/xact.h"

#include "db/provider.h"
#include "db/subtransaction.h"
#include "fetch/degrade.h"

typedef struct Attempt
{
	const Fetch *fetch;
	const char *dataset_ref;
	const Context *context;
} Attempt;

static void
load(void *argument)
{
	Attempt *attempt = argument;

	attempt->context = context_load(attempt->fetch, attempt->dataset_ref);
}

/* An error may quote a hidden neighbour, so others get only its SQLSTATE. */
static const char *
shown_reason(const Fetch *fetch, const ErrorData *error)
{
	const char *reason = error_as_line(error);

	ereport(LOG_SERVER_ONLY, errmsg("could not enrich \"%s\": %s", fetch->ref_text, reason));
	return psprintf("curation and lineage could not be read (SQLSTATE %s): %s",
					unpack_sql_state(error->sqlerrcode),
					fetch->caller.admin ? reason : "the server's log has the reason");
}

const Context *
context_or_none(const Fetch *fetch, const char *dataset_ref, Builder *out)
{
	Attempt attempt = {fetch, dataset_ref, NULL};
	const ErrorData *error;

	if (!provider_is_on())
		return NULL;

	/* Called by a function that a parallel query may run, which cannot start a subtransaction. */
	if (IsInParallelMode())
		return context_load(fetch, dataset_ref);

	error = run_in_subtransaction(load, &attempt, SUBTRANSACTION_COMMIT);
	if (error == NULL)
		return attempt.context;
	build_string(out, "enrichment_error", shown_reason(fetch, error));
	return NULL;
}
