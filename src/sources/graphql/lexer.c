/*
 * lexer.c
 *		Splits GraphQL text into tokens.
 *
 * The lexer accepts exactly the specification's tokens, because a document that passes may
 * be stored unchanged.  It has no length checks: it reads ahead only past characters that
 * it has found not to be the terminating NUL.  Each scan_* function returns the end of its
 * token.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "miscadmin.h"

#include "base/limits.h"
#include "sources/graphql/lexer.h"
#include "sources/graphql/string_values.h"
#include "text/utf8.h"

#define EXCERPT_BYTES 40

static inline bool
is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool
starts_name(char c)
{
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

static const char *
end_of_name(const char *at)
{
	while (starts_name(*at) || is_digit(*at))
		at++;
	return at;
}

bool
gql_is_name(const char *text)
{
	return starts_name(*text) && *end_of_name(text) == '\0';
}

bool
gql_is_enum_value(const char *text)
{
	return gql_is_name(text) && strcmp(text, "true") != 0 && strcmp(text, "false") != 0 &&
		   strcmp(text, "null") != 0;
}

/*
 * Raise a syntax error.  A lenient lexer records the failure instead, and returns an empty
 * text to continue from, so that its next token is the end.
 */
static const char *
refuse(GqlLexer *lexer, const char *cause)
{
	if (!lexer->lenient)
		gql_fail(lexer->line, "%s", cause);
	lexer->failed = true;
	lexer->kind = GQL_TOKEN_END;
	lexer->start = lexer->end = "";
	return lexer->end;
}

/* Like refuse(), quoting the text from "start" to "end". */
static const char *
refuse_text(GqlLexer *lexer, const char *cause, const char *start, const char *end)
{
	if (lexer->lenient)
		return refuse(lexer, cause);
	return refuse(lexer,
				  psprintf("%s \"%s\"", cause, utf8_excerpt(start, end - start, EXCERPT_BYTES)));
}

static const char *
refuse_character(GqlLexer *lexer, const char *at)
{
	pg_wchar code = utf8_to_unicode((const unsigned char *) at);
	char cause[64];

	if (code > ' ' && code < 0x7F)
		snprintf(cause, sizeof(cause), "unexpected character \"%c\"", *at);
	else
		snprintf(cause, sizeof(cause), "unexpected character U+%04X", code);
	return refuse(lexer, cause);
}

/* Skip white space, commas, comments and byte order marks, and count the lines. */
static const char *
skip_ignored(GqlLexer *lexer, const char *at)
{
	for (;;)
	{
		if (*at == ' ' || *at == '\t' || *at == ',')
			at++;
		else if (*at == '\n' || *at == '\r')
			lexer->end_line += document_ends_line(at++);
		else if (*at == '#')
			at += strcspn(at, "\r\n");
		else if (at[0] == '\xEF' && at[1] == '\xBB' && at[2] == '\xBF')
			at += 3;
		else
			return at;
	}
}

static const char *
scan_block_string(GqlLexer *lexer, const char *at)
{
	for (at += 3;; at++)
	{
		at += strcspn(at, "\"\\\r\n");
		if (*at == '\0')
			return refuse(lexer, "a block string is never closed");
		if (strncmp(at, "\"\"\"", 3) == 0)
			return at + 3;
		if (strncmp(at, "\\\"\"\"", 4) == 0)
			at += 3;
		else
			lexer->end_line += document_ends_line(at);
	}
}

static const char *
scan_string(GqlLexer *lexer, const char *at)
{
	for (at++;;)
	{
		const char *stop = at + strcspn(at, "\"\\\r\n");

		at = stop;
		if (*stop == '"')
			return stop + 1;
		if (*stop != '\\')
			return refuse(lexer, "a string is not closed on its line");
		if (gql_read_escape(&at) < 0)
			return refuse_text(lexer, "invalid escape", stop,
							   stop + 1 + strcspn(stop + 1, " \"\r\n"));
	}
}

/* Advance past digits, and return whether there were any. */
static bool
skip_digits(const char **at)
{
	const char *start = *at;

	while (is_digit(**at))
		(*at)++;
	return *at > start;
}

