/*
 * conninfo.h
 *		Parsing and checking the option "conninfo", a libpq connection string.
 */
#ifndef CATALOG_CONNINFO_H
#define CATALOG_CONNINFO_H

#include "sources/source.h"

/* A parsed connection string, as two parallel lists of strings. */
typedef struct Conninfo
{
	List *keywords;
	List *values;
} Conninfo;

/* Parse a connection string. Only its syntax is checked. */
extern Conninfo conninfo_split(const char *text);

/*
 * Parse a connection's "conninfo". Refuses a password in it. For a connection that is not
 * trusted, also refuses anything that would sign in with the server's own identity.
 */
extern Conninfo conninfo_parse(const Connection *connection);

/* The same, and adds the password and the settings needed to connect. */
extern Conninfo conninfo_for_scan(const Connection *connection);

extern const char *conninfo_get(Conninfo conninfo, const char *keyword);
extern void conninfo_set(Conninfo *conninfo, const char *keyword, const char *value);

/* The number of hosts to try. It is 1 if none is named, for libpq's default. */
extern int conninfo_host_count(Conninfo conninfo);

/*
 * The "host", "hostaddr" or "port" of the nth host, or "" for the default. If the keyword has
 * fewer values than there are hosts, its last value applies.
 */
extern const char *conninfo_of_host(Conninfo conninfo, const char *keyword, int n);

#endif
