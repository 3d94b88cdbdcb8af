/*
 * listener.h
 *		The listening socket, and the files that TLS needs.
 */
#ifndef CATALOG_LISTENER_H
#define CATALOG_LISTENER_H

#include "base/compat.h"

/* It waits while the port is taken.  A mistake in the address ends the process for good. */
extern pgsocket listener_open(void);

/* These log what is wrong with the files, and at the next reload make way for a new process. */
extern char *listener_read_pem(const char *setting, const char *path, bool is_key);
extern COMPAT_NORETURN void listener_await_files(const char *reason, const char *hint);

#endif
