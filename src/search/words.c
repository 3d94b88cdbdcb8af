/*
 * words.c
 *		Splitting text into the words that are indexed and searched for.
 *
 * A word ends at any character that is not a letter or digit, between a letter and a digit, and
 * where camelCase starts a new part.  Text in a script without spaces, such as Chinese, gives
 * each character and each pair of adjacent characters.  Words are "folded": put in lower case,
 * and stripped of accents.  ICU classifies characters, so nothing depends on a locale.
 *
 * Any change to the resulting words needs a new INDEX_FORMAT.
 */
#include "postgres.h"

#include <unicode/uchar.h>

#include "common/unicode_norm.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"

#include "search/words.h"

/* A word, and the folded form of one character, stop growing once they have this many bytes. */
#define LONGEST_PART 64
#define LONGEST_FOLDING 12

/* Text without spaces is processed this many characters at a time. */
#define UNSPACED_CHUNK 256

typedef enum CharacterClass
{
	CLASS_SEPARATOR,
	CLASS_LOWER, /* also letters that have no case */
	CLASS_UPPER,
	CLASS_DIGIT,
	CLASS_ACCENT,  /* a combining mark that is dropped */
	CLASS_UNSPACED /* of a script that has no spaces between words */
} CharacterClass;

typedef struct Character
{
	pg_wchar code;
	uint8 class; /* a CharacterClass */
	uint8 width; /* its length in the text, in bytes */
	uint8 folded_length;
	char folded[LONGEST_FOLDING + MAX_MULTIBYTE_CHAR_LEN];
} Character;

typedef struct Splitter
{
	const char *end;
	WordCallback callback;
	void *argument;
} Splitter;

/* The ASCII characters, classified at the first call of words_split. */
static Character ascii[128];

/* Return whether a character is Thai, Lao, Myanmar, Khmer, Chinese, Japanese or Korean. */
static bool
is_unspaced(pg_wchar code)
{
	static const pg_wchar ranges[][2] = {{0x0E01, 0x0EFF}, {0x1000, 0x103F}, {0x1100, 0x11FF},
										 {0x1780, 0x17D3}, {0x3005, 0x3007}, {0x3041, 0x30FA},
										 {0x30FC, 0x30FF}, {0x3400, 0x9FFF}, {0xAC00, 0xD7FF},
										 {0xF900, 0xFAFF}, {0xFF66, 0xFF9F}, {0x20000, 0x3FFFF}};

	for (size_t i = 0; i < lengthof(ranges); i++)
	{
		if (code >= ranges[i][0] && code <= ranges[i][1])
			return true;
	}
	return false;
}

/* Return whether a character is a combining accent, or a Hebrew or Arabic vowel mark. */
static bool
is_accent(pg_wchar code)
{
	return (code >= 0x300 && code <= 0x36F) || (code >= 0x5B0 && code <= 0x5BD) ||
		   (code >= 0x64B && code <= 0x655);
}

/*
 * Return the folded form of a letter that NFKD does not decompose, such as "ss" for sharp s, or
 * NULL for any other. The last item turns the Greek final sigma into the ordinary one.
 */
static const char *
spelled_out(pg_wchar lower)
{
	static const struct
	{
		pg_wchar code;
		const char *text;
	} letters[] = {{0xDF, "ss"}, {0xE6, "ae"},	{0xF0, "d"},		{0xF8, "o"},
				   {0xFE, "th"}, {0x111, "d"},	{0x127, "h"},		{0x131, "i"},
				   {0x142, "l"}, {0x153, "oe"}, {0x3C2, "\xCF\x83"}};

	for (size_t i = 0; i < lengthof(letters); i++)
	{
		if (letters[i].code == lower)
			return letters[i].text;
	}
	return NULL;
}

/* Fill in a character's folded form: decomposed, in lower case, and without accents. */
static void
fold_character(Character *character)
{
	pg_wchar *pieces = unicode_normalize(UNICODE_NFKD, (pg_wchar[]){character->code, 0});

	for (pg_wchar *piece = pieces; *piece != 0 && character->folded_length < LONGEST_FOLDING;
		 piece++)
	{
		pg_wchar lower = (pg_wchar) u_tolower((UChar32) *piece);
		unsigned char encoded[8] = {0};
		const char *text = spelled_out(lower);

		if (is_accent(lower))
			continue;
		if (text == NULL)
			text = (char *) unicode_to_utf8(lower, encoded);
		for (; *text != '\0'; text++)
			character->folded[character->folded_length++] = *text;
	}
	Assert(character->folded_length <= sizeof(character->folded));
	pfree(pieces);
}

