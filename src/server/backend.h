/*
 * backend.h
 *		What workers and executors alike do as processes of the database.
 */
#ifndef CATALOG_BACKEND_H
#define CATALOG_BACKEND_H

/* From here on a cancel is held off, except within a request's transaction. */
extern void backend_connect(void);

/* Until the latch is set, the socket (always the same, or none) is readable, or the time is up. */
extern void backend_wait(pgsocket socket, long milliseconds);

#endif
