/*
 * jsonb_layout.c
 *		Laying out one jsonb object or array in PostgreSQL's stored format.
 *
 * utils/jsonb.h describes the format, which pg_upgrade keeps stable: a header, a JEntry for each
 * child, and then the children's data. We write it directly for speed. pushJsonbValue first
 * builds a tree, with several allocations for each column of a dataset, and that takes a fifth of
 * the time of catalog_fetch().
 */
#include "postgres.h"

#include "base/compat.h"
#include "json/jsonb_layout.h"

/* A container that is being filled. */
typedef struct Layout
{
	JEntry *entries;
	int count;	 /* entries written so far */
	char *data;	 /* the area after the entries */
	size_t used; /* bytes of it written so far, padding included */
} Layout;

JsonbChild
child_of_value(JsonbValue *value)
{
	JsonbValue scalar;

	/* A scalar document is stored as an array of one element, which we unwrap. */
	if (value->type == jbvBinary && JsonbExtractScalar(value->val.binary.data, &scalar))
		value = &scalar;
	switch (value->type)
	{
		case jbvNull:
			return (JsonbChild){.type = JENTRY_ISNULL};
		case jbvBool:
			return (JsonbChild){.type =
									value->val.boolean ? JENTRY_ISBOOL_TRUE : JENTRY_ISBOOL_FALSE};
		case jbvString:
			return (JsonbChild){JENTRY_ISSTRING, value->val.string.val, value->val.string.len};
		case jbvNumeric:
			return (JsonbChild){JENTRY_ISNUMERIC, value->val.numeric,
								VARSIZE_ANY(value->val.numeric)};
		case jbvBinary:
			return (JsonbChild){JENTRY_ISCONTAINER, value->val.binary.data, value->val.binary.len};
		default:
			elog(ERROR, "unexpected type of jsonb value: %d", (int) value->type);
	}
}

JsonbChild
child_of_jsonb(Jsonb *jsonb)
{
	JsonbValue value;

	JsonbToJsonbValue(jsonb, &value);
	return child_of_value(&value);
}

static bool
needs_alignment(const JsonbChild *child)
{
	return child->type == JENTRY_ISNUMERIC || child->type == JENTRY_ISCONTAINER;
}

/* Return the offset at which a child's data begins, if the data before it ends at "used". */
static size_t
start_of(const JsonbChild *child, size_t used)
{
	return needs_alignment(child) ? INTALIGN(used) : used;
}

/*
 * Append a child's data and its JEntry.  Every JB_OFFSET_STRIDE'th entry holds the offset
 * of the child's end.  The others hold its length, which includes the padding before it.
 */
static void
append_child(Layout *layout, const JsonbChild *child)
{
	size_t start = start_of(child, layout->used);
	size_t end = start + child->length;
	bool holds_offset = layout->count % JB_OFFSET_STRIDE == 0;

	Assert((child->type & ~JENTRY_TYPEMASK) == 0);
	Assert(end <= JENTRY_OFFLENMASK);
	Assert(!needs_alignment(child) || (uintptr_t) (layout->data + start) % ALIGNOF_INT == 0);
	if (child->length > 0)
		memcpy(layout->data + start, child->bytes, child->length);
	layout->entries[layout->count++] =
		child->type | (holds_offset ? JENTRY_HAS_OFF | end : end - layout->used);
	layout->used = end;
}

#ifdef USE_ASSERT_CHECKING

/*
 * Whether PostgreSQL's own accessors find each member in a container that we laid out.  They
 * go by the stored offsets, and find keys by binary search, so this checks the key order too.
 */
static bool
reads_back(JsonbContainer *container, const LayoutMember *members, int count)
{
	bool is_same = JsonContainerSize(container) == (uint32) count;

	for (int i = 0; i < count && is_same; i++)
	{
		const JsonbChild *key = &members[i].key;
		const JsonbChild *given = &members[i].value;
		JsonbValue *value =
			JsonContainerIsObject(container)
				? getKeyJsonValueFromContainer(container, key->bytes, (int) key->length, NULL)
				: getIthJsonbValueFromContainer(container, i);
		JsonbChild read;

		if (value == NULL)
			return false;
		read = child_of_value(value);
		is_same = read.type == given->type && read.length == given->length &&
				  (read.length == 0 || memcmp(read.bytes, given->bytes, read.length) == 0);
		pfree(value);
	}
	return is_same;
}

#endif

/*
 * Build a container.  An object's members must be sorted and have distinct keys.  It
 * stores all its keys first, and then all its values.
 */
static Jsonb *
lay_out(uint32 kind, const LayoutMember *members, int count)
{
	int key_count = kind == JB_FOBJECT ? count : 0;
	size_t header_size =
		offsetof(Jsonb, root.children) + (size_t) (key_count + count) * sizeof(JEntry);
	size_t size = header_size;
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
	layout = (Layout){.entries = jsonb->root.children, .data = (char *) jsonb + header_size};
	for (int i = 0; i < key_count; i++)
		append_child(&layout, &members[i].key);
	for (int i = 0; i < count; i++)
		append_child(&layout, &members[i].value);

	Assert(header_size + layout.used == size);
	Assert(getJsonbOffset(&jsonb->root, layout.count) == layout.used);
	Assert(reads_back(&jsonb->root, members, count));
	return jsonb;
}

Jsonb *
layout_array(const LayoutMember *members, int count)
{
	return lay_out(JB_FARRAY, members, count);
}

/* Compare keys in jsonb's order: by length, and then by bytes. */
static int
compare_keys(const LayoutMember *a, const LayoutMember *b)
{
	if (a->key.length != b->key.length)
		return a->key.length < b->key.length ? -1 : 1;
	return memcmp(a->key.bytes, b->key.bytes, a->key.length);
}

/* For qsort.  Members with equal keys keep their order, so that the later one can win. */
static int
compare_members(const void *left, const void *right)
{
	const LayoutMember *a = *(const LayoutMember *const *) left;
	const LayoutMember *b = *(const LayoutMember *const *) right;
	int order = compare_keys(a, b);

	return order != 0 ? order : (a > b) - (a < b);
}

/* Sort an object's members, drop all but the last of each key, and lay the object out. */
static Jsonb *
sort_and_lay_out(const LayoutMember *members, int count)
{
	const LayoutMember **sorted = palloc(count * sizeof(LayoutMember *));
	LayoutMember *kept = palloc(count * sizeof(LayoutMember));
	int kept_count = 0;

	for (int i = 0; i < count; i++)
		sorted[i] = &members[i];
	qsort(sorted, count, sizeof(LayoutMember *), compare_members);
	for (int i = 0; i < count; i++)
	{
		if (i + 1 == count || compare_keys(sorted[i], sorted[i + 1]) != 0)
			kept[kept_count++] = *sorted[i];
	}
	return lay_out(JB_FOBJECT, kept, kept_count);
}

Jsonb *
layout_object(const LayoutMember *members, int count)
{
	for (int i = 1; i < count; i++)
	{
		if (compare_keys(&members[i - 1], &members[i]) >= 0)
			return sort_and_lay_out(members, count);
	}
	return lay_out(JB_FOBJECT, members, count);
}