static const char *
scan_number(GqlLexer *lexer, const char *start)
{
	const char *at = start + (*start == '-');
	bool valid = !(at[0] == '0' && is_digit(at[1])) && skip_digits(&at);

	if (valid && *at == '.')
	{
		at++;
		valid = skip_digits(&at);
	}
	if (valid && (*at == 'e' || *at == 'E'))
	{
		at += at[1] == '+' || at[1] == '-' ? 2 : 1;
		valid = skip_digits(&at);
	}
	if (!valid || *at == '.' || starts_name(*at))
		return refuse_text(lexer, "invalid number", start, end_of_name(at + (*at == '.')));
	return at;
}

/* Set the kind of the token that begins at "at", and return its end. */
static const char *
scan_token(GqlLexer *lexer, const char *at)
{
	lexer->kind = *at;
	switch (*at)
	{
		case '\0':
			return at;
		case '{':
		case '[':
		case '(':
			if (++lexer->depth <= MAX_NESTING)
				return at + 1;
			if (!lexer->lenient)
				ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("the GraphQL schema is nested deeper than %d levels at line %d",
							   MAX_NESTING, lexer->line));
			return refuse(lexer, "nested too deeply");
		case '}':
		case ']':
		case ')':
			lexer->depth--;
			return at + 1;
		case '!':
		case '$':
		case '&':
		case ':':
		case '=':
		case '@':
		case '|':
			return at + 1;
		case '.':
			return starts_with(at, "...") ? at + 3 : refuse_character(lexer, at);
		case '"':
			return at[1] == '"' && at[2] == '"' ? scan_block_string(lexer, at)
												: scan_string(lexer, at);
		default:
			break;
	}
	if (starts_name(*at))
	{
		lexer->kind = GQL_TOKEN_NAME;
		return end_of_name(at);
	}
	lexer->kind = GQL_TOKEN_NUMBER;
	return is_digit(*at) || *at == '-' ? scan_number(lexer, at) : refuse_character(lexer, at);
}

void
gql_advance(GqlLexer *lexer)
{
	int last_line = lexer->end_line;

	CHECK_FOR_INTERRUPTS();
	lexer->start = skip_ignored(lexer, lexer->end);

	/* An unexpected end of the text is reported on the last line that has a token. */
	lexer->line = *lexer->start == '\0' ? last_line : lexer->end_line;
	lexer->end = scan_token(lexer, lexer->start);
}

void
gql_start_lexer(GqlLexer *lexer, GqlSchema *schema, const char *text, bool lenient)
{
	*lexer = (GqlLexer){.schema = schema, .end = text, .end_line = 1, .lenient = lenient};
	gql_advance(lexer);
}

bool
gql_at_word(const GqlLexer *lexer, const char *word)
{
	size_t length = lexer->end - lexer->start;

	return lexer->kind == GQL_TOKEN_NAME && strncmp(word, lexer->start, length) == 0 &&
		   word[length] == '\0';
}

bool
gql_accept(GqlLexer *lexer, char kind)
{
	if (lexer->kind != kind)
		return false;
	gql_advance(lexer);
	return true;
}

bool
gql_accept_word(GqlLexer *lexer, const char *word)
{
	return gql_at_word(lexer, word) && gql_accept(lexer, GQL_TOKEN_NAME);
}

const char *
gql_accept_string(GqlLexer *lexer)
{
	char *value;

	if (lexer->kind != GQL_TOKEN_STRING)
		return NULL;
	value = gql_alloc(lexer->schema, lexer->end - lexer->start);
	gql_string_value(lexer->start, lexer->end, value);
	gql_advance(lexer);
	return value;
}

void
gql_unexpected(GqlLexer *lexer, const char *expected)
{
	if (lexer->lenient)
		refuse(lexer, expected);
	else if (lexer->kind == GQL_TOKEN_END)
		gql_fail(lexer->line, "expected %s, but the document ends: it may be cut short", expected);
	else if (lexer->kind == GQL_TOKEN_STRING)
		gql_fail(lexer->line, "expected %s, found a string", expected);
	else
		refuse_text(lexer, psprintf("expected %s, found", expected), lexer->start, lexer->end);
}

void
gql_expect(GqlLexer *lexer, char kind)
{
	const char quoted[] = {'"', kind, '"', '\0'};

	if (!gql_accept(lexer, kind))
		gql_unexpected(lexer, quoted);
}

GqlName *
gql_expect_name(GqlLexer *lexer, const char *expected)
{
	GqlName *name;

	if (lexer->kind != GQL_TOKEN_NAME)
		gql_unexpected(lexer, expected);
	name = gql_intern(lexer->schema, lexer->start, lexer->end - lexer->start);
	gql_advance(lexer);
	return name;
}
