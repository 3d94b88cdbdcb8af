/*
 * words.c
 *		The words that each dialect reserves.  Any other word can be a name.
 */
#include "postgres.h"

#include "sqlparse/lexer.h"

/* Each list is sorted. */
/* clang-format off */
static const char *const trino_reserved[] = {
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

static const char *const postgres_reserved[] = {
	"all", "analyse", "analyze", "and", "any", "array", "as", "asc", "asymmetric", "authorization",
	"binary", "both", "case", "cast", "check", "collate", "collation", "column", "concurrently",
	"constraint", "create", "cross", "current_catalog", "current_date", "current_role",
	"current_schema", "current_time", "current_timestamp", "current_user", "default", "deferrable",
	"desc", "distinct", "do", "else", "end", "except", "false", "fetch", "for", "foreign", "freeze",
	"from", "full", "grant", "group", "having", "ilike", "in", "initially", "inner", "intersect",
	"into", "is", "isnull", "join", "lateral", "leading", "left", "like", "limit", "localtime",
	"localtimestamp", "natural", "not", "notnull", "null", "offset", "on", "only", "or", "order",
	"outer", "overlaps", "placing", "primary", "references", "returning", "right", "select",
	"session_user", "similar", "some", "symmetric", "system_user", "table", "tablesample", "then",
	"to", "trailing", "true", "union", "unique", "user", "using", "variadic", "verbose", "when",
	"where", "window", "with",
};

static const char *const harmless_functions[] = {
	"abs", "age", "all", "any", "array_agg", "array_append", "array_cat", "array_dims",
	"array_length", "array_lower", "array_position", "array_prepend", "array_remove",
	"array_replace", "array_to_json", "array_to_string", "array_upper", "ascii", "avg", "bit_and",
	"bit_length", "bit_or", "bool_and", "bool_or", "btrim", "cardinality", "cbrt", "ceil",
	"ceiling", "char_length", "character_length", "chr", "clock_timestamp", "coalesce", "concat",
	"concat_ws", "corr", "cos", "count", "covar_pop", "covar_samp", "cume_dist", "current_database",
	"current_setting", "date", "date_bin", "date_part", "date_trunc", "decode", "dense_rank", "div",
	"encode", "every", "exp", "extract", "first_value", "floor", "format", "gen_random_uuid",
	"generate_series", "generate_subscripts", "greatest", "grouping", "initcap", "isfinite", "json",
	"json_agg", "json_array", "json_array_elements", "json_array_elements_text", "json_arrayagg",
	"json_build_array", "json_build_object", "json_each", "json_each_text", "json_exists",
	"json_extract_path", "json_extract_path_text", "json_object", "json_object_agg",
	"json_object_keys", "json_objectagg", "json_query", "json_value", "jsonb_agg",
	"jsonb_array_elements", "jsonb_array_elements_text", "jsonb_array_length", "jsonb_build_array",
	"jsonb_build_object", "jsonb_each", "jsonb_each_text", "jsonb_extract_path",
	"jsonb_extract_path_text", "jsonb_object_agg", "jsonb_object_keys", "jsonb_path_query",
	"jsonb_pretty", "jsonb_set", "jsonb_strip_nulls", "jsonb_to_record", "jsonb_to_recordset",
	"jsonb_typeof", "lag", "last_value", "lead", "least", "left", "length", "ln", "log", "log10",
	"lower", "lpad", "ltrim", "make_date", "make_interval", "make_timestamp", "max", "md5", "min",
	"mod", "mode", "normalize", "now", "nth_value", "ntile", "nullif", "octet_length", "overlay",
	"percent_rank", "percentile_cont", "percentile_disc", "pg_typeof", "pi", "position", "power",
	"quote_ident", "quote_literal", "random", "rank", "regexp_match", "regexp_matches",
	"regexp_replace", "regexp_split_to_array", "regexp_split_to_table", "repeat", "replace",
	"reverse", "right", "round", "row_number", "row_to_json", "rpad", "rtrim", "sha256", "sign",
	"sin", "some", "split_part", "sqrt", "starts_with", "stddev", "stddev_pop", "stddev_samp",
	"string_agg", "string_to_array", "string_to_table", "strpos", "substr", "substring", "sum",
	"timezone", "to_char", "to_date", "to_hex", "to_json", "to_jsonb", "to_number", "to_timestamp",
	"to_tsquery", "to_tsvector", "translate", "trim", "trunc", "ts_rank", "unnest", "upper",
	"var_pop", "var_samp", "variance", "version", "width_bucket",
};

/* clang-format on */

static int
compare_word(const void *word, const void *entry)
{
	return strcmp(word, *(const char *const *) entry);
}

#define IS_LISTED(word, list)                                                                      \
	(bsearch(word, list, lengthof(list), sizeof(char *), compare_word) != NULL)

bool
sql_is_reserved(const Workspace *work, Symbol *word)
{
	if (word->class == SYMBOL_UNCLASSED)
	{
		bool is_reserved = work->is_postgres ? IS_LISTED(word->text, postgres_reserved)
											 : IS_LISTED(word->text, trino_reserved);

		word->class = is_reserved ? SYMBOL_RESERVED : SYMBOL_FREE;
	}
	return word->class == SYMBOL_RESERVED;
}

bool
sql_is_harmless_function(const char *name)
{
	return IS_LISTED(name, harmless_functions);
}

bool
sql_word_in(const char *word, const char *list)
{
	for (;; list++)
	{
		const char *c = word;

		for (; *c != '\0' && *c != '|' && *c == *list; c++)
			list++;
		if (*c == '\0' && (*list == '|' || *list == '\0'))
			return true;
		if ((list = strchr(list, '|')) == NULL)
			return false;
	}
}
