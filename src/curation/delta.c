/*
 * delta.c
 *		Computing and applying the difference between two jsonb values.
 *
 * delta.h describes the format.  Values are compared by their stored bytes and not as jsonb, so
 * a change from 1.0 to 1.00 is kept too.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/hsearch.h"
#include "utils/numeric.h"

#include "base/compat.h"
#include "curation/delta.h"
#include "json/jsonb_layout.h"
#include "json/jsonb_values.h"

/* A changed member that is smaller than this is replaced, as a delta of it would be no smaller. */
#define SMALLEST_PATCHED_MEMBER 64

typedef enum ValueType
{
	VALUE_ARRAY,
	VALUE_OBJECT,
	VALUE_STRING,
	VALUE_OTHER
} ValueType;

/* The members of an array or object. */
typedef struct Members
{
	LayoutMember *at;
	int count;
} Members;

/* Two arrays or two objects that are being compared. */
typedef struct Comparison
{
	ValueType type;
	Members before;
	Members after;
	int before_done; /* how many of the members the steps so far account for */
	int after_done;
	List *steps;
} Comparison;

/* Where the member with this hash is in each of two containers, or -1 if it is not there. */
typedef struct MemberPositions
{
	uint64 hash;
	int in_before;
	int in_after;
} MemberPositions;

/* A value, or a member of one, to which deltas are being applied. */
typedef struct PatchedValue
{
	LayoutMember original;

	/* NULL until a step changes it.  Then a string's bytes, or pointers to PatchedValues. */
	StringInfo members;
} PatchedValue;

static Jsonb *compare_values(const JsonbChild *before, const JsonbChild *after);

static JsonbContainer *
container_of(const JsonbChild *value)
{
	Assert(value->type == JENTRY_ISCONTAINER);
	return (JsonbContainer *) unconstify(void *, value->bytes);
}

static ValueType
type_of(const JsonbChild *value)
{
	if (value->type == JENTRY_ISCONTAINER)
		return JsonContainerIsObject(container_of(value)) ? VALUE_OBJECT : VALUE_ARRAY;
	return value->type == JENTRY_ISSTRING ? VALUE_STRING : VALUE_OTHER;
}

/* The result points into the container. */
static Members
members_of(const JsonbChild *container)
{
	JsonbIterator *iterator = JsonbIteratorInit(container_of(container));
	Members members = {
		.at = palloc0(JsonContainerSize(container_of(container)) * sizeof(LayoutMember))};
	JsonbIteratorToken token;
	JsonbValue value;

	while ((token = JsonbIteratorNext(&iterator, &value, true)) != WJB_DONE)
	{
		if (token == WJB_KEY)
			members.at[members.count].key = child_of_value(&value);
		else if (token == WJB_VALUE || token == WJB_ELEM)
			members.at[members.count++].value = child_of_value(&value);
	}
	return members;
}

static JsonbChild
container_with(ValueType type, const LayoutMember *members, int count)
{
	return child_of_jsonb(type == VALUE_OBJECT ? layout_object(members, count)
											   : layout_array(members, count));
}

static bool
same_bytes(const JsonbChild *a, const JsonbChild *b)
{
	return a->type == b->type && a->length == b->length &&
		   (a->length == 0 || memcmp(a->bytes, b->bytes, a->length) == 0);
}

static bool
same_member(const LayoutMember *a, const LayoutMember *b)
{
	return same_bytes(&a->key, &b->key) && same_bytes(&a->value, &b->value);
}

static LayoutMember
number_member(size_t number)
{
	JsonbValue value = {.type = jbvNumeric, .val.numeric = int64_to_numeric((int64) number)};

	return (LayoutMember){.value = child_of_value(&value)};
}

static Jsonb *
replacing_step(size_t position, size_t count, JsonbChild inserted)
{
	return layout_array(
		(LayoutMember[]){number_member(position), number_member(count), {.value = inserted}}, 3);
}

