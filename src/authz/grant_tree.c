/*
 * grant_tree.c
 *		One role's grants, arranged for look-ups by reference.
 *
 * The children of the root are connections, and each part of a path leads one step down. A
 * look-up goes down the reference, and stops at the first part under which nothing is granted.
 *
 * A process keeps the trees of many roles, so a node takes only eight bytes and its name. The
 * nodes are in one array, level by level, with each node's children together and sorted by name.
 *
 * Views check every row, and rows of one space (a database or schema) mostly come together. So a
 * look-up starts at the previous look-up's space if it is in that space too.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "miscadmin.h"

#include "authz/grant_tree.h"

#define ROOT 0
#define NO_NODE (-1)
#define CHILD_BITS 26

/*
 * A node's name and children end where those of the next node begin. A dataset and a space can have
 * the same path, so a node has an AccessLevel for each.
 */
typedef struct GrantNode
{
	uint32 name; /* an offset in GrantTree.names */
	uint32 first_child : CHILD_BITS;
	uint32 dataset_level : 3;
	uint32 space_level : 3;
} GrantNode;

StaticAssertDecl(LEVEL_OWN < 8, "an access level must fit three bits");

/*
 * Where the next look-up starts if its reference has the same key: the last space that the previous
 * look-up passed through, usually the schema of its dataset.
 */
typedef struct ResumePoint
{
	size_t length; /* of the key; 0 if there is no resume point */
	char key[200];
	int node;		   /* NO_NODE if nothing more is granted in the space */
	AccessLevel level; /* what the space and its ancestors give */
} ResumePoint;

struct GrantTree
{
	ResumePoint resume_point;
	AccessLevel highest_level;
	const char *names;						/* they follow the nodes */
	GrantNode nodes[FLEXIBLE_ARRAY_MEMBER]; /* one more than there are, to mark the ends */
};

/* While a tree is built: a grant, with the key of the deepest node that was made for it so far. */
typedef struct PlacedGrant
{
	RefKey key;
	AccessLevel level;
} PlacedGrant;

/* While a tree is built: a node, and the grants on it and below it. */
typedef struct DraftNode
{
	GrantNode node;
	PlacedGrant *grants;
	int count;
} DraftNode;

static int
compare_parts(const void *left, const void *right)
{
	const RefKey *other = &((const PlacedGrant *) right)->key;

	return ref_key_compare_part(&((const PlacedGrant *) left)->key, other->part,
								ref_key_part_length(other));
}

/* Give a node the levels of its own grants. Keep the other grants, advanced by one part. */
static void
take_own_grants(DraftNode *draft)
{
	int below = 0;

	for (int i = 0; i < draft->count; i++)
	{
		PlacedGrant grant = draft->grants[i];

		Assert(grant.level > LEVEL_NONE && grant.level <= LEVEL_OWN);
		if (ref_key_has_next(&grant.key))
		{
			ref_key_advance(&grant.key);
			draft->grants[below++] = grant;
		}
		else if (grant.key.is_space)
			draft->node.space_level = Max((AccessLevel) draft->node.space_level, grant.level);
		else
			draft->node.dataset_level = Max((AccessLevel) draft->node.dataset_level, grant.level);
	}
	draft->count = below;
}

/* Append a child for each distinct last part among the node's grants. */
static List *
add_children(List *drafts, DraftNode *parent, StringInfo names)
{
	DraftNode *child = NULL;

	if (list_length(drafts) + parent->count >= 1 << CHILD_BITS)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("a role has too many grants"),
				errhint("Grant whole schemas instead of single datasets."));
	parent->node.first_child = list_length(drafts);
	qsort(parent->grants, parent->count, sizeof(PlacedGrant), compare_parts);
	for (int i = 0; i < parent->count; i++)
	{
		PlacedGrant *grant = &parent->grants[i];

		if (child == NULL || compare_parts(child->grants, grant) != 0)
		{
			child = palloc(sizeof(DraftNode));
			*child = (DraftNode){.node.name = names->len, .grants = grant};
			appendBinaryStringInfo(names, grant->key.part, (int) ref_key_part_length(&grant->key));
			drafts = lappend(drafts, child);
		}
		child->count++;
	}
	return drafts;
}

GrantTree *
grant_tree_build(const List *grants, MemoryContext context)
{
	DraftNode root = {.grants = palloc(list_length(grants) * sizeof(PlacedGrant))};
	StringInfoData names;
	AccessLevel highest_level = LEVEL_NONE;
	GrantTree *tree;
	List *drafts;
	int count;

	for (; root.count < list_length(grants); root.count++)
	{
		const GrantRow *row = list_nth(grants, root.count);

		root.grants[root.count] = (PlacedGrant){ref_key_begin(row->ref, strlen(row->ref)),
												row->owns ? LEVEL_OWN : row->level};
		highest_level = Max(highest_level, root.grants[root.count].level);
	}
	initStringInfo(&names);
	drafts = add_children(list_make1(&root), &root, &names);
	for (count = 1; count < list_length(drafts); count++)
	{
		CHECK_FOR_INTERRUPTS();
		take_own_grants(list_nth(drafts, count));
		drafts = add_children(drafts, list_nth(drafts, count), &names);
	}

	tree = MemoryContextAlloc(context,
							  sizeof(GrantTree) + (count + 1) * sizeof(GrantNode) + names.len);
	tree->resume_point.length = 0;
	tree->highest_level = highest_level;
	for (int i = 0; i < count; i++)
		tree->nodes[i] = ((DraftNode *) list_nth(drafts, i))->node;
	tree->nodes[count] = (GrantNode){.name = names.len, .first_child = count};
	tree->names = memcpy(&tree->nodes[count + 1], names.data, names.len);
	return tree;
}

