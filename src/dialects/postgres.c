/*
 * postgres.c
 *		PostgreSQL's dialect of SQL.
 */
#include "postgres.h"

#include "dialects/profile_sql.h"

/* clang-format off */
static const char *const reserved_words[] = {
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

/* Common built-in functions that are known to change nothing. */
static const char *const read_only_functions[] = {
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

static const TypeSynonym type_synonyms[] = {
	{"int|integer", "int4"},
	{"bigint", "int8"},
	{"smallint", "int2"},
	{"real", "float4"},
	{"float|double", "float8"},
	{"boolean", "bool"},
	{"decimal|dec", "numeric"},
	{"character varying|char varying", "varchar"},
	{"character|char", "bpchar"},
	{"bit varying", "varbit"},
	{"timestamp with", "timestamptz"},
	{"time with", "timetz"},
	{0},
};

static const FunctionColumns function_columns[] = {
	{"generate_series|generate_subscripts|regexp_split_to_table|regexp_matches|string_to_table|"
	 "json_object_keys|jsonb_object_keys|jsonb_path_query",
	 {NULL}},
	{"json_each|json_each_text|jsonb_each|jsonb_each_text", {"key", "value"}},
	{"json_array_elements|json_array_elements_text|jsonb_array_elements|jsonb_array_elements_text",
	 {"value"}},
	{0},
};

const Dialect postgres_dialect = {
	.name = "postgres",

	.name_parts = 3,
	.name_quotes = "\"\"",
	.case_folding = FOLD_UNQUOTED_NAMES,
	.max_name_bytes = 63,
	.reserved_words = {reserved_words, lengthof(reserved_words)},
	.has_non_ascii_names = true,
	.has_dollars_in_names = true,
	.has_unicode_names = true,
	.has_reserved_labels = true,

	.string_prefixes = "benx",
	.has_nested_comments = true,
	.has_continued_strings = true,
	.has_dollar_quotes = true,
	.has_tagged_dollar_quotes = true,
	.has_numbered_parameters = true,

	.extra_infix_operators = "ilike|not ilike|similar to|not similar to|overlaps",
	.extra_postfix_operators = "isnull|notnull",
	.has_custom_operators = true,
	.has_symmetric_between = true,
	.has_collate = true,
	.has_variadic_arguments = true,
	.has_json_query_arguments = true,
	.has_xml_functions = true,
	.has_whole_row_references = true,

	.has_full_typed_literals = true,

	.has_distinct_on = true,
	.has_empty_column_lists = true,
	.has_row_locking = true,
	.has_search_and_cycle = true,
	.has_forward_cte_references = true,
	.has_outputs_in_group_by = true,
	.sorts_inside_parentheses = true,

	.has_table_inheritance = true,
	.has_functions_in_from = true,
	.has_repeatable_samples = true,
	.has_using_aliases = true,
	.has_partial_alias_lists = true,
	.has_scalar_unnest = true,
	.function_columns = function_columns,

	.has_select_into = true,
	.has_writable_ctes = true,
	.has_returning = true,
	.has_on_conflict = true,
	.has_update_from = true,
	.has_delete_using = true,
	.has_partial_inserts = true,
	.has_partial_assignments = true,
	.merge_insert_hides_target = true,
	.table_constraints = "constraint|check|unique|primary|foreign|not|exclude (|exclude using",

	.describe_verbs = "show",
	.has_copy = true,
	.has_procedures = true,
	.has_do_blocks = true,
	.has_client_commands = true,
	.functions_may_write = true,
	.read_only_functions = {read_only_functions, lengthof(read_only_functions)},

	.unnamed_column = "?column?",
	.names_columns_after_functions = true,
	.type_synonyms = type_synonyms,
	.values_column_prefix = "column",
	.ordinality_column = "ordinality",

	.system_schema = "pg_catalog",
	.system_table_prefix = "pg_",
	.system_columns = "ctid|tableoid|xmin|xmax|cmin|cmax",
	.temporary_schema = "pg_temp",
	.searches_temporary_schema = true,

	.qualifies_view_definitions = true,
	.renames_view_columns = true,
	.tracks_dependencies = true,

	.regex_match_format = "(%s ~ %s)",
	.profile_sql = &postgres_profile_sql,
};
