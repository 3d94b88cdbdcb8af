/*
 * lexer.c
 *		Splits a SQL statement into tokens.
 *
 * A comment or a string ends exactly where the dialect's own server ends it:
 * otherwise a statement could show us one thing and do another.
 */
#include "postgres.h"

#include "sqlparse/lexer.h"
#include "text/utf8.h"

#define EXCERPT_BYTES 40

typedef struct Lexer
{
	Workspace *work;
	const SqlDialect *dialect;
	const char *sql;
	char *folded;		   /* the same with ASCII in lower case */
	const char *signs_end; /* up to here are signs that an operator before them gave back */
	Token *tokens;
	int count;
	int capacity;
	int openers[MAX_NESTING];
	int depth;
} Lexer;

void
sql_syntax_error(const char *sql, const char *at, const char *cause)
{
	int position = 1;

	for (const char *c = sql; c < at; c++)
		position += (*c & 0xC0) != 0x80;
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("cannot parse SQL at character %d: %s", position, cause),
			*at == '\0' ? errdetail("The statement ends there.")
						: errdetail("The text there is \"%s\".",
									utf8_excerpt(at, strlen(at), EXCERPT_BYTES)));
}

static inline bool
is_digit(char c)
{
	return c >= '0' && c <= '9';
}

/* Whether c is one of the characters, which may be NULL. */
static inline bool
is_among(char c, const char *characters)
{
	return characters != NULL && strchr(characters, c) != NULL;
}

/* Returns the character that ends a quoted name which starts with c, or NUL if c starts none. */
static inline char
closing_name_quote(const Lexer *lexer, char c)
{
	for (const char *pair = lexer->dialect->name_quotes; *pair != '\0'; pair += 2)
	{
		if (pair[0] == c)
			return pair[1];
	}
	return '\0';
}

static inline bool
starts_word(const Lexer *lexer, char c)
{
	return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' ||
		   (IS_HIGHBIT_SET(c) && lexer->dialect->has_non_ascii_names);
}

static inline bool
starts_comment(const char *c)
{
	return (c[0] == '-' && c[1] == '-') || (c[0] == '/' && c[1] == '*');
}

static const char *
skip_block_comment(const Lexer *lexer, const char *start)
{
	int depth = 1;

	for (const char *c = start + 2; *c != '\0'; c++)
	{
		if (c[0] == '*' && c[1] == '/')
		{
			if (--depth == 0)
				return c + 2;
			c++;
		}
		else if (c[0] == '/' && c[1] == '*' && lexer->dialect->has_nested_comments)
		{
			depth++;
			c++;
		}
	}
	sql_syntax_error(lexer->sql, start, "the comment is never closed");
}

static const char *
skip_space(const Lexer *lexer, const char *c)
{
	for (;;)
	{
		if (is_ascii_space(*c))
			c++;
		else if (!starts_comment(c))
			return c;
		else if (*c == '-')
			c += strcspn(c, "\r\n");
		else
			c = skip_block_comment(lexer, c);
	}
}

/* PostgreSQL joins two strings that have a line break, and no block comment, between them. */
static const char *
skip_string(const Lexer *lexer, const char *quote, bool has_backslashes)
{
	for (;;)
	{
		const char *end = sql_skip_quoted(lexer->sql, quote, '\'', has_backslashes);
		bool has_break = false;

		for (quote = end; is_ascii_space(*quote) || (quote[0] == '-' && quote[1] == '-');)
		{
			has_break |= *quote == '\n' || *quote == '\r';
			quote += *quote == '-' ? strcspn(quote, "\r\n") : 1;
		}
		if (!lexer->dialect->has_continued_strings || !has_break || *quote != '\'')
			return end;
	}
}

static Symbol *
name_symbol(const Lexer *lexer, const char *bytes, size_t length)
{
	size_t limit = lexer->dialect->max_name_bytes;

	if (limit > 0 && length > limit)
		length = utf8_clip(bytes, length, limit);
	return symbol_of_bytes(lexer->work, bytes, (int) length);
}

/* What may follow a U& literal. */
static const char *
read_uescape(const Lexer *lexer, const char *end, char *escape)
{
	const char *c = skip_space(lexer, end);

	*escape = '\\';
	if (!starts_with(lexer->folded + (c - lexer->sql), "uescape") || starts_word(lexer, c[7]) ||
		is_digit(c[7]))
		return end;
	c = skip_space(lexer, c + 7);
	if (c[0] != '\'' || c[1] <= ' ' || c[1] > '~' || c[2] != '\'' ||
		strchr("0123456789abcdefABCDEF+'\"", c[1]) != NULL)
		sql_syntax_error(lexer->sql, c, "invalid Unicode escape character");
	*escape = c[1];
	return c + 3;
}

