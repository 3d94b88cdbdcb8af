/*
 * register.c
 *		Declaring datasets, and taking one back, without a scan.
 */
#include "postgres.h"

#include "audit/audit.h"
#include "authz/caller.h"
#include "base/scratch.h"
#include "connections/reach.h"
#include "connections/store.h"
#include "json/arguments.h"
#include "json/jsonb_build.h"
#include "lineage/edges.h"
#include "ref/type.h"
#include "scan/reconcile.h"
#include "scan/registration.h"
#include "scan/writer.h"

typedef struct Intake
{
	const Caller *caller;
	const Connection *connection;
	MemoryContext context;
	StringInfoData record;
	Sorter *declarations;
	List *refs;
	List *file_refs; /* beside refs; NULL for a dataset that names no file */
} Intake;

static void
require_ingest(const Caller *caller, const Connection *connection)
{
	if (!caller_may(caller, "ingest", connection->name))
		ereport(
			ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg("permission denied to register datasets on connection \"%s\"", connection->name),
			errdetail("It takes the capability \"ingest\"."));
}

/* It judges by the name alone, so a refusal does not tell whether a hidden dataset has it. */
static void
require_ingest_of(const Caller *caller, const char *ref)
{
	if (!caller_may_on(caller, "ingest", ref))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied to register or unregister \"%s\"", ref),
				errdetail("On a governed connection it takes the level \"curate\" on that name, or "
						  "on a space above it."));
}

static void
take_in(Intake *intake, const JsonbValue *given)
{
	Registration registration = registration_read(intake->connection, given);
	MemoryContext caller;

	require_ingest_of(intake->caller, registration.ref);
	declaration_write(&intake->record, &registration.dataset, 0);
	sorter_put(intake->declarations, record_datum(&intake->record));

	caller = MemoryContextSwitchTo(intake->context);
	intake->refs = lappend(intake->refs, pstrdup(registration.ref));
	intake->file_refs = lappend(
		intake->file_refs, registration.file_ref != NULL ? pstrdup(registration.file_ref) : NULL);
	MemoryContextSwitchTo(caller);
}

static void
say_which(void *intake)
{
	errcontext("dataset %d of the array", list_length(((Intake *) intake)->refs) + 1);
}

static void
take_all_in(Intake *intake, Jsonb *datasets)
{
	ErrorContextCallback position = {error_context_stack, say_which, intake};
	MemoryContext scratch = scratch_begin();

	error_context_stack = &position;
	for (uint32 i = 0; i < JB_ROOT_COUNT(datasets); i++, scratch_reset(scratch))
		take_in(intake, getIthJsonbValueFromContainer(&datasets->root, i));
	error_context_stack = position.previous;
	scratch_end(scratch);
}

static void
record_edges(const Intake *intake)
{
	EdgeWriter *edges = edges_begin("registration");

	for (int i = 0; i < list_length(intake->refs); i++)
	{
		const char *ref = list_nth(intake->refs, i);

		if (list_nth(intake->file_refs, i) != NULL)
			edges_set(edges, list_nth(intake->file_refs, i), ref, ref);
	}
	edges_end(edges);
}

PG_FUNCTION_INFO_V1(catalog_register);
Datum
catalog_register(PG_FUNCTION_ARGS)
{
	const char *name = required_text_argument(fcinfo, 0, "connection");
	Jsonb *datasets = PG_ARGISNULL(1) ? NULL : PG_GETARG_JSONB_P(1);
	Caller caller = caller_load();
	Intake intake = {.caller = &caller,
					 .connection = reached_connection(&caller, name),
					 .context = CurrentMemoryContext};
	Builder out = build_document();
	Report *report;

	require_ingest(&caller, intake.connection);
	if (datasets == NULL || JB_ROOT_IS_SCALAR(datasets))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"datasets\" must be a JSON object or an array of them"));

	initStringInfo(&intake.record);
	intake.declarations = sorter_begin();
	if (JB_ROOT_IS_ARRAY(datasets))
		take_all_in(&intake, datasets);
	else
	{
		JsonbValue only;

		JsonbToJsonbValue(datasets, &only);
		take_in(&intake, &only);
		build_string(&out, "ref", linitial(intake.refs));
	}

	report = report_begin(intake.connection);
	reconcile_registration(report, intake.declarations, intake.refs, caller_name());
	sorter_end(intake.declarations);
	record_edges(&intake);
	audit_note_write();

	build_string(&out, "connection", name);
	build_int(&out, "written", report->written);
	build_int(&out, "changed", report->changed);
	PG_RETURN_JSONB_P(build_finish(&out));
}

static SqlRows
find_stored(const char *ref)
{
	return sql_exec(SELECT_STORED "WHERE catalog_store.same_ref(d.ref, $1)", arg_text(ref));
}

PG_FUNCTION_INFO_V1(catalog_unregister);
Datum
catalog_unregister(PG_FUNCTION_ARGS)
{
	Ref parsed = source_stored_form(ref_parse(required_text_argument(fcinfo, 0, "ref")));
	const char *ref = ref_print_checked(&parsed);
	Caller caller = caller_load();
	Builder out = build_document();
	const Connection *connection;
	Report *report;
	Writer *writer;
	Stored stored;

	if (parsed.entity != REF_DATASET)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("only a dataset can be unregistered"));
	connection =
		caller_reaches(&caller, parsed.connection) ? connection_find(parsed.connection) : NULL;
	if (connection == NULL || connection->dropped || !caller_sees(&caller, ref) ||
		find_stored(ref).count == 0)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("dataset \"%s\" does not exist", ref));
	require_ingest(&caller, connection);
	require_ingest_of(&caller, ref);

	/* Read it again under the writer's lock. */
	report = report_begin(connection);
	writer = writer_begin(report, caller_name());
	stored = stored_of_row(sql_row(find_stored(ref), 0));
	if (stored.removed_reason == NULL)
		writer_remove(writer, &stored, "unregistered");
	writer_end(writer);
	audit_note_write();

	build_string(&out, "ref", ref);
	build_bool(&out, "removed", true);
	build_int(&out, "changed", report->removed);
	PG_RETURN_JSONB_P(build_finish(&out));
}
