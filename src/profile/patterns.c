/*
 * patterns.c
 *		The formats that a profile looks for in text.
 */
#include "postgres.h"

#include "profile/patterns.h"

typedef struct Pattern
{
	const char *name;
	const char *guard; /* far cheaper than the expression, and false for most other text */
	const char *subject;
	const char *expression;	 /* read alike by both engines */
	const char *checksum[2]; /* by Dialect */
} Pattern;

#define CARD_DIGITS "translate(v, ' -', '')"
#define IBAN_CHARACTERS "translate(v, ' ', '')"
#define OCTET "(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
#define HEX "[0-9a-fA-F]"
#define GROUPS HEX "{1,4}(?::" HEX "{1,4})"

/* A digit's place in this string is the sum of the digits of its double. */
#define LUHN_DOUBLED "'0516273849'"

/* The first that fits counts. */
/* clang-format off */
static const Pattern patterns[] = {
	{"url", "v LIKE '%://%'", "v", "[a-zA-Z][a-zA-Z0-9+.-]*://\\S+", {NULL}},
	{"email", "v LIKE '%@%'", "v", "[^@\\s/:]+@[^@\\s/:]+\\.[A-Za-z]{2,}", {NULL}},
	{"uuid", "v LIKE '________-____-____-____-____________'", "v", HEX "{8}(?:-" HEX "{4}){3}-" HEX "{12}", {NULL}},
	{"ssn", "v LIKE '___-__-____'", "v", "(?!000|666)[0-9]{3}-(?!00)[0-9]{2}-(?!0000)[0-9]{4}", {NULL}},

	/* By the issuers' prefixes and lengths, since one number in ten passes the check by chance. */
	{"card_number", "v < '7' AND v >= '2' AND v LIKE '_____________%'", CARD_DIGITS,
	 "4[0-9]{12}(?:[0-9]{3}){0,2}|(?:5[1-5]|2[2-7]|35)[0-9]{14}|3[47][0-9]{13}|3[068][0-9]{12}|6[0-9]{15,18}",
	 {[DIALECT_POSTGRES] =
	  "(SELECT sum(strpos(CASE k % 2 WHEN 1 THEN '0123456789' ELSE " LUHN_DOUBLED " END, c) - 1) % 10 = 0 "
	  " FROM unnest(string_to_array(reverse(" CARD_DIGITS "), NULL)) WITH ORDINALITY AS u (c, k))",
	  /* The state is twice the sum, plus one before a digit that is doubled. */
	  [DIALECT_TRINO] =
	  "reduce(regexp_extract_all(reverse(v), '[0-9]'), BIGINT '0', (s, c) -> "
	  "  s + IF(s % 2 = 0, 2 * strpos('0123456789', c) - 1, 2 * strpos(" LUHN_DOUBLED ", c) - 3), "
	  "  s -> s / 2 % 10 = 0)"}},

	{"iban", "v >= 'A' AND v < '[' AND v LIKE '_______________%' AND substr(v, 3, 1) BETWEEN '0' AND '9'", IBAN_CHARACTERS,
	 "[A-Z]{2}[0-9]{2}[A-Z0-9]{11,30}",
	 {[DIALECT_POSTGRES] =
	  "(SELECT string_agg(CASE WHEN ascii(c) < 65 THEN c ELSE (ascii(c) - 55)::text END, '' ORDER BY k <= 4, k)::numeric % 97 = 1 "
	  " FROM unnest(string_to_array(" IBAN_CHARACTERS ", NULL)) WITH ORDINALITY AS u (c, k))",
	  [DIALECT_TRINO] =
	  "reduce(regexp_extract_all(substr(v, 5) || substr(v, 1, 4), '[0-9A-Z]'), BIGINT '0', "
	  "  (s, c) -> (s * IF(c <= '9', 10, 100) + from_base(c, 36)) % 97, s -> s = 1)"}},

	{"ip_address", "v LIKE '%.%.%.%'", "v", OCTET "(?:\\." OCTET "){3}(?:/[0-9]{1,2})?", {NULL}},
	{"ip_address", "v LIKE '%:%:%'", "v",
	 "(?:" GROUPS "{7}|(?:" GROUPS "{0,6})?::(?:" GROUPS "{0,6})?)(?:/[0-9]{1,3})?", {NULL}},

	/* Bare digits are too many other things. */
	{"phone", "v < ':' AND v LIKE '_________%' AND (v < '1' OR v LIKE '% %' OR v LIKE '%-%' OR v LIKE '%.%')", "v",
	 "\\+[1-9][0-9 ()-]{6,20}[0-9]|(?:\\+?1[ .-])?(?:\\([2-9][0-9]{2}\\) ?|[2-9][0-9]{2}[ .-])[0-9]{3}[ .-][0-9]{4}|"
	 "0[1-9][0-9]{0,3}(?: [0-9]{2,8}){1,4}", {NULL}},
};
/* clang-format on */

char *
patterns_sql(Dialect dialect)
{
	StringInfoData out;

	initStringInfo(&out);
	appendStringInfo(&out, "CASE WHEN %slength(v) > 2000 THEN NULL",
					 dialect == DIALECT_POSTGRES ? "octet_" : "");
	for (size_t i = 0; i < lengthof(patterns); i++)
	{
		const Pattern *pattern = &patterns[i];
		const char *match = psprintf(dialect == DIALECT_POSTGRES ? "%s ~ '^(?:%s)$'"
																 : "regexp_like(%s, '^(?:%s)$')",
									 pattern->subject, pattern->expression);

		/* AND promises no order, and a checksum may fail on other text. */
		if (pattern->checksum[dialect] != NULL)
			match = psprintf("CASE WHEN %s THEN %s END", match, pattern->checksum[dialect]);
		appendStringInfo(&out, " WHEN %s AND %s THEN '%s'", pattern->guard, match, pattern->name);
	}
	appendStringInfoString(&out, " END");
	return out.data;
}

List *
patterns_names(void)
{
	List *names = NIL;

	for (size_t i = 0; i < lengthof(patterns); i++)
	{
		if (i == 0 || strcmp(patterns[i].name, patterns[i - 1].name) != 0)
			names = lappend(names, pstrdup(patterns[i].name));
	}
	return names;
}
