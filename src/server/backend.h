/*
 * backend.h
 *		The start-up and the idle wait that HTTP workers (worker.c) and executors (executor.c) have
 *		in common.
 */
#ifndef CATALOG_BACKEND_H
#define CATALOG_BACKEND_H

/*
 * Connect to catalog.http_database. From then on, query cancels are held off except during a
 * request's transaction, because an error anywhere else would end the process.
 */
extern void backend_connect(void);

/*
 * Sleep until the latch is set, the socket is readable or the time is up, and then handle
 * signals. Every call must pass the same socket, which may be PGINVALID_SOCKET.
 */
extern void backend_wait(pgsocket socket, long milliseconds);

#endif