static Jsonb *
patching_step(size_t position, Jsonb *delta)
{
	return layout_array((LayoutMember[]){number_member(position), {.value = child_of_jsonb(delta)}},
						2);
}

static Jsonb *
delta_of_steps(const List *steps)
{
	return steps == NIL ? layout_array(NULL, 0) : jsonb_of_list(steps);
}

/* Whether an offset in a UTF-8 string is in the middle of a character. */
static bool
splits_character(const JsonbChild *string, size_t offset)
{
	return offset < string->length && (((const uint8 *) string->bytes)[offset] & 0xC0) == 0x80;
}

/* The delta of a string replaces all that lies between its first and its last difference. */
static Jsonb *
compare_strings(const JsonbChild *before, const JsonbChild *after)
{
	const char *old = before->bytes;
	const char *new = after->bytes;
	size_t shorter = Min(before->length, after->length);
	size_t head = 0;
	size_t tail = 0;
	JsonbChild inserted;

	while (head < shorter && old[head] == new[head])
		head++;
	while (head > 0 && splits_character(after, head))
		head--;
	while (head + tail < shorter && old[before->length - tail - 1] == new[after->length - tail - 1])
		tail++;
	while (tail > 0 && splits_character(after, after->length - tail))
		tail--;
	inserted = (JsonbChild){JENTRY_ISSTRING, new + head, after->length - head - tail};
	return delta_of_steps(list_make1(replacing_step(head, before->length - head - tail, inserted)));
}

/* Replace the members up to before_end by those up to after_end, if there are any. */
static void
add_replacement(Comparison *comparison, int before_end, int after_end)
{
	int first = comparison->after_done;
	int removed = before_end - comparison->before_done;

	Assert(removed >= 0 && after_end >= first);
	if (removed > 0 || after_end > first)
		comparison->steps =
			lappend(comparison->steps,
					replacing_step(first, removed,
								   container_with(comparison->type, comparison->after.at + first,
												  after_end - first)));
	comparison->before_done = before_end;
	comparison->after_done = after_end;
}

/*
 * Add the steps for a run of members that differ.  Members at the same place in the run are
 * usually two versions of one item, so use a delta between them if that is smaller than the new
 * one.
 */
static void
add_difference(Comparison *comparison, int before_end, int after_end)
{
	for (int i = comparison->before_done, j = comparison->after_done;
		 i < before_end && j < after_end; i++, j++)
	{
		const LayoutMember *old = &comparison->before.at[i];
		const LayoutMember *new = &comparison->after.at[j];
		Jsonb *delta;

		if (new->value.length < SMALLEST_PATCHED_MEMBER || !same_bytes(&old->key, &new->key))
			continue;
		delta = compare_values(&old->value, &new->value);
		if (delta == NULL || VARSIZE(delta) >= new->value.length)
			continue;
		add_replacement(comparison, i, j);
		comparison->steps = lappend(comparison->steps, patching_step(j, delta));
		comparison->before_done++;
		comparison->after_done++;
	}
	add_replacement(comparison, before_end, after_end);
}

/* Return a member's entry in the hash table, adding it if it is new. */
static MemberPositions *
positions_of(HTAB *table, const LayoutMember *member)
{
	uint64 key_hash = hash_bytes_extended(member->key.bytes, (int) member->key.length, 0);
	uint64 hash = hash_bytes_extended(member->value.bytes, (int) member->value.length, key_hash);
	bool is_known;
	MemberPositions *positions = hash_search(table, &hash, HASH_ENTER, &is_known);

	if (!is_known)
		positions->in_before = positions->in_after = -1;
	return positions;
}

/*
 * Add the steps between members that both containers have, up to the last such member.
 *
 * This walks both containers in one pass.  Where they differ, it skips the member that the other
 * container lacks from there on.  If both have only moved, it skips the one that moved farther.
 * The hashes only guide that choice, so a collision can make the delta larger but not wrong.
 */
