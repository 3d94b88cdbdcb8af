/*
 * skip_scan.h
 *		The executor's part of the index scan that skips hidden datasets.  skip_path.c plans it.
 */
#ifndef CATALOG_SKIP_SCAN_H
#define CATALOG_SKIP_SCAN_H

#include "nodes/extensible.h"

#define SKIP_SCAN_NAME "catalog skip"

/*
 * The members of the plan's custom_private, which is a list of OIDs.  An operator follows them for
 * each member of custom_exprs.  The scan returns the rows for which "ref operator expression" holds
 * for all of them, except that the first ones compare the columns before the reference, one each.
 */
typedef enum SkipScanSetting
{
	SKIP_SCAN_INDEX,
	SKIP_SCAN_IS_BACKWARD,
	SKIP_SCAN_FIXED_COLUMNS, /* how many columns of the index come before the reference */
	SKIP_SCAN_FIRST_OPERATOR
} SkipScanSetting;

extern const CustomScanMethods skip_scan_methods;

#endif
