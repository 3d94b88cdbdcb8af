/*
 * profile_sql.c
 *		Helpers that the dialects share to print the queries of a profile.
 */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "dialects/profile_sql.h"

ColumnKind
look_up_kind(const TypeKind *kinds, const char *type)
{
	const char *wanted = psprintf("|%s|", type);

	while (kinds->types != NULL && strstr(psprintf("|%s|", kinds->types), wanted) == NULL)
		kinds++;
	return kinds->kind;
}

char *
select_list(const char *const *expressions, int count)
{
	StringInfoData list;

	Assert(count > 0);
	initStringInfo(&list);
	for (int i = 0; i < count; i++)
		appendStringInfo(&list, "%s%s", i > 0 ? ", " : "",
						 expressions[i] != NULL ? expressions[i] : "NULL");
	return list.data;
}
