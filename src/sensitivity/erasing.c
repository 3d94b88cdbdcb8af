/*
 * erasing.c
 *		Erasing the values that profiles have stored of columns that have become restricted.
 *
 * Locked rows are skipped.  Such a row is being erased already, or is being replaced by a profile,
 * whose own commit then comes here.
 */
#include "postgres.h"

#include "db/lookup.h"
#include "sensitivity/erasing.h"

#define ERASE_WHERE(condition)                                                                     \
	"UPDATE catalog_store.profile_column "                                                         \
	"SET data = NULL, figures = figures || '{\"values_withheld\": \"restricted\"}' "               \
	"WHERE ctid = ANY (ARRAY(SELECT ctid FROM catalog_store.profile_column "                       \
	"  WHERE data IS NOT NULL AND " condition " FOR NO KEY UPDATE SKIP LOCKED))"

/* A profile that is older than a rename has the column's values under its former name. */
static void
erase_former(const FormerName *former)
{
	sql_exec_active(ERASE_WHERE("name = $2 AND dataset_id = ("
								"  SELECT p.dataset_id FROM catalog_store.dataset d "
								"  JOIN catalog_store.profile p ON p.dataset_id = d.id "
								"  WHERE catalog_store.same_ref(d.ref, $1) "
								"    AND (p.figures ->> 'profiled_at')::timestamptz < $3)"),
					arg_text(former->dataset), arg_text(former->column),
					arg_time(former->renamed_at));
}

void
erase_withheld_values(const DatasetFacts *dataset, const List *names)
{
	SqlRow profile;

	if (dataset->predecessors == NIL &&
		!lookup_row("profile", "dataset_id", Int64GetDatum(dataset->id), LOOKUP_COLUMNS("version"),
					&profile))
		return;

	/* Not every rename is known, so a profiled column that the dataset has lost is erased too. */
	sql_exec_active(
		ERASE_WHERE("dataset_id = ANY (ARRAY(SELECT catalog_store.earlier_datasets($1))) "
					"AND ($2 && ARRAY['', name] OR name <> ALL ($3))"),
		arg_int8(dataset->id), arg_datum(TEXTARRAYOID, text_array_of_list(names)),
		arg_datum(TEXTARRAYOID, text_array_of_list(dataset->columns)));
	for (int i = 0; i < list_length(names); i++)
	{
		List *former = map_get(dataset->former, list_nth(names, i));

		for (int j = 0; j < list_length(former); j++)
			erase_former(list_nth(former, j));
	}
}
