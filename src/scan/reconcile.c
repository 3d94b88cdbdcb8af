/*
 * reconcile.c
 *		The one door for structure: making the stored datasets match declarations.
 *
 * Declarations and stored datasets both come in the order of their paths and
 * are merged, so memory does not grow with the estate.  A path sorts just
 * before all that lies under it, so the unread parts that cover the current
 * path form a stack.
 */
#include "postgres.h"

#include "base/limits.h"
#include "base/scratch.h"
#include "jobs/progress.h"
#include "json/jsonb_build.h"
#include "scan/reconcile.h"
#include "scan/writer.h"

/* An unread or doubtful part. */
typedef struct Gap
{
	NamePath path;
	const char *unlisted_reason; /* of a doubt, until it has protected a dataset */
	MemoryContext context;
} Gap;

typedef struct Merge
{
	Report *report;
	const Sink *listing; /* NULL for a registration */
	Writer *writer;
	Sorter *declarations;
	SqlCursor *cursor;
	SqlRow row; /* the next stored dataset, if has_row */
	bool has_row;
	MemoryContext context;
	Jsonb *unread_members;
	List *gaps;
} Merge;

static void
leave_gaps(Merge *merge, NamePath path)
{
	while (merge->gaps != NIL && !path_has_prefix(path, ((Gap *) llast(merge->gaps))->path))
	{
		MemoryContextDelete(((Gap *) llast(merge->gaps))->context);
		merge->gaps = list_delete_last(merge->gaps);
	}
}

static void
enter_gap(Merge *merge, const Declaration *declaration)
{
	MemoryContext context =
		AllocSetContextCreate(merge->context, "catalog gap", ALLOCSET_SMALL_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Gap *gap = palloc(sizeof(Gap));
	bool is_doubt = declaration->kind == DECLARED_DOUBT;

	*gap =
		(Gap){path_copy(declaration->path), is_doubt ? pstrdup(declaration->error) : NULL, context};
	MemoryContextSwitchTo(merge->context);
	leave_gaps(merge, gap->path);
	merge->gaps = lappend(merge->gaps, gap);
	MemoryContextSwitchTo(caller);

	if (!is_doubt)
		report_unread_part(merge->report, path_text(gap->path), declaration->error);
}

/* A source may doubt a part once for each table in it. */
static bool
repeats_gap(const Merge *merge, const Declaration *declaration)
{
	return declaration->kind == DECLARED_DOUBT && merge->gaps != NIL &&
		   path_compare(declaration->path, ((Gap *) llast(merge->gaps))->path) == 0;
}

static bool
was_left_unread(Merge *merge, const Stored *stored)
{
	leave_gaps(merge, stored->path);
	if (merge->gaps != NIL)
	{
		Gap *gap = llast(merge->gaps);

		if (gap->unlisted_reason != NULL && stored->removed_reason == NULL)
		{
			report_unread_part(merge->report, path_text(gap->path), gap->unlisted_reason);
			gap->unlisted_reason = NULL;
		}
		return true;
	}
	return merge->unread_members != NULL &&
		   sql_exec("SELECT FROM catalog_store.dataset, jsonb_each_text(structure) m "
					"WHERE id = $1 AND $2 ? (m.key || '=' || m.value)",
					arg_int8(stored->id), arg_jsonb(merge->unread_members))
				   .count > 0;
}

/* A stored dataset that the listing lacks. */
static void
merge_missing(Merge *merge, const Stored *stored)
{
	bool is_live = stored->removed_reason == NULL;

	if (merge->listing == NULL || !stored->scanned ||
		(!is_live && strcmp(stored->removed_reason, "unregistered") == 0))
		return;
	if (sink_excludes(merge->listing, stored->path))
	{
		if (is_live || strcmp(stored->removed_reason, "gone") != 0)
			writer_remove(merge->writer, stored, "excluded");
	}
	else if (!was_left_unread(merge, stored))
		writer_remove(merge->writer, stored, "gone");
}

static bool
peek_declaration(const Merge *merge, Declaration *declaration)
{
	Record record;

	if (!sorter_peek(merge->declarations, &record))
		return false;
	*declaration = declaration_read_head(record);
	return true;
}

static void
skip_repeats(const Merge *merge, NamePath path)
{
	Declaration next;

	while (peek_declaration(merge, &next) && path_compare(next.path, path) == 0)
	{
		if (merge->listing == NULL)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("dataset \"%s\" is declared twice", path_text(path)));
		report_warning(merge->report,
					   psprintf("%s is listed twice; the first is kept", path_text(path)));
		sorter_take(merge->declarations);
	}
}

