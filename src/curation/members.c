/*
 * members.c
 *		Listing and counting the members of an entity, as far as the caller may see them.
 *
 * A tag may have a million members, so those of a definition or a page are read in order from an
 * index, and counted from stored counts (member_counts.h).  The few that the index cannot give in
 * order are called "unsorted" here.  They are all read first, and merged in.
 */
#include "postgres.h"

#include "funcapi.h"

#include "base/scratch.h"
#include "curation/link_scan.h"
#include "curation/member_counts.h"
#include "curation/members.h"
#include "curation/reading.h"
#include "json/jsonb_values.h"
#include "ref/type.h"

/* How many counts of partly visible connections a session remembers. */
#define CACHED_COUNTS 1024

struct MemberReader
{
	const Caller *caller;
	const char *after;
	MemoryContext context;

	List *unsorted;	   /* of Member, sorted once they are all read */
	int next_unsorted; /* how many of those have been passed */

	LinkScan links;
	bool has_link;				/* "links" is at a link that has not been passed */
	bool needs_next_link;		/* "links" must be moved before has_link is valid */
	MemoryContext link_context; /* holds that link's member */
	Member linked;

	Lookup aspects;
	Lookup subjects;
	Lookup datasets;

	/* The dataset that was looked up last.  Its columns are members one after the other. */
	MemoryContext dataset_context;
	const char *dataset;
	bool dataset_exists;
	Datum column_names; /* 0 until needed */
};

/* clang-format off */
enum {ASPECT_NAME, ASPECT_SUBJECT_ID, ASPECT_COLUMN_NAME};
enum {DATASET_REMOVED_AT, DATASET_COLUMN_NAMES};

static const char *const aspect_columns[] = {"name", "subject_id", "column_name", NULL};
static const char *const subject_columns[] = {"ref", NULL};
static const char *const dataset_columns[] = {"removed_at", "column_names", NULL};
/* clang-format on */

static void
find_dataset(MemberReader *reader, const char *ref)
{
	MemoryContext caller;

	if (reader->dataset != NULL && strcmp(reader->dataset, ref) == 0)
		return;
	MemoryContextReset(reader->dataset_context);
	caller = MemoryContextSwitchTo(reader->dataset_context);
	reader->dataset = pstrdup(ref);
	reader->dataset_exists = lookup_find(&reader->datasets, CStringGetTextDatum(ref));
	reader->column_names = (Datum) 0;
	MemoryContextSwitchTo(caller);
}

/* Set member->removed.  Returns false if the member is a column that its dataset does not have. */
static bool
check_presence(MemberReader *reader, Member *member)
{
	const char *dataset = ref_without_column(member->ref);

	member->removed = false;
	if (!ref_names_dataset(dataset))
		return true;
	find_dataset(reader, dataset);
	member->removed = reader->dataset_exists && !reader->datasets.nulls[DATASET_REMOVED_AT];
	if (!ref_names_column(member->ref))
		return true;
	if (!reader->dataset_exists)
		return false;

	if (reader->column_names == (Datum) 0)
	{
		MemoryContext caller = MemoryContextSwitchTo(reader->dataset_context);

		reader->column_names =
			PointerGetDatum(PG_DETOAST_DATUM(reader->datasets.values[DATASET_COLUMN_NAMES]));
		MemoryContextSwitchTo(caller);
	}
	return text_array_has(reader->column_names, ref_parse(member->ref).name);
}

static void
add_unsorted(MemberReader *reader, const char *ref, const char *via)
{
	Member *member = palloc(sizeof(Member));

	*member = (Member){ref, via, false};
	if (strcmp(ref, reader->after) > 0 && caller_can_see_ref(reader->caller, ref) &&
		check_presence(reader, member))
		reader->unsorted = lappend(reader->unsorted, member);
}

/* Add the entity that an aspect is on. */
static void
add_unsorted_aspect(MemberReader *reader, int64 id)
{
	const char *subject;
	const char *column;

	if (!lookup_find(&reader->aspects, Int64GetDatum(id)) ||
		!lookup_find(&reader->subjects, reader->aspects.values[ASPECT_SUBJECT_ID]))
		return;
	subject = TextDatumGetCString(reader->subjects.values[0]);
	column = TextDatumGetCString(reader->aspects.values[ASPECT_COLUMN_NAME]);
	add_unsorted(reader, *column == '\0' ? subject : ref_of_column(subject, column),
				 TextDatumGetCString(reader->aspects.values[ASPECT_NAME]));
}