/*
 * Return whether a character is alphabetic or a decimal digit.  All signs of the Indic scripts
 * count too, except the danda (a full stop): a virama or nukta is not alphabetic, but it stands
 * inside a word.
 */
static bool
is_word_character(pg_wchar code)
{
	return u_hasBinaryProperty((UChar32) code, UCHAR_POSIX_ALNUM) ||
		   (code >= 0x900 && code <= 0xDFF && code != 0x964);
}

/* Return whether a character is in upper case or title case. */
static bool
is_capital(pg_wchar code)
{
	return u_isUUppercase((UChar32) code) || u_istitle((UChar32) code);
}

static Character
classify(pg_wchar code, int width)
{
	Character character = {.code = code, .class = CLASS_SEPARATOR, .width = width};

	if (is_unspaced(code))
		character.class = CLASS_UNSPACED;
	else if (is_accent(code))
		character.class = CLASS_ACCENT;
	else if (is_word_character(code))
	{
		fold_character(&character);
		if (character.folded[0] >= '0' && character.folded[0] <= '9')
			character.class = CLASS_DIGIT;
		else
			character.class = is_capital(code) ? CLASS_UPPER : CLASS_LOWER;
	}
	return character;
}

/* Classify a multibyte character, through a cache.  A truncated one counts as a space. */
static const Character *
wide_character_at(const unsigned char *at, const unsigned char *end)
{
	static Character recent[1024];
	int width = pg_utf_mblen(at);
	pg_wchar code;
	Character *known;

	if (width == 1 || width > end - at)
		return &ascii[' '];
	code = utf8_to_unicode(at);
	known = &recent[code % lengthof(recent)];
	if (known->code != code || known->width != width)
		*known = classify(code, width);
	return known;
}

/*
 * Classify the character at a position.  The result is valid until the next call.  The end of
 * the text counts as a space.
 */
static inline const Character *
character_at(const Splitter *splitter, const char *at)
{
	if (at >= splitter->end)
		return &ascii[' '];
	if (!IS_HIGHBIT_SET(*at))
		return &ascii[(unsigned char) *at];
	return wide_character_at((const unsigned char *) at, (const unsigned char *) splitter->end);
}

static inline void
emit(const Splitter *splitter, TextSpan folded, const char *from, const char *to, WordRole role)
{
	if (folded.length > 0)
		splitter->callback(splitter->argument,
						   &(SearchWord){folded, {from, (int) (to - from)}, role});
}

/*
 * Return whether the capital just before "next" begins a new word after an acronym.  The "S" of
 * HTTPServer does, but the "D" of userIDs does not, since a lone "s" is a plural.
 */
static bool
ends_acronym(const Splitter *splitter, const char *next)
{
	if (character_at(splitter, next)->class != CLASS_LOWER)
		return false;
	return *next != 's' || character_at(splitter, next + 1)->class == CLASS_LOWER;
}

/*
 * Fold one number, or one part of a camelCase word, into "folded".  Returns the end of the part
 * in the text.  The buffer must hold MAX_WORD_BYTES: bytes are written past *length.
 */
static const char *
fold_part(const Splitter *splitter, const char *at, char *folded, int *length)
{
	CharacterClass before = character_at(splitter, at)->class;
	const char *start = at;
	int used = 0;

	for (;;)
	{
		Character next;

		if (before != CLASS_DIGIT && at < splitter->end && *at >= 'a' && *at <= 'z')
		{
			folded[used] = *at++;
			used += used < LONGEST_PART;
			before = CLASS_LOWER;
			continue;
		}
		next = *character_at(splitter, at);
		if (next.class != CLASS_ACCENT)
		{
			if (next.class != before && !(before == CLASS_UPPER && next.class == CLASS_LOWER))
				break;
			if (next.class == CLASS_UPPER && at > start && ends_acronym(splitter, at + next.width))
				break;
			before = next.class;
		}
		Assert(used + sizeof(next.folded) <= MAX_WORD_BYTES);
		memcpy(folded + used, next.folded, sizeof(next.folded));
		used += used < LONGEST_PART ? next.folded_length : 0;
		at += next.width;
	}
	*length = used;
	return at;
}

/*
 * Return the end of a word that is all lower-case ASCII, or "start" for any other.  Most words
 * are of that kind, and need no folded copy.
 */
static inline const char *
end_of_plain_word(const Splitter *splitter, const char *start)
{
	const char *at = start;

	while (at < splitter->end && *at >= 'a' && *at <= 'z')
		at++;
	if (at - start > LONGEST_PART ||
		(at < splitter->end && (IS_HIGHBIT_SET(*at) || (*at >= 'A' && *at <= 'Z'))))
		return start;
	return at;
}

