/*
 * jsonb_size.c
 *		Measuring how large a jsonb value would print, without printing it.
 */
#include "postgres.h"

#include "libpq/pqformat.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/numeric.h"

#include "base/compat.h"
#include "base/jsonb_size.h"
#include "base/limits.h"

/* jsonb_pretty indents each level by this many spaces. */
#define INDENT_WIDTH 4

/* No value prints longer than this many times its stored size.  The worst is a list of 1e131071. */
#define LARGEST_EXPANSION 16384

/* Each level of nesting is stored in at least this many bytes: a header and one entry. */
#define SMALLEST_LEVEL_BYTES 8

/* Apart from numbers, no stored byte counts for more than this: a control character, \u0001. */
#define LARGEST_COUNT_OF_A_BYTE 3

/* The counts of a walk through one value. */
typedef struct SizeWalk
{
	int64 plain;	   /* printed bytes, without escapes */
	int64 escapes;	   /* the bytes that escapes add */
	int64 indentation; /* the bytes that jsonb_pretty adds */
	int32 level;	   /* how many containers are open */
	int32 deepest;
} SizeWalk;

/*
 * Return the length of a number's text.  Its binary form is the only public way to learn its
 * magnitude without computing with it.  That form has a header, and then the digits in groups of
 * four.  "weight" is the number of groups before the decimal point, less one.
 */
static int64
number_length(Numeric number)
{
	bytea *binary = DatumGetByteaP(DirectFunctionCall1(numeric_send, NumericGetDatum(number)));
	StringInfoData in = {.data = VARDATA(binary), .len = (int) (VARSIZE(binary) - VARHDRSZ)};
	int group_count = (int) pq_getmsgint(&in, 2);
	int weight = (int16) pq_getmsgint(&in, 2);
	bool is_negative = pq_getmsgint(&in, 2) != 0;
	int decimals = (int) pq_getmsgint(&in, 2);
	int64 whole_digits = 1;

	if (group_count > 0 && weight >= 0)
	{
		whole_digits = (int64) 4 * weight;
		for (int first_group = (int) pq_getmsgint(&in, 2); first_group > 0; first_group /= 10)
			whole_digits++;
	}
	pfree(binary);
	return is_negative + whole_digits + (decimals > 0 ? 1 + decimals : 0);
}

/* Return how many bytes escape_json adds to a string. */
static int64
escape_length(const char *string, int length)
{
	int64 added = 0;

	for (int i = 0; i < length; i++)
	{
		unsigned char c = (unsigned char) string[i];

		if (unlikely(c < ' '))
			added += strchr("\b\f\n\r\t", c) != NULL ? 1 : 5;
		else
			added += c == '"' || c == '\\';
	}
	return added;
}

static void
count_scalar(SizeWalk *walk, const JsonbValue *scalar)
{
	if (scalar->type == jbvString)
	{
		walk->plain += scalar->val.string.len + 2;
		walk->escapes += escape_length(scalar->val.string.val, scalar->val.string.len);
	}
	else if (scalar->type == jbvNumeric)
		walk->plain += number_length(scalar->val.numeric);
	else
	{
		Assert(scalar->type == jbvBool || scalar->type == jbvNull);
		walk->plain += scalar->type == jbvBool && !scalar->val.boolean ? 5 : 4;
	}
}

/* Count the punctuation of an array or object that has this many items. */
static void
open_container(SizeWalk *walk, int64 items)
{
	walk->level++;
	walk->deepest = Max(walk->deepest, walk->level);

	/* There are two brackets, and a comma and a space between each two items. */
	walk->plain += 2 * Max(items, 1);

	/*
	 * Each item and the closing bracket begin a line.  After a comma, the line break takes the
	 * place of the space.
	 */
	walk->indentation += (items > 0) + items * INDENT_WIDTH * walk->level;
	walk->indentation += 1 + (int64) INDENT_WIDTH * (walk->level - 1);
}

static int64
counted_bytes(int64 plain, int64 escapes)
{
	return Max(plain, (plain + escapes) / 2);
}

