/*
 * structure.c
 *		The "structure" of a PostgreSQL relation: its keys, its partitioning and its columns' types.
 *
 * The keys that few tables need are left out of the text where they would be empty.
 */
#include "postgres.h"

#include "base/string_map.h"
#include "sources/postgres/queries.h"
#include "sources/postgres/query_row.h"
#include "sources/postgres/structure.h"

/* The items of each list in a structure, as JSON texts. */
typedef struct KeyLists
{
	const char *primary_key;
	List *unique_keys;
	List *foreign_keys;
	List *without_overlaps;
	List *not_valid_not_null;
} KeyLists;

static char *
string_text(const char *string)
{
	StringInfoData out;

	initStringInfo(&out);
	jsontext_stored_string(&out, string);
	return out.data;
}

static char *
names_text(JsonValue *names)
{
	StringInfoData out;

	initStringInfo(&out);
	appendStringInfoChar(&out, '[');
	for (size_t i = 0; i < jsonc_length(names); i++)
	{
		appendStringInfoString(&out, i > 0 ? "," : "");
		jsontext_stored_string(&out, pg_required_text(names, i));
	}
	appendStringInfoChar(&out, ']');
	return out.data;
}

static bool
has_period(JsonValue *key)
{
	return jsonc_is_true(jsonc_element(jsonc_element(key, KEY_SINCE_18), 1));
}

/* The members of a foreign key's object, except its name. */
static char *
foreign_key_members(const Connection *connection, JsonValue *relation, JsonValue *key)
{
	JsonValue *referenced = jsonc_element(key, KEY_REFERENCED);
	Ref target = {.entity = REF_DATASET,
				  .kind = connection->source->kind,
				  .connection = connection->name,
				  .path =
					  NAME_PATH(pg_required_text(relation, RELATION_DATABASE),
								pg_required_text(referenced, 0), pg_required_text(referenced, 1))};
	bool is_not_enforced = jsonc_is_true(jsonc_element(jsonc_element(key, KEY_SINCE_18), 0));

	return psprintf("\"columns\":%s,\"references\":%s,\"referenced_columns\":%s%s%s%s",
					names_text(jsonc_element(key, KEY_COLUMNS)), string_text(ref_print(&target)),
					names_text(jsonc_element(referenced, 2)),
					jsonc_is_true(jsonc_element(key, KEY_NOT_VALID)) ? ",\"not_valid\":true" : "",
					is_not_enforced ? ",\"not_enforced\":true" : "",
					has_period(key) ? ",\"period\":true" : "");
}

/* Whether a list of texts has this one.  It is meant for the few keys of one table. */
static bool
has_text(const List *texts, const char *text)
{
	for (int i = 0; i < list_length(texts); i++)
	{
		if (strcmp(list_nth(texts, i), text) == 0)
			return true;
	}
	return false;
}

static KeyLists
read_keys(const Connection *connection, JsonValue *relation)
{
	JsonValue *keys = jsonc_element(relation, RELATION_KEYS);
	KeyLists lists = {.primary_key = "[]"};
	List *seen = NIL;

	for (size_t i = 0; i < jsonc_length(keys); i++)
	{
		JsonValue *key = jsonc_element(keys, i);
		JsonValue *columns = jsonc_element(key, KEY_COLUMNS);
		char contype = *pg_required_text(key, KEY_CONTYPE);
		char *text;

		if (contype == 'n')
		{
			lists.not_valid_not_null =
				lappend(lists.not_valid_not_null, string_text(pg_required_text(columns, 0)));
			continue;
		}
		text =
			contype == 'f' ? foreign_key_members(connection, relation, key) : names_text(columns);
		if (jsonc_is_true(jsonc_element(key, KEY_MAY_REPEAT)) && has_text(seen, text))
			continue;
		seen = lappend(seen, text);

		if (contype == 'f')
			lists.foreign_keys = lappend(
				lists.foreign_keys,
				psprintf("{\"name\":%s,%s}", string_text(pg_required_text(key, KEY_NAME)), text));
		else if (contype == 'p')
			lists.primary_key = text;
		else
			lists.unique_keys = lappend(lists.unique_keys, text);
		if (contype != 'f' && has_period(key))
			lists.without_overlaps = lappend(lists.without_overlaps, text);
	}
	return lists;
}

