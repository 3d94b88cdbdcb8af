/*
 * other_names.c
 *		The other references of a table that several connections show.
 *
 * They are worked out when they are read.  So the option "same_as" also applies to the edges that
 * were recorded before it was set, and removing it leaves nothing behind.
 */
#include "postgres.h"

#include "base/limits.h"
#include "connections/same_as.h"
#include "connections/store.h"
#include "json/arguments.h"
#include "lineage/other_names.h"
#include "lineage/spelling.h"
#include "text/utf8.h"

/* An entry of the option, with the connections of its two spaces. */
typedef struct SpaceLink
{
	const Ref *spaces;
	const Connection *connections[2];
} SpaceLink;

/* Returns the connection of a space, or NULL if it was dropped. */
static const Connection *
connection_of_space(const List *connections, const Ref *space)
{
	for (int i = 0; i < list_length(connections); i++)
	{
		const Connection *connection = list_nth(connections, i);

		if (strcmp(connection->name, space->connection) == 0 &&
			strcmp(connection->source->kind, space->kind) == 0)
			return connection;
	}
	return NULL;
}

static List *
append_links(List *links, const List *connections, const Connection *connection)
{
	const JsonbValue *option = object_get(&connection->options->root, "same_as");
	List *entries = option != NULL ? same_as_read(connection, option) : NIL;

	for (int i = 0; i < list_length(entries); i++)
	{
		const SameSpaces *same = list_nth(entries, i);
		SpaceLink *link = palloc(sizeof(SpaceLink));

		*link = (SpaceLink){same->spaces,
							{connection, connection_of_space(connections, &same->spaces[1])}};
		if (link->connections[1] != NULL)
			links = lappend(links, link);
	}
	return links;
}

List *
other_names_load(void)
{
	List *connections = connections_list();
	List *links = NIL;

	for (int i = 0; i < list_length(connections); i++)
		links = append_links(links, connections, list_nth(connections, i));
	return links;
}

static bool
is_inside(const Ref *ref, const Ref *space)
{
	return strcmp(ref->connection, space->connection) == 0 &&
		   ref->path.length > space->path.length && path_has_prefix(ref->path, space->path);
}

/*
 * Returns what a dataset or column on one side of a link is called on the other, or NULL if no
 * reference can name that.  One side may have names in lower case where the other has capitals.
 */
static char *
name_across(const SpaceLink *link, int side, const Ref *ref)
{
	const Connection *connection = link->connections[1 - side];
	NamePath prefix = link->spaces[1 - side].path;
	int skipped = link->spaces[side].path.length;
	int rest = ref->path.length - skipped;
	NamePath path = {prefix.length + rest, palloc((prefix.length + rest) * sizeof(char *))};
	Ref other;
	char *text;

	memcpy(path.parts, prefix.parts, prefix.length * sizeof(char *));
	memcpy(path.parts + prefix.length, ref->path.parts + skipped, rest * sizeof(char *));
	other = source_stored_form(
		(Ref){ref->entity, connection->source->kind, connection->name, path, ref->name});
	if (!connection->source->folds_case && spelling_find_dataset(connection, NULL, &other.path) &&
		other.entity == REF_COLUMN)
	{
		Ref dataset = ref_in_column(other, NULL);

		other.name = spelling_of_column(spelling_load_columns(ref_print(&dataset)), other.name);
	}
	text = ref_print(&other);
	return path.length <= MAX_PATH_PARTS && strlen(text) <= MAX_REF_BYTES ? text : NULL;
}

/*
 * A name that is found may lead to further ones, as when two Trino servers show one database.  Each
 * link is crossed at most once, so the search ends, and never returns the way it came.
 */
List *
other_names_of(const List *links, const char *ref)
{
	List *unused;
	List *names;

	if (links == NIL || !ref_names_dataset(ref_without_column(ref)))
		return NIL;
	unused = list_copy(links);
	names = list_make1(unconstify(char *, ref));
	for (int i = 0; i < list_length(names); i++)
	{
		Ref known = ref_parse(list_nth(names, i));

		for (int j = list_length(unused) - 1; j >= 0; j--)
		{
			const SpaceLink *link = list_nth(unused, j);
			int side = is_inside(&known, &link->spaces[0]) ? 0 : 1;
			char *other;

			if (!is_inside(&known, &link->spaces[side]))
				continue;
			unused = list_delete_nth_cell(unused, j);
			other = name_across(link, side, &known);
			if (other != NULL && strcmp(other, ref) != 0)
				names = lappend(names, other);
		}
	}
	return list_delete_first(names);
}
