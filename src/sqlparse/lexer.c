/*
 * lexer.c
 *		Splits a SQL statement into tokens, and pairs its brackets.
 *
 * Each skip_ and read_ function returns a pointer to the text after what it consumed.
 */
#include "postgres.h"

#include "sqlparse/characters.h"
#include "sqlparse/lexer.h"
#include "sqlparse/quoting.h"
#include "text/utf8.h"

typedef struct SqlLexer
{
	SqlWorkspace *work;
	const Dialect *dialect;
	const char *sql;
	char *folded;		 /* a copy of "sql" with ASCII letters in lower case */
	const char *run_end; /* the end of the last run of operator characters */
	SqlToken *tokens;
	int count;
	int capacity;
	int openers[MAX_NESTING]; /* the positions of the open brackets among the tokens */
	int depth;
} SqlLexer;

StaticAssertDecl(MAX_NESTING <= PG_UINT8_MAX, "SqlToken.depth must be able to hold MAX_NESTING");

/* Returns "end", where the quote or comment at "start" ends.  Raises an error if that is NULL. */
static const char *
closed(const SqlLexer *lexer, const char *start, const char *end, const char *what)
{
	if (end == NULL)
		sql_syntax_error(lexer->sql, start, psprintf("the %s is never closed", what));
	return end;
}

/* Skips white space and comments. */
static const char *
skip_space(const SqlLexer *lexer, const char *c)
{
	for (;;)
	{
		if (is_ascii_space(*c))
			c++;
		else if (starts_comment(c))
			c = closed(lexer, c, sql_comment_end(lexer->dialect, c), "comment");
		else
			return c;
	}
}

static const char *
skip_string(const SqlLexer *lexer, const char *quote, bool has_backslashes)
{
	return closed(lexer, quote, sql_string_end(lexer->dialect, quote, has_backslashes), "quote");
}

/* Interns a name, truncated to the dialect's limit. */
static SqlSymbol *
name_symbol(const SqlLexer *lexer, const char *bytes, size_t length)
{
	size_t limit = lexer->dialect->max_name_bytes;

	if (limit > 0 && length > limit)
		length = utf8_clip(bytes, length, limit);
	return symbol_of_bytes(lexer->work, bytes, (int) length);
}

/* Reads the optional UESCAPE clause after a U& literal, and sets the escape character. */
static const char *
read_uescape(const SqlLexer *lexer, const char *end, char *escape)
{
	const char *c = skip_space(lexer, end);

	*escape = '\\';
	if (!starts_with(lexer->folded + (c - lexer->sql), "uescape") ||
		starts_word(lexer->dialect, c[7]) || is_digit(c[7]))
		return end;
	c = skip_space(lexer, c + 7);
	if (c[0] != '\'' || c[1] <= ' ' || c[1] > '~' || c[2] != '\'' ||
		strchr("0123456789abcdefABCDEF+'\"", c[1]) != NULL)
		sql_syntax_error(lexer->sql, c, "invalid Unicode escape character");
	*escape = c[1];
	return c + 3;
}