static void
add_inner_differences(Comparison *comparison, int before_end, int after_end)
{
	HASHCTL control = {.keysize = sizeof(uint64),
					   .entrysize = sizeof(MemberPositions),
					   .hcxt = CurrentMemoryContext};
	int i = comparison->before_done;
	int j = comparison->after_done;
	HTAB *table = hash_create("catalog compared members", before_end - i, &control,
							  HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);

	for (int k = i; k < before_end; k++)
		positions_of(table, &comparison->before.at[k])->in_before = k;
	for (int k = j; k < after_end; k++)
		positions_of(table, &comparison->after.at[k])->in_after = k;
	while (i < before_end && j < after_end)
	{
		int old_is_ahead;
		int new_is_ahead;

		CHECK_FOR_INTERRUPTS();
		if (same_member(&comparison->before.at[i], &comparison->after.at[j]))
		{
			add_difference(comparison, i, j);
			comparison->before_done = ++i;
			comparison->after_done = ++j;
			continue;
		}
		old_is_ahead = positions_of(table, &comparison->before.at[i])->in_after - j;
		new_is_ahead = positions_of(table, &comparison->after.at[j])->in_before - i;
		if (old_is_ahead < 0 || (new_is_ahead >= 0 && old_is_ahead > new_is_ahead))
			i++;
		else
			j++;
	}
	hash_destroy(table);
}

static Jsonb *
compare_containers(const JsonbChild *before, const JsonbChild *after)
{
	Comparison comparison = {
		.type = type_of(before), .before = members_of(before), .after = members_of(after)};
	const LayoutMember *old = comparison.before.at;
	const LayoutMember *new = comparison.after.at;
	int before_end = comparison.before.count;
	int after_end = comparison.after.count;
	int head = 0;

	/* Most edits change one member, and need no more than this trimming of both ends. */
	while (head < Min(before_end, after_end) && same_member(&old[head], &new[head]))
		head++;
	while (head < Min(before_end, after_end) &&
		   same_member(&old[before_end - 1], &new[after_end - 1]))
	{
		before_end--;
		after_end--;
	}
	comparison.before_done = comparison.after_done = head;
	if (Min(before_end, after_end) > head && Max(before_end, after_end) > head + 1)
		add_inner_differences(&comparison, before_end, after_end);
	add_difference(&comparison, before_end, after_end);
	return delta_of_steps(comparison.steps);
}

static Jsonb *
compare_values(const JsonbChild *before, const JsonbChild *after)
{
	ValueType type = type_of(before);

	check_stack_depth();
	if (type == VALUE_OTHER || type != type_of(after))
		return NULL;
	return type == VALUE_STRING ? compare_strings(before, after)
								: compare_containers(before, after);
}

Jsonb *
delta_between(Jsonb *before, Jsonb *after)
{
	JsonbChild old = child_of_jsonb(before);
	JsonbChild new = child_of_jsonb(after);

	return compare_values(&old, &new);
}

/* Deltas are read from a table, which a faulty restore or a superuser may have damaged. */
static void
require_intact(bool condition)
{
	if (!condition)
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("the stored history of an aspect is damaged"),
				errdetail("A change does not fit the version before it."));
}

static Members
elements_of(const JsonbChild *array)
{
	require_intact(type_of(array) == VALUE_ARRAY);
	return members_of(array);
}

/* Read a number of a step, which must be from 0 to "most". */
static int
number_in(const LayoutMember *member, int most)
{
	int32 number;

	require_intact(member->value.type == JENTRY_ISNUMERIC);
	number = DatumGetInt32(DirectFunctionCall1(numeric_int4, PointerGetDatum(member->value.bytes)));
	require_intact(number >= 0 && number <= most);
	return number;
}