static int
compare_members(const ListCell *left, const ListCell *right)
{
	return strcmp(((const Member *) lfirst(left))->ref, ((const Member *) lfirst(right))->ref);
}

/* A dataset's members refer to it or to any of its columns, so they are all unsorted. */
static void
read_members_of_dataset(MemberReader *reader, const char *target)
{
	SqlRows rows = sql_read("SELECT catalog_store.links_to($1)", arg_text(target));

	for (int64 i = 0; i < rows.count; i++)
		add_unsorted_aspect(reader, row_int8(sql_row(rows, i), 0));
}

static void
read_assets(MemberReader *reader, const char *product)
{
	List *assets = list_of_jsonb(
		curation_value(curation_of(reader->caller, product, "", DT_NOEND), "", ASPECT(ASSETS)));

	for (int i = 0; i < list_length(assets); i++)
		add_unsorted(reader, member_string(list_nth(assets, i), "ref"), "asset");
}

MemberReader *
members_open(const Caller *caller, const char *target, const char *after)
{
	MemoryContext context = scratch_begin();
	MemberReader *reader = palloc0(sizeof(MemberReader));

	reader->caller = caller;
	reader->after = after;
	reader->context = context;
	reader->link_context = AllocSetContextCreate(context, "catalog link", ALLOCSET_DEFAULT_SIZES);
	reader->dataset_context =
		AllocSetContextCreate(context, "catalog member's dataset", ALLOCSET_SMALL_SIZES);
	link_scan_init(&reader->links, caller, target);
	lookup_init(&reader->aspects, "aspect", "aspect_pkey", 1, aspect_columns);
	lookup_init(&reader->subjects, "subject", "subject_pkey", 1, subject_columns);
	lookup_init(&reader->datasets, "dataset", "dataset_ref_key", 1, dataset_columns);

	if (ref_names_dataset(target))
		read_members_of_dataset(reader, target);
	else
	{
		List *ids = link_scan_without_member(&reader->links);

		for (int i = 0; i < list_length(ids); i++)
			add_unsorted_aspect(reader, *(int64 *) list_nth(ids, i));
		link_scan_start(&reader->links, after, "");
		reader->needs_next_link = true;
	}
	if (ref_parse(target).entity == REF_DATA_PRODUCT)
		read_assets(reader, target);
	list_sort(reader->unsorted, compare_members);
	MemoryContextSwitchTo(MemoryContextGetParent(context));
	return reader;
}

/* Move to the next link whose member exists, and describe that in reader->linked. */
static bool
read_link(MemberReader *reader)
{
	for (scratch_reset(reader->link_context); link_scan_next(&reader->links);
		 scratch_reset(reader->link_context))
	{
		reader->linked.ref = reader->links.member;
		if (strcmp(reader->linked.ref, reader->after) != 0 &&
			check_presence(reader, &reader->linked) &&
			lookup_find(&reader->aspects, Int64GetDatum(reader->links.aspect_id)))
		{
			reader->linked.via = TextDatumGetCString(reader->aspects.values[ASPECT_NAME]);
			return true;
		}
	}
	return false;
}

const Member *
members_next(MemberReader *reader)
{
	const Member *unsorted = reader->next_unsorted < list_length(reader->unsorted)
								 ? list_nth(reader->unsorted, reader->next_unsorted)
								 : NULL;

	if (reader->needs_next_link)
	{
		MemoryContext caller = MemoryContextSwitchTo(reader->link_context);

		reader->has_link = read_link(reader);
		MemoryContextSwitchTo(caller);
	}
	reader->needs_next_link =
		reader->has_link && (unsorted == NULL || strcmp(reader->linked.ref, unsorted->ref) < 0);
	if (reader->needs_next_link)
		return &reader->linked;
	reader->next_unsorted += unsorted != NULL;
	return unsorted;
}

void
members_close(MemberReader *reader)
{
	link_scan_close(&reader->links);
	lookup_close(&reader->aspects);
	lookup_close(&reader->subjects);
	lookup_close(&reader->datasets);
	MemoryContextDelete(reader->context);
}

typedef enum CountedLinks
{
	ALL_LINKS,
	LINKS_OF_DROPPED_COLUMNS
} CountedLinks;

