/*
 * rule.h
 *		Translates a quality rule, which is a boolean expression on the columns of one table.
 */
#ifndef CATALOG_SQLPARSE_RULE_H
#define CATALOG_SQLPARSE_RULE_H

#include "dialects/dialect.h"
#include "ref/path.h"

/*
 * A rule is always tokenized as PostgreSQL would, whatever the source's dialect.  So a name in
 * it is truncated to RULE_NAME_BYTES.
 */
#define RULE_DIALECT (&postgres_dialect)
#define RULE_NAME_BYTES ((size_t) RULE_DIALECT->max_name_bytes)

/* One mention of a column in a rule. */
typedef struct RuleColumn
{
	NamePath table; /* the qualifiers written before it; may be empty */
	const char *name;
	int start; /* the byte offsets of the qualified name in the rule */
	int end;
	bool is_condition; /* it is used alone as a condition, so it must be boolean */
} RuleColumn;

/*
 * Returns the SQL to print for a column.  It is called for each mention, in the order of the
 * text.  The callback may keep "column", but must read is_condition only after rule_translate
 * returns.
 */
typedef const char *(*RuleNamer)(void *argument, RuleColumn *column);

/*
 * Returns the rule as SQL of the dialect.  Raises invalid_parameter_value (22023), with the
 * position, if it is invalid.
 */
extern char *rule_translate(const char *rule, const Dialect *dialect, RuleNamer namer,
							void *argument);

#endif
