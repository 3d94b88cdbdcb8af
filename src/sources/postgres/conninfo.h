/*
 * conninfo.h
 *		What a connection's conninfo may say, and what we add to it.
 */
#ifndef CATALOG_CONNINFO_H
#define CATALOG_CONNINFO_H

#include "sources/source.h"

/* Keywords and their values, for libpq. */
typedef struct Conninfo
{
	List *keywords;
	List *values;
} Conninfo;

extern Conninfo conninfo_split(const char *text);

/* Refuses a password in it, and, unless it is trusted, all that borrows the server's identity. */
extern Conninfo conninfo_parse(const Connection *connection);

/* The same, with the password and the settings that a scan needs. */
extern Conninfo conninfo_for_scan(const Connection *connection);

extern const char *conninfo_get(Conninfo conninfo, const char *keyword);
extern void conninfo_set(Conninfo *conninfo, const char *keyword, const char *value);

/* At least one, which may be libpq's default. */
extern int conninfo_host_count(Conninfo conninfo);

/* The "host", "hostaddr" or "port" of the nth host, or "" for the default.  One may serve all. */
extern const char *conninfo_of_host(Conninfo conninfo, const char *keyword, int n);

#endif
