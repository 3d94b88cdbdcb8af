/*
 * extension.h
 *		The extension as this database has it installed.
 */
#ifndef CATALOG_EXTENSION_H
#define CATALOG_EXTENSION_H

/* InvalidOid when this database does not have the extension. */
extern Oid extension_owner(void);

/* Refuse tables of another version than this library's.  Every way to them calls it. */
extern void extension_require_own_version(void);

#endif
