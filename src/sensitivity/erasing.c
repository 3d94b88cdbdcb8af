/*
 * erasing.c
 *		Erasing the values that profiles have stored of columns that have become restricted.
 *
 * Locked rows are skipped.  Such a row is being erased already, or is being replaced by a profile.
 * But that transaction may yet roll back, so the caller is told.
 */
#include "postgres.h"

#include "db/lookup.h"
#include "sensitivity/erasing.h"

/* This statement returns whether it has erased all the rows that meet the condition. */
#define ERASE_WHERE(condition)                                                                     \
	"WITH found AS ("                                                                              \
	"  SELECT ctid FROM catalog_store.profile_column WHERE data IS NOT NULL AND " condition        \
	"), erased AS ("                                                                               \
	"  UPDATE catalog_store.profile_column "                                                       \
	"  SET data = NULL, figures = figures || '{\"values_withheld\": \"restricted\"}' "             \
	"  WHERE ctid = ANY (ARRAY(SELECT ctid FROM catalog_store.profile_column "                     \
	"    WHERE ctid = ANY (ARRAY(TABLE found)) FOR NO KEY UPDATE SKIP LOCKED)) RETURNING 1) "      \
	"SELECT count(*) = (SELECT count(*) FROM found) FROM erased"

/* A profile that is older than a rename has the column's values under its former name. */
static bool
erase_former(const FormerName *former)
{
	SqlRows result = sql_exec_active(
		ERASE_WHERE("name = $2 AND dataset_id = ("
					"  SELECT p.dataset_id FROM catalog_store.dataset d "
					"  JOIN catalog_store.profile p ON p.dataset_id = d.id "
					"  WHERE catalog_store.same_ref(d.ref, $1) "
					"    AND (p.figures ->> 'profiled_at')::timestamptz < $3)"),
		arg_text(former->dataset), arg_text(former->column), arg_time(former->renamed_at));

	return row_bool(sql_row(result, 0), 0);
}

bool
erase_withheld_values(const DatasetFacts *dataset, const List *names)
{
	SqlRow profile;
	SqlRows result;
	bool is_complete;

	if (dataset->predecessors == NIL &&
		!lookup_row("profile", "dataset_id", Int64GetDatum(dataset->id), LOOKUP_COLUMNS("version"),
					&profile))
		return true;

	/* Not every rename is known, so a profiled column that the dataset has lost is erased too. */
	result = sql_exec_active(
		ERASE_WHERE("dataset_id = ANY (ARRAY(SELECT catalog_store.earlier_datasets($1))) "
					"AND ($2 && ARRAY['', name] OR name <> ALL ($3))"),
		arg_int8(dataset->id), arg_datum(TEXTARRAYOID, text_array_of_list(names)),
		arg_datum(TEXTARRAYOID, text_array_of_list(dataset->columns)));
	is_complete = row_bool(sql_row(result, 0), 0);
	for (int i = 0; i < list_length(names); i++)
	{
		List *former = map_get(dataset->former, list_nth(names, i));

		for (int j = 0; j < list_length(former); j++)
			is_complete &= erase_former(list_nth(former, j));
	}
	return is_complete;
}
