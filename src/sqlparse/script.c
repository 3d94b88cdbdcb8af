/*
 * script.c
 *		Splits a text, such as a migration, into its statements.
 *
 * It does not use the lexer, which refuses a whole text for one bad character.  It shares the
 * lexer's rules for where quotes, comments and words end.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/limits.h"
#include "sqlparse/characters.h"
#include "sqlparse/quoting.h"
#include "sqlparse/script.h"
#include "text/utf8.h"

typedef struct Splitter
{
	const Dialect *dialect;
	const char *text;
	const char *text_end;
	SqlScript script;
	int capacity;
	const char *counted; /* the lines before this place have been counted */
	int line;
	bool expects_rows;	   /* the rows of a COPY may start on the next line */
	bool has_no_more_rows; /* the rest of the text has no line that ends such rows */
} Splitter;

/* What has been seen of the current statement. */
typedef struct Progress
{
	const char *start;
	const char *previous; /* the start of its last token */
	int parentheses;	  /* that are open */
	int blocks;			  /* each BEGIN that has had no END */
	bool defines_routine;
	bool reads_rows; /* it is COPY ... FROM STDIN */
} Progress;

/* Whether the word at c is this keyword. */
static bool
is_keyword(const Splitter *s, const char *c, const char *keyword)
{
	size_t length = strlen(keyword);

	return pg_strncasecmp(c, keyword, length) == 0 &&
		   word_end(s->dialect, c + length) == c + length;
}

/* Skips white space and comments, but not a comment that is never closed. */
static const char *
skip_space(const Splitter *s, const char *c, bool stops_at_line_end)
{
	for (;;)
	{
		const char *end;

		if (is_ascii_space(*c) && !(stops_at_line_end && *c == '\n'))
			c++;
		else if (starts_comment(c) && (end = sql_comment_end(s->dialect, c)) != NULL)
			c = end;
		else
			return c;
	}
}

/* Returns what follows the word, number, quote or single character at c. */
static const char *
skip_token(const Splitter *s, const char *c)
{
	const Dialect *dialect = s->dialect;
	const char *end = c + 1;

	if (starts_comment(c))
		end = NULL; /* skip_space has found that it is never closed */
	else if (*c == '\'')
		end = sql_string_end(dialect, c, false);
	else if (closing_name_quote(dialect, *c) != '\0')
		end = sql_quoted_end(c, closing_name_quote(dialect, *c), false);
	else if (sql_starts_dollar_string(dialect, c))
		end = sql_dollar_string_end(c);
	else if (starts_word(dialect, *c))
		end = is_string_prefix(dialect, c) ? sql_string_end(dialect, c + 1, (*c | 0x20) == 'e')
										   : word_end(dialect, c);
	else if (is_digit(*c))
	{
		while (is_digit(*end) || starts_word(dialect, *end) || (*end == '.' && end[1] != '.'))
			end++;
	}
	return end != NULL ? end : s->text_end;
}

/* Whether the END at c closes a BEGIN, rather than a CASE expression, an IF or a loop. */
static bool
ends_block(const Splitter *s, const Progress *progress, const char *c)
{
	static const char *const others[] = {"case", "if", "loop", "repeat", "while"};

	if (*progress->previous != ';' && !is_keyword(s, progress->previous, "atomic"))
		return false;
	c = skip_space(s, c + strlen("end"), false);
	for (size_t i = 0; i < lengthof(others); i++)
	{
		if (is_keyword(s, c, others[i]))
			return false;
	}
	return true;
}

/* Takes note of a word outside parentheses. */
static void
note_word(const Splitter *s, Progress *progress, const char *c)
{
	if (is_keyword(s, c, "function") || is_keyword(s, c, "procedure"))
		progress->defines_routine |= is_keyword(s, progress->previous, "create") ||
									 is_keyword(s, progress->previous, "replace") ||
									 is_keyword(s, progress->start, "with");
	else if (is_keyword(s, c, "stdin"))
		progress->reads_rows |=
			is_keyword(s, progress->previous, "from") && is_keyword(s, progress->start, "copy");
	else if (!progress->defines_routine)
		return;
	else if (s->dialect->has_inline_functions
				 ? is_keyword(s, c, "begin")
				 : is_keyword(s, c, "atomic") && is_keyword(s, progress->previous, "begin"))
		progress->blocks++;
	else if (progress->blocks > 0 && is_keyword(s, c, "end") && ends_block(s, progress, c))
		progress->blocks--;
}