/* Reads a string or a quoted name.  "is_unicode" says that U& came before the quote. */
static const char *
read_quoted(SqlLexer *lexer, SqlToken *token, const char *quote, bool is_unicode)
{
	char closer = closing_name_quote(lexer->dialect, *quote);
	const char *end = closer != '\0'
						  ? closed(lexer, quote, sql_quoted_end(quote, closer, false), "quote")
						  : skip_string(lexer, quote, false);
	char escape = '\0';
	char *text;
	const SqlSymbol *name;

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

/* Reads a word, or a literal with a prefix such as X'00' or U&'text'. */
static const char *
read_word(SqlLexer *lexer, SqlToken *token, const char *start)
{
	const Dialect *dialect = lexer->dialect;
	const char *folded = lexer->folded + token->start;
	const char *c = start;

	if (*folded == 'u' && c[1] == '&' &&
		(c[2] == '\'' || (dialect->has_unicode_names && closing_name_quote(dialect, c[2]) != '\0')))
		return read_quoted(lexer, token, c + 2, true);
	if (is_string_prefix(dialect, c))
	{
		token->kind = TOKEN_STRING;
		/* Only E'...' has backslash escapes. */
		return skip_string(lexer, c + 1, *folded == 'e');
	}
	c = word_end(dialect, c);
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
skip_number(const SqlLexer *lexer, const char *start)
{
	const char *c = start;

	if (c[0] == '0' && c[1] != '\0' && strchr("xXoObB", c[1]) != NULL &&
		isxdigit((unsigned char) c[2]))
		c += 2 + strspn(c + 2, "0123456789abcdefABCDEF_");
	else
	{
		c = skip_digits(c);
		if (*c == '.' && c[1] != '.') /* 1..9 is a range */
			c = skip_digits(c + 1);
		if ((*c | 0x20) == 'e' && is_digit(c[1 + (c[1] == '+' || c[1] == '-')]))
			c = skip_digits(c + 2);
	}
	if (starts_word(lexer->dialect, *c))
		sql_syntax_error(lexer->sql, start, "a name that starts with a digit needs quotes");
	return c;
}

/*
 * Returns the length of an operator where users can define their own.  The rule is
 * PostgreSQL's: an operator is the longest run of operator characters, but it may end in +
 * or - only if it has a character that standard operators lack.  So "a*-b" has two
 * operators.
 */
static int
custom_operator_length(SqlLexer *lexer, const char *start)
{
	bool has_nonstandard = false;
	int length = 0;

	/*
	 * If we are still inside the last run, only the + and - that were cut from its end are
	 * left, and each is an operator.  Scanning them again would take quadratic time.
	 */
	if (start < lexer->run_end)
		return 1;
	for (; start[length] != '\0' && strchr("+-*/<>=~!@#%^&|`?", start[length]) != NULL &&
		   !starts_comment(start + length);
		 length++)
		has_nonstandard |= strchr("+-*/<>=", start[length]) == NULL;
	lexer->run_end = start + length;
	while (!has_nonstandard && length > 1 && (start[length - 1] == '+' || start[length - 1] == '-'))
		length--;
	return length;
}

/* Returns the length of the standard operator at c, or 0 if there is none. */
static int
standard_operator_length(const char *c)
{
	/* The operators of two characters, back to back: <> <= >= != || -> => */
	static const char pairs[] = "<><=>=!=||->=>";

	for (const char *pair = pairs; *pair != '\0'; pair += 2)
	{
		if (c[0] == pair[0] && c[1] == pair[1])
			return 2;
	}
	return strchr("+-*/%<>=", *c) != NULL;
}

/* Remembers an opening bracket, or links a closing bracket to the one that it closes. */
static void
pair_bracket(SqlLexer *lexer, SqlToken *token, const char *at)
{
	SqlToken *opener;

	if (*at == '(' || *at == '[')
	{
		if (lexer->depth == MAX_NESTING)
			workspace_limit_error("levels of nesting", MAX_NESTING);
		lexer->openers[lexer->depth++] = lexer->count;
		return;
	}
	opener = lexer->depth > 0 ? &lexer->tokens[lexer->openers[--lexer->depth]] : NULL;
	if (opener == NULL || lexer->sql[opener->start] != (*at == ')' ? '(' : '['))
		sql_syntax_error(lexer->sql, at, "the bracket closes nothing");
	opener->to_closer = (int) (token - opener);
}

static const char *
read_operator_or_punctuation(SqlLexer *lexer, SqlToken *token, const char *c)
{
	const Dialect *dialect = lexer->dialect;
	int length = 1;

	token->kind = TOKEN_PUNCTUATION;
	if (*c == '(' || *c == ')' || *c == '[' || *c == ']')
		pair_bracket(lexer, token, c);
	else if (*c == '.')
		length += c[1] == '.';
	else if (*c == ':')
		length += c[1] == ':' || c[1] == '=';
	else if (!(is_among(*c, ",;") || is_among(*c, dialect->extra_punctuation)) ||
			 (c[0] == '|' && c[1] == '|'))
	{
		length = dialect->has_custom_operators ? custom_operator_length(lexer, c)
											   : standard_operator_length(c);
		if (length == 0)
			sql_syntax_error(lexer->sql, c, "unexpected character");

		/* "=>" and a lambda's "->" are punctuation. */
		if (length != 2 || c[1] != '>' || (*c != '=' && (*c != '-' || !dialect->has_lambdas)))
			token->kind = TOKEN_OPERATOR;
	}
	token->symbol = symbol_of_bytes(lexer->work, c, length);
	return c + length;
}

static const char *
read_token(SqlLexer *lexer, SqlToken *token, const char *c)
{
	const Dialect *dialect = lexer->dialect;

	if (starts_word(dialect, *c))
		return read_word(lexer, token, c);
	if (*c == '\'' || closing_name_quote(dialect, *c) != '\0')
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
	if (sql_starts_dollar_string(dialect, c))
	{
		token->kind = TOKEN_STRING;
		return closed(lexer, c, sql_dollar_string_end(c), "dollar quote");
	}
	return read_operator_or_punctuation(lexer, token, c);
}

/* Returns a blank token at the end of the array.  This may move the earlier tokens. */
static SqlToken *
next_token(SqlLexer *lexer, const char *at)
{
	int start = (int) (at - lexer->sql);

	CHECK_FOR_INTERRUPTS();
	if (lexer->count == lexer->capacity)
	{
		lexer->work->bytes += lexer->capacity * sizeof(SqlToken);
		lexer->capacity *= 2;
		lexer->tokens = repalloc(lexer->tokens, lexer->capacity * sizeof(SqlToken));
	}
	lexer->tokens[lexer->count] = (SqlToken){.start = start, .end = start, .depth = lexer->depth};
	return &lexer->tokens[lexer->count];
}

SqlToken *
sql_tokenize(SqlWorkspace *work, const char *sql)
{
	size_t length = strnlen(sql, MAX_STATEMENT_BYTES + 1);
	SqlLexer lexer = {.work = work,
					  .dialect = work->dialect,
					  .sql = sql,
					  .run_end = sql,
					  .capacity = 16 + length / 4};
	const char *c;

	if (length > (size_t) MAX_STATEMENT_BYTES)
		workspace_limit_error("bytes", MAX_STATEMENT_BYTES);
	if (utf8_valid_prefix(sql, length) < length)
		sql_syntax_error(sql, sql + utf8_valid_prefix(sql, length), "invalid UTF-8");
	lexer.tokens = workspace_alloc(work, lexer.capacity * sizeof(SqlToken));
	lexer.folded = workspace_alloc(work, length + 1);
	for (size_t i = 0; i < length; i++)
		lexer.folded[i] = sql[i] >= 'A' && sql[i] <= 'Z' ? sql[i] + ('a' - 'A') : sql[i];

	for (c = skip_space(&lexer, sql); *c != '\0'; c = skip_space(&lexer, c), lexer.count++)
	{
		SqlToken *token = next_token(&lexer, c);

		c = read_token(&lexer, token, c);
		token->end = (int) (c - sql);
		Assert(token->start < token->end && (size_t) token->end <= length);
	}
	if (lexer.depth > 0)
		sql_syntax_error(sql, sql + lexer.tokens[lexer.openers[lexer.depth - 1]].start,
						 "the bracket is never closed");
	for (int i = 0; i < TOKEN_LOOKAHEAD; i++, lexer.count++)
		next_token(&lexer, c);
	pfree(lexer.folded);
	return lexer.tokens;
}
