/*
 * key_targets.c
 *		Maintains key_target, which finds the datasets whose foreign keys point at a given dataset.
 */
#include "postgres.h"

#include "nodes/value.h"

#include "base/limits.h"
#include "db/batch.h"
#include "json/jsonb_values.h"
#include "scan/key_targets.h"

struct KeyTargetWriter
{
	RowBatch *insertions;
	RowBatch *deletions;
};

/* clang-format off */
static const char *const insert_sql[] = {
	"INSERT INTO catalog_store.key_target "
	"SELECT * FROM unnest($1) AS r (dataset_id bigint, target text) ON CONFLICT DO NOTHING",
	NULL};

static const char *const delete_sql[] = {
	"DELETE FROM catalog_store.key_target k USING unnest($1) AS r (dataset_id bigint, target text) "
	"WHERE (k.target, k.dataset_id) = (r.target COLLATE \"C\", r.dataset_id)",
	NULL};
/* clang-format on */

KeyTargetWriter *
key_targets_begin(void)
{
	KeyTargetWriter *writer = palloc(sizeof(KeyTargetWriter));

	writer->insertions = batch_create_inserts(insert_sql, (const SqlArg[]){{0}});
	writer->deletions = batch_begin(delete_sql);
	return writer;
}

/* Return the references that a structure's foreign keys point at, as String nodes. */
static List *
targets_of(Jsonb *structure)
{
	List *keys = list_of_jsonb(member_of(structure, "foreign_keys"));
	List *targets = NIL;

	for (int i = 0; i < list_length(keys); i++)
	{
		char *target = member_string(list_nth(keys, i), "references");

		/* No dataset has a longer reference, and the index could not hold one. */
		if (target != NULL && strlen(target) <= MAX_REF_BYTES)
			targets = lappend(targets, makeString(target));
	}
	return targets;
}

static void
add_rows(RowBatch *batch, int64 dataset_id, const List *targets)
{
	for (int i = 0; i < list_length(targets); i++)
		batch_add(batch, arg_int8(dataset_id), arg_text(strVal(list_nth(targets, i))));
}

void
key_targets_update(KeyTargetWriter *writer, int64 dataset_id, Jsonb *old_structure,
				   Jsonb *new_structure)
{
	List *new_targets = targets_of(new_structure);

	add_rows(writer->insertions, dataset_id, new_targets);
	add_rows(writer->deletions, dataset_id,
			 list_difference(targets_of(old_structure), new_targets));
}

void
key_targets_end(KeyTargetWriter *writer)
{
	batch_flush(writer->insertions);
	batch_flush(writer->deletions);
}
