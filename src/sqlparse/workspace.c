/*
 * workspace.c
 *		The memory, interned names and work limits of one analysis.
 *
 * workspace.h describes the functions, and the map from an owner and a name to a pointer.
 */
#include "postgres.h"

#include "common/hashfn.h"

#include "sqlparse/workspace.h"
#include "text/utf8.h"

#define FIRST_CAPACITY 128

/* An entry of the map.  It is unused if it has no owner. */
typedef struct WorkspaceEntry
{
	const void *owner;
	const SqlSymbol *name;
	void *value;
} WorkspaceEntry;

void
workspace_init(SqlWorkspace *work, const Dialect *dialect)
{
	Assert(dialect->name_parts >= MIN_TABLE_NAME_PARTS &&
		   dialect->name_parts <= MAX_TABLE_NAME_PARTS);
	Assert(dialect->name_quotes != NULL && strlen(dialect->name_quotes) % 2 == 0);
	Assert(dialect->unnamed_column != NULL);
	Assert(dialect->system_table_prefix == NULL || dialect->system_schema != NULL);
	Assert(!dialect->searches_temporary_schema || dialect->temporary_schema != NULL);

	/* The seed is an address, which varies, so that nobody can pick names whose hashes collide. */
	*work = (SqlWorkspace){.dialect = dialect,
						   .seed = (uintptr_t) work,
						   .symbol_capacity = FIRST_CAPACITY,
						   .map_capacity = FIRST_CAPACITY};
	work->symbols = workspace_alloc(work, FIRST_CAPACITY * sizeof(SqlSymbol *));
	work->map = workspace_alloc(work, FIRST_CAPACITY * sizeof(WorkspaceEntry));
}

void
workspace_limit_error(const char *excess, int limit)
{
	ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("SQL statement has more than %d %s", limit, excess));
}

void *
workspace_alloc(SqlWorkspace *work, size_t size)
{
	CHECK_FOR_INTERRUPTS();
	work->bytes += size;
	if (work->bytes > (size_t) MAX_ANALYSIS_BYTES)
		workspace_limit_error("bytes in its analyzed form", MAX_ANALYSIS_BYTES);
	return memset(palloc(size), 0, size);
}

/* Doubles the table of symbols. */
static void
grow_symbols(SqlWorkspace *work)
{
	uint32 capacity = work->symbol_capacity * 2;
	SqlSymbol **symbols = workspace_alloc(work, capacity * sizeof(SqlSymbol *));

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

SqlSymbol *
symbol_of_bytes(SqlWorkspace *work, const char *bytes, int length)
{
	uint32 hash = (uint32) hash_bytes_extended((const unsigned char *) bytes, length, work->seed);
	uint32 mask = work->symbol_capacity - 1;
	uint32 slot = hash & mask;
	SqlSymbol *symbol;

	for (; (symbol = work->symbols[slot]) != NULL; slot = (slot + 1) & mask)
	{
		if (symbol->hash == hash && symbol->length == length &&
			memcmp(symbol->text, bytes, length) == 0)
			return symbol;
	}
	symbol = workspace_alloc(work, offsetof(SqlSymbol, text) + length + sizeof(int));
	symbol->hash = hash;
	symbol->length = length;
	memcpy(symbol->text, bytes, length);
	work->symbols[slot] = symbol;
	if (++work->symbol_count > work->symbol_capacity / 2)
		grow_symbols(work);
	return symbol;
}

SqlSymbol *
symbol_of(SqlWorkspace *work, const char *text)
{
	return symbol_of_bytes(work, text, (int) strlen(text));
}

SqlSymbol *
symbol_of_name(SqlWorkspace *work, const char *text)
{
	for (const char *c = text; work->dialect->case_folding == FOLD_ALL_NAMES && *c != '\0'; c++)
	{
		if ((*c >= 'A' && *c <= 'Z') || IS_HIGHBIT_SET(*c))
			return symbol_of(work, utf8_lower(text));
	}
	return symbol_of(work, text);
}

/* Returns the entry with this key, or else the unused entry where it would go. */
static WorkspaceEntry *
find_entry(WorkspaceEntry *entries, uint32 capacity, const void *owner, const SqlSymbol *name)
{
	uint32 slot = murmurhash32((uint32) (uintptr_t) owner) + (name != NULL ? name->hash : 0);

	Assert(owner != NULL);
	Assert((capacity & (capacity - 1)) == 0);
	for (;; slot++)
	{
		WorkspaceEntry *entry = &entries[slot & (capacity - 1)];

		if (entry->owner == NULL || (entry->owner == owner && entry->name == name))
			return entry;
	}
}

void *
workspace_get(SqlWorkspace *work, const void *owner, const SqlSymbol *name)
{
	workspace_step(work);
	return find_entry(work->map, work->map_capacity, owner, name)->value;
}

/* Doubles the map, which moves its entries. */
static void
grow_map(SqlWorkspace *work)
{
	uint32 capacity = work->map_capacity * 2;
	WorkspaceEntry *entries = workspace_alloc(work, capacity * sizeof(WorkspaceEntry));

	for (uint32 i = 0; i < work->map_capacity; i++)
	{
		const WorkspaceEntry *entry = &work->map[i];

		if (entry->owner != NULL)
			*find_entry(entries, capacity, entry->owner, entry->name) = *entry;
	}
	pfree(work->map);
	work->bytes -= work->map_capacity * sizeof(WorkspaceEntry);
	work->map = entries;
	work->map_capacity = capacity;
}

void **
workspace_slot(SqlWorkspace *work, const void *owner, const SqlSymbol *name)
{
	WorkspaceEntry *entry;

	workspace_step(work);
	if (work->map_count > work->map_capacity / 3 * 2)
		grow_map(work);
	entry = find_entry(work->map, work->map_capacity, owner, name);
	if (entry->owner == NULL)
	{
		*entry = (WorkspaceEntry){owner, name, NULL};
		work->map_count++;
	}
	return &entry->value;
}

void
vector_add(SqlWorkspace *work, PointerVector *vector, void *item)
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
