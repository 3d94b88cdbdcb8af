/*
 * entry.c
 *		Adding text and facet values to a search entry.
 */
#include "postgres.h"

#include "search/entry.h"

void
entry_add_text(SearchEntry *entry, EntryField field, TextSpan text)
{
	Assert(entry->text_capacity > 0 && entry->text_count <= entry->text_capacity);
	if (text.length == 0)
		return;
	if (entry->text_count == entry->text_capacity)
	{
		entry->text_capacity *= 2;
		entry->texts = repalloc(entry->texts, entry->text_capacity * sizeof(FieldText));
	}
	entry->texts[entry->text_count++] = (FieldText){text, field};
}

List *
facet_list_append(List *values, SearchFacet facet, TextSpan text)
{
	char *value = palloc0(text.length + 2);

	value[0] = FACET_BYTE(facet);
	if (text.length > 0)
		memcpy(value + 1, text.text, text.length);
	return lappend(values, value);
}
