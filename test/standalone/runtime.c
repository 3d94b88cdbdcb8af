/*
 * runtime.c
 *		The little of the server that the parsers of outside text use.
 *
 * Every palloc is a malloc of its own, so that AddressSanitizer sees each
 * overrun.  StringInfo, psprintf, hashing and UTF-8 come from libpgcommon.
 */
#include "postgres.h"

#include <setjmp.h>

#include "lib/ilist.h"
#include "miscadmin.h"
#include "utils/json.h"
#include "utils/memutils.h"

#include "runtime.h"

MemoryContext CurrentMemoryContext;
volatile sig_atomic_t InterruptPending;

static dlist_head chunks = DLIST_STATIC_INIT(chunks);
static MemoryContextCallback *callbacks;
static jmp_buf on_error;
static int error_code;
static char error_text[2048];

/* What a failed Assert calls. */
void
#if PG_VERSION_NUM >= 160000
ExceptionalCondition(const char *condition, const char *file, int line)
#else
ExceptionalCondition(const char *condition, const char *error_type, const char *file, int line)
#endif
{
	fprintf(stderr, "%s:%d: failed Assert(%s)\n", file, line, condition);
	abort();
}

void *
palloc(Size size)
{
	dlist_node *chunk;

	/* The server would raise an error that names no cause; a parser must refuse earlier. */
	if (!AllocSizeIsValid(size) || (chunk = malloc(sizeof(dlist_node) + size)) == NULL)
		abort();
	dlist_push_head(&chunks, chunk);
	return chunk + 1;
}

void *
palloc0(Size size)
{
	return memset(palloc(size), 0, size);
}

void *
palloc_extended(Size size, int flags)
{
	return (flags & MCXT_ALLOC_ZERO) != 0 ? palloc0(size) : palloc(size);
}

void
pfree(void *pointer)
{
	dlist_node *chunk = (dlist_node *) pointer - 1;

	dlist_delete(chunk);
	free(chunk);
}

void *
repalloc(void *pointer, Size size)
{
	dlist_node *chunk = (dlist_node *) pointer - 1;

	dlist_delete(chunk);
	if (!AllocSizeIsValid(size) || (chunk = realloc(chunk, sizeof(dlist_node) + size)) == NULL)
		abort();
	dlist_push_head(&chunks, chunk);
	return chunk + 1;
}

char *
pnstrdup(const char *in, Size len)
{
	size_t length = strnlen(in, len);
	char *copy = palloc(length + 1);

	memcpy(copy, in, length);
	copy[length] = '\0';
	return copy;
}

char *
pstrdup(const char *in)
{
	return pnstrdup(in, strlen(in));
}

/* Writes the same escapes as the server's function. */
void
escape_json(StringInfo buf, const char *str)
{
	static const char special[] = "\"\\\b\f\n\r\t";
	static const char letters[] = "\"\\bfnrt";

	appendStringInfoChar(buf, '"');
	for (; *str != '\0'; str++)
	{
		const char *found = strchr(special, *str);

		if (found != NULL)
			appendStringInfo(buf, "\\%c", letters[found - special]);
		else if ((unsigned char) *str < ' ')
			appendStringInfo(buf, "\\u%04x", *str);
		else
			appendStringInfoCharMacro(buf, *str);
	}
	appendStringInfoChar(buf, '"');
}

void
MemoryContextRegisterResetCallback(MemoryContext context, MemoryContextCallback *cb)
{
	cb->next = callbacks;
	callbacks = cb;
}

void
ProcessInterrupts(void)
{
}

void
check_stack_depth(void)
{
}

bool
errstart(int elevel, const char *domain)
{
	error_code = ERRCODE_INTERNAL_ERROR;
	return elevel >= ERROR;
}

bool
errstart_cold(int elevel, const char *domain)
{
	return errstart(elevel, domain);
}

int
errcode(int sqlerrcode)
{
	error_code = sqlerrcode;
	return 0;
}

int
errmsg(const char *fmt, ...)
{
	va_list arguments;

	for (int i = 0; i < 5; i++)
		error_text[i] = PGUNSIXBIT(error_code >> (6 * i));
	error_text[5] = ' ';
	va_start(arguments, fmt);
	vsnprintf(error_text + 6, sizeof(error_text) - 6, fmt, arguments);
	va_end(arguments);
	return 0;
}

/* elog is for what cannot happen, so reaching one is a finding. */
int
errmsg_internal(const char *fmt, ...)
{
	abort();
}

int
errdetail(const char *fmt, ...)
{
	return 0;
}

int
errhint(const char *fmt, ...)
{
	return 0;
}

void
errfinish(const char *filename, int lineno, const char *funcname)
{
	longjmp(on_error, 1);
}

StringInfo
standalone_read_file(FILE *file)
{
	StringInfo bytes = makeStringInfo();
	char block[65536];
	size_t length;

	while ((length = fread(block, 1, sizeof(block), file)) > 0)
		appendBinaryStringInfo(bytes, block, (int) length);
	return bytes;
}

const char *
standalone_run(StandaloneBody body, const char *bytes, size_t length)
{
	const char *volatile outcome = error_text;
	dlist_mutable_iter chunk;

	if (setjmp(on_error) == 0)
	{
		body(bytes, length);
		outcome = NULL;
	}

	for (; callbacks != NULL; callbacks = callbacks->next)
		callbacks->func(callbacks->arg);
	dlist_foreach_modify(chunk, &chunks) free(chunk.cur);
	dlist_init(&chunks);
	return outcome;
}
