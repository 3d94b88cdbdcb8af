/*
 * problems.c
 *		Checking that a declared dataset can be stored: its path, its size and its columns.
 */
#include "postgres.h"

#include "common/hashfn.h"

#include "base/limits.h"
#include "ref/syntax.h"
#include "scan/problems.h"

#define PAST_LIMIT(...) ((DatasetProblem){ERRCODE_PROGRAM_LIMIT_EXCEEDED, psprintf(__VA_ARGS__)})
#define INVALID(phrase) ((DatasetProblem){ERRCODE_INVALID_PARAMETER_VALUE, phrase})

DatasetProblem
problem_of_path(NamePath path, size_t ref_length)
{
	if (path.length == 0)
		return INVALID("its path is empty");
	for (int i = 0; i < path.length; i++)
	{
		if (*path.parts[i] == '\0')
			return INVALID("a part of its path is empty");
	}
	if (path.length > MAX_PATH_PARTS)
		return PAST_LIMIT("its path has %d parts, and the limit is %d", path.length,
						  MAX_PATH_PARTS);
	if (ref_length > MAX_REF_BYTES)
		return PAST_LIMIT("its reference would have %zu bytes, and the limit is %d", ref_length,
						  MAX_REF_BYTES);
	return (DatasetProblem){0};
}

static size_t
size_of(const char *text)
{
	return text == NULL ? 0 : strlen(text);
}

DatasetProblem
problem_of_content(const SourceDataset *dataset, size_t ref_length)
{
	size_t bytes = size_of(dataset->type) + size_of(dataset->comment) +
				   size_of(dataset->definition) + size_of(dataset->structure) +
				   size_of(dataset->privileges);

	if (dataset->column_count > MAX_DATASET_COLUMNS)
		return PAST_LIMIT("it has more than %d columns", MAX_DATASET_COLUMNS);
	if (size_of(dataset->url) > MAX_LINK_BYTES)
		return PAST_LIMIT("its URL has more than %d bytes", MAX_LINK_BYTES);
	for (int i = 0; i < dataset->column_count; i++)
	{
		const SourceColumn *column = &dataset->columns[i];

		if (*column->name == '\0')
			return INVALID("one of its columns has no name");
		if (ref_of_column_length(ref_length, column->name) > MAX_REF_BYTES)
			return PAST_LIMIT("the reference of its column %d would have more than %d bytes", i + 1,
							  MAX_REF_BYTES);
		bytes += size_of(column->name) + size_of(column->type) + size_of(column->comment);
	}
	if (bytes > MAX_DATASET_BYTES)
		return PAST_LIMIT("its description is larger than %d MiB", MAX_DATASET_BYTES / MEBIBYTE);
	return (DatasetProblem){0};
}

static int
compare_columns(const void *left, const void *right)
{
	const SourceColumn *a = *(const SourceColumn *const *) left;
	const SourceColumn *b = *(const SourceColumn *const *) right;
	int order = strcmp(a->name, b->name);

	return order != 0 ? order : (a > b) - (a < b);
}

const SourceColumn **
columns_by_name(const SourceColumn *columns, int count)
{
	const SourceColumn **sorted = palloc(count * sizeof(SourceColumn *));

	for (int i = 0; i < count; i++)
		sorted[i] = &columns[i];
	qsort(sorted, count, sizeof(SourceColumn *), compare_columns);
	return sorted;
}

/*
 * Return false if all column names have different hashes, which spares most datasets a sort. Each
 * hash has its lowest bit set, because 0 marks a free slot. After too many collisions in the hash
 * table it gives up and returns true, so that crafted names cannot make it slow.
 */
static bool
names_may_repeat(const SourceDataset *dataset)
{
	uint32 size = 4 * (uint32) dataset->column_count + 1;
	uint32 *seen = palloc0(size * sizeof(uint32));
	uint32 steps = 0;

	for (int i = 0; i < dataset->column_count; i++)
	{
		const char *name = dataset->columns[i].name;
		uint32 hash = hash_bytes((const unsigned char *) name, (int) strlen(name)) | 1;
		uint32 slot = hash % size;

		for (; seen[slot] != 0; slot = (slot + 1) % size)
		{
			if (seen[slot] == hash || ++steps > size)
				return true;
		}
		seen[slot] = hash;
	}
	return false;
}

const char *
drop_repeated_columns(SourceDataset *dataset)
{
	const SourceColumn **sorted;
	bool *is_repeat;
	const char *repeated = NULL;
	SourceColumn *kept;
	int count = 0;

	if (!names_may_repeat(dataset))
		return NULL;

	sorted = columns_by_name(dataset->columns, dataset->column_count);
	is_repeat = palloc0(dataset->column_count * sizeof(bool));
	for (int i = 1; i < dataset->column_count; i++)
	{
		if (strcmp(sorted[i - 1]->name, sorted[i]->name) == 0)
		{
			is_repeat[sorted[i] - dataset->columns] = true;
			repeated = sorted[i]->name;
		}
	}
	if (repeated == NULL)
		return NULL;

	kept = palloc(dataset->column_count * sizeof(SourceColumn));
	for (int i = 0; i < dataset->column_count; i++)
	{
		if (!is_repeat[i])
			kept[count++] = dataset->columns[i];
	}
	dataset->columns = kept;
	dataset->column_count = count;
	return repeated;
}
