/*
 * probes.h
 *		What the database answers without a token: nothing in it is anyone's data.
 */
#ifndef CATALOG_PROBES_H
#define CATALOG_PROBES_H

#include "server/message.h"

extern Response probe_readiness(void);
extern Response probe_openapi(void);

#endif
