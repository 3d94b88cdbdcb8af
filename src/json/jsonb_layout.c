/*
 * jsonb_layout.c
 *		Laying out one jsonb object or array from finished members.
 *
 * The format is the stored one that utils/jsonb.h describes, which pg_upgrade
 * keeps stable.  pushJsonbValue would first make a tree, with several
 * allocations for each column of a dataset, and that was a fifth of a fetch.
 */
#include "postgres.h"

#include "base/compat.h"
#include "json/jsonb_layout.h"

/* A container that is being filled. */
typedef struct Layout
{
	JEntry *entries;
	int count;
	char *data;
	size_t used;
} Layout;

Piece
piece_of_value(JsonbValue *value)
{
	JsonbValue scalar;

	if (value->type == jbvBinary && JsonbExtractScalar(value->val.binary.data, &scalar))
		value = &scalar;
	switch (value->type)
	{
		case jbvNull:
			return (Piece){.type = JENTRY_ISNULL};
		case jbvBool:
			return (Piece){.type = value->val.boolean ? JENTRY_ISBOOL_TRUE : JENTRY_ISBOOL_FALSE};
		case jbvString:
			return (Piece){JENTRY_ISSTRING, value->val.string.val, value->val.string.len};
		case jbvNumeric:
			return (Piece){JENTRY_ISNUMERIC, value->val.numeric, VARSIZE_ANY(value->val.numeric)};
		case jbvBinary:
			return (Piece){JENTRY_ISCONTAINER, value->val.binary.data, value->val.binary.len};
		default:
			elog(ERROR, "unexpected type of jsonb value: %d", (int) value->type);
	}
}

Piece
piece_of_jsonb(Jsonb *jsonb)
{
	JsonbValue value;

	JsonbToJsonbValue(jsonb, &value);
	return piece_of_value(&value);
}

static bool
needs_alignment(const Piece *piece)
{
	return piece->type == JENTRY_ISNUMERIC || piece->type == JENTRY_ISCONTAINER;
}

/* Where a piece begins, if those before it end at "used". */
static size_t
start_of(const Piece *piece, size_t used)
{
	return needs_alignment(piece) ? INTALIGN(used) : used;
}

static void
put(Layout *layout, const Piece *piece)
{
	size_t start = start_of(piece, layout->used);
	size_t end = start + piece->length;
	bool holds_offset = layout->count % JB_OFFSET_STRIDE == 0;

	Assert((piece->type & ~JENTRY_TYPEMASK) == 0);
	Assert(end <= JENTRY_OFFLENMASK);
	Assert(!needs_alignment(piece) || (uintptr_t) (layout->data + start) % ALIGNOF_INT == 0);
	if (piece->length > 0)
		memcpy(layout->data + start, piece->bytes, piece->length);
	layout->entries[layout->count++] =
		piece->type | (holds_offset ? JENTRY_HAS_OFF | end : end - layout->used);
	layout->used = end;
}

#ifdef USE_ASSERT_CHECKING

/*
 * Whether PostgreSQL's own accessors find each member in a container that we laid out.  They
 * go by the stored offsets, and find keys by binary search, so this checks the key order too.
 */
static bool
reads_back(JsonbContainer *container, const LaidMember *members, int count)
{
	bool is_same = JsonContainerSize(container) == (uint32) count;

	for (int i = 0; i < count && is_same; i++)
	{
		const Piece *key = &members[i].key;
		const Piece *given = &members[i].value;
		JsonbValue *value =
			JsonContainerIsObject(container)
				? getKeyJsonValueFromContainer(container, key->bytes, (int) key->length, NULL)
				: getIthJsonbValueFromContainer(container, i);
		Piece read;

		if (value == NULL)
			return false;
		read = piece_of_value(value);
		is_same = read.type == given->type && read.length == given->length &&
				  (read.length == 0 || memcmp(read.bytes, given->bytes, read.length) == 0);
		pfree(value);
	}
	return is_same;
}

#endif

/* An object has all its keys first, and then all its values. */
static Jsonb *
lay_out(uint32 kind, const LaidMember *members, int count)
{
	int key_count = kind == JB_FOBJECT ? count : 0;
	size_t head = offsetof(Jsonb, root.children) + (size_t) (key_count + count) * sizeof(JEntry);
	size_t size = head;
	Layout layout;
	Jsonb *jsonb;

	for (int i = 0; i < key_count; i++)
	{
		Assert(members[i].key.type == JENTRY_ISSTRING);
		size += members[i].key.length;
	}
	for (int i = 0; i < count; i++)
		size = start_of(&members[i].value, size) + members[i].value.length;
	if (size > JENTRY_OFFLENMASK)
		ereport(
			ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("size of jsonb document exceeds the maximum of %d bytes", JENTRY_OFFLENMASK));

	Assert(count >= 0 && (uint32) count <= JB_CMASK);
	jsonb = palloc0(size);
	SET_VARSIZE(jsonb, size);
	jsonb->root.header = kind | count;
	layout = (Layout){.entries = jsonb->root.children, .data = (char *) jsonb + head};
	for (int i = 0; i < key_count; i++)
		put(&layout, &members[i].key);
	for (int i = 0; i < count; i++)
		put(&layout, &members[i].value);

	Assert(head + layout.used == size);
	Assert(getJsonbOffset(&jsonb->root, layout.count) == layout.used);
	Assert(reads_back(&jsonb->root, members, count));
	return jsonb;
}

Jsonb *
layout_array(const LaidMember *members, int count)
{
	return lay_out(JB_FARRAY, members, count);
}

/* As jsonb orders keys: the shorter first. */
static int
compare_keys(const LaidMember *a, const LaidMember *b)
{
	if (a->key.length != b->key.length)
		return a->key.length < b->key.length ? -1 : 1;
	return memcmp(a->key.bytes, b->key.bytes, a->key.length);
}

/* Members with one key stay in the order of their addresses. */
static int
compare_members(const void *left, const void *right)
{
	const LaidMember *a = *(const LaidMember *const *) left;
	const LaidMember *b = *(const LaidMember *const *) right;
	int order = compare_keys(a, b);

	return order != 0 ? order : (a > b) - (a < b);
}

static Jsonb *
lay_out_sorted(const LaidMember *members, int count)
{
	const LaidMember **sorted = palloc(count * sizeof(LaidMember *));
	LaidMember *kept = palloc(count * sizeof(LaidMember));
	int kept_count = 0;

	for (int i = 0; i < count; i++)
		sorted[i] = &members[i];
	qsort(sorted, count, sizeof(LaidMember *), compare_members);
	for (int i = 0; i < count; i++)
	{
		if (i + 1 == count || compare_keys(sorted[i], sorted[i + 1]) != 0)
			kept[kept_count++] = *sorted[i];
	}
	return lay_out(JB_FOBJECT, kept, kept_count);
}

Jsonb *
layout_object(const LaidMember *members, int count)
{
	for (int i = 1; i < count; i++)
	{
		if (compare_keys(&members[i - 1], &members[i]) >= 0)
			return lay_out_sorted(members, count);
	}
	return lay_out(JB_FOBJECT, members, count);
}
