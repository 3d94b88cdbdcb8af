/*
 * patterns.h
 *		The formats of text that a profile recognizes, such as email addresses.
 *
 * The SQL fragments here all test a value that the surrounding query calls "v".
 */
#ifndef CATALOG_DIALECTS_PATTERNS_H
#define CATALOG_DIALECTS_PATTERNS_H

typedef enum TextPattern
{
	PATTERN_URL,
	PATTERN_EMAIL,
	PATTERN_UUID,
	PATTERN_SSN,
	PATTERN_CARD_NUMBER,
	PATTERN_IBAN,
	PATTERN_IP_ADDRESS,
	PATTERN_PHONE,
	PATTERN_COUNT
} TextPattern;

extern const char *const pattern_names[PATTERN_COUNT];

/* The text "v" without the separators that people type in such numbers. */
#define CARD_DIGITS "translate(v, ' -', '')"
#define IBAN_CHARACTERS "translate(v, ' ', '')"

/*
 * For the Luhn checksum of card numbers, which doubles every second digit and adds up the
 * digits of the result.  A digit's index in this string, from 0, is that sum: 7 is at index 5,
 * since 7 * 2 = 14 and 1 + 4 = 5.
 */
#define LUHN_DOUBLED "'0516273849'"

/* The parts of the matching expression that differ between dialects. */
typedef struct PatternSql
{
	const char *match_format;			  /* for printf, with a text and a regular expression */
	const char *length;					  /* the cheapest way to get the length of "v" */
	const char *checksums[PATTERN_COUNT]; /* conditions on "v", for card numbers and IBANs */
} PatternSql;

/* Return an expression that gives the name of the pattern that the text "v" has, or NULL. */
extern char *patterns_expression(const PatternSql *sql);

#endif
