/*
 * packed.h
 *		A dataset's columns as its row holds them: names, types, nullable and
 *		comments, in four arrays side by side.
 */
#ifndef CATALOG_PACKED_H
#define CATALOG_PACKED_H

#include "db/sql.h"
#include "sources/sink.h"

typedef struct PackedColumns
{
	SqlArg names;
	SqlArg types;
	SqlArg nullable;
	SqlArg comments;
} PackedColumns;

extern PackedColumns columns_pack(const SourceColumn *columns, int count);

/* From the four columns of the row that begin at "first". */
extern const SourceColumn *columns_unpack(SqlRow row, int first, int *count);

#endif
