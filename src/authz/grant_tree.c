/*
 * grant_tree.c
 *		One role's grants, arranged for look-ups by reference.
 *
 * The roots of the tree are connections, and each part of a path leads one step down. A node's
 * key is a reference's text from the connection up to that part. For
 * mcp:dataset:(trino,lake,hive.sales.orders), the keys on the way down are "lake", "lake,hive",
 * "lake,hive.sales" and "lake,hive.sales.orders". A look-up goes down the reference, and stops
 * at the first part under which nothing is granted.
 *
 * Views check every row, and rows of one space (a database or schema) mostly come together. So
 * each node keeps its children in a small hash table of its own, which stays in the processor's
 * cache, and a look-up starts at the previous look-up's space if it is in that space too.
 */
#include "postgres.h"

#include "common/hashfn.h"

#include "authz/grant_tree.h"
#include "ref/path.h"

/* The text points into a reference, and does not end with a NUL. */
typedef struct GrantNodeKey
{
	const char *text;
	size_t length;
} GrantNodeKey;

/* A dataset and a space can have the same path, so a node has a level for each. */
typedef struct GrantNode
{
	GrantNodeKey key;
	struct grant_nodes_hash *children;	 /* NULL if nothing below is granted */
	const AllowedConnection *connection; /* set in the roots only */
	uint32 hash;
	char status;		 /* for simplehash */
	uint8 dataset_level; /* an AccessLevel */
	uint8 space_level;	 /* an AccessLevel */
} GrantNode;

#define SH_PREFIX grant_nodes
#define SH_ELEMENT_TYPE GrantNode
#define SH_KEY_TYPE GrantNodeKey
#define SH_KEY key
#define SH_HASH_KEY(table, key) hash_bytes((const unsigned char *) (key).text, (int) (key).length)
#define SH_EQUAL(table, a, b)                                                                      \
	((a).length == (b).length && memcmp((a).text, (b).text, (a).length) == 0)
#define SH_STORE_HASH
#define SH_GET_HASH(table, node) (node)->hash
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

/* Reads a reference from left to right. Each step extends the key by one part. */
typedef struct KeyCursor
{
	GrantNodeKey key;
	const char *end; /* the end of the reference */
	int depth;		 /* 0 at the connection */
} KeyCursor;

/*
 * Where the next look-up starts if its reference has the same prefix: the last node that the
 * previous look-up passed through, usually the schema of its dataset.
 */
typedef struct ResumePoint
{
	const GrantNode *node; /* NULL until a look-up has gone down from a node */
	int depth;
	EntityAccess above; /* the access that the node's ancestors give */
} ResumePoint;

struct GrantTree
{
	grant_nodes_hash *connections;
	ResumePoint resume_point;
};

/* Return the first dot, comma or closing parenthesis that is not within quotes. */
static const char *
end_of_part(const char *at, const char *end)
{
	bool quoted = false;

	for (; at < end && (quoted || (*at != '.' && *at != ',' && *at != ')')); at++)
		quoted ^= *at == '"';
	return at;
}

/* Return a cursor with an empty key, at the start of the connection's name. */
static KeyCursor
cursor_begin(const char *ref, size_t length)
{
	const char *end = ref + length;
	const char *opening = memchr(ref, '(', length);
	const char *after_kind = end_of_part(opening != NULL ? opening + 1 : end, end);
	const char *start = after_kind < end ? after_kind + 1 : end;

	return (KeyCursor){{start, 0}, end, 0};
}

static void
cursor_take_connection(KeyCursor *cursor)
{
	cursor->key.length = end_of_part(cursor->key.text, cursor->end) - cursor->key.text;
}

/*
 * Does another part of the path follow? The first comes after a comma, and the others after
 * dots. A column's name comes after a further comma, and is not a part.
 */
static bool
cursor_has_next_part(const KeyCursor *cursor)
{
	const char *at = cursor->key.text + cursor->key.length;

	return at < cursor->end && *at == (cursor->depth == 0 ? ',' : '.');
}

static void
cursor_take_part(KeyCursor *cursor)
{
	const char *start = cursor->key.text;

	cursor->key.length = end_of_part(start + cursor->key.length + 1, cursor->end) - start;
	cursor->depth++;
}

static bool
is_space(const char *ref, size_t length)
{
	return length > strlen("mcp:space:") && memcmp(ref, "mcp:space:", strlen("mcp:space:")) == 0;
}

