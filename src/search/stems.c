/*
 * stems.c
 *		English stems and stop words, from the server's Snowball dictionary.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "common/hashfn.h"
#include "nodes/value.h"
#include "tsearch/ts_cache.h"
#include "tsearch/ts_public.h"

#include "base/scratch.h"
#include "search/words.h"

#define LONGEST_STEMMED 30

/* An item of the cache of stems.  The dictionary takes about a microsecond for each word. */
typedef struct CachedStem
{
	uint8 word_length;
	uint8 stem_length;
	char word[LONGEST_STEMMED];
	char stem[LONGEST_STEMMED + 2];
} CachedStem;

/* Return whether a word has only ASCII letters, and is short enough to stem. */
static bool
may_be_english(TextSpan word)
{
	for (int i = 0; i < word.length; i++)
	{
		if (word.text[i] < 'a' || word.text[i] > 'z')
			return false;
	}
	return word.length <= LONGEST_STEMMED;
}

/* Return the dictionary's stem, which is valid until the next call, or NULL for a stop word. */
static const char *
lexize_word(TextSpan word)
{
	static MemoryContext scratch;
	static Oid english;
	TSDictionaryCacheEntry *dictionary;
	MemoryContext caller;
	TSLexeme *found;

	if (scratch == NULL)
		scratch = AllocSetContextCreate(TopMemoryContext, "catalog stems", ALLOCSET_DEFAULT_SIZES);
	MemoryContextReset(scratch);
	caller = MemoryContextSwitchTo(scratch);
	if (!OidIsValid(english))
		english = get_ts_dict_oid(list_make2(makeString("pg_catalog"), makeString("english_stem")),
								  false);
	dictionary = lookup_ts_dictionary_cache(english);
	found = (TSLexeme *) DatumGetPointer(FunctionCall4(
		&dictionary->lexize, PointerGetDatum(dictionary->dictData), PointerGetDatum(word.text),
		Int32GetDatum(word.length), PointerGetDatum(NULL)));
	MemoryContextSwitchTo(caller);
	return found != NULL ? found->lexeme : NULL;
}

bool
word_is_stop(TextSpan word)
{
	return may_be_english(word) && lexize_word(word) == NULL;
}

static void
cache_stem(CachedStem *cached, TextSpan word)
{
	TextSpan stem = span_of(lexize_word(word));

	/* A stop word is its own stem, so that names such as "order_by" and "is_on" are found. */
	if (stem.length == 0 || stem.length > (int) sizeof(cached->stem))
		stem = word;
	Assert(word.length <= (int) sizeof(cached->word));
	*cached = (CachedStem){.word_length = word.length, .stem_length = stem.length};
	memcpy(cached->word, word.text, word.length);
	memcpy(cached->stem, stem.text, stem.length);
}

TextSpan
word_stem(TextSpan word)
{
	static CachedStem recent[16384];
	CachedStem *cached;

	if (word.length <= 2 || !may_be_english(word))
		return word;
	cached = &recent[hash_bytes((const unsigned char *) word.text, word.length) % lengthof(recent)];
	if (!span_equals((TextSpan){cached->word, cached->word_length}, word))
		cache_stem(cached, word);
	return (TextSpan){cached->stem, cached->stem_length};
}
