/*
 * workspace.c
 *		The memory, the names and the allowance of work of one analysis.
 */
#include "postgres.h"

#include "common/hashfn.h"

#include "sqlparse/workspace.h"
#include "text/utf8.h"

#define FIRST_CAPACITY 128

typedef struct IndexEntry
{
	const void *owner;
	const Symbol *name;
	void *value;
} IndexEntry;

void
workspace_init(Workspace *work, const SqlDialect *dialect)
{
	/* The address differs from server to server, so names cannot be chosen to collide. */
	*work = (Workspace){.dialect = dialect,
						.seed = (uintptr_t) work,
						.symbol_capacity = FIRST_CAPACITY,
						.index_capacity = FIRST_CAPACITY};
	work->symbols = workspace_alloc(work, FIRST_CAPACITY * sizeof(Symbol *));
	work->index = workspace_alloc(work, FIRST_CAPACITY * sizeof(IndexEntry));
}

void
workspace_refuse(const char *excess, int limit)
{
	ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("SQL statement has more than %d %s", limit, excess));
}

void *
workspace_alloc(Workspace *work, size_t size)
{
	CHECK_FOR_INTERRUPTS();
	work->bytes += size;
	if (work->bytes > (size_t) MAX_ANALYSIS_BYTES)
		workspace_refuse("bytes in its analyzed form", MAX_ANALYSIS_BYTES);
	return memset(palloc(size), 0, size);
}

static void
grow_symbols(Workspace *work)
{
	uint32 capacity = work->symbol_capacity * 2;
	Symbol **symbols = workspace_alloc(work, capacity * sizeof(Symbol *));

	for (uint32 i = 0; i < work->symbol_capacity; i++)
	{
		uint32 slot;

		if (work->symbols[i] == NULL)
			continue;
		for (slot = work->symbols[i]->hash; symbols[slot & (capacity - 1)] != NULL; slot++)
			;
		symbols[slot & (capacity - 1)] = work->symbols[i];
	}
	pfree(work->symbols);
	work->symbols = symbols;
	work->symbol_capacity = capacity;
}

Symbol *
symbol_of_bytes(Workspace *work, const char *bytes, int length)
{
	uint32 hash = (uint32) hash_bytes_extended((const unsigned char *) bytes, length, work->seed);
	uint32 mask = work->symbol_capacity - 1;
	uint32 slot = hash & mask;
	Symbol *symbol;

	for (; (symbol = work->symbols[slot]) != NULL; slot = (slot + 1) & mask)
	{
		if (symbol->hash == hash && symbol->length == length &&
			memcmp(symbol->text, bytes, length) == 0)
			return symbol;
	}
	symbol = workspace_alloc(work, offsetof(Symbol, text) + length + sizeof(int));
	symbol->hash = hash;
	symbol->length = length;
	memcpy(symbol->text, bytes, length);
	work->symbols[slot] = symbol;
	if (++work->symbol_count > work->symbol_capacity / 2)
		grow_symbols(work);
	return symbol;
}

Symbol *
symbol_of(Workspace *work, const char *text)
{
	return symbol_of_bytes(work, text, (int) strlen(text));
}

Symbol *
symbol_of_name(Workspace *work, const char *text)
{
	for (const char *c = text; work->dialect->case_folding == FOLD_ALL_NAMES && *c != '\0'; c++)
	{
		if ((*c >= 'A' && *c <= 'Z') || IS_HIGHBIT_SET(*c))
			return symbol_of(work, utf8_lower(text));
	}
	return symbol_of(work, text);
}

static IndexEntry *
find_entry(IndexEntry *entries, uint32 capacity, const void *owner, const Symbol *name)
{
	uint32 slot = murmurhash32((uint32) (uintptr_t) owner) + (name != NULL ? name->hash : 0);

	for (;; slot++)
	{
		IndexEntry *entry = &entries[slot & (capacity - 1)];

		if (entry->owner == NULL || (entry->owner == owner && entry->name == name))
			return entry;
	}
}

void *
index_get(Workspace *work, const void *owner, const Symbol *name)
{
	workspace_step(work);
	return find_entry(work->index, work->index_capacity, owner, name)->value;
}

static void
grow_index(Workspace *work)
{
	uint32 capacity = work->index_capacity * 2;
	IndexEntry *entries = workspace_alloc(work, capacity * sizeof(IndexEntry));

	for (uint32 i = 0; i < work->index_capacity; i++)
	{
		const IndexEntry *entry = &work->index[i];

		if (entry->owner != NULL)
			*find_entry(entries, capacity, entry->owner, entry->name) = *entry;
	}
	pfree(work->index);
	work->bytes -= work->index_capacity * sizeof(IndexEntry);
	work->index = entries;
	work->index_capacity = capacity;
}

void **
index_slot(Workspace *work, const void *owner, const Symbol *name)
{
	IndexEntry *entry;

	workspace_step(work);
	if (work->index_count > work->index_capacity / 3 * 2)
		grow_index(work);
	entry = find_entry(work->index, work->index_capacity, owner, name);
	if (entry->owner == NULL)
	{
		*entry = (IndexEntry){owner, name, NULL};
		work->index_count++;
	}
	return &entry->value;
}

void
vector_add(Workspace *work, Vector *vector, void *item)
{
	if (vector->count == vector->capacity)
	{
		int capacity = Max(4, vector->capacity * 2);
		void **items = workspace_alloc(work, capacity * sizeof(void *));

		if (vector->count > 0)
			memcpy(items, vector->items, vector->count * sizeof(void *));
		vector->items = items;
		vector->capacity = capacity;
	}
	vector->items[vector->count++] = item;
}
