/*
 * acl.c
 *		Converting a PostgreSQL relation's access control lists to the privileges of a dataset.
 *
 * An ACL item is printed as grantee=letters/grantor. Parsing that here is much cheaper than
 * having the source run aclexplode() and an aggregate for each table.
 */
#include "postgres.h"

#include "sources/postgres/acl.h"
#include "sources/privileges.h"

/* Each privilege's letter in an ACL item, and below in the same order, its name. */
static const char letters[] = "rawdDxtmX";
static const char *const words[] = {"SELECT",	  "INSERT",	 "UPDATE",	 "DELETE", "TRUNCATE",
									"REFERENCES", "TRIGGER", "MAINTAIN", "EXECUTE"};

/* Read a role name, which may be quoted. Leaves *at on the terminator or at the end. */
static const char *
read_role(const char **at, char terminator)
{
	char *name = palloc(strlen(*at) + 1);
	char *out = name;
	bool quoted = false;

	for (; **at != '\0' && (quoted || **at != terminator); (*at)++)
	{
		if (**at != '"')
			*out++ = **at;
		else if (quoted && (*at)[1] == '"')
			*out++ = *(*at)++;
		else
			quoted = !quoted;
	}
	*out = '\0';
	return name;
}

/*
 * Add the grant in one ACL item, such as alice=r*w/bob. An empty grantee means PUBLIC, and a "*"
 * after a letter means WITH GRANT OPTION.
 */
static void
add_item(StringInfo list, const char *at, const char *column)
{
	SourceGrant grant = {.grantee = read_role(&at, '='), .grantee_type = "role", .column = column};

	if (*grant.grantee == '\0')
	{
		grant.grantee = "PUBLIC";
		grant.grantee_type = "public";
	}
	for (; *at != '\0' && *at != '/'; at++)
	{
		const char *letter = strchr(letters, *at);

		if (letter != NULL)
			grant.privileges =
				lappend(grant.privileges, privilege_name(words[letter - letters], at[1] == '*'));
	}
	if (*at == '/')
	{
		at++;
		grant.grantor = read_role(&at, '\0');
	}
	privileges_add(list, &grant);
}

static void
add_items(StringInfo list, JsonValue *items, const char *column)
{
	for (size_t i = 0; i < jsonc_length(items); i++)
	{
		const char *item = jsonc_text(jsonc_element(items, i));

		if (item != NULL)
			add_item(list, item, column);
	}
}

const char *
pg_privileges(JsonValue *of_relation, JsonValue *of_columns)
{
	StringInfoData list;

	initStringInfo(&list);
	add_items(&list, of_relation, NULL);
	for (size_t i = 0; i < jsonc_length(of_columns); i++)
	{
		JsonValue *pair = jsonc_element(of_columns, i);

		add_items(&list, jsonc_element(pair, 1), jsonc_text(jsonc_element(pair, 0)));
	}
	return privileges_end(&list);
}
