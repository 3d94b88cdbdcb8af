/*
 * extension.h
 *		The owner and the version of the extension in this database.
 */
#ifndef CATALOG_EXTENSION_H
#define CATALOG_EXTENSION_H

/* Return the extension's owner, or InvalidOid if it is not installed. */
extern Oid extension_owner(void);

/* Return whether the extension is installed here in another version than this library's. */
extern bool extension_has_other_version(void);

/*
 * Raise an error if the installed version is not this library's.  All C code that opens our
 * tables calls this first, since another version's tables may have other columns.
 */
extern void extension_require_own_version(void);

#endif
