/*
 * listener.h
 *		Opening the listening socket, and reading the TLS files.
 */
#ifndef CATALOG_LISTENER_H
#define CATALOG_LISTENER_H

#include "base/compat.h"

/*
 * Return the listening socket, waiting while the port is in use. If the address is invalid
 * or unsafe, log that and exit without being restarted.
 */
extern pgsocket listener_open(void);

/*
 * Return a PEM file's text. If the file cannot be read, or is a private key that every user may
 * access, this calls listener_restart_on_reload.
 */
extern char *listener_read_pem(const char *setting, const char *path, bool is_key);
/*
 * Log a problem with the TLS files, wait for a configuration reload, and exit to be
 * restarted. So a badly renewed certificate can be replaced without restarting the database.
 */
extern COMPAT_NORETURN void listener_restart_on_reload(const char *reason, const char *hint);

#endif