/* Count the links whose members are visible and begin with a prefix, by reading them. */
static int64
count_links(MemberReader *reader, const char *prefix, CountedLinks counted)
{
	MemoryContext caller = MemoryContextSwitchTo(reader->link_context);
	int64 count = 0;

	for (link_scan_start(&reader->links, prefix, prefix); link_scan_next(&reader->links);
		 scratch_reset(reader->link_context))
		count +=
			counted == ALL_LINKS || !check_presence(reader, &(Member){.ref = reader->links.member});
	MemoryContextSwitchTo(caller);
	return count;
}

/*
 * Return how many of the members in a stored count are visible.  On a governed connection they
 * must be read, so the answer is kept until they or the caller's rights change.
 */
static int64
count_visible(MemberReader *reader, const MemberCount *stored)
{
	static struct
	{
		uint64 rights;
		uint64 stamp;
		int64 visible;
	} cache[CACHED_COUNTS];

	uint64 rights = caller_rights_version(reader->caller);
	size_t at = (rights ^ stored->stamp) % CACHED_COUNTS;

	if (stored->connection == NULL ||
		caller_can_see_whole_connection(reader->caller, stored->connection))
		return stored->members;
	if (cache[at].rights != rights || cache[at].stamp != stored->stamp)
	{
		cache[at].visible = count_links(reader, stored->prefix, ALL_LINKS);
		cache[at].rights = rights;
		cache[at].stamp = stored->stamp;
	}
	return cache[at].visible;
}

/*
 * Count the dropped ones among a definition's visible, counted columns.  The stored counts include
 * them, because a scan drops a column without waiting for the curators who may be tagging it.  We
 * look at the datasets that have ever lost a column, or at all the columns if those are fewer.
 */
static int64
count_dropped(MemberReader *reader, int64 columns)
{
	SqlRows datasets =
		sql_read("SELECT (SELECT ref FROM catalog_store.dataset WHERE id = v.dataset_id) "
				 "FROM catalog_store.dataset_version v "
				 "WHERE changes @> '[[\"COLUMN_REMOVED\"]]' ORDER BY dataset_id LIMIT $1",
				 arg_int8(columns));
	const char *previous = "";
	int64 dropped = 0;

	if (datasets.count == columns)
		return count_links(reader, "mcp:column:", LINKS_OF_DROPPED_COLUMNS);
	for (int64 i = 0; i < datasets.count; i++)
	{
		const char *dataset = row_text(sql_row(datasets, i), 0);
		const char *inside = dataset != NULL ? strchr(dataset, '(') : NULL;

		if (inside == NULL || strcmp(dataset, previous) == 0)
			continue;
		previous = dataset;
		dropped +=
			count_links(reader, psprintf("mcp:column:%.*s,", (int) strlen(inside) - 1, inside),
						LINKS_OF_DROPPED_COLUMNS);
	}
	return dropped;
}

int64
members_count(const Caller *caller, const char *target)
{
	MemberReader *reader = members_open(caller, target, "");
	List *counts = member_counts_of(target);
	int64 total = 0;
	int64 columns = 0;

	for (int i = 0; i < list_length(reader->unsorted); i++)
		total += !member_is_page(list_nth(reader->unsorted, i));
	for (int i = 0; i < list_length(counts); i++)
	{
		const MemberCount *stored = list_nth(counts, i);
		int64 visible = count_visible(reader, stored);

		total += visible;
		if (ref_names_column(stored->prefix))
			columns += visible;
	}
	if (columns > 0)
		total -= count_dropped(reader, columns);
	members_close(reader);
	return total;
}

/* Return the rows of catalog_members.  The SQL functions have checked the arguments. */
PG_FUNCTION_INFO_V1(catalog_store_members_of);
Datum
catalog_store_members_of(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	Caller caller = caller_load();
	MemberReader *reader =
		members_open(&caller, PG_GETARG_REF_TEXT(0), text_to_cstring(PG_GETARG_TEXT_PP(1)));
	int64 skipped = PG_GETARG_INT32(3);
	int64 end = skipped + PG_GETARG_INT32(2);
	MemoryContext scratch;
	const Member *member;

	InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
	scratch = scratch_begin();
	for (int64 i = 0; i < end && (member = members_next(reader)) != NULL;
		 i++, scratch_reset(scratch))
	{
		if (i >= skipped)
			tuplestore_putvalues(result->setResult, result->setDesc,
								 (Datum[]){CStringGetTextDatum(member->ref),
										   CStringGetTextDatum(member->via),
										   BoolGetDatum(member->removed)},
								 (bool[]){false, false, false});
	}
	scratch_end(scratch);
	members_close(reader);
	return (Datum) 0;
}
