/*
 * trino.c
 *		Trino's dialect of SQL.
 */
#include "postgres.h"

#include "dialects/profile_sql.h"

/* clang-format off */
static const char *const reserved_words[] = {
	"alter", "and", "as", "between", "by", "case", "cast", "constraint", "create", "cross",
	"cube", "current_catalog", "current_date", "current_path", "current_role", "current_schema",
	"current_time", "current_timestamp", "current_user", "deallocate", "delete", "describe",
	"distinct", "drop", "else", "end", "escape", "except", "exists", "extract", "false", "for",
	"from", "full", "group", "grouping", "having", "in", "inner", "insert", "intersect", "into",
	"is", "join", "json_array", "json_exists", "json_object", "json_query", "json_table",
	"json_value", "left", "like", "listagg", "localtime", "localtimestamp", "natural",
	"normalize", "not", "null", "on", "or", "order", "outer", "prepare", "recursive", "right",
	"rollup", "select", "table", "then", "trim", "true", "uescape", "union", "unnest", "using",
	"values", "when", "where", "with",
};
/* clang-format on */

const Dialect trino_dialect = {
	.name = "trino",

	.name_parts = 3,
	.name_quotes = "\"\"",
	.case_folding = FOLD_ALL_NAMES,
	.reserved_words = {reserved_words, lengthof(reserved_words)},
	.unreserved_clauses = "limit all|fetch first|fetch next|match_recognize (|copartition (|"
						  "tablesample bernoulli|tablesample system|partition by|keep when|"
						  "prune when",

	.string_prefixes = "x",
	.extra_punctuation = "{}|^$@",
	.has_dollar_quotes = true,
	.has_question_mark_parameters = true,

	.extra_infix_operators = "overlaps",
	.json_methods = "bigint|boolean|date|decimal|double|integer|number|real|smallint|string|time|"
					"timestamp|tinyint",
	.has_symmetric_between = true,
	.has_partial_case_conditions = true,
	.has_lambdas = true,
	.has_named_row_fields = true,
	.has_bare_field_access = true,

	.has_structural_types = true,
	.has_angle_bracket_types = true,
	.has_signed_intervals = true,

	.has_bare_values = true,
	.has_inline_functions = true,
	.has_group_by_auto = true,
	.has_outputs_in_sort_formulas = true,

	.has_table_functions = true,
	.has_row_patterns = true,
	.has_pivot = true,
	.has_nearest_joins = true,
	.star_omits_using_keys = true,

	.has_table_branches = true,
	.create_clauses = "as|comment|with|security|grace|when",

	.describe_verbs = "show|describe|desc",
	.has_execute_immediate = true,
	.has_show_stats = true,
	.explain_may_write = true,

	.unnamed_column = "_col",
	.numbers_unnamed_columns = true,

	.system_column_prefix = "$",

	/*
	 * Trino has no temporary tables, but this dialect is also the fallback for systems that
	 * have no dialect here.  Putting their temporary tables in pg_temp keeps those from being
	 * mistaken for real tables of the same name.
	 */
	.temporary_schema = "pg_temp",
	.searches_temporary_schema = true,

	.regex_match_format = "regexp_like(%s, %s)",
	.profile_sql = &trino_profile_sql,
};