static JsonbSize
size_of_scalar(const JsonbValue *scalar)
{
	SizeWalk walk = {0};
	int64 unquoted;

	count_scalar(&walk, scalar);
	unquoted = walk.plain - (scalar->type == jbvString ? 2 : 0);
	return (JsonbSize){.bytes = counted_bytes(unquoted, walk.escapes),
					   .printed = walk.plain + walk.escapes,
					   .indented = walk.plain + walk.escapes};
}

JsonbSize
jsonb_container_size(JsonbContainer *container, size_t stored_bytes)
{
	SizeWalk walk = {0};
	JsonbIterator *iterator;
	JsonbIteratorToken token;
	JsonbValue value;

	if (JsonbExtractScalar(container, &value))
		return size_of_scalar(&value);

	iterator = JsonbIteratorInit(container);
	while ((token = JsonbIteratorNext(&iterator, &value, false)) != WJB_DONE)
	{
		CHECK_FOR_INTERRUPTS();
		if (token == WJB_BEGIN_ARRAY)
			open_container(&walk, value.val.array.nElems);
		else if (token == WJB_BEGIN_OBJECT)
			open_container(&walk, value.val.object.nPairs);
		else if (token == WJB_END_ARRAY || token == WJB_END_OBJECT)
			walk.level--;
		else
			count_scalar(&walk, &value);

		/* A colon and a space follow a key. */
		if (token == WJB_KEY)
			walk.plain += 2;
	}
	Assert(walk.level == 0);
	return (JsonbSize){.bytes = Max(counted_bytes(walk.plain, walk.escapes), (int64) stored_bytes),
					   .printed = walk.plain + walk.escapes,
					   .indented = walk.plain + walk.escapes + walk.indentation,
					   .depth = walk.deepest};
}

JsonbSize
jsonb_size(const Jsonb *value)
{
	return jsonb_container_size(unconstify(JsonbContainer *, &value->root),
								VARSIZE(value) - VARHDRSZ);
}

/* Add a container's numbers and depth to a bound.  It reads the entries, and skips all strings. */
static void
bound_container(const JsonbContainer *container, int32 level, JsonbSize *bound)
{
	uint32 count = JsonContainerSize(container) * (JsonContainerIsObject(container) ? 2 : 1);
	const char *data = (const char *) &container->children[count];
	uint32 offset = 0;

	CHECK_FOR_INTERRUPTS();
	bound->depth = Max(bound->depth, level);
	for (uint32 i = 0; i < count && bound->depth <= MAX_NESTING; i++)
	{
		JEntry entry = container->children[i];
		const void *child = data + INTALIGN(offset);

		if (JBE_ISCONTAINER(entry))
			bound_container(child, level + 1, bound);
		else if (JBE_ISNUMERIC(entry))
			bound->bytes += number_length(unconstify(void *, child));
		JBE_ADVANCE_OFFSET(offset, entry);
	}
}

JsonbSize
jsonb_size_bound(const Jsonb *value)
{
	JsonbSize bound = {.bytes = (int64) VARSIZE(value) * LARGEST_COUNT_OF_A_BYTE};

	bound_container(&value->root, 1, &bound);
	return bound;
}

bool
jsonb_prints_longer(const Jsonb *value, int64 limit)
{
	return (int64) VARSIZE(value) * LARGEST_EXPANSION > limit && jsonb_size(value).printed > limit;
}

void
jsonb_require_storable(const Jsonb *value)
{
	JsonbSize size;

	/* Most values are stored in too few bytes to break either limit, and need no measuring. */
	StaticAssertStmt(MAX_NESTING * SMALLEST_LEVEL_BYTES * LARGEST_EXPANSION < MAX_STORED_JSON_BYTES,
					 "a value that cannot be too deep cannot be too large");
	if (VARSIZE(value) <= MAX_NESTING * SMALLEST_LEVEL_BYTES)
		return;

	size = jsonb_size(value);
	if (size.printed > MAX_STORED_JSON_BYTES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("a JSON value is too large to store"),
				errdetail("It would print as %lld bytes, and the limit is %d.",
						  (long long) size.printed, MAX_STORED_JSON_BYTES));
	if (size.depth > MAX_NESTING)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("a JSON value is nested too deeply to store"),
				errdetail("It has %d levels, and the limit is %d.", size.depth, MAX_NESTING));
}
