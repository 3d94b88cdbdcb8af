/*
 * commands.h
 *		Statements that move no data, but change what the later statements of a script do.
 */
#ifndef CATALOG_COMMANDS_H
#define CATALOG_COMMANDS_H

#include "sources/source.h"

typedef enum SqlCommand
{
	COMMAND_OTHER,
	COMMAND_ALTER,
	COMMAND_TRUNCATE,
	COMMAND_ROLLBACK
} SqlCommand;

/* Where a script's unqualified names are looked up.  What is not known is NULL. */
typedef struct NameDefaults
{
	SqlDefaults defaults;
	const char **search_path; /* see SqlSession */
	int search_path_count;
} NameDefaults;

/*
 * Recognize a statement that the parser has accepted.  If it sets the defaults, as USE and SET
 * search_path do, this changes *names, with strings that are allocated in the given context.
 * "initial" is what RESET returns to.
 */
extern SqlCommand command_read(const char *sql, const Dialect *dialect, NameDefaults *names,
							   SqlDefaults initial, MemoryContext context);

#endif