/* Return a member of the object "types" for each enum and domain among the columns' types. */
static List *
read_types(JsonValue *relation)
{
	JsonValue *types = jsonc_element(jsonc_element(relation, RELATION_COLUMNS), COLUMNS_USER_TYPES);
	StringMap *seen = types != NULL ? map_create() : NULL;
	List *members = NIL;

	for (size_t i = 0; i < jsonc_length(types); i++)
	{
		JsonValue *type = jsonc_element(types, i);
		const char *name = jsonc_text(jsonc_element(type, 0));
		const char *base_type = jsonc_text(jsonc_element(type, 1));
		bool has_labels = jsonc_length(jsonc_element(type, 2)) > 0;

		if (name == NULL || (base_type == NULL && !has_labels) || map_get(seen, name) != NULL)
			continue;
		map_put(seen, name, name);
		members = lappend(
			members,
			psprintf("%s:{%s%s%s}", string_text(name),
					 base_type != NULL ? psprintf("\"base_type\":%s", string_text(base_type)) : "",
					 base_type != NULL && has_labels ? "," : "",
					 has_labels ? psprintf("\"labels\":%s", names_text(jsonc_element(type, 2)))
								: ""));
	}
	return members;
}

/* Append a comma and a member.  "brackets" has the two characters that enclose its items. */
static void
append_member(StringInfo out, const char *key, const char *brackets, const List *items)
{
	appendStringInfo(out, ",\"%s\":%c", key, brackets[0]);
	for (int i = 0; i < list_length(items); i++)
	{
		appendStringInfoString(out, i > 0 ? "," : "");
		appendStringInfoString(out, list_nth(items, i));
	}
	appendStringInfoChar(out, brackets[1]);
}

const char *
pg_table_structure(const Connection *connection, JsonValue *relation, const char *partition_key)
{
	JsonValue *partitioning = jsonc_element(relation, RELATION_PARTITIONING);
	KeyLists keys = read_keys(connection, relation);
	List *types = read_types(relation);
	StringInfoData out;

	initStringInfo(&out);
	appendStringInfo(&out, "{\"primary_key\":%s", keys.primary_key);
	append_member(&out, "unique_keys", "[]", keys.unique_keys);
	append_member(&out, "foreign_keys", "[]", keys.foreign_keys);
	if (keys.without_overlaps != NIL)
		append_member(&out, "without_overlaps", "[]", keys.without_overlaps);
	if (keys.not_valid_not_null != NIL)
		append_member(&out, "not_valid_not_null", "[]", keys.not_valid_not_null);
	if (types != NIL)
		append_member(&out, "types", "{}", types);

	if (partitioning != NULL)
	{
		appendStringInfo(&out, ",\"partitioning\":{\"type\":%s,\"columns\":%s",
						 string_text(pg_required_text(partitioning, 0)),
						 names_text(jsonc_element(partitioning, 1)));
		if (partition_key != NULL)
			appendStringInfo(&out, ",\"expression\":%s", string_text(partition_key));
		appendStringInfoChar(&out, '}');
	}
	appendStringInfoChar(&out, '}');
	return out.data;
}

/* A materialized view can have unique indexes, and any view can have columns of a user's types. */
const char *
pg_view_structure(const Connection *connection, JsonValue *relation)
{
	if (jsonc_length(jsonc_element(relation, RELATION_KEYS)) == 0 && read_types(relation) == NIL)
		return NULL;
	return pg_table_structure(connection, relation, NULL);
}

void
pg_allow_unchecked_nulls(JsonValue *relation, SourceColumn *columns, int count)
{
	JsonValue *keys = jsonc_element(relation, RELATION_KEYS);

	for (size_t i = 0; i < jsonc_length(keys); i++)
	{
		JsonValue *key = jsonc_element(keys, i);

		for (int j = 0; j < count && *pg_required_text(key, KEY_CONTYPE) == 'n'; j++)
		{
			if (strcmp(columns[j].name, pg_required_text(jsonc_element(key, KEY_COLUMNS), 0)) == 0)
				columns[j].nullable = true;
		}
	}
}
