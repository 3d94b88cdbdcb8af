/*
 * degrade.c
 *		Letting a fetch succeed without the business context, if that is switched off or
 *		fails.
 *
 * The caller's rights are loaded before this runs, so a failure to read them is never
 * caught here, and still fails the fetch.
 */
#include "postgres.h"

#include "access/xact.h"

#include "db/provider.h"
#include "db/subtransaction.h"
#include "fetch/degrade.h"

/* The arguments and result of context_load, for the subtransaction. */
typedef struct ContextLoad
{
	const FetchRequest *fetch;
	const char *dataset_ref;
	const BusinessContext *context;
} ContextLoad;

static void
load(void *argument)
{
	ContextLoad *attempt = argument;

	attempt->context = context_load(attempt->fetch, attempt->dataset_ref);
}

/*
 * Log the error, and return the text for the caller.  An error may name a hidden dataset,
 * so callers other than administrators get only its SQLSTATE.
 */
static const char *
shown_reason(const FetchRequest *fetch, const ErrorData *error)
{
	const char *reason = error_as_line(error);

	ereport(LOG_SERVER_ONLY, errmsg("could not enrich \"%s\": %s", fetch->ref_text, reason));
	return psprintf("curation and lineage could not be read (SQLSTATE %s): %s",
					unpack_sql_state(error->sqlerrcode),
					fetch->caller.admin ? reason : "the server's log has the reason");
}

const BusinessContext *
context_or_none(const FetchRequest *fetch, const char *dataset_ref, JsonbBuilder *out)
{
	ContextLoad attempt = {fetch, dataset_ref, NULL};
	const ErrorData *error;

	if (!provider_is_on())
		return NULL;

	/* A function in a parallel query may call us, and no subtransaction can start there. */
	if (IsInParallelMode())
		return context_load(fetch, dataset_ref);

	error = run_in_subtransaction(load, &attempt, SUBTRANSACTION_COMMIT);
	if (error == NULL)
		return attempt.context;
	build_string(out, "enrichment_error", shown_reason(fetch, error));
	return NULL;
}