/* Whether a semicolon, or psql's \g or one of its variants, ends the statement at c. */
static bool
ends_statement(const Splitter *s, const Progress *progress, const char *c)
{
	if (*c == ';')
		return progress->parentheses == 0 && progress->blocks == 0;
	return *c == '\0' || (s->dialect->has_client_commands && c[0] == '\\' && c[1] == 'g');
}

/* Returns the end of the last token of the statement that starts at progress->start. */
static const char *
statement_end(const Splitter *s, Progress *progress)
{
	const char *end = progress->start;

	for (const char *c = end; !ends_statement(s, progress, c); c = skip_space(s, end, false))
	{
		CHECK_FOR_INTERRUPTS();
		if (*c == '(')
			progress->parentheses++;
		else if (*c == ')' && progress->parentheses > 0)
			progress->parentheses--;
		else if (progress->parentheses == 0 && starts_word(s->dialect, *c))
			note_word(s, progress, c);
		progress->previous = c;
		end = skip_token(s, c);
	}
	return end;
}

/*
 * Returns the end of a command for psql.  That is the end of its line, or else the next backslash
 * outside quotes, which starts another command or returns to SQL.
 */
static const char *
command_end(const Splitter *s, Progress *progress)
{
	const char *c = progress->start + 1;
	bool takes_line = *c == '!' || is_keyword(s, c, "copy");
	const char *end = c;
	char quote = '\0';

	for (; *c != '\0' && *c != '\n' && (*c != '\\' || quote != '\0' || takes_line); c++)
	{
		if (*c == quote)
			quote = '\0';
		else if (quote == '\0' && is_among(*c, "'\"`"))
			quote = *c;
		else if (quote == '\'' && c[0] == '\\' && (c[1] == '\'' || c[1] == '\\'))
			c++;
		else if (quote == '\0' && is_ascii_space(c[-1]) && starts_word(s->dialect, *c))
		{
			progress->reads_rows |= takes_line && is_keyword(s, c, "stdin") &&
									is_keyword(s, progress->previous, "from");
			progress->previous = c;
		}
		if (!is_ascii_space(*c))
			end = c + 1;
	}
	return end;
}

/*
 * Given the end of the line of a COPY, returns what follows its rows, which end with the line
 * "\.".  Without that line, the rows were sent apart from the text, and nothing is skipped.
 */
static const char *
skip_rows(Splitter *s, const char *line_end)
{
	s->expects_rows = false;
	for (const char *c = line_end; !s->has_no_more_rows && c != NULL; c = strchr(c + 1, '\n'))
	{
		if (c[1] == '\\' && c[2] == '.' && (c[3] == '\0' || c[3] == '\r' || c[3] == '\n'))
			return c + 3;
	}
	s->has_no_more_rows = true;
	return line_end;
}

static void
add_statement(Splitter *s, const char *start, const char *end, bool is_client_command)
{
	SqlScript *script = &s->script;

	if (script->count == MAX_SCRIPT_STATEMENTS)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the SQL text has more than %d statements", MAX_SCRIPT_STATEMENTS));
	if (script->count == s->capacity)
	{
		s->capacity *= 2;
		script->statements = repalloc(script->statements, s->capacity * sizeof(ScriptStatement));
	}
	for (; s->counted < start; s->counted++)
		s->line += *s->counted == '\n';
	script->statements[script->count++] = (ScriptStatement){
		pnstrdup(start, end - start), (int) (start - s->text), s->line, is_client_command};
}

SqlScript
sql_split(const char *text, const Dialect *dialect)
{
	Splitter s = {.dialect = dialect,
				  .text = text,
				  .text_end = text + strlen(text),
				  .capacity = 4,
				  .counted = text,
				  .line = 1};
	const char *c = after_byte_order_mark(text);

	s.script.statements = palloc(s.capacity * sizeof(ScriptStatement));
	while (*(c = skip_space(&s, c, s.expects_rows)) != '\0')
	{
		Progress progress = {.start = c, .previous = c};
		bool is_command = dialect->has_client_commands && *c == '\\';

		if (*c == '\n')
			c = skip_rows(&s, c);
		else if (*c == ';')
			c++;
		else if (is_command && c[1] == '\\')
			c += 2;
		else
		{
			c = is_command ? command_end(&s, &progress) : statement_end(&s, &progress);
			add_statement(&s, progress.start, c, is_command);
			s.expects_rows |= progress.reads_rows && dialect->has_copy;
			if (!is_command)
				c = skip_space(&s, c, false);
		}
	}
	return s.script;
}
