/*
 * settings.h
 *		The settings catalog.http_*.
 */
#ifndef CATALOG_SERVER_SETTINGS_H
#define CATALOG_SERVER_SETTINGS_H

#define MAX_HTTP_WORKERS 64
#define MAX_HTTP_EXECUTORS 128

extern char *setting_http_listen;
extern char *setting_http_database;
extern int setting_http_workers;
extern int setting_http_executors;
extern char *setting_http_tls_cert;
extern char *setting_http_tls_key;
extern bool setting_http_allow_plaintext;
extern char *setting_http_allowed_hosts;
extern char *setting_http_allowed_origins;
extern int setting_http_max_connections;
extern int setting_http_header_timeout_ms;
extern int setting_http_wait_timeout_ms;
extern int setting_http_rate_limit;

/*
 * Return true if the certificate or the key is set. Setting only one of them is then an error, and
 * does not silently give plain HTTP.
 */
static inline bool
server_uses_tls(void)
{
	return setting_http_tls_cert[0] != '\0' || setting_http_tls_key[0] != '\0';
}

extern void server_define_settings(void);

#endif