/*
 * Report a number, or a run of letters: each camelCase part, and then the whole if it has
 * several.  Returns the end of the run.
 */
static const char *
split_spaced(const Splitter *splitter, const char *start)
{
	char folded[3 * MAX_WORD_BYTES];
	bool is_number = character_at(splitter, start)->class == CLASS_DIGIT;
	const char *at = start;
	int joined = 0;
	int parts = 0;

	do
	{
		char *part = folded + Min(joined, LONGEST_PART);
		const char *from = at;
		int length;

		at = fold_part(splitter, from, part, &length);
		emit(splitter, (TextSpan){part, length}, from, at, WORD_PLAIN);
		joined = Min(joined + length, LONGEST_PART + 1);
		parts++;
	} while (!is_number && character_at(splitter, at)->class == CLASS_UPPER);

	if (parts > 1 && joined <= LONGEST_PART)
		emit(splitter, (TextSpan){folded, joined}, start, at, WORD_JOINED);
	return at;
}

/*
 * Return whether NFKC may change an unspaced character or join it to its neighbour. That is so for
 * Hangul jamo, the kana voicing marks, and compatibility and half-width forms. Most unspaced text
 * is ideographs and Hangul syllables, which skip the normalization.
 */
static bool
needs_composing(pg_wchar code)
{
	return (code >= 0x1100 && code <= 0x11FF) || code == 0x3099 || code == 0x309A || code >= 0xF900;
}

/*
 * Report each character and each adjacent pair in a run of unspaced text, and return where to go
 * on.  If the run had to be normalized, positions are lost, so each word's range is the whole
 * run.
 */
static const char *
split_unspaced(const Splitter *splitter, const char *start)
{
	pg_wchar codes[UNSPACED_CHUNK + 1];
	const char *positions[UNSPACED_CHUNK + 1] = {start};
	pg_wchar *composed = codes;
	bool is_respelled = false;
	const Character *next;
	int count = 0;

	while (count < UNSPACED_CHUNK &&
		   (next = character_at(splitter, positions[count]))->class == CLASS_UNSPACED)
	{
		is_respelled |= needs_composing(next->code);
		codes[count] = next->code;
		positions[count + 1] = positions[count] + next->width;
		count++;
	}
	codes[count] = 0;
	if (is_respelled)
		composed = unicode_normalize(UNICODE_NFKC, codes);

	for (int i = 0; composed[i] != 0; i++)
	{
		unsigned char pair[4 * MAX_MULTIBYTE_CHAR_LEN] = {0};
		int first = pg_utf_mblen(unicode_to_utf8(composed[i], pair));
		bool is_last = composed[i + 1] == 0;
		const char *from = positions[is_respelled ? 0 : i];

		emit(splitter, (TextSpan){(char *) pair, first}, from,
			 positions[is_respelled ? count : i + 1], i == 0 && is_last ? WORD_PLAIN : WORD_SINGLE);
		if (is_last)
			break;
		unicode_to_utf8(composed[i + 1], pair + first);
		emit(splitter, span_of((char *) pair), from, positions[is_respelled ? count : i + 2],
			 WORD_PLAIN);
	}
	if (is_respelled)
		pfree(composed);

	/* The next chunk of a long run repeats the last character, so that no pair is lost. */
	return positions[count == UNSPACED_CHUNK ? count - 1 : count];
}

void
words_split(TextSpan text, WordCallback callback, void *argument)
{
	Splitter splitter = {.callback = callback, .argument = argument};
	const char *at = text.text;

	if (text.length == 0)
		return;
	if (ascii[lengthof(ascii) - 1].width == 0)
	{
		for (pg_wchar code = 0; code < lengthof(ascii); code++)
			ascii[code] = classify(code, 1);
	}
	for (splitter.end = at + text.length; at < splitter.end;)
	{
		const char *plain_end = end_of_plain_word(&splitter, at);
		const Character *next = character_at(&splitter, at);

		if (plain_end > at)
		{
			emit(&splitter, (TextSpan){at, (int) (plain_end - at)}, at, plain_end, WORD_PLAIN);
			at = plain_end;
		}
		else if (next->class == CLASS_SEPARATOR || next->class == CLASS_ACCENT)
			at += next->width;
		else if (next->class == CLASS_UNSPACED)
			at = split_unspaced(&splitter, at);
		else
			at = split_spaced(&splitter, at);
		CHECK_FOR_INTERRUPTS();
	}
}