static const char *
read_quoted(Lexer *lexer, Token *token, const char *quote, bool is_unicode)
{
	char closer = closing_name_quote(lexer, *quote);
	const char *end = closer != '\0' ? sql_skip_quoted(lexer->sql, quote, closer, false)
									 : skip_string(lexer, quote, false);
	char escape = '\0';
	char *text;
	const Symbol *name;

	if (is_unicode)
		end = read_uescape(lexer, end, &escape);
	token->kind = closer != '\0' ? TOKEN_QUOTED_NAME : TOKEN_STRING;
	if (token->kind == TOKEN_STRING)
	{
		token->escape = escape;
		return end;
	}
	text = sql_unquote(lexer->sql, quote, closer, escape);
	if (*text == '\0')
		sql_syntax_error(lexer->sql, quote, "a name cannot be empty");
	name = symbol_of_name(lexer->work, text);
	token->symbol = name_symbol(lexer, name->text, name->length);
	pfree(text);
	return end;
}

static const char *
read_word(Lexer *lexer, Token *token, const char *start)
{
	const SqlDialect *dialect = lexer->dialect;
	const char *folded = lexer->folded + token->start;
	const char *c = start;

	if (*folded == 'u' && c[1] == '&' &&
		(c[2] == '\'' || (dialect->has_unicode_names && closing_name_quote(lexer, c[2]) != '\0')))
		return read_quoted(lexer, token, c + 2, true);
	if (c[1] == '\'' && is_among(*folded, dialect->string_prefixes))
	{
		token->kind = TOKEN_STRING;
		return skip_string(lexer, c + 1, *folded == 'e');
	}
	while (starts_word(lexer, *c) || is_digit(*c) || (*c == '$' && dialect->has_dollars_in_names))
		c++;
	token->kind = TOKEN_WORD;
	token->symbol = name_symbol(lexer, folded, c - start);
	return c;
}

static const char *
skip_digits(const char *c)
{
	while (is_digit(*c) || (*c == '_' && is_digit(c[1])))
		c++;
	return c;
}

static const char *
skip_number(const Lexer *lexer, const char *start)
{
	const char *c = start;

	if (c[0] == '0' && c[1] != '\0' && strchr("xXoObB", c[1]) != NULL &&
		isxdigit((unsigned char) c[2]))
		c += 2 + strspn(c + 2, "0123456789abcdefABCDEF_");
	else
	{
		c = skip_digits(c);
		if (*c == '.')
			c = skip_digits(c + 1);
		if ((*c | 0x20) == 'e' && is_digit(c[1 + (c[1] == '+' || c[1] == '-')]))
			c = skip_digits(c + 2);
	}
	if (starts_word(lexer, *c))
		sql_syntax_error(lexer->sql, start, "a name that starts with a digit needs quotes");
	return c;
}

/* An operator may end with a sign only if it has a character that SQL's own operators lack. */
static int
custom_operator_length(Lexer *lexer, const char *start)
{
	bool is_exotic = false;
	int length = 0;

	if (start < lexer->signs_end)
		return 1;
	for (; start[length] != '\0' && strchr("+-*/<>=~!@#%^&|`?", start[length]) != NULL &&
		   !starts_comment(start + length);
		 length++)
		is_exotic |= strchr("+-*/<>=", start[length]) == NULL;
	lexer->signs_end = start + length;
	while (!is_exotic && length > 1 && (start[length - 1] == '+' || start[length - 1] == '-'))
		length--;
	return length;
}

static int
standard_operator_length(const char *c)
{
	static const char pairs[] = "<><=>=!=||->=>";

	for (const char *pair = pairs; *pair != '\0'; pair += 2)
	{
		if (c[0] == pair[0] && c[1] == pair[1])
			return 2;
	}
	return strchr("+-*/%<>=", *c) != NULL;
}

static void
pair_bracket(Lexer *lexer, Token *token, const char *at)
{
	Token *opener;

	if (*at == '(' || *at == '[')
	{
		if (lexer->depth == MAX_NESTING)
			workspace_refuse("levels of nesting", MAX_NESTING);
		lexer->openers[lexer->depth++] = lexer->count;
		return;
	}
	opener = lexer->depth > 0 ? &lexer->tokens[lexer->openers[--lexer->depth]] : NULL;
	if (opener == NULL || lexer->sql[opener->start] != (*at == ')' ? '(' : '['))
		sql_syntax_error(lexer->sql, at, "the bracket closes nothing");
	opener->to_partner = (int) (token - opener);
}