/* Return the members of a string or container, in the form of PatchedValue.members. */
static StringInfoData
unpack(const JsonbChild *value)
{
	Members members;
	PatchedValue *values;
	PatchedValue **pointers;

	if (type_of(value) == VALUE_STRING)
		return (StringInfoData){.data = unconstify(void *, value->bytes),
								.len = (int) value->length};
	require_intact(type_of(value) != VALUE_OTHER);
	members = members_of(value);
	values = palloc(members.count * sizeof(PatchedValue));
	pointers = palloc(members.count * sizeof(PatchedValue *));
	for (int i = 0; i < members.count; i++)
	{
		values[i] = (PatchedValue){.original = members.at[i]};
		pointers[i] = &values[i];
	}
	return (StringInfoData){.data = (char *) pointers,
							.len = members.count * (int) sizeof(PatchedValue *)};
}

static PatchedValue *
member_at(const PatchedValue *container, int position)
{
	return ((PatchedValue **) container->members->data)[position];
}

static void
replace_bytes(StringInfo buffer, int offset, int removed, StringInfoData inserted)
{
	enlargeStringInfo(buffer, inserted.len);
	memmove(buffer->data + offset + inserted.len, buffer->data + offset + removed,
			buffer->len - offset - removed);
	memcpy(buffer->data + offset, inserted.data, inserted.len);
	buffer->len += inserted.len - removed;
}

static void
patch(PatchedValue *value, const JsonbChild *delta)
{
	ValueType type = type_of(&value->original.value);
	int width = type == VALUE_STRING ? 1 : (int) sizeof(PatchedValue *);
	Members steps = elements_of(delta);

	check_stack_depth();
	if (value->members == NULL)
	{
		value->members = makeStringInfo();
		replace_bytes(value->members, 0, 0, unpack(&value->original.value));
	}
	for (int i = 0; i < steps.count; i++)
	{
		Members step = elements_of(&steps.at[i].value);
		int count = value->members->len / width;
		int position;

		CHECK_FOR_INTERRUPTS();
		if (step.count == 2 && type != VALUE_STRING)
		{
			patch(member_at(value, number_in(&step.at[0], count - 1)), &step.at[1].value);
			continue;
		}
		require_intact(step.count == 3 && type_of(&step.at[2].value) == type);
		position = number_in(&step.at[0], count);
		replace_bytes(value->members, position * width,
					  number_in(&step.at[1], count - position) * width, unpack(&step.at[2].value));
	}
}

/* Lay out a value as the steps have left it. */
static JsonbChild
pack(const PatchedValue *value)
{
	ValueType type = type_of(&value->original.value);
	LayoutMember *members;
	int count;

	check_stack_depth();
	if (value->members == NULL)
		return value->original.value;
	if (type == VALUE_STRING)
		return (JsonbChild){JENTRY_ISSTRING, value->members->data, value->members->len};
	count = value->members->len / (int) sizeof(PatchedValue *);
	members = palloc(count * sizeof(LayoutMember));
	for (int i = 0; i < count; i++)
		members[i] = (LayoutMember){.key = member_at(value, i)->original.key,
									.value = pack(member_at(value, i))};
	return container_with(type, members, count);
}

Jsonb *
deltas_apply(Jsonb *value, const List *deltas)
{
	PatchedValue patched = {.original.value = child_of_jsonb(value)};
	JsonbChild packed;

	if (deltas == NIL)
		return value;
	for (int i = 0; i < list_length(deltas); i++)
	{
		JsonbChild delta = child_of_jsonb(list_nth(deltas, i));

		patch(&patched, &delta);
	}
	packed = pack(&patched);
	if (packed.type == JENTRY_ISSTRING)
		return jsonb_of_value(&(JsonbValue){
			.type = jbvString,
			.val.string = {.len = (int) packed.length, .val = unconstify(void *, packed.bytes)}});
	return jsonb_of_value(
		&(JsonbValue){.type = jbvBinary,
					  .val.binary = {.len = (int) packed.length, .data = container_of(&packed)}});
}
