/*
 * sql_patterns.c
 *		Searches the stored definitions of routines with regular expressions.
 */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "db/sql.h"
#include "migration/sql_patterns.h"

#define SERIALIZES_ROW "(to_jsonb?|hstore)\\s*\\(\\s*(new|old)\\s*\\)"

char *
pattern_of_name(const char *name)
{
	StringInfo pattern = makeStringInfo();

	appendStringInfoString(pattern, "(?<!\\w)");
	for (const char *c = name; *c != '\0'; c++)
	{
		if (strchr("\\^$.|?*+()[]{}", *c) != NULL)
			appendStringInfoChar(pattern, '\\');
		appendStringInfoChar(pattern, *c);
	}
	appendStringInfoString(pattern, "(?!\\w)");
	return pattern->data;
}

bool
definition_matches(const char *dataset, const char *pattern)
{
	return sql_read("SELECT FROM catalog_store.dataset "
					"WHERE catalog_store.same_ref(ref, $1) AND definition ~* $2",
					arg_text(dataset), arg_text(pattern))
			   .count > 0;
}

bool
edge_only_serializes_row(const LineageEdge *edge, const char *column)
{
	return strcmp(edge->origin, "trigger") == 0 &&
		   definition_matches(edge->recorded_by, SERIALIZES_ROW) &&
		   !definition_matches(edge->recorded_by,
							   psprintf("(select|\\.)\\s*\\*|%s", pattern_of_name(column)));
}
