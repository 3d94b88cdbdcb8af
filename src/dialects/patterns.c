/*
 * patterns.c
 *		The formats of text that a profile recognizes, such as email addresses.
 *
 * The source does the matching, with one CASE expression that is printed here.
 */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "dialects/patterns.h"

/* Longer text is not matched, to bound the cost of the regular expressions. */
#define LONGEST_MATCHED_TEXT 2000

#define OCTET "(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
#define HEX "[0-9a-fA-F]"
#define GROUPS HEX "{1,4}(?::" HEX "{1,4})"

typedef struct PatternRule
{
	TextPattern pattern;
	const char *guard;	 /* a cheap condition that rules out most other text */
	const char *subject; /* the text to match */
	const char *regex;	 /* in syntax that all dialects share */
} PatternRule;

const char *const pattern_names[PATTERN_COUNT] = {
	[PATTERN_URL] = "url",
	[PATTERN_EMAIL] = "email",
	[PATTERN_UUID] = "uuid",
	[PATTERN_SSN] = "ssn",
	[PATTERN_CARD_NUMBER] = "card_number",
	[PATTERN_IBAN] = "iban",
	[PATTERN_IP_ADDRESS] = "ip_address",
	[PATTERN_PHONE] = "phone",
};

/*
 * The first rule that matches wins.  In the guards, a run of _ before % is a minimum length,
 * and comparisons test the first character: in ASCII, '[' follows 'Z' and ':' follows '9'.
 */
/* clang-format off */
static const PatternRule rules[] = {
	{PATTERN_URL, "v LIKE '%://%'", "v", "[a-zA-Z][a-zA-Z0-9+.-]*://\\S+"},
	{PATTERN_EMAIL, "v LIKE '%@%'", "v", "[^@\\s/:]+@[^@\\s/:]+\\.[A-Za-z]{2,}"},
	{PATTERN_UUID, "v LIKE '________-____-____-____-____________'", "v", HEX "{8}(?:-" HEX "{4}){3}-" HEX "{12}"},
	{PATTERN_SSN, "v LIKE '___-__-____'", "v", "(?!000|666)[0-9]{3}-(?!00)[0-9]{2}-(?!0000)[0-9]{4}"},

	/* Require an issuer's prefix and length, since one number in ten passes Luhn by chance. */
	{PATTERN_CARD_NUMBER, "v < '7' AND v >= '2' AND v LIKE '_____________%'", CARD_DIGITS,
	 "4[0-9]{12}(?:[0-9]{3}){0,2}|(?:5[1-5]|2[2-7]|35)[0-9]{14}|3[47][0-9]{13}|3[068][0-9]{12}|6[0-9]{15,18}"},

	{PATTERN_IBAN, "v >= 'A' AND v < '[' AND v LIKE '_______________%' AND substr(v, 3, 1) BETWEEN '0' AND '9'", IBAN_CHARACTERS,
	 "[A-Z]{2}[0-9]{2}[A-Z0-9]{11,30}"},

	{PATTERN_IP_ADDRESS, "v LIKE '%.%.%.%'", "v", OCTET "(?:\\." OCTET "){3}(?:/[0-9]{1,2})?"},
	{PATTERN_IP_ADDRESS, "v LIKE '%:%:%'", "v",
	 "(?:" GROUPS "{7}|(?:" GROUPS "{0,6})?::(?:" GROUPS "{0,6})?)(?:/[0-9]{1,3})?"},

	/* Require a + or separators, since bare digits could be any kind of number. */
	{PATTERN_PHONE, "v < ':' AND v LIKE '_________%' AND (v < '1' OR v LIKE '% %' OR v LIKE '%-%' OR v LIKE '%.%')", "v",
	 "\\+[1-9][0-9 ()-]{6,20}[0-9]|(?:\\+?1[ .-])?(?:\\([2-9][0-9]{2}\\) ?|[2-9][0-9]{2}[ .-])[0-9]{3}[ .-][0-9]{4}|"
	 "0[1-9][0-9]{0,3}(?: [0-9]{2,8}){1,4}"},
};
/* clang-format on */

char *
patterns_expression(const PatternSql *sql)
{
	StringInfoData out;

	initStringInfo(&out);
	appendStringInfo(&out, "CASE WHEN %s > %d THEN NULL", sql->length, LONGEST_MATCHED_TEXT);
	for (size_t i = 0; i < lengthof(rules); i++)
	{
		const PatternRule *rule = &rules[i];
		const char *checksum = sql->checksums[rule->pattern];
		const char *match =
			psprintf(sql->match_format, rule->subject, psprintf("'^(?:%s)$'", rule->regex));

		/* A checksum can raise an error on other text, and only CASE fixes the order of tests. */
		if (checksum != NULL)
			match = psprintf("CASE WHEN %s THEN %s END", match, checksum);
		appendStringInfo(&out, " WHEN %s AND %s THEN '%s'", rule->guard, match,
						 pattern_names[rule->pattern]);
	}
	appendStringInfoString(&out, " END");
	return out.data;
}
