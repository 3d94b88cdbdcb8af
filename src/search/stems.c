/*
 * stems.c
 *		English stems, from the server's Snowball dictionary.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "common/hashfn.h"
#include "nodes/value.h"
#include "tsearch/ts_cache.h"
#include "tsearch/ts_public.h"

#include "search/words.h"
#include "support/scratch.h"

#define LONGEST_STEMMED 30

/* The dictionary takes about a microsecond for a word, and the same words come again and again. */
typedef struct Known
{
	uint8 word_length;
	uint8 stem_length;
	char word[LONGEST_STEMMED];
	char stem[LONGEST_STEMMED + 2];
} Known;

static bool
may_have_ending(Span word)
{
	for (int i = 0; i < word.length; i++)
	{
		if (word.text[i] < 'a' || word.text[i] > 'z')
			return false;
	}
	return word.length > 2 && word.length <= LONGEST_STEMMED;
}

static void
learn(Known *known, Span word)
{
	static MemoryContext scratch;
	static Oid english;
	TSDictionaryCacheEntry *dictionary;
	MemoryContext caller;
	TSLexeme *found;
	Span stem = word;

	if (scratch == NULL)
		scratch = AllocSetContextCreate(TopMemoryContext, "catalog stems", ALLOCSET_DEFAULT_SIZES);
	caller = MemoryContextSwitchTo(scratch);
	if (!OidIsValid(english))
		english = get_ts_dict_oid(list_make2(makeString("pg_catalog"), makeString("english_stem")),
								  false);
	dictionary = lookup_ts_dictionary_cache(english);
	found = (TSLexeme *) DatumGetPointer(FunctionCall4(
		&dictionary->lexize, PointerGetDatum(dictionary->dictData), PointerGetDatum(word.text),
		Int32GetDatum(word.length), PointerGetDatum(NULL)));

	/* It gives nothing for a stop word, but "order_by" and "is_on" are names to find. */
	if (found != NULL && found->lexeme != NULL && strlen(found->lexeme) <= sizeof(known->stem))
		stem = span_of(found->lexeme);
	*known = (Known){.word_length = word.length, .stem_length = stem.length};
	memcpy(known->word, word.text, word.length);
	memcpy(known->stem, stem.text, stem.length);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(scratch);
}

Span
word_stem(Span word)
{
	static Known recent[16384];
	Known *known;

	if (!may_have_ending(word))
		return word;
	known = &recent[hash_bytes((const unsigned char *) word.text, word.length) % lengthof(recent)];
	if (!span_equals((Span){known->word, known->word_length}, word))
		learn(known, word);
	return (Span){known->stem, known->stem_length};
}