static const char *
read_sign(Lexer *lexer, Token *token, const char *c)
{
	const SqlDialect *dialect = lexer->dialect;
	int length = 1;

	token->kind = TOKEN_PUNCTUATION;
	if (*c == '(' || *c == ')' || *c == '[' || *c == ']')
		pair_bracket(lexer, token, c);
	else if (*c == ':')
		length += c[1] == ':' || c[1] == '=';
	else if (!(is_among(*c, ",.;") || is_among(*c, dialect->extra_punctuation)) ||
			 (c[0] == '|' && c[1] == '|'))
	{
		length = dialect->has_custom_operators ? custom_operator_length(lexer, c)
											   : standard_operator_length(c);
		if (length == 0)
			sql_syntax_error(lexer->sql, c, "unexpected character");
		if (length != 2 || c[1] != '>' || (*c != '=' && (*c != '-' || !dialect->has_lambdas)))
			token->kind = TOKEN_OPERATOR;
	}
	token->symbol = symbol_of_bytes(lexer->work, c, length);
	return c + length;
}

static const char *
read_token(Lexer *lexer, Token *token, const char *c)
{
	const SqlDialect *dialect = lexer->dialect;
	const char *end;

	if (starts_word(lexer, *c))
		return read_word(lexer, token, c);
	if (*c == '\'' || closing_name_quote(lexer, *c) != '\0')
		return read_quoted(lexer, token, c, false);
	if (is_digit(*c) || (*c == '.' && is_digit(c[1])))
	{
		token->kind = TOKEN_NUMBER;
		return skip_number(lexer, c);
	}
	if ((*c == '$' && is_digit(c[1]) && dialect->has_numbered_parameters) ||
		(*c == '?' && dialect->has_question_mark_parameters))
	{
		token->kind = TOKEN_PARAMETER;
		return *c == '$' ? skip_digits(c + 1) : c + 1;
	}
	if (*c == '$' &&
		(c[1] == '$' ? dialect->has_dollar_quotes : dialect->has_tagged_dollar_quotes) &&
		(end = sql_skip_dollar_string(lexer->sql, c)) != NULL)
	{
		token->kind = TOKEN_STRING;
		return end;
	}
	return read_sign(lexer, token, c);
}

static Token *
next_token(Lexer *lexer, const char *at)
{
	int start = (int) (at - lexer->sql);

	CHECK_FOR_INTERRUPTS();
	if (lexer->count == lexer->capacity)
	{
		lexer->work->bytes += lexer->capacity * sizeof(Token);
		lexer->capacity *= 2;
		lexer->tokens = repalloc(lexer->tokens, lexer->capacity * sizeof(Token));
	}
	lexer->tokens[lexer->count] = (Token){.start = start, .end = start, .depth = lexer->depth};
	return &lexer->tokens[lexer->count];
}

Token *
sql_tokenize(Workspace *work, const char *sql)
{
	size_t length = strnlen(sql, MAX_STATEMENT_BYTES + 1);
	Lexer lexer = {.work = work,
				   .dialect = work->dialect,
				   .sql = sql,
				   .signs_end = sql,
				   .capacity = 16 + length / 4};
	const char *c;

	if (length > (size_t) MAX_STATEMENT_BYTES)
		workspace_refuse("bytes", MAX_STATEMENT_BYTES);
	if (utf8_valid_prefix(sql, length) < length)
		sql_syntax_error(sql, sql + utf8_valid_prefix(sql, length), "invalid UTF-8");
	lexer.tokens = workspace_alloc(work, lexer.capacity * sizeof(Token));
	lexer.folded = workspace_alloc(work, length + 1);
	for (size_t i = 0; i < length; i++)
		lexer.folded[i] = sql[i] >= 'A' && sql[i] <= 'Z' ? sql[i] + ('a' - 'A') : sql[i];

	for (c = skip_space(&lexer, sql); *c != '\0'; c = skip_space(&lexer, c), lexer.count++)
	{
		Token *token = next_token(&lexer, c);

		c = read_token(&lexer, token, c);
		token->end = (int) (c - sql);
	}
	if (lexer.depth > 0)
		sql_syntax_error(sql, sql + lexer.tokens[lexer.openers[lexer.depth - 1]].start,
						 "the bracket is never closed");
	for (int i = 0; i < LOOKAHEAD; i++, lexer.count++)
		next_token(&lexer, c);
	pfree(lexer.folded);
	return lexer.tokens;
}
