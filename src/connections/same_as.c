/*
 * same_as.c
 *		Reading and checking the connection option "same_as".
 */
#include "postgres.h"

#include "base/jsonb_size.h"
#include "base/limits.h"
#include "connections/same_as.h"
#include "connections/store.h"
#include "json/arguments.h"

#define SAME_AS_HINT "Write it as '{\"same_as\": {\"pg\": \"mcp:space:(postgres,shop,shop)\"}}'."

static SameSpaces *
read_entry(const Connection *connection, const JsonbMember *entry)
{
	SameSpaces *same = palloc(sizeof(SameSpaces));
	Ref other = ref_parse(value_as_string(&entry->value, "same_as"));
	NamePath *paths;

	if (ref_parse_path_list(entry->key, &paths) != 1)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("a key of \"same_as\" must name one catalog or schema"),
				errhint(SAME_AS_HINT));
	if (other.entity != REF_SPACE)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("a value of \"same_as\" must be the reference of a space"),
				errhint(SAME_AS_HINT));
	same->spaces[0] = source_stored_form(
		(Ref){REF_SPACE, connection->source->kind, connection->name, paths[0], NULL});
	same->spaces[1] = source_stored_form(other);
	return same;
}

List *
same_as_read(const Connection *connection, const JsonbValue *option)
{
	List *members = object_members(value_as_object(option, "same_as"));
	List *entries = NIL;

	for (int i = 0; i < list_length(members); i++)
		entries = lappend(entries, read_entry(connection, list_nth(members, i)));
	return entries;
}

void
same_as_check(const Connection *connection, const JsonbValue *option)
{
	JsonbContainer *object = value_as_object(option, "same_as");
	List *entries;

	if (jsonb_container_size(object, option->val.binary.len).bytes > MAX_OPTION_BYTES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("\"same_as\" is longer than %d bytes", MAX_OPTION_BYTES));
	entries = same_as_read(connection, option);

	/* A mistyped connection would silently hide dependents, so it is refused. */
	for (int i = 0; i < list_length(entries); i++)
	{
		const Ref *other = &((const SameSpaces *) list_nth(entries, i))->spaces[1];
		const char *kind = connection_require(other->connection)->source->kind;

		if (strcmp(kind, other->kind) != 0)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("connection \"%s\" is of kind %s, not %s", other->connection, kind,
						   other->kind));
	}
}
