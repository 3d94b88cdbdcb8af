/*
 * listener.h
 *		The listening socket, and the files that TLS needs.
 */
#ifndef CATALOG_LISTENER_H
#define CATALOG_LISTENER_H

/* These log a mistake in the settings, and end the process for good. */
extern pgsocket listener_open(void); /* it waits while the port is taken */
extern char *listener_read_pem(const char *setting, const char *path, bool is_key);
extern void listener_give_up(const char *reason, const char *hint) __attribute__((noreturn));

#endif