AccessLevel
grant_tree_highest_level(const GrantTree *tree)
{
	return tree->highest_level;
}

static bool
has_children(const GrantTree *tree, int node)
{
	return tree->nodes[node].first_child < tree->nodes[node + 1].first_child;
}

static size_t
name_length(const GrantTree *tree, int node)
{
	return tree->nodes[node + 1].name - tree->nodes[node].name;
}

/* Return the child whose name is the key's last part, or NO_NODE. */
static int
find_child(const GrantTree *tree, int parent, const RefKey *key)
{
	int low = tree->nodes[parent].first_child;
	int high = tree->nodes[parent + 1].first_child;

	while (low < high)
	{
		int middle = (low + high) / 2;
		int order = ref_key_compare_part(key, tree->names + tree->nodes[middle].name,
										 name_length(tree, middle));

		if (order == 0)
			return middle;
		if (order < 0)
			high = middle;
		else
			low = middle + 1;
	}
	return NO_NODE;
}

/* If the reference lies in the resume point's space, move the key there and return true. */
static bool
try_resume(const ResumePoint *point, RefKey *key)
{
	if (point->length <= key->length || point->length >= (size_t) (key->end - key->text) ||
		key->text[point->length] != '.' || memcmp(key->text, point->key, point->length) != 0)
		return false;

	/* Nothing reads the last part before the key advances, but it must differ from the first. */
	key->part = key->text + key->length + 1;
	key->length = point->length;
	return true;
}

static void
set_resume_point(ResumePoint *point, const RefKey *key, int node, AccessLevel level)
{
	if (key->part == key->text || key->length > sizeof(point->key))
		return;
	point->length = key->length;
	point->node = node;
	point->level = level;
	memcpy(point->key, key->text, key->length);
}

GrantedAccess
grant_tree_lookup(GrantTree *tree, RefKey key)
{
	bool is_resumed = try_resume(&tree->resume_point, &key);
	GrantedAccess access = {is_resumed ? tree->resume_point.level : LEVEL_NONE, false};
	int node = is_resumed ? tree->resume_point.node : find_child(tree, ROOT, &key);

	for (; ref_key_has_next(&key); is_resumed = false)
	{
		if (node != NO_NODE)
			access.level = Max(access.level, (AccessLevel) tree->nodes[node].space_level);
		if (!is_resumed)
			set_resume_point(&tree->resume_point, &key, node, access.level);
		if (node == NO_NODE || !has_children(tree, node))
			return access;
		ref_key_advance(&key);
		node = find_child(tree, node, &key);
	}
	if (node == NO_NODE)
		return access;

	access.level =
		Max(access.level, (AccessLevel) (key.is_space ? tree->nodes[node].space_level
													  : tree->nodes[node].dataset_level));
	access.has_grant_below = key.is_space && has_children(tree, node);
	return access;
}

/* "key" holds the parent's key, and is left as it was. */
static List *
list_below(const GrantTree *tree, int parent, const char *kind, StringInfo key, char separator,
		   bool spaces, List *refs)
{
	int length = key->len;

	check_stack_depth();
	for (int i = tree->nodes[parent].first_child; i < tree->nodes[parent + 1].first_child; i++)
	{
		const GrantNode *node = &tree->nodes[i];

		CHECK_FOR_INTERRUPTS();
		appendStringInfoChar(key, separator);
		appendBinaryStringInfo(key, tree->names + node->name, (int) name_length(tree, i));
		if ((spaces ? node->space_level : node->dataset_level) != LEVEL_NONE)
			refs = lappend(refs, ref_of_key(spaces, kind, key->data, key->len));
		if (node->space_level == LEVEL_NONE)
			refs = list_below(tree, i, kind, key, '.', spaces, refs);
		key->len = length;
	}
	return refs;
}

List *
grant_tree_list(const GrantTree *tree, const char *kind, const char *connection, bool spaces,
				List *refs)
{
	RefKey first = {.text = connection, .length = strlen(connection), .part = connection};
	int node = find_child(tree, ROOT, &first);
	StringInfoData key;

	if (node == NO_NODE)
		return refs;
	initStringInfo(&key);
	appendStringInfoString(&key, connection);
	return list_below(tree, node, kind, &key, ',', spaces, refs);
}