/* "stored" is NULL unless it has the next declaration's path. */
static void
merge_declared(Merge *merge, const Stored *stored)
{
	Declaration declaration = declaration_read(sorter_take(merge->declarations));

	if (declaration.kind != DECLARED_DATASET)
	{
		if (!repeats_gap(merge, &declaration))
			enter_gap(merge, &declaration);
		return;
	}

	if (declaration.error != NULL)
		report_unread_part(merge->report, path_text(declaration.path), declaration.error);
	if (stored == NULL)
		writer_create(merge->writer, &declaration);
	else
	{
		writer_redeclare(merge->writer, stored, &declaration);
		merge->has_row = sql_cursor_next(merge->cursor, &merge->row);
	}
	skip_repeats(merge, declaration.path);
	progress_scan_count();
}

static void
merge_all(Merge *merge)
{
	MemoryContext scratch;

	merge->context = CurrentMemoryContext;
	merge->has_row = sql_cursor_next(merge->cursor, &merge->row);
	for (scratch = scratch_begin();; scratch_reset(scratch))
	{
		Stored stored = merge->has_row ? stored_of_row(merge->row) : (Stored){0};
		Declaration next;
		int order = 1;

		if (peek_declaration(merge, &next))
			order = merge->has_row ? path_compare(next.path, stored.path) : -1;
		else if (!merge->has_row)
			break;

		if (order <= 0)
			merge_declared(merge, order == 0 ? &stored : NULL);
		else
		{
			merge_missing(merge, &stored);
			merge->has_row = sql_cursor_next(merge->cursor, &merge->row);
		}
	}
	scratch_end(scratch);
	writer_end(merge->writer);
}

static Jsonb *
set_of(const List *strings)
{
	Builder out = build_document();

	for (int i = 0; i < list_length(strings); i++)
		build_null(&out, list_nth(strings, i));
	return build_finish(&out);
}

/* A mistyped one leaves in the catalog what was meant to stay out. */
static void
warn_of_idle_exclusions(const Sink *listing)
{
	for (int i = 0; i < listing->exclusions.count && listing->report->unread_count == 0; i++)
	{
		if (!listing->exclusions.used[i])
			report_warning(listing->report,
						   psprintf("the exclusion %s matches nothing; it must be the start of a "
									"dataset's path",
									path_text(listing->exclusions.prefixes[i])));
	}
}

void
reconcile_listing(Sink *listing)
{
	Merge merge = {.report = listing->report, .listing = listing, .declarations = sorter_begin()};
	Datum record;

	while (spill_next(listing->declarations, &record))
		sorter_put(merge.declarations, record);
	if (listing->unread_members != NIL)
		merge.unread_members = set_of(listing->unread_members);

	merge.writer = writer_begin(listing->report, NULL);
	merge.cursor = sql_cursor(SELECT_STORED "WHERE d.connection_id = $1 ORDER BY d.path",
							  arg_int4(listing->connection->id));
	merge_all(&merge);
	sorter_end(merge.declarations);
	warn_of_idle_exclusions(listing);
}

void
reconcile_registration(Report *report, Sorter *declarations, const List *refs, const char *author)
{
	Merge merge = {.report = report, .declarations = declarations};

	merge.writer = writer_begin(report, author);
	merge.cursor =
		sql_cursor(SELECT_STORED "WHERE catalog_store.ref_among(d.ref, $1) ORDER BY d.path",
				   arg_datum(TEXTARRAYOID, text_array_of_list(refs)));
	merge_all(&merge);
}
