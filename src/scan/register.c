/*
 * register.c
 *		catalog_register() and catalog_unregister(): declaring datasets without a scan.
 */
#include "postgres.h"

#include "audit/audit.h"
#include "authz/caller.h"
#include "base/scratch.h"
#include "base/sorted_set.h"
#include "connections/access.h"
#include "connections/store.h"
#include "json/arguments.h"
#include "json/jsonb_build.h"
#include "lineage/live_table.h"
#include "lineage/statement.h"
#include "lineage/views.h"
#include "ref/type.h"
#include "scan/reconcile.h"
#include "scan/registration.h"
#include "scan/writer.h"

/* What a registration says that its dataset is made from. */
typedef struct DeclaredUpstream
{
	const char *ref;
	List *sources; /* the references of datasets, columns and files */
} DeclaredUpstream;

/* The datasets of one call, as far as they have been read. */
typedef struct RegisterCall
{
	const Caller *caller;
	const Connection *connection;
	MemoryContext context; /* outlives each dataset's scratch context */
	StringInfoData record; /* a buffer that is reused */
	RecordSorter *declarations;
	List *refs;			/* strings, in the order given */
	List *file_refs;	/* parallel to refs; NULL for a dataset that names no file */
	List *defined_refs; /* of the datasets that have the key "definition" */
	List *upstreams;	/* a DeclaredUpstream for each dataset that has the key "upstream" */
} RegisterCall;

static void
require_ingest(const Caller *caller, const Connection *connection)
{
	if (!caller_may_on_connection(caller, "ingest", connection->name))
		ereport(
			ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg("permission denied to register datasets on connection \"%s\"", connection->name),
			errdetail("It takes the capability \"ingest\"."));
}

/*
 * Raise an error unless the caller may register or unregister this reference. Only the name is
 * checked, so a refusal does not reveal whether a hidden dataset of that name exists.
 */
static void
require_ingest_of(const Caller *caller, const char *ref)
{
	if (!caller_may_on_ref(caller, "ingest", ref))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied to register or unregister \"%s\"", ref),
				errdetail("On a governed connection it takes the level \"curate\" on that name, or "
						  "on a space above it."));
}

static DeclaredUpstream *
copy_upstream(const Registration *registration)
{
	DeclaredUpstream *upstream = palloc0(sizeof(DeclaredUpstream));

	upstream->ref = pstrdup(registration->ref);
	for (int i = 0; i < list_length(registration->upstream); i++)
		upstream->sources =
			lappend(upstream->sources, pstrdup(list_nth(registration->upstream, i)));
	return upstream;
}

static void
add_dataset(RegisterCall *call, const JsonbValue *given)
{
	Registration registration = registration_read(call->caller, call->connection, given);
	MemoryContext caller;

	require_ingest_of(call->caller, registration.ref);
	declaration_write(&call->record, &registration.dataset, 0);
	sorter_put(call->declarations, record_datum(&call->record));

	caller = MemoryContextSwitchTo(call->context);
	call->refs = lappend(call->refs, pstrdup(registration.ref));
	call->file_refs = lappend(
		call->file_refs, registration.file_ref != NULL ? pstrdup(registration.file_ref) : NULL);
	if ((registration.dataset.unknown & UNKNOWN_DEFINITION) == 0)
		call->defined_refs = lappend(call->defined_refs, llast(call->refs));
	if (registration.has_upstream)
		call->upstreams = lappend(call->upstreams, copy_upstream(&registration));
	MemoryContextSwitchTo(caller);
}

static void
report_array_position(void *call)
{
	errcontext("dataset %d of the array", list_length(((RegisterCall *) call)->refs) + 1);
}

static void
add_datasets(RegisterCall *call, Jsonb *datasets)
{
	ErrorContextCallback position = {error_context_stack, report_array_position, call};
	MemoryContext scratch = scratch_begin();

	error_context_stack = &position;
	for (uint32 i = 0; i < JB_ROOT_COUNT(datasets); i++, scratch_reset(scratch))
		add_dataset(call, getIthJsonbValueFromContainer(&datasets->root, i));
	error_context_stack = position.previous;
	scratch_end(scratch);
}

/* Record a lineage edge to each dataset from its file, in place of any earlier one. */
static void
record_edges(const RegisterCall *call)
{
	EdgeWriter *edges = edges_begin("registration");

	Assert(list_length(call->refs) == list_length(call->file_refs));
	for (int i = 0; i < list_length(call->refs); i++)
	{
		const char *ref = list_nth(call->refs, i);

		if (list_nth(call->file_refs, i) != NULL)
			edges_set(edges, list_nth(call->file_refs, i), ref, ref);
	}
	edges_end(edges);
}

/*
 * Add the edge from one source.  A dataset that is named as a whole may be used in any of its
 * columns, so its edge is unresolved.  Returns the source's dataset, or NULL for a file.
 */
