/*
 * packed.h
 *		Converting a dataset's columns to and from the four parallel arrays in its row.
 */
#ifndef CATALOG_PACKED_H
#define CATALOG_PACKED_H

#include "db/sql.h"
#include "sources/sink.h"

/* The arrays, as arguments of a statement. */
typedef struct PackedColumns
{
	SqlArg names;
	SqlArg types;
	SqlArg nullable;
	SqlArg comments;
} PackedColumns;

extern PackedColumns columns_pack(const SourceColumn *columns, int count);

/* Read the arrays from four consecutive columns of a row, in the order above, from "first" on. */
extern const SourceColumn *columns_unpack(SqlRow row, int first, int *count);

/*
 * Convert the columns' numbers to and from dataset.column_numbers.  That is null if they have none,
 * and empty if they count from 1 without a gap.  "numbers_at" is its position in the row.
 */
extern SqlArg column_numbers_pack(const SourceColumn *columns, int count);
extern const SourceColumn *numbered_columns_unpack(SqlRow row, int first, int numbers_at,
												   int *count);

#endif
