/*
 * rule.h
 *		A quality rule: one boolean expression on the columns of one table.
 */
#ifndef CATALOG_SQLPARSE_RULE_H
#define CATALOG_SQLPARSE_RULE_H

#include "sqlparse/analysis.h"

/* A rule is split into tokens as this dialect does it, and its names are truncated likewise. */
#define DIALECT_POSTGRES (&postgres_dialect)
#define POSTGRES_NAME_BYTES ((size_t) DIALECT_POSTGRES->max_name_bytes)

/* A column as a rule names it. */
typedef struct RuleColumn
{
	NamePath table; /* what is written before it; may be empty */
	const char *name;
	int start; /* where all of that is in the rule */
	int end;
	bool is_condition; /* it stands alone, so it must be boolean */
} RuleColumn;

/* Gives the SQL that stands for a column.  It is called in the order of the text. */
typedef const char *(*RuleNamer)(void *argument, RuleColumn *column);

/* The rule as SQL of this dialect.  Raises 22023, with the position, for anything else. */
extern char *rule_translate(const char *rule, const SqlDialect *dialect, RuleNamer namer,
							void *argument);

#endif