static const char *
add_upstream_edge(EdgeWriter *edges, const char *source, const char *target)
{
	Ref parsed = ref_parse(source);
	const char *dataset = ref_without_column(source);

	if (parsed.entity == REF_COLUMN)
		edges_add_use(edges, dataset, parsed.name, target, NULL, EDGE_INDIRECT);
	else
		edges_add(edges, source, target, parsed.entity != REF_DATASET);
	return parsed.entity == REF_COLUMN || parsed.entity == REF_DATASET ? dataset : NULL;
}

/* Replace the edges that "upstream" declares, and list the sources that are not cataloged. */
static void
record_upstreams(const RegisterCall *call, JsonbBuilder *out)
{
	EdgeWriter *edges = edges_begin("declared");
	List *unmatched = NIL;

	edges_restrict(edges, call->caller, "ingest");
	for (int i = 0; i < list_length(call->upstreams); i++)
	{
		const DeclaredUpstream *upstream = list_nth(call->upstreams, i);

		edges_set_producer(edges, &(EdgeProducer){upstream->ref, upstream->ref, 0, upstream->ref});
		for (int j = 0; j < list_length(upstream->sources); j++)
		{
			const char *dataset =
				add_upstream_edge(edges, list_nth(upstream->sources, j), upstream->ref);

			if (dataset != NULL && !table_is_live(dataset))
				unmatched = lappend(unmatched, unconstify(char *, dataset));
		}
	}
	edges_end(edges);

	build_string_list(out, "unmatched", sorted_set(unmatched));
}

PG_FUNCTION_INFO_V1(catalog_register);
Datum
catalog_register(PG_FUNCTION_ARGS)
{
	const char *name = required_text_argument(fcinfo, 0, "connection");
	Jsonb *datasets = optional_jsonb_argument(fcinfo, 1);
	Caller caller = caller_load();
	RegisterCall call = {.caller = &caller,
						 .connection = connection_require_visible(&caller, name),
						 .context = CurrentMemoryContext};
	JsonbBuilder out = build_document();
	ScanReport *report;

	require_ingest(&caller, call.connection);
	if (datasets == NULL || JB_ROOT_IS_SCALAR(datasets))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"datasets\" must be a JSON object or an array of them"));

	initStringInfo(&call.record);
	call.declarations = sorter_begin();
	if (JB_ROOT_IS_ARRAY(datasets))
		add_datasets(&call, datasets);
	else
	{
		JsonbValue only;

		JsonbToJsonbValue(datasets, &only);
		add_dataset(&call, &only);
		build_string(&out, "ref", linitial(call.refs));
	}

	report = scan_report_begin(call.connection);

	/* An empty array takes no grant, and so must not lock the connection's datasets. */
	if (call.refs != NIL)
		reconcile_registration(report, call.declarations, call.refs, caller_name());
	sorter_end(call.declarations);
	record_edges(&call);
	if (call.defined_refs != NIL)
		views_record_registered(call.connection, &caller, call.defined_refs);
	if (call.upstreams != NIL)
		record_upstreams(&call, &out);
	audit_note_write();

	build_string(&out, "connection", name);
	build_int(&out, "written", report->written);
	build_int(&out, "changed", report->changed);
	PG_RETURN_JSONB_P(build_finish(&out));
}

static SqlRows
find_stored(const char *ref)
{
	return sql_exec(SELECT_STORED_DATASET "WHERE catalog_store.same_ref(d.ref, $1)", arg_text(ref));
}

PG_FUNCTION_INFO_V1(catalog_unregister);
Datum
catalog_unregister(PG_FUNCTION_ARGS)
{
	Ref parsed = source_stored_form(ref_parse(required_text_argument(fcinfo, 0, "ref")));
	const char *ref = ref_print_checked(&parsed);
	Caller caller = caller_load();
	JsonbBuilder out = build_document();
	const Connection *connection;
	ScanReport *report;
	DatasetWriter *writer;
	StoredDataset stored;

	if (parsed.entity != REF_DATASET)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("only a dataset can be unregistered"));
	connection = caller_can_see_connection(&caller, parsed.connection)
					 ? connection_find(parsed.connection)
					 : NULL;
	if (connection == NULL || connection->dropped || !caller_can_see_ref(&caller, ref) ||
		find_stored(ref).count == 0)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("dataset \"%s\" does not exist", ref));
	require_ingest(&caller, connection);
	require_ingest_of(&caller, ref);

	/* Read the dataset again, since it may have changed before the writer took its lock. */
	report = scan_report_begin(connection);
	writer = writer_begin(report, caller_name(), list_make1(unconstify(char *, ref)));
	stored = stored_dataset_of_row(sql_row(find_stored(ref), 0));
	if (stored.removed_reason == NULL)
		writer_remove(writer, &stored, "unregistered");
	writer_end(writer);
	audit_note_write();

	build_string(&out, "ref", ref);
	build_bool(&out, "removed", true);
	build_int(&out, "changed", report->removed);
	PG_RETURN_JSONB_P(build_finish(&out));
}