/* If the reference lies below the resume point, move the cursor there and return true. */
static bool
try_resume(const ResumePoint *resume_point, KeyCursor *cursor)
{
	KeyCursor resumed = {cursor->key, cursor->end, resume_point->depth};

	if (resume_point->node == NULL)
		return false;
	resumed.key.length = resume_point->node->key.length;
	if (resumed.key.length >= (size_t) (resumed.end - resumed.key.text) ||
		!cursor_has_next_part(&resumed) ||
		memcmp(resumed.key.text, resume_point->node->key.text, resumed.key.length) != 0)
		return false;
	*cursor = resumed;
	return true;
}

EntityAccess
grant_tree_lookup(GrantTree *tree, const char *ref, size_t length)
{
	KeyCursor cursor = cursor_begin(ref, length);
	const GrantNode *node = tree->resume_point.node;
	EntityAccess access = tree->resume_point.above;

	if (!try_resume(&tree->resume_point, &cursor))
	{
		cursor_take_connection(&cursor);
		node = grant_nodes_lookup(tree->connections, cursor.key);
		access = (EntityAccess){.connection = node != NULL ? node->connection : NULL};
	}
	while (node != NULL && cursor_has_next_part(&cursor))
	{
		tree->resume_point = (ResumePoint){node, cursor.depth, access};
		access.level = Max(access.level, node->space_level);
		if (node->children == NULL)
			return access;
		cursor_take_part(&cursor);
		node = grant_nodes_lookup(node->children, cursor.key);
	}
	if (node == NULL)
		return access;

	if (is_space(ref, length))
	{
		access.level = Max(access.level, node->space_level);
		access.has_grant_below = node->children != NULL;
	}
	else
		access.level = Max(access.level, node->dataset_level);
	return access;
}

/* The key's text is not copied. */
static GrantNode *
find_or_add_node(grant_nodes_hash *grant_nodes, GrantNodeKey key)
{
	bool existed;
	GrantNode *node = grant_nodes_insert(grant_nodes, key, &existed);

	if (!existed)
		*node = (GrantNode){.key = key, .hash = node->hash, .status = node->status};
	return node;
}

GrantTree *
grant_tree_create(void)
{
	GrantTree *tree = palloc0(sizeof(GrantTree));

	tree->connections = grant_nodes_create(CurrentMemoryContext, 8, NULL);
	return tree;
}

void
grant_tree_add_connection(GrantTree *tree, const AllowedConnection *connection)
{
	const char *quoted = pstrdup(path_text(NAME_PATH(connection->name)));

	Assert(tree->resume_point.node == NULL);
	find_or_add_node(tree->connections, (GrantNodeKey){quoted, strlen(quoted)})->connection =
		connection;
}

void
grant_tree_add_grant(GrantTree *tree, const char *ref, AccessLevel level)
{
	size_t length = strlen(ref);
	KeyCursor cursor = cursor_begin(ref, length);
	GrantNode *node;

	/* Adding a node can move others, and would leave the resume point dangling. */
	Assert(tree->resume_point.node == NULL);
	Assert(level > LEVEL_NONE && level <= LEVEL_OWN);

	cursor_take_connection(&cursor);
	node = grant_nodes_lookup(tree->connections, cursor.key);

	/* A grant has no effect unless a persona allows its connection. */
	if (node == NULL)
		return;
	while (cursor_has_next_part(&cursor))
	{
		if (node->children == NULL)
			node->children = grant_nodes_create(CurrentMemoryContext, 2, NULL);
		cursor_take_part(&cursor);
		node = find_or_add_node(node->children, cursor.key);
	}
	if (is_space(ref, length))
		node->space_level = Max(node->space_level, level);
	else
		node->dataset_level = Max(node->dataset_level, level);
}

/* "connection" is NULL for the table of roots. */
static List *
list_below(grant_nodes_hash *nodes, const AllowedConnection *connection, bool spaces, List *refs)
{
	grant_nodes_iterator iterator;
	const GrantNode *node;

	grant_nodes_start_iterate(nodes, &iterator);
	while ((node = grant_nodes_iterate(nodes, &iterator)) != NULL)
	{
		const AllowedConnection *owner = connection != NULL ? connection : node->connection;

		if ((spaces ? node->space_level : node->dataset_level) != LEVEL_NONE)
			refs = lappend(refs, psprintf("mcp:%s:(%s,%.*s)", spaces ? "space" : "dataset",
										  owner->kind, (int) node->key.length, node->key.text));
		if (owner->needs_grant && node->space_level == LEVEL_NONE && node->children != NULL)
			refs = list_below(node->children, owner, spaces, refs);
	}
	return refs;
}

List *
grant_tree_list(const GrantTree *tree, bool spaces)
{
	return list_below(tree->connections, NULL, spaces, NIL);
}
