/*
 * parts.c
 *		The SQL functions that take an mcp_ref apart, and that build one from parts.
 *
 * An mcp_ref is a reference: the text that names an entity. For example,
 * mcp:dataset:(trino,warehouse,hive.sales.orders) has the entity "dataset", the kind "trino", the
 * connection "warehouse" and a path of three parts.
 *
 * A part that a reference lacks is NULL and not an error, so that one query can group a column of
 * mixed references.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "db/arrays.h"
#include "json/argument_limits.h"
#include "json/arguments.h"
#include "ref/type.h"

/* Return the part, or raise an error that calls it "what" if it is null or empty. */
static const char *
checked_part(const char *part, const char *what)
{
	if (part == NULL || *part == '\0')
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("%s cannot be %s", what, part == NULL ? "null" : "empty"));
	return part;
}

static Datum
path_to_array(NamePath path)
{
	return text_array(path.parts, path.length);
}

NamePath
path_from_array(Datum array)
{
	NamePath path;

	path.parts = text_array_elements(array, &path.length);
	for (int i = 0; i < path.length; i++)
		checked_part(path.parts[i], "a part of a path");
	return path;
}

static Datum
text_or_null(FunctionCallInfo fcinfo, const char *part)
{
	if (part == NULL)
		PG_RETURN_NULL();
	PG_RETURN_TEXT_P(cstring_to_text(part));
}

PG_FUNCTION_INFO_V1(mcp_ref_entity);
Datum
mcp_ref_entity(PG_FUNCTION_ARGS)
{
	return text_or_null(fcinfo, ref_entity_name(PG_GETARG_REF(0).entity));
}

PG_FUNCTION_INFO_V1(mcp_ref_kind);
Datum
mcp_ref_kind(PG_FUNCTION_ARGS)
{
	return text_or_null(fcinfo, PG_GETARG_REF(0).kind);
}

PG_FUNCTION_INFO_V1(mcp_ref_connection);
Datum
mcp_ref_connection(PG_FUNCTION_ARGS)
{
	return text_or_null(fcinfo, PG_GETARG_REF(0).connection);
}

PG_FUNCTION_INFO_V1(mcp_ref_path);
Datum
mcp_ref_path(PG_FUNCTION_ARGS)
{
	Ref ref = PG_GETARG_REF(0);

	if (ref.path.length == 0)
		PG_RETURN_NULL();
	return path_to_array(ref.path);
}

PG_FUNCTION_INFO_V1(mcp_ref_column);
Datum
mcp_ref_column(PG_FUNCTION_ARGS)
{
	Ref ref = PG_GETARG_REF(0);

	return text_or_null(fcinfo, ref.entity == REF_COLUMN ? ref.name : NULL);
}

/*
 * Return the last part of any reference: its column, filename, tag or id, or the end of its path.
 */
PG_FUNCTION_INFO_V1(mcp_ref_name);
Datum
mcp_ref_name(PG_FUNCTION_ARGS)
{
	Ref ref = PG_GETARG_REF(0);

	Assert(ref.name != NULL || ref.path.length > 0);
	return text_or_null(fcinfo, ref.name != NULL ? ref.name : ref.path.parts[ref.path.length - 1]);
}

static const char *
part_argument(FunctionCallInfo fcinfo, int number, const char *what)
{
	return checked_part(optional_text_argument(fcinfo, number), what);
}

/* Start a reference from the first two arguments: the kind and the connection. */
static Ref
connection_ref(FunctionCallInfo fcinfo, RefEntity entity)
{
	return (Ref){.entity = entity,
				 .kind = part_argument(fcinfo, 0, "a kind"),
				 .connection = part_argument(fcinfo, 1, "a connection's name")};
}

/* Build a dataset's or a space's reference from the arguments kind, connection and path. */
static Datum
path_ref(FunctionCallInfo fcinfo, RefEntity entity)
{
	Ref ref = connection_ref(fcinfo, entity);

	argument_require_limit(fcinfo, 2, TEXTARRAYOID, PG_GETARG_DATUM(2));

	/* With no parts, checked_part("") below raises "a path cannot be empty". */
	ref.path = path_from_array(PG_GETARG_DATUM(2));
	if (ref.path.length == 0)
		checked_part("", "a path");
	PG_RETURN_REF(&ref);
}

PG_FUNCTION_INFO_V1(mcp_dataset);
Datum
mcp_dataset(PG_FUNCTION_ARGS)
{
	return path_ref(fcinfo, REF_DATASET);
}

PG_FUNCTION_INFO_V1(mcp_space);
Datum
mcp_space(PG_FUNCTION_ARGS)
{
	return path_ref(fcinfo, REF_SPACE);
}

PG_FUNCTION_INFO_V1(mcp_schema_document);
Datum
mcp_schema_document(PG_FUNCTION_ARGS)
{
	Ref ref = connection_ref(fcinfo, REF_SCHEMA_DOCUMENT);

	ref.name = part_argument(fcinfo, 2, "a filename");
	PG_RETURN_REF(&ref);
}

PG_FUNCTION_INFO_V1(mcp_column);
Datum
mcp_column(PG_FUNCTION_ARGS)
{
	const char *dataset = PG_GETARG_REF_TEXT(0);

	if (!ref_names_dataset(dataset))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"%s\" is not a dataset's reference", dataset));
	PG_RETURN_TEXT_P(
		cstring_to_text(ref_of_column(dataset, part_argument(fcinfo, 1, "a column's name"))));
}

PG_FUNCTION_INFO_V1(catalog_store_path_text);
Datum
catalog_store_path_text(PG_FUNCTION_ARGS)
{
	PG_RETURN_TEXT_P(cstring_to_text(path_text(path_from_array(PG_GETARG_DATUM(0)))));
}

/* Split one dotted name, such as hive.sales."orders.v2", into a text[] of its parts. */
PG_FUNCTION_INFO_V1(catalog_store_path_parts);
Datum
catalog_store_path_parts(PG_FUNCTION_ARGS)
{
	const char *dotted = text_to_cstring(PG_GETARG_TEXT_PP(0));
	NamePath *paths;

	ref_check_input(dotted);
	if (ref_parse_path_list(dotted, &paths) != 1)
		ereport(ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
				errmsg("a dotted name is wanted, such as warehouse.hive.sales.orders"),
				errhint("Put a part that holds a dot or a comma in double quotes."));
	return path_to_array(paths[0]);
}
