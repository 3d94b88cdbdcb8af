/*
 * ddl_reader.h
 *		The state and the functions that the files behind ddl.h share.
 */
#ifndef CATALOG_SQLPARSE_DDL_READER_H
#define CATALOG_SQLPARSE_DDL_READER_H

#include "sqlparse/ddl.h"
#include "sqlparse/parser.h"

#define DDL_TABLE_WORDS "table|foreign table"
#define DDL_VIEW_WORDS "view|materialized view"
#define DDL_ROUTINE_WORDS "function|procedure|routine|aggregate"

typedef struct DdlReader
{
	SqlParser parser;
	PointerVector changes;
} DdlReader;

/* ddl_elements.c */

extern DdlChange *ddl_add(DdlReader *r, DdlAction action, DdlObject object, NamePath name);

/* Adds a DDL_UNREAD, and skips the rest of the statement. */
extern void ddl_add_unread(DdlReader *r, const char *reason);

extern bool ddl_at_end(const SqlParser *p);

/* These skip to the end of the statement, or to the end of an item of a list. */
extern void ddl_skip_statement(SqlParser *p);
extern void ddl_skip_item(SqlParser *p);

/* Parses a dotted name of at most this many parts. */
extern NamePath ddl_parse_name(SqlParser *p, int max_parts);
extern NamePath ddl_parse_table_name(SqlParser *p);

/* These parse a type, and return its text.  The second adds its names to the change's mentions. */
extern const char *ddl_parse_type(SqlParser *p);
extern const char *ddl_parse_used_type(SqlParser *p, DdlChange *change);

/* Returns the value of the string literal that comes next. */
extern const char *ddl_parse_string(SqlParser *p);

/* Adds the names from "first" up to the next token to the change's mentions. */
extern void ddl_note_mentions(SqlParser *p, DdlChange *change, const SqlToken *first);

/* Parses a routine's list of parameters, if one comes next. */
extern void ddl_parse_parameters(SqlParser *p, DdlChange *routine);

/* If a list in parentheses comes next, adds the first word of each item to change->names. */
extern void ddl_parse_column_names(SqlParser *p, DdlChange *change);

/* Parses the definition of a column or a constraint, in CREATE TABLE or after ADD. */
extern void ddl_parse_element(DdlReader *r, NamePath table);

/* ddl_create.c and ddl_alter.c: these parse what follows the first word. */
extern void ddl_parse_create(DdlReader *r);
extern void ddl_parse_alter(DdlReader *r);

#endif
