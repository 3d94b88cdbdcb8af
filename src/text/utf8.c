/*
 * utf8.c
 *		Helpers for UTF-8 text: validating, repairing, shortening and case folding.
 *
 * Text from sources may be ill-formed, and must be repaired before it is stored. It never needs
 * converting, since the extension installs only in UTF8 databases. This file is also linked into
 * the test programs in test/standalone, so it must not need a running server.
 */
#include "postgres.h"

#include <unicode/uchar.h>

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"

#include "text/utf8.h"

#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"
#define REPLACEMENT_CODE_POINT 0xFFFD
#define CAPITAL_I_WITH_DOT 0x130
#define CAPITAL_SIGMA 0x3A3
#define SMALL_I_AND_COMBINING_DOT "i\xCC\x87"
#define SMALL_FINAL_SIGMA "\xCF\x82"

size_t
utf8_valid_prefix(const char *bytes, size_t length)
{
	Assert(length <= PG_INT32_MAX);
	return pg_encoding_verifymbstr(PG_UTF8, bytes, (int) length);
}

char *
utf8_clean_copy(const char *bytes, size_t length)
{
	size_t at = utf8_valid_prefix(bytes, length);
	StringInfoData clean;

	if (at == length)
		return pnstrdup(bytes, length);

	/* utf8_valid_prefix reads all that it is given, so calling it for each bad byte is quadratic.
	 */
	initStringInfo(&clean);
	appendBinaryStringInfo(&clean, bytes, (int) at);
	while (at < length)
	{
		int width = pg_encoding_verifymbchar(PG_UTF8, bytes + at, (int) (length - at));

		if (width > 0)
			appendBinaryStringInfo(&clean, bytes + at, width);
		else
			appendStringInfoString(&clean, REPLACEMENT_CHARACTER);
		at += Max(width, 1);
	}
	return clean.data;
}

const char *
utf8_clean(const char *string)
{
	const char *at = string;
	size_t length;

	if (string == NULL)
		return NULL;

	/* A scan cleans millions of short ASCII strings, for which this one pass is enough. */
	while (*at != '\0' && !IS_HIGHBIT_SET(*at))
		at++;
	if (*at == '\0')
		return string;
	length = strlen(string);
	return utf8_valid_prefix(string, length) == length ? string : utf8_clean_copy(string, length);
}

char *
utf8_put(char *to, uint32 code)
{
	Assert(code <= UCHAR_MAX_VALUE);
	if (code == 0 || is_utf16_surrogate_first(code) || is_utf16_surrogate_second(code))
		code = REPLACEMENT_CODE_POINT;
	return to + pg_utf_mblen(unicode_to_utf8(code, (unsigned char *) to));
}

size_t
utf8_clip(const char *bytes, size_t length, size_t limit)
{
	if (length <= limit)
		return length;
	while (limit > 0 && (bytes[limit] & 0xC0) == 0x80)
		limit--;
	return limit;
}

char *
utf8_excerpt(const char *bytes, size_t length, size_t limit)
{
	size_t shown = utf8_clip(bytes, length, limit);
	char *excerpt = utf8_clean_copy(bytes, shown);
	size_t kept = 0;

	for (const char *c = excerpt; *c != '\0'; c++)
	{
		if ((unsigned char) *c > ' ' && *c != 0x7F)
			excerpt[kept++] = *c;
		else if (kept > 0 && excerpt[kept - 1] != ' ')
			excerpt[kept++] = ' ';
	}
	if (kept > 0 && excerpt[kept - 1] == ' ')
		kept--;
	excerpt[kept] = '\0';
	return shown < length ? psprintf("%s...", excerpt) : excerpt;
}

static bool
is_cased(pg_wchar code)
{
	return u_hasBinaryProperty((UChar32) code, UCHAR_CASED);
}

/* Whether a character belongs to a word.  A qualified name such as a_b.c counts as one word. */
static bool
continues_word(pg_wchar code)
{
	return code == '_' || code == '.' || u_hasBinaryProperty((UChar32) code, UCHAR_POSIX_ALNUM);
}

/* Whether the text begins with a cased letter, after any digits, underscores and dots. */
static bool
cased_letter_follows(const unsigned char *rest)
{
	rest += strspn((const char *) rest, "0123456789_.");
	return *rest != 0 && is_cased(utf8_to_unicode(rest));
}

/*
 * utf8_lower() for text that is not all ASCII.
 *
 * A capital sigma has a special lower case at the end of a word. ICU's u_strToLower finds the
 * ends of words by other rules than continues_word(), so its results would not always match the
 * keys that are already stored. We therefore have ICU map one character at a time.
 */
static char *
unicode_lower(const char *string)
{
	const unsigned char *next = (const unsigned char *) utf8_clean(string);
	bool in_cased_word = false;
	StringInfoData lower;

	initStringInfo(&lower);
	while (*next != 0)
	{
		pg_wchar code = utf8_to_unicode(next);
		unsigned char encoded[8] = {0};

		next += pg_utf_mblen(next);

		/* A dotted I becomes two characters, and a sigma has its own form at the end of a word. */
		if (code == CAPITAL_I_WITH_DOT)
			appendStringInfoString(&lower, SMALL_I_AND_COMBINING_DOT);
		else if (code == CAPITAL_SIGMA && in_cased_word && !cased_letter_follows(next))
			appendStringInfoString(&lower, SMALL_FINAL_SIGMA);
		else
			appendStringInfoString(&lower,
								   (char *) unicode_to_utf8(u_tolower((UChar32) code), encoded));

		in_cased_word = is_cased(code) || (in_cased_word && continues_word(code));
	}
	return lower.data;
}

char *
utf8_lower(const char *string)
{
	char *lower = pstrdup(string);

	for (char *c = lower; *c != '\0'; c++)
	{
		if (IS_HIGHBIT_SET(*c))
		{
			pfree(lower);
			return unicode_lower(string);
		}
		*c = (char) pg_ascii_tolower(*c);
	}
	return lower;
}
