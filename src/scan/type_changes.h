/*
 * type_changes.h
 *		Telling whether a column's new type is only a wider form of its old one.
 */
#ifndef CATALOG_TYPE_CHANGES_H
#define CATALOG_TYPE_CHANGES_H

/* The types are spelled as a source spells them.  The result is false unless it is certain. */
extern bool type_is_widened(const char *old, const char *new);

#endif
