/*
 * words.c
 *		Looks up a word in a list, such as the reserved words of a dialect.
 */
#include "postgres.h"

#include "sqlparse/lexer.h"

static int
compare_word(const void *word, const void *entry)
{
	return strcmp(word, *(const char *const *) entry);
}

bool
sql_word_in_sorted(const char *word, SortedWords list)
{
	return list.count > 0 &&
		   bsearch(word, list.words, list.count, sizeof(char *), compare_word) != NULL;
}

bool
sql_is_reserved(const SqlWorkspace *work, SqlSymbol *word)
{
	if (word->class == SYMBOL_UNKNOWN)
		word->class = sql_word_in_sorted(word->text, work->dialect->reserved_words)
						  ? SYMBOL_RESERVED
						  : SYMBOL_UNRESERVED;
	return word->class == SYMBOL_RESERVED;
}

bool
sql_word_in(const char *word, const char *list)
{
	for (;; list++)
	{
		const char *c = word;

		for (; *c != '\0' && *c != '|' && *c == *list; c++)
			list++;
		if (*c == '\0' && (*list == '|' || *list == '\0'))
			return true;
		if ((list = strchr(list, '|')) == NULL)
			return false;
	}
}
